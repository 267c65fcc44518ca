//! Names this build by the source of the crates that decide a fit, so that a changed learner never
//! reuses the fits of the old one. From a registry, whose releases never change, the version does.

use std::path::Path;
use std::{fs, io};

const CRATES: [&str; 9] =
    ["core", "ensemble", "eval", "experiment", "linalg", "metrics", "models", "split", "trees"];

fn main() -> io::Result<()> {
    let mut checksum = crc32fast::Hasher::new();
    println!("cargo::rerun-if-changed=build.rs");
    for source in CRATES.map(|name| format!("../xigua-{name}/src")) {
        if Path::new(&source).is_dir() {
            println!("cargo::rerun-if-changed={source}");
            add(source.as_ref(), &mut checksum)?;
        }
    }
    println!("cargo::rustc-env=XIGUA_SOURCE={:08x}", checksum.finalize());
    Ok(())
}

fn add(path: &Path, checksum: &mut crc32fast::Hasher) -> io::Result<()> {
    if path.is_dir() {
        let mut paths =
            fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        paths.iter().try_for_each(|path| add(path, checksum))?;
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        checksum.update(&fs::read(path)?);
    }
    Ok(())
}
