//! What the user wants: goals on any column, and specs on responses.

use ofr_data::{Schema, significant};

use crate::Error;
use crate::column::{Column, is_category};
use crate::value::{Bounds, Value};

/// Goals and specs, by the names of their columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Goals {
    /// What to do with a response or an input. Without a name, it is for the only response.
    pub aims: Vec<(Option<String>, Aim<Value>)>,
    /// The bounds that a response must keep.
    pub specs: Vec<(String, Bounds)>,
}

/// What to do with a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aim<T = f64> {
    /// Make it low.
    Minimize,
    /// Make it high.
    Maximize,
    /// Bring it to this value.
    Reach(T),
}

/// A goal whose column has been found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal {
    /// The column.
    pub column: Column,
    /// What to do with it.
    pub aim: Aim,
}

/// A spec whose response has been found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spec {
    /// Its position among the schema's targets.
    pub response: usize,
    /// The lowest value that meets it, which may be infinite.
    pub low: f64,
    /// The highest.
    pub high: f64,
}

impl Goals {
    /// Finds each column in `schema`, and refuses what makes no sense.
    pub(crate) fn resolve(&self, schema: &Schema) -> Result<(Vec<Goal>, Vec<Spec>), Error> {
        Ok((self.resolve_aims(schema)?, self.resolve_specs(schema)?))
    }

    fn resolve_aims(&self, schema: &Schema) -> Result<Vec<Goal>, Error> {
        let mut goals: Vec<Goal> = Vec::new();
        for (name, aim) in &self.aims {
            let column = match name {
                Some(name) => Column::find(schema, name)?,
                None if schema.targets.len() == 1 => Column::Response(0),
                None => return Err(Error::UnnamedGoal(schema.targets.clone())),
            };
            let name = column.name(schema).to_owned();
            if goals.iter().any(|goal| goal.column == column) {
                return Err(Error::TwoGoals(name));
            }
            if matches!(column, Column::Input(input) if is_category(&schema.inputs[input])) {
                return Err(Error::GoalOnCategory(name));
            }
            let aim = match aim {
                Aim::Minimize => Aim::Minimize,
                Aim::Maximize => Aim::Maximize,
                Aim::Reach(value) => Aim::Reach(value.read(schema, column)?),
            };
            goals.push(Goal { column, aim });
        }
        Ok(goals)
    }

    fn resolve_specs(&self, schema: &Schema) -> Result<Vec<Spec>, Error> {
        let mut specs: Vec<Spec> = Vec::new();
        for (name, bounds) in &self.specs {
            let column = Column::find(schema, name)?;
            let name = column.name(schema).to_owned();
            let Column::Response(response) = column else { return Err(Error::SpecOnInput(name)) };
            if specs.iter().any(|spec| spec.response == response) {
                return Err(Error::TwoSpecs(name));
            }
            let (low, high) = bounds.read(schema, column)?;
            if low >= high || (low.is_infinite() && high.is_infinite()) {
                return Err(Error::EmptySpec(name));
            }
            specs.push(Spec { response, low, high });
        }
        Ok(specs)
    }
}

impl Aim {
    /// A figure for `value` that is the lower the better the aim is served.
    pub(crate) fn cost(self, value: f64) -> f64 {
        match self {
            Self::Minimize => value,
            Self::Maximize => -value,
            Self::Reach(wanted) => (value - wanted).abs(),
        }
    }
}

impl Spec {
    /// How far `value` lies outside, or 0.
    pub fn miss(&self, value: f64) -> f64 {
        (self.low - value).max(value - self.high).max(0.0)
    }

    /// As in "at least 120", "at most 2" or "60 to 75".
    pub fn bounds_text(&self) -> String {
        match (self.low.is_finite(), self.high.is_finite()) {
            (true, true) => format!("{} to {}", self.low, self.high),
            (true, false) => format!("at least {}", self.low),
            (false, _) => format!("at most {}", self.high),
        }
    }
}

/// Refuses a goal on an input that cannot move. `widths` say how far each can.
pub(crate) fn check_movable(goals: &[Goal], widths: &[f64], schema: &Schema) -> Result<(), Error> {
    match goals.iter().find(|goal| matches!(goal.column, Column::Input(input) if widths[input] == 0.0)) {
        Some(goal) => Err(Error::GoalOnFixed(goal.column.name(schema).to_owned())),
        None => Ok(()),
    }
}

/// Whether `response` has any of these goals or specs.
pub(crate) fn concerns(goals: &[Goal], specs: &[Spec], response: usize) -> bool {
    goals.iter().any(|goal| goal.column == Column::Response(response))
        || specs.iter().any(|spec| spec.response == response)
}

/// A response's value, to the digits that a prediction deserves.
pub(crate) fn shown(value: f64) -> String {
    significant(value, 4)
}

/// A probability in whole percent, which never claims certainty.
pub fn percent(chance: f64) -> String {
    match 100.0 * chance {
        ..1.0 => "under 1%".to_owned(),
        99.0.. => "over 99%".to_owned(),
        percent => format!("{percent:.0}%"),
    }
}
