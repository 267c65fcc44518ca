//! Where a table comes from.

use std::fmt;
use std::path::{Path, PathBuf};

/// A table to read. Any path converts into one: a file, a folder of Parquet parts, or `-` for
/// standard input.
///
/// ```
/// use xigua_io::{Input, Sheet};
///
/// let melons = Input::bytes("melons", "{\"kg\": 4.5}\n{\"kg\": 3}\n");
/// assert_eq!(Sheet::open(melons, &Default::default())?.numbers("kg")?, [4.5, 3.0]);
/// # Ok::<(), xigua_io::Error>(())
/// ```
pub struct Input {
    pub(crate) name: String,
    pub(crate) origin: Origin,
}

pub(crate) enum Origin {
    Path(PathBuf),
    Bytes(Vec<u8>),
    #[cfg(feature = "arrow")]
    Arrow(Box<dyn arrow_array::RecordBatchReader + Send>),
}

impl Input {
    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A file's content, in any format. `name` stands for it in messages.
    pub fn bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.to_owned(), origin: Origin::Bytes(bytes.into()) }
    }

    /// Arrow batches, which are read as those of a Parquet file are.
    ///
    /// ```
    /// use xigua_io::arrow_array::{RecordBatchIterator, record_batch};
    /// use xigua_io::{Input, Sheet};
    ///
    /// let batch = record_batch!(("postcode", Utf8, ["10110", "20330"]))?;
    /// let batches = RecordBatchIterator::new([Ok(batch.clone())], batch.schema());
    /// let table = Sheet::open(Input::arrow("flats", batches), &Default::default())?.table()?;
    /// assert_eq!(table.columns()[0].kind().levels(), ["10110", "20330"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[cfg(feature = "arrow")]
    pub fn arrow(
        name: &str,
        batches: impl arrow_array::RecordBatchReader + Send + 'static,
    ) -> Self {
        Self { name: name.to_owned(), origin: Origin::Arrow(Box::new(batches)) }
    }
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Self {
        let name = path.as_ref().to_string_lossy();
        let name = if name == "-" { "standard input".to_owned() } else { name.into_owned() };
        Self { name, origin: Origin::Path(path.as_ref().to_owned()) }
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input").field("name", &self.name).finish_non_exhaustive()
    }
}
