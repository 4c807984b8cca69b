//! The searches' convergence, against what their winners give when they are trained again.

use ofr_report::{Axis, Chart, Ink, Mark, Series};

use super::experiment::TestResults;
use super::protocol::{Variant, n_evaluations};

pub fn convergence(results: &TestResults) -> String {
    let last = n_evaluations(&results.settings) as f64;
    let history = |variant| {
        let milestones = results.of(variant).history.iter();
        milestones.map(|milestone| (milestone.evaluations as f64, milestone.best_rmse)).collect::<Vec<_>>()
    };
    let level = |variant| [0.0, last].map(|x| (x, results.of(variant).fresh_validation_rmse.mean())).to_vec();
    let series = [
        ("Base2, mean of ten trainings", Mark::Dashes, Ink::Grey, level(Variant::Base2)),
        ("OFR1, best so far", Mark::Line, Ink::Orange, history(Variant::Ofr1)),
        ("OFR1's winner, trained again", Mark::Dashes, Ink::Orange, level(Variant::Ofr1)),
        ("OFR2, best so far", Mark::Line, Ink::Blue, history(Variant::Ofr2)),
        ("OFR2's winner, trained again", Mark::Dashes, Ink::Blue, level(Variant::Ofr2)),
        ("Random, best of all", Mark::Dots, Ink::Green, history(Variant::Random)),
    ];
    let errors: Vec<f64> = series.iter().flat_map(|(.., points)| points.iter().map(|point| point.1)).collect();
    let (low, high) = ofr_data::transform::extremes(errors);
    // The legend stands above the highest line.
    let y = Axis::linear("validation RMSE (µm)", [low, high + 0.4 * (high - low)]);
    let series = series.map(|(name, mark, ink, points)| Series::new(mark, ink, points).named(name)).to_vec();
    Chart { size: (760, 480), x: Axis::linear("evaluations", [0.0, last]), y, series }.svg()
}
