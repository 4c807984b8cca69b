//! Where the user lets the inputs go, and how that combines with what the data show of them.

use ofr_data::{InputColumn, Schema};

use crate::Error;
use crate::column::{Column, is_category};
use crate::domain::{Domain, Grid, Window};
use crate::limit::Limit;
use crate::value::{Bounds, Value};

/// Restrictions on single inputs, by their names, and limits on several together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Space {
    /// One for an input, or a range and a step.
    pub restrictions: Vec<(String, Restriction)>,
    /// Linear inequalities or equations, such as `a + 2*b <= 100`.
    pub limits: Vec<String>,
}

/// What one input may be.
#[derive(Clone, Debug, PartialEq)]
pub enum Restriction {
    /// Only this.
    Fixed(Value),
    /// Only one of these.
    Levels(Vec<Value>),
    /// Within these bounds. An end that is left out is that of the data.
    Range(Bounds),
    /// In steps of this size from the lower end of its range, or from 0 if none is given.
    Step(Value),
}

/// All that the user said of one input, in numbers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stated {
    pub levels: Option<Vec<f64>>,
    pub range: Option<Window>,
    pub step: Option<f64>,
}

impl Space {
    /// What it says of each input of `schema`, and its limits.
    pub(crate) fn resolve(&self, schema: &Schema) -> Result<(Vec<Stated>, Vec<Limit>), Error> {
        let mut stated = vec![Stated::default(); schema.inputs.len()];
        for (name, restriction) in &self.restrictions {
            match Column::find(schema, name)? {
                Column::Input(input) => stated[input].add(schema, input, restriction)?,
                response => return Err(Error::RestrictedResponse(response.name(schema).to_owned())),
            }
        }
        let limits = self.limits.iter().map(|text| Limit::parse(text, schema));
        Ok((stated, limits.collect::<Result<_, _>>()?))
    }
}

impl Restriction {
    /// The values that it lists.
    pub(crate) fn values(&self) -> &[Value] {
        match self {
            Self::Fixed(value) => std::slice::from_ref(value),
            Self::Levels(values) => values,
            Self::Range(_) | Self::Step(_) => &[],
        }
    }
}

impl Stated {
    pub fn is_empty(&self) -> bool {
        self.levels.is_none() && self.range.is_none() && self.step.is_none()
    }

    /// The listed levels, or else `spans` in the stated steps. Without a step, a count stays whole.
    pub fn domain(&self, column: &InputColumn, spans: &[Window], is_count: bool) -> Result<Domain, Error> {
        if let Some(levels) = &self.levels {
            return Ok(Domain::levels(levels.clone()));
        }
        let name = column.name.clone();
        if !spans.iter().all(|(low, high)| (high - low).is_finite()) {
            return Err(Error::OpenRange(name));
        }
        match self.grid() {
            Some(grid) => Domain::new(spans, Some(grid)).ok_or(Error::Step(name)),
            None if is_count => Domain::new(spans, Some(Grid::WHOLE)).ok_or(Error::NoWholeNumber(name)),
            None => Domain::new(spans, None).ok_or(Error::EmptyRange(name)),
        }
    }

    /// A missing value is allowed only where nothing is stated.
    pub fn allows(&self, value: f64) -> bool {
        self.levels.as_ref().is_none_or(|levels| levels.contains(&value))
            && self.range.is_none_or(|(low, high)| (low..=high).contains(&value))
            && self.grid().is_none_or(|grid| Domain::new(&[(value, value)], Some(grid)).is_some())
    }

    fn grid(&self) -> Option<Grid> {
        let origin = self.range.map(|(low, _)| low).filter(|low| low.is_finite()).unwrap_or(0.0);
        self.step.map(|step| Grid::new(origin, step))
    }

    fn add(&mut self, schema: &Schema, input: usize, restriction: &Restriction) -> Result<(), Error> {
        let (column, name) = (Column::Input(input), schema.inputs[input].name.clone());
        let is_repeated = match restriction {
            Restriction::Range(_) | Restriction::Step(_) if is_category(&schema.inputs[input]) => {
                return Err(Error::NotANumber(name));
            }
            Restriction::Range(bounds) => self.range.replace(bounds.read(schema, column)?).is_some(),
            Restriction::Step(size) if column.holds_numbers(schema) => {
                self.step.replace(size.read(schema, column)?).is_some()
            }
            Restriction::Step(days_or_hours) => self.step.replace(days_or_hours.number(&name)?).is_some(),
            Restriction::Fixed(_) | Restriction::Levels(_) => {
                let levels = restriction.values().iter().map(|value| value.read(schema, column));
                self.levels.replace(levels.collect::<Result<_, _>>()?).is_some()
            }
        };
        if is_repeated || (self.levels.is_some() && (self.range.is_some() || self.step.is_some())) {
            Err(Error::RestrictedTwice(name))
        } else if self.levels.as_ref().is_some_and(Vec::is_empty) {
            Err(Error::EmptyLevel(name))
        } else if self.range.is_some_and(|(low, high)| low > high) {
            Err(Error::EmptyRange(name))
        } else if self.step.is_some_and(|step| step < f64::MIN_POSITIVE) {
            Err(Error::Step(name))
        } else {
            Ok(())
        }
    }
}
