//! The tables of a fit.

use ofr_data::Dataset;

/// The rows of a fit.
#[derive(Clone, Copy, Debug)]
pub struct Data<'a> {
    /// The rows to learn from. Unless one of the others is given, some are held out at first.
    pub table: &'a Dataset,
    /// Rows that guide the search, in place of parts of `table`. They are never learnt from.
    pub validation: Option<&'a Dataset>,
    /// Rows that judge the model, in place of a part of `table`. They are never learnt from.
    pub test: Option<&'a Dataset>,
}

impl<'a> Data<'a> {
    /// A table alone.
    pub fn new(table: &'a Dataset) -> Self {
        Self { table, validation: None, test: None }
    }

    /// The table, then the validation rows and the test rows if there are any.
    pub(crate) fn tables(self) -> Vec<&'a Dataset> {
        [Some(self.table), self.validation, self.test].into_iter().flatten().collect()
    }
}
