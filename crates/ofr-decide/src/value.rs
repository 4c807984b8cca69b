//! Values as a user gives them, before their column says what they mean.

use ofr_data::Schema;

use crate::Error;
use crate::column::Column;

/// One value of a column.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A number, or a category that is written as one.
    Number(f64),
    /// Text that is read as a cell of the column is.
    Text(String),
}

/// The ends of a range or a spec. Both belong to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Bounds {
    /// The lower end, if there is one.
    pub low: Option<Value>,
    /// The upper end, if there is one.
    pub high: Option<Value>,
}

impl Value {
    /// The number that stands for it in `column`.
    pub(crate) fn read(&self, schema: &Schema, column: Column) -> Result<f64, Error> {
        match (self, column) {
            (&Self::Number(number), _) if number.is_finite() && column.holds_numbers(schema) => Ok(number),
            _ if self.text().is_empty() => Err(Error::EmptyLevel(column.name(schema).to_owned())),
            (_, Column::Input(input)) => schema.parse_input(input, &self.text()).map_err(Error::Unreadable),
            (_, Column::Response(target)) => schema.parse_target(target, &self.text()).map_err(Error::Unreadable),
        }
    }

    /// The number that it is by itself, in a column called `name` that no table has described.
    pub(crate) fn number(&self, name: &str) -> Result<f64, Error> {
        self.read(&Schema { targets: vec![name.to_owned()], ..Schema::default() }, Column::Response(0))
    }

    pub(crate) fn text(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text.trim().to_owned(),
        }
    }
}

impl Bounds {
    /// From `low` to `high`.
    pub fn between(low: f64, high: f64) -> Self {
        Self { low: Some(Value::Number(low)), high: Some(Value::Number(high)) }
    }

    /// The ends as numbers of `column`, infinite where they are left out.
    pub(crate) fn read(&self, schema: &Schema, column: Column) -> Result<(f64, f64), Error> {
        let low = self.low.as_ref().map_or(Ok(f64::NEG_INFINITY), |low| low.read(schema, column))?;
        let high = self.high.as_ref().map_or(Ok(f64::INFINITY), |high| high.read(schema, column))?;
        Ok((low, high))
    }
}
