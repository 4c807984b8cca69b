//! The runs so far, as numbers, and the region that they and the user's space leave for the next ones.

use ndarray::{Array2, Axis};
use ofr_data::transform::{extremes, known};
use ofr_data::{ColumnKind, InputColumn, Notice, Schema, Table};

use super::mixture;
use crate::Error;
use crate::domain::{Domain, EVERYTHING, distinct, is_count};
use crate::limit::Limit;
use crate::region::Region;
use crate::space::Stated;

/// With fewer, a trend cannot be told from noise at all.
const FEWEST_RUNS: usize = 3;

pub struct Runs {
    pub schema: Schema,
    /// The settings of the runs that have any response.
    pub measured: Vec<Vec<f64>>,
    /// For each response, its value in each of those, or NaN.
    pub responses: Vec<Vec<f64>>,
    /// The settings of the runs that have none yet.
    pub under_way: Vec<Vec<f64>>,
}

impl Runs {
    pub fn read(table: &Table, schema: Schema) -> Result<Self, Error> {
        let dataset = table.dataset_like(&schema)?;
        let mut under_way = rows_of(&table.inputs_without_target(&dataset)?);
        under_way.retain(|row| row.iter().any(|value| !value.is_nan()));
        Ok(Self { schema, measured: rows_of(&dataset.inputs), responses: dataset.targets, under_way })
    }

    /// Refuses a response that has too few values to learn from.
    pub fn check_enough(&self, response: usize) -> Result<(), Error> {
        match known(&self.responses[response]).len() {
            FEWEST_RUNS.. => Ok(()),
            found => Err(Error::TooFewRuns { name: self.schema.targets[response].clone(), found, least: FEWEST_RUNS }),
        }
    }

    /// The measured runs, and then those under way.
    pub fn all(&self) -> impl Iterator<Item = &Vec<f64>> {
        self.measured.iter().chain(&self.under_way)
    }

    /// What the user stated, and otherwise what the runs have covered.
    pub fn region(&self, stated: &[Stated], mut limits: Vec<Limit>, notes: &mut Vec<Notice>) -> Result<Region, Error> {
        let (mut domains, mut columns) = (Vec::new(), Vec::new());
        for (input, column) in self.schema.inputs.iter().enumerate() {
            let values: Vec<f64> = self.all().map(|row| row[input]).collect();
            domains.push(domain(column, &stated[input], &distinct(values.clone()))?);
            let has_equation = limits.iter().any(|limit| limit.is_equation() && limit.involves(input));
            columns.push((column.kind == ColumnKind::Number && !has_equation).then_some(values));
        }
        for mixture in mixture::find(&columns) {
            let limit = Limit::total(&mixture.inputs, mixture.total, &self.schema);
            notes.push(format!("the runs so far are mixtures, so the new ones also keep {}", limit.text).into());
            limits.push(limit);
        }
        let region = Region::new(domains, limits, (0..stated.len()).collect())?;
        if region.free().is_empty() { Err(Error::NothingVaries) } else { Ok(region) }
    }
}

/// `values` are the distinct ones that the runs have had.
fn domain(column: &InputColumn, stated: &Stated, values: &[f64]) -> Result<Domain, Error> {
    if let (ColumnKind::Category { levels }, None) = (&column.kind, &stated.levels) {
        return Ok(Domain::levels((0..levels.len()).map(|code| code as f64).collect()));
    }
    let (covered, (low, high)) = (extremes(values.iter().copied()), stated.range.unwrap_or(EVERYTHING));
    let span = (if low.is_finite() { low } else { covered.0 }, if high.is_finite() { high } else { covered.1 });
    if span.0 > span.1 {
        return Err(Error::OpenRange(column.name.clone()));
    }
    let is_whole = values.iter().chain([&span.0, &span.1]).all(|value| value.fract() == 0.0);
    let is_switch = values == [0.0, 1.0] && stated.is_empty();
    let counts = is_count(values.len() as f64) || column.kind == ColumnKind::Date;
    stated.domain(column, &[span], is_switch || (is_whole && counts))
}

pub fn rows_of(matrix: &Array2<f64>) -> Vec<Vec<f64>> {
    matrix.axis_iter(Axis(0)).map(|row| row.to_vec()).collect()
}

/// The same for rows with the same settings, missing ones included.
pub fn identity(row: &[f64]) -> Vec<u64> {
    row.iter().map(|value| if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() }).collect()
}
