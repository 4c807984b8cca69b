//! The thesis's claims, each judged from the figures by a rule that is fixed beforehand.

use super::experiment::{TestResults, VariantResults};
use super::folding::Folding;
use super::protocol::Variant::{Base1, Base2, Ofr1, Ofr2, Random};
use super::sample::Difference;
use crate::markdown::table;

/// Train R² may exceed the CV mean by this much without counting as overfitting.
const SMALL_GAP: f64 = 0.1;
/// Rounding in f32 stays below this share of the target's deviation.
const ROUNDING: f64 = 1e-3;

pub fn judge(tests: &[TestResults; 3], folding: &Folding) -> String {
    let [one, two, three] = tests;
    let mut rows = Vec::new();
    for results in tests {
        for (better, worse) in [(Ofr2, Base2), (Ofr1, Base1), (Ofr2, Ofr1), (Base2, Base1)] {
            let claim = format!("t{}: {} beats {}", results.test.number(), better.name(), worse.name());
            rows.push(compare(claim, results.of(better), results.of(worse)));
        }
    }
    for large in [one, two] {
        rows.push(compare(format!("OFR2: t3 beats t{}", large.test.number()), three.of(Ofr2), large.of(Ofr2)));
    }
    rows.push(compare("t3 (control): OFR2 beats Random".to_owned(), three.of(Ofr2), three.of(Random)));
    let comparisons = table(&["claim", "gain in CV R²", "verdict", "gain in fresh test R²", "verdict"], rows);

    let gap = |results: &TestResults| results.of(Ofr2).winner.train_r2 - results.of(Ofr2).fold_r2.mean();
    let by_gap =
        |results| format!("OFR2's train R² minus its CV mean is {:.3}; the bound is {SMALL_GAP}", gap(results));
    let share = folding.largest_gap / folding.deviation;
    let by_share = format!("predictions differ by {share:.1e} of the target's deviation; the bound is {ROUNDING:e}");
    let (fitness, again) = (three.of(Ofr2).winner.fitness, &three.of(Ofr2).fresh_validation_rmse);
    let by_fitness = format!("OFR2 recorded {fitness:.3} and gives {again}; the bound is two deviations");
    let statements = [
        ("t1: the large network overfits", by_gap(one), gap(one) > SMALL_GAP),
        ("t3: the small network hardly overfits", by_gap(three), gap(three) <= SMALL_GAP),
        ("rescaling inside equals rescaling outside", by_share, share <= ROUNDING),
        ("t3 (control): the winner's fitness repeats", by_fitness, again.mean() - fitness <= 2.0 * again.deviation()),
    ];
    let row = |(claim, evidence, holds): (&str, String, bool)| {
        vec![claim.to_owned(), evidence, if holds { "confirmed" } else { "not confirmed" }.to_owned()]
    };
    format!(
        "### The thesis's claims\n\n\
         A gain is a mean of ten paired differences, with its 95% interval. It is confirmed if the interval lies above \
         0,\nand contradicted if it lies below.\n\n{comparisons}\n\n{}",
        table(&["claim", "evidence", "verdict"], statements.map(row))
    )
}

fn compare(claim: String, better: &VariantResults, worse: &VariantResults) -> Vec<String> {
    let gains = [better.fold_r2.minus(&worse.fold_r2), better.fresh_test_r2.minus(&worse.fresh_test_r2)];
    [claim].into_iter().chain(gains.into_iter().flat_map(|gain| [gain.to_string(), verdict(gain).into()])).collect()
}

fn verdict(Difference { mean, margin }: Difference) -> &'static str {
    match mean {
        _ if mean.is_nan() => "a training diverged",
        _ if mean > margin => "confirmed",
        _ if mean < -margin => "contradicted",
        _ => "not confirmed",
    }
}

#[test]
fn the_verdict_follows_the_interval() {
    let verdicts = [0.3, 0.1, -0.1, -0.3, f64::NAN].map(|mean| verdict(Difference { mean, margin: 0.2 }));
    assert_eq!(verdicts, ["confirmed", "not confirmed", "not confirmed", "contradicted", "a training diverged"]);
}
