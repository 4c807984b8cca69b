//! Table 6: one network, with the rescaling done to the data and then inside its first layer.

use std::time::Instant;

use anyhow::Context;
use ofr_core::family::NetworkTask;
use ofr_core::{Control, Runner};
use ofr_data::transform::{Scaling, mean_and_deviation};
use ofr_data::{Dataset, r2, rmse};
use ofr_model::{Ensemble, Learner};

use super::experiment::TestResults;
use super::protocol::Variant;
use super::rows::Rows;

pub struct Folding {
    /// Test RMSE, train R² and test R².
    pub inside: [f64; 3],
    pub outside: [f64; 3],
    /// The largest difference between the two predictions for a test row.
    pub largest_gap: f64,
    /// That of the test rows' targets.
    pub deviation: f64,
    pub epochs: f64,
    pub seconds: f64,
}

/// With the network and the OFR2 multipliers of `results`.
pub fn compare(rows: &Rows, results: &TestResults, control: &Control) -> anyhow::Result<Folding> {
    let (began, found) = (Instant::now(), &results.of(Variant::Ofr2).blueprint);
    let (mut rescaled, mut scales, mut offsets) = (rows.clone(), Vec::new(), Vec::new());
    for (column, multiplier) in found.multipliers.iter().enumerate() {
        let (mean, deviation) = mean_and_deviation(&rows.train.inputs.column(column).to_vec());
        let scale = multiplier / deviation;
        for part in [&mut rescaled.train, &mut rescaled.validation, &mut rescaled.test] {
            part.inputs.column_mut(column).mapv_inplace(|value| (value - mean) * scale);
        }
        scales.push(scale);
        offsets.push(-mean * scale);
    }

    // The trainer must neither scale nor fold, or both sides would be the same computation.
    let mut blueprint = found.clone().without_rescaling();
    blueprint.scaling = Scaling::Raw;
    let (problem, split) = rescaled.problem();
    let outcome = Runner::new(&problem, control)?.run(&[NetworkTask::new(blueprint, split, 0)])?.remove(0);
    let outside = outcome.ensemble.context("the training for Table 6 diverged")?;
    let mut inside = outside.clone();
    let Learner::Network(network) = &mut inside.branches[0].members[0].learner else {
        anyhow::bail!("the training for Table 6 gave no network")
    };
    *network = network.fold_inputs(&scales, &offsets)?;

    let ((inside, own), (outside, other)) = (score(&inside, rows), score(&outside, &rescaled));
    Ok(Folding {
        inside,
        outside,
        largest_gap: own.iter().zip(other).map(|(own, other)| (own - other).abs()).fold(0.0, f64::max),
        deviation: mean_and_deviation(rows.test.target()).1,
        epochs: outcome.epochs,
        seconds: began.elapsed().as_secs_f64(),
    })
}

/// The table's figures, and the predictions for the test rows.
fn score(ensemble: &Ensemble, Rows { train, test, .. }: &Rows) -> ([f64; 3], Vec<f64>) {
    let predict = |part: &Dataset| ensemble.predict(part.inputs.view());
    let predicted = predict(test);
    ([rmse(test.target(), &predicted), r2(train.target(), &predict(train)), r2(test.target(), &predicted)], predicted)
}
