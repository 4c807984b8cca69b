//! Python's columns, copied out so that the work on them needs no interpreter.

use numpy::PyReadonlyArray1;
use ofr_data::{ColumnData, ReadOptions, Table};
use pyo3::prelude::*;

use crate::error::Result;

/// From a list of pairs: a name, and an array of floats, a list of strings, or a dictionary whose
/// "categories" are such a list.
pub struct Columns(Vec<(String, ColumnData)>);

#[derive(FromPyObject)]
enum Cells<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Text(Vec<String>),
    Declared {
        #[pyo3(item)]
        categories: Vec<String>,
    },
}

impl<'py> FromPyObject<'_, 'py> for Columns {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let copy = |(name, cells)| match cells {
            Cells::Numbers(array) => (name, ColumnData::Numbers(array.as_array().to_vec())),
            Cells::Text(cells) => (name, ColumnData::Text(cells)),
            Cells::Declared { categories } => (name, ColumnData::Categories(categories)),
        };
        Ok(Self(object.extract::<Vec<(String, Cells)>>()?.into_iter().map(copy).collect()))
    }
}

impl Columns {
    pub fn into_table(self, options: &ReadOptions) -> Result<Table> {
        Ok(Table::from_columns(self.0, options)?)
    }
}
