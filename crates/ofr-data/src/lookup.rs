//! Parts of a table, for a caller that assembles a schema of its own.

use ndarray::Array2;

use crate::assemble::matrix;
use crate::cell::label::Levels;
use crate::convert::Context;
use crate::{Dataset, Error, Table, summary};

impl Table {
    /// The names of the columns that the user means, each once. The `entries` are like those of [`crate::Roles`].
    pub fn names_of(&self, entries: &[String]) -> Result<Vec<String>, Error> {
        Ok(self.find_all(entries)?.into_iter().map(|index| self.names[index].clone()).collect())
    }

    /// The categories that the column `name` has in any row, if its cells are read as labels.
    pub fn labels(&self, name: &str) -> Result<Vec<String>, Error> {
        let context = Context::new(self);
        Ok(self.cells(self.find(name)?, &summary::data_rows(self, &context).0, &context).categories().0)
    }

    /// The inputs of the rows that `dataset`, which is of this table, left out for lack of a target.
    pub fn inputs_without_target(&self, dataset: &Dataset) -> Result<Array2<f64>, Error> {
        let located = self.locate(&dataset.schema, true)?;
        let context = Context::like(self, &dataset.schema, &located);
        let mut rows = summary::data_rows(self, &context).0;
        rows.retain(|row| dataset.source_rows.binary_search(row).is_err());
        Ok(matrix(&self.convert_like(&dataset.schema, &located, &rows, &context)?, rows.len()))
    }
}

/// Those of `labels` that a cell could not match with any of `levels`.
pub fn new_labels(levels: &[String], mut labels: Vec<String>) -> Vec<String> {
    let levels = Levels::new(levels);
    labels.retain(|label| levels.find(label).is_none());
    labels
}
