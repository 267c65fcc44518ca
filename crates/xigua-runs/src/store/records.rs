//! Binary records that tell whether they are whole. A `.bin` file is one or more of them.

use std::io;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use xigua_core::{Error, Result};
use xigua_experiment::files;

use super::formats::STORE_FORMAT;

const MAGIC: [u8; 5] = *b"xigua";
/// The magic, the format, the content's length and its checksum.
const HEADER: usize = MAGIC.len() + 4 + 8 + 4;

pub(super) fn encode(format: u32, value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; HEADER];
    postcard::to_extend(value, &mut bytes).map_err(io::Error::other)?;
    let (header, content) = bytes.split_at_mut(HEADER);
    let (length, checksum) = (content.len() as u64, crc32fast::hash(content));
    let fields =
        [&MAGIC[..], &format.to_le_bytes(), &length.to_le_bytes(), &checksum.to_le_bytes()];
    header.copy_from_slice(&fields.concat());
    Ok(bytes)
}

/// Takes the first record off `bytes` and gives its content, if it is whole and in this `format`.
pub(super) fn take<'a>(format: u32, bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (_, rest) = format_of(bytes).filter(|(found, _)| *found == format)?;
    let (length, rest) = rest.split_first_chunk()?;
    let (checksum, rest) = rest.split_first_chunk()?;
    let (content, rest) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
    (crc32fast::hash(content).to_le_bytes() == *checksum).then(|| {
        *bytes = rest;
        content
    })
}

fn format_of(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let (format, rest) = bytes.strip_prefix(&MAGIC)?.split_first_chunk()?;
    Some((u32::from_le_bytes(*format), rest))
}

pub(super) fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    files::write(
        path,
        &encode(STORE_FORMAT, value).map_err(|cause| files::unwritable(path, cause))?,
    )
}

/// The one record of a file, after its format; `None` if it is damaged.
pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<(u32, T)>> {
    let bytes = files::read(path)?;
    let Some((format, _)) = format_of(&bytes) else { return Ok(None) };
    files::check_format(path, format, STORE_FORMAT)?;
    Ok(take(format, &mut &bytes[..])
        .and_then(|content| Some((format, postcard::from_bytes(content).ok()?))))
}

/// The one record of a file whose layout is the same in every format.
pub(super) fn read_whole<T: DeserializeOwned>(path: &Path) -> Result<T> {
    read(path)?.map(|(_, content)| content).ok_or_else(|| damaged(path))
}

pub(super) fn damaged(path: &Path) -> Error {
    files::invalid(path, "is damaged: run the experiment again to replace it")
}
