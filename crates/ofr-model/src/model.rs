//! A model: the inputs, where the training rows lay, and a response for each target.

use ndarray::{ArrayView1, ArrayView2};
use ofr_data::Schema;

use crate::error::Error;
use crate::interval::Estimate;
use crate::response::Response;
use crate::summary::Summary;
use crate::support::{ColumnRange, Support, is_mostly_missing};

/// Predicts a table's targets from its inputs, in their own units.
///
/// A row holds one number for each of the schema's inputs: a category as its code, and NaN for a missing value.
/// Results come row after row, with one for each target.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    schema: Schema,
    support: Support,
    responses: Vec<Response>,
}

impl Model {
    /// From its parts, with a response for each of the schema's targets. They must fit together.
    pub fn new(schema: Schema, support: Support, responses: Vec<Response>) -> Result<Self, Error> {
        let is_sound = !schema.inputs.is_empty()
            && !responses.is_empty()
            && responses.len() == schema.targets.len()
            && support.fits(schema.inputs.len())
            && responses.iter().all(|response| fits(response, &schema));
        if is_sound {
            Ok(Self { schema, support, responses })
        } else {
            Err(Error::Damaged("its parts do not fit together".to_owned()))
        }
    }

    /// The columns that it takes and gives.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Where the training rows lay.
    pub fn support(&self) -> &Support {
        &self.support
    }

    /// One for each target.
    pub fn responses(&self) -> &[Response] {
        &self.responses
    }

    /// What the fit found for its only target, or for the first of several.
    pub fn summary(&self) -> &Summary {
        &self.responses[0].summary
    }

    /// What the training rows held, for each input.
    pub fn ranges(&self) -> &[ColumnRange] {
        &self.support.ranges
    }

    /// The number of networks that predict its targets.
    pub fn n_networks(&self) -> usize {
        self.responses.iter().map(|response| response.mean.n_networks()).sum()
    }

    /// The number of learnt values that predict its targets.
    pub fn n_parameters(&self) -> usize {
        self.responses.iter().map(|response| response.mean.n_parameters()).sum()
    }

    /// Finite predictions, on the calling thread. A row's prediction does not depend on the others.
    pub fn predict(&self, rows: ArrayView2<f64>) -> Result<Vec<f64>, Error> {
        self.by_row(rows, |response| Ok(response.predict(rows)))
    }

    /// Predictions with bounds that hold the measured value with probability `level`.
    pub fn estimate(&self, rows: ArrayView2<f64>, level: f64) -> Result<Vec<Estimate>, Error> {
        self.by_row(rows, |response| response.estimate(rows, level))
    }

    /// Refuses a level at which some target has no interval.
    pub fn check_level(&self, level: f64) -> Result<(), Error> {
        self.responses.iter().try_for_each(|response| response.calibration.interval(level).map(drop))
    }

    /// For each row, whether any input lies outside what the training rows held, or most are missing.
    pub fn outside_range(&self, rows: ArrayView2<f64>) -> Result<Vec<bool>, Error> {
        self.check_width(rows)?;
        let is_outside = |(&value, range): (&f64, &ColumnRange)| !range.contains(value);
        let flag = |row: ArrayView1<f64>| row.iter().zip(self.ranges()).any(is_outside) || is_mostly_missing(row);
        Ok(rows.rows().into_iter().map(flag).collect())
    }

    fn by_row<T: Copy>(
        &self,
        rows: ArrayView2<f64>,
        results: impl Fn(&Response) -> Result<Vec<T>, Error>,
    ) -> Result<Vec<T>, Error> {
        self.check_width(rows)?;
        if let [only] = &self.responses[..] {
            return results(only);
        }
        let by_target = self.responses.iter().map(results).collect::<Result<Vec<_>, _>>()?;
        Ok((0..rows.nrows()).flat_map(|row| by_target.iter().map(move |results| results[row])).collect())
    }

    fn check_width(&self, rows: ArrayView2<f64>) -> Result<(), Error> {
        match (self.schema.inputs.len(), rows.ncols()) {
            (needed, given) if needed == given => Ok(()),
            (needed, given) => Err(Error::Width { needed, given }),
        }
    }
}

fn fits(response: &Response, schema: &Schema) -> bool {
    let (n_inputs, summary) = (schema.inputs.len(), &response.summary);
    [summary.multipliers.len(), summary.importance.len()] == [n_inputs; 2]
        && summary.giveaways.iter().all(|&input| input < n_inputs)
        && response.mean.fits(&schema.inputs)
        && response.spread.fits(&schema.inputs)
        && response.edges.iter().all(|edge| edge.input < n_inputs && edge.low < edge.high)
        && response.limits.0 <= response.limits.1
        && response.calibration.below.len() == response.calibration.above.len()
}
