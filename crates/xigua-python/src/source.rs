//! Python's tables as xigua's inputs.

use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, DictionaryArray, DurationMicrosecondArray, Float64Array, Int32Array,
    Int64Array, RecordBatch, RecordBatchIterator, RecordBatchReader, StringArray,
    TimestampMicrosecondArray,
};
use arrow_schema::{ArrowError, Field, Schema};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3_arrow::PyRecordBatchReader;
use xigua_core::{Error, MatrixOrder, Result, Table};
use xigua_io::Input;

use crate::errors::raised;

/// `xigua._tables.Source`: a file, or any Arrow stream and then any columns.
#[derive(FromPyObject)]
pub(crate) struct Source<'py> {
    name: String,
    path: Option<PathBuf>,
    stream: Option<PyRecordBatchReader>,
    columns: Vec<(String, Cells<'py>)>,
}

/// `xigua._tables.Cells`: an object whose attributes say what the cells are.
#[derive(FromPyObject)]
enum Cells<'py> {
    Numbers { numbers: PyReadonlyArray1<'py, f64> },
    Integers { integers: PyReadonlyArray1<'py, i64> },
    Dates { dates: PyReadonlyArray1<'py, i64> },
    Durations { durations: PyReadonlyArray1<'py, i64> },
    Categories { codes: PyReadonlyArray1<'py, i32>, levels: Vec<String>, ordered: bool },
    Booleans { booleans: Vec<Option<bool>> },
    Text { text: Vec<Option<String>> },
}

impl Cells<'_> {
    fn column(self, name: String) -> Result<(Field, ArrayRef), ArrowError> {
        // NumPy's NaT is the least number.
        let microseconds = |ticks: PyReadonlyArray1<'_, i64>| -> Vec<Option<i64>> {
            ticks.as_array().iter().map(|&ticks| (ticks != i64::MIN).then_some(ticks)).collect()
        };
        let is_ordered = matches!(self, Self::Categories { ordered: true, .. });
        let array: ArrayRef = match self {
            Self::Numbers { numbers } => Arc::new(Float64Array::from(numbers.as_array().to_vec())),
            Self::Integers { integers } => Arc::new(Int64Array::from(integers.as_array().to_vec())),
            Self::Dates { dates } => Arc::new(TimestampMicrosecondArray::from(microseconds(dates))),
            Self::Durations { durations } => {
                Arc::new(DurationMicrosecondArray::from(microseconds(durations)))
            }
            Self::Categories { codes, levels, .. } => {
                let codes = codes.as_array();
                let keys: Int32Array =
                    codes.iter().map(|&code| (code >= 0).then_some(code)).collect();
                Arc::new(DictionaryArray::try_new(keys, Arc::new(StringArray::from(levels)))?)
            }
            Self::Booleans { booleans } => Arc::new(BooleanArray::from(booleans)),
            Self::Text { text } => Arc::new(StringArray::from(text)),
        };
        let field = Field::new(name, array.data_type().clone(), true);
        Ok((field.with_dict_is_ordered(is_ordered), array))
    }
}

impl Source<'_> {
    pub(crate) fn input(self) -> PyResult<Input> {
        let Self { name, path, stream, columns } = self;
        if let Some(path) = path {
            return Ok(path.into());
        }
        let stream = stream.map(PyRecordBatchReader::into_reader).transpose()?;
        let refuse = |cause| raised(Error::data(format!("{name}: {cause}")));
        let columns = columns.into_iter().map(|(name, cells)| cells.column(name));
        let columns = columns.collect::<Result<Vec<_>, _>>().map_err(refuse)?;
        match stream {
            Some(stream) if columns.is_empty() => Ok(Input::arrow(&name, stream)),
            stream => {
                let (schema, batches) = joined(stream, columns).map_err(refuse)?;
                Ok(Input::arrow(
                    &name,
                    RecordBatchIterator::new(batches.into_iter().map(Ok), schema),
                ))
            }
        }
    }
}

/// The batches of any `stream`, each with its rows of the further `columns`.
fn joined(
    stream: Option<Box<dyn RecordBatchReader + Send>>,
    columns: Vec<(Field, ArrayRef)>,
) -> Result<(Arc<Schema>, Vec<RecordBatch>), ArrowError> {
    let (fields, arrays): (Vec<Field>, Vec<ArrayRef>) = columns.into_iter().unzip();
    let Some(stream) = stream else {
        let schema = Arc::new(Schema::new(fields));
        return Ok((schema.clone(), vec![RecordBatch::try_new(schema, arrays)?]));
    };
    let first = stream.schema();
    let fields: Vec<_> =
        first.fields().iter().cloned().chain(fields.into_iter().map(Arc::new)).collect();
    let schema = Arc::new(Schema::new_with_metadata(fields, first.metadata().clone()));
    let batches = stream.collect::<Result<Vec<_>, _>>()?;
    let rows: usize = batches.iter().map(RecordBatch::num_rows).sum();
    if let Some(other) = arrays.iter().map(|array| array.len()).find(|&other| other != rows) {
        let problem = format!("it has {rows} rows, but the target has {other}");
        return Err(ArrowError::InvalidArgumentError(problem));
    }
    let mut start = 0;
    let widened = |batch: RecordBatch| {
        let more = arrays.iter().map(|array| array.slice(start, batch.num_rows()));
        let columns = batch.columns().iter().cloned().chain(more).collect();
        start += batch.num_rows();
        RecordBatch::try_new(schema.clone(), columns)
    };
    let batches = batches.into_iter().map(widened).collect::<Result<_, _>>()?;
    Ok((schema, batches))
}

/// The rows that an estimator is given: a contiguous matrix, which needs no reading, or a table.
#[derive(FromPyObject)]
pub(crate) enum Data<'py> {
    Matrix(PyReadonlyArray2<'py, f64>),
    Source(Source<'py>),
}

/// The same, for another thread.
pub(crate) enum Rows<'a> {
    Matrix(Matrix<'a>),
    Input(Input),
}

pub(crate) struct Matrix<'a> {
    cells: &'a [f64],
    columns: usize,
    order: MatrixOrder,
}

impl Matrix<'_> {
    pub(crate) fn table(&self) -> Result<Table> {
        Table::from_matrix(self.cells, self.columns, self.order)
    }
}

impl Data<'_> {
    /// Lends its rows to `work`.
    pub(crate) fn with<T>(self, work: impl FnOnce(Rows<'_>) -> PyResult<T>) -> PyResult<T> {
        match self {
            Self::Source(source) => work(Rows::Input(source.input()?)),
            Self::Matrix(array) => {
                let view = array.as_array();
                let order = match view.is_standard_layout() {
                    true => MatrixOrder::RowMajor,
                    false => MatrixOrder::ColumnMajor,
                };
                work(Rows::Matrix(Matrix {
                    cells: array.as_slice()?,
                    columns: view.ncols(),
                    order,
                }))
            }
        }
    }
}
