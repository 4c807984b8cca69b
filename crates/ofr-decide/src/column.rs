//! A column that is an input or a response.

use ofr_data::{ColumnKind, InputColumn, Schema, find_name};

use crate::Error;

/// A column, by its position in the schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    /// Among the inputs.
    Input(usize),
    /// Among the targets.
    Response(usize),
}

impl Column {
    /// Its name in `schema`.
    pub fn name(self, schema: &Schema) -> &str {
        match self {
            Self::Input(input) => &schema.inputs[input].name,
            Self::Response(response) => &schema.targets[response],
        }
    }

    /// The names of the inputs, and then of the responses.
    pub fn names(schema: &Schema) -> Vec<String> {
        schema.inputs.iter().map(|input| &input.name).chain(&schema.targets).cloned().collect()
    }

    pub(crate) fn find(schema: &Schema, name: &str) -> Result<Self, Error> {
        let position = find_name(&Self::names(schema), name, "column").map_err(Error::Unreadable)?;
        Ok(position.checked_sub(schema.inputs.len()).map_or(Self::Input(position), Self::Response))
    }

    pub(crate) fn holds_numbers(self, schema: &Schema) -> bool {
        !matches!(self, Self::Input(input) if schema.inputs[input].kind != ColumnKind::Number)
    }
}

pub(crate) fn is_category(column: &InputColumn) -> bool {
    matches!(column.kind, ColumnKind::Category { .. })
}
