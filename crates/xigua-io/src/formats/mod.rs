//! Tells the formats apart, and reads each into a [`Grid`].

mod arff;
mod delimited;
mod libsvm;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "xlsx")]
mod xlsx;

pub(crate) use delimited::{Delimited, Expected};

use crate::bytes::{Blocks, Source};
use crate::grid::Grid;
use crate::{Error, FileFormat, Format, ReadOptions, Result};

/// The lines that suffice to recognise a format and a layout.
const HEAD_LINES: u64 = 50;

/// What a file says of a column's type.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Declared {
    #[default]
    Nothing,
    Categories,
    /// Text in this `strftime` pattern.
    Dates(String),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Heading {
    /// Empty if the file gives none.
    pub(crate) name: String,
    pub(crate) declared: Declared,
}

impl Heading {
    fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), declared: Declared::Nothing }
    }
}

/// All that a file holds.
pub(crate) struct Content {
    pub(crate) form: FileFormat,
    pub(crate) headings: Vec<Heading>,
    pub(crate) grid: Grid,
    /// The column that the format sets apart as the target.
    pub(crate) target: Option<usize>,
    /// Where to read a column's spelling again.
    pub(crate) text: Option<Delimited>,
    /// A sentence for each part of the file that was not read.
    pub(crate) notes: Vec<String>,
}

impl Content {
    fn new(format: Format, headings: Vec<Heading>, grid: Grid) -> Self {
        Self {
            form: FileFormat::of(format),
            headings,
            grid,
            target: None,
            text: None,
            notes: Vec::new(),
        }
    }
}

pub(crate) fn read(source: Source, options: &ReadOptions, expected: &Expected) -> Result<Content> {
    let stream = source.open()?;
    let binary = match &stream.magic {
        b"PK\x03\x04" => Some(Format::Xlsx),
        b"PAR1" => Some(Format::Parquet),
        b"\xd0\xcf\x11\xe0" => return Err(unsupported("an old or encrypted Excel workbook")),
        b"\x28\xb5\x2f\xfd" | b"\xfd7zX" | b"7z\xbc\xaf" | [b'B', b'Z', b'h', b'1'..=b'9'] => {
            return Err(unsupported("an archive other than gzip"));
        }
        _ => None,
    };
    let mut content = match options.format.or(binary) {
        #[cfg(feature = "xlsx")]
        Some(Format::Xlsx) => contained(|| xlsx::read(source.whole()?, options, expected)),
        #[cfg(feature = "parquet")]
        Some(Format::Parquet) => contained(|| parquet::read(source.whole()?)),
        #[cfg_attr(all(feature = "xlsx", feature = "parquet"), expect(unreachable_patterns))]
        Some(format @ (Format::Xlsx | Format::Parquet)) => {
            Err(Error::settings(format!("is {format}, which needs the crate feature `{format}`")))
        }
        _ => read_text(source, options, expected),
    }?;
    content.form.gzip = stream.gzip;
    Ok(content)
}

/// The libraries for binary formats panic on some damaged files.
#[cfg(any(feature = "xlsx", feature = "parquet"))]
fn contained(read: impl FnOnce() -> Result<Content>) -> Result<Content> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(Error::malformed("is damaged: save it again")))
}

fn read_text(source: Source, options: &ReadOptions, expected: &Expected) -> Result<Content> {
    let mut blocks = Blocks::open(&source, options.encoding.as_deref())?;
    let head = blocks.peek(HEAD_LINES)?;
    let mut content = match options.format.map_or_else(|| text_format(head), Ok)? {
        Format::Arff => arff::read(&mut blocks)?,
        Format::Libsvm => libsvm::read(&mut blocks, expected.names)?,
        _ => delimited::read(source, &mut blocks, options, expected)?,
    };
    content.form.encoding = Some(blocks.encoding().to_owned());
    Ok(content)
}

fn text_format(head: &str) -> Result<Format> {
    let start = head.trim_start();
    let opens = |marks: &[&str]| marks.iter().any(|mark| start.starts_with(mark));
    if head.bytes().take(4096).filter(|&byte| byte == 0).count() * 5 > head.len().min(4096) {
        Err(Error::malformed(
            "is not text: if it is UTF-16 without a byte order mark, give `encoding=utf-16le`",
        ))
    } else if opens(&["{\"", "{\n", "{\r", "[{", "[\n", "[\r"]) {
        Err(unsupported("JSON"))
    } else if opens(&["<?xml", "<!DOCTYPE", "<!doctype", "<html", "<table", "%PDF"]) {
        Err(unsupported("a web page or a document"))
    } else if arff::recognise(head) {
        Ok(Format::Arff)
    } else if libsvm::recognise(head) {
        Ok(Format::Libsvm)
    } else {
        Ok(Format::Delimited)
    }
}

fn unsupported(what: &str) -> Error {
    Error::malformed(format!("is {what}, not a table that can be read: save it as CSV"))
}
