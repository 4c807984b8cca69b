//! `cargo xtask honesty`: whether the error that a fit reports is the saved model's error on fresh rows.

mod tables;

use anyhow::{Context, ensure};
use ofr_core::{Control, Data, Preset, fit};
use ofr_data::transform::{mean_and_deviation, quantile, sorted};

use tables::Kind;

/// Their own chance is then about 1%.
const FRESH_ROWS: usize = 4000;
const LEVEL: f64 = 0.9;
/// The fresh error is within this factor of the reported one, either way. Some hundred held-out rows, of a skewed
/// target or with a few large errors, tell it no better.
const FACTOR: f64 = 2.0;

/// Fit made-up tables of many awkward kinds, and compare each reported error with that on fresh rows
#[derive(clap::Args)]
pub struct Honesty {
    /// How many tables
    #[arg(long, value_name = "N", default_value_t = 200)]
    tables: u64,
    /// The fewest rows of a table
    #[arg(long, value_name = "N", default_value_t = 60)]
    fewest_rows: usize,
    /// The most
    #[arg(long, value_name = "N", default_value_t = 5000)]
    most_rows: usize,
    /// The preset of the fits
    #[arg(long, default_value = "default")]
    preset: Preset,
}

/// What fresh rows say of one fit.
struct Finding {
    /// Their RMSE over the reported one.
    ratio: f64,
    coverage: f64,
}

impl Honesty {
    pub fn run(self) -> anyhow::Result<()> {
        ensure!(self.tables > 0, "ask for at least one table");
        let (mut ratios, mut coverages, mut n_beyond) = (Vec::new(), Vec::new(), 0);
        for seed in 0..self.tables {
            let kind = Kind::draw(seed, (self.fewest_rows, self.most_rows));
            let finding = examine(&kind, self.preset)?;
            if !finding.is_honest() {
                eprintln!("the fresh error is {:.2} times the reported one for {kind:?}", finding.ratio);
                n_beyond += 1;
            }
            ratios.push(finding.ratio);
            coverages.push(finding.coverage);
        }
        let ratios = sorted(ratios);
        let [least, low, median, high, most] = [0.0, 0.05, 0.5, 0.95, 1.0].map(|share| quantile(&ratios, share));
        println!("The fresh error over the reported one, on {} tables:", self.tables);
        println!("median {median:.2}, nine in ten from {low:.2} to {high:.2}, all from {least:.2} to {most:.2}");
        println!("90% intervals cover {:.1}% on average", 100.0 * mean_and_deviation(&coverages).0);
        ensure!(n_beyond == 0, "{n_beyond} are beyond a factor of {FACTOR}");
        Ok(())
    }
}

impl Finding {
    fn is_honest(&self) -> bool {
        (FACTOR.recip()..=FACTOR).contains(&self.ratio)
    }
}

fn examine(kind: &Kind, preset: Preset) -> anyhow::Result<Finding> {
    let [table, fresh] = kind.tables(FRESH_ROWS)?;
    let model = fit(Data::new(&table), &preset.settings(), &Control::default())?.model;
    let reported = model.summary().held_out.as_ref().context("no rows were held out")?.rmse;
    let estimates = model.estimate(fresh.inputs.view(), LEVEL)?;
    let predicted: Vec<f64> = estimates.iter().map(|estimate| estimate.prediction).collect();
    let covered = estimates.iter().zip(fresh.target()).filter(|(own, value)| (own.lower..=own.upper).contains(value));
    Ok(Finding {
        ratio: ofr_data::rmse(fresh.target(), &predicted) / reported,
        coverage: covered.count() as f64 / FRESH_ROWS as f64,
    })
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        cases: 12,
        max_shrink_iters: 0,
        failure_persistence: None,
        rng_seed: proptest::test_runner::RngSeed::Fixed(0),
        ..Default::default()
    })]

    #[test]
    fn the_error_on_fresh_rows_is_within_a_factor_of_the_reported_one(seed: u64) {
        let kind = Kind::draw(seed, (60, 1500));
        let finding = examine(&kind, Preset::Quick).unwrap();
        proptest::prop_assert!(finding.is_honest() && finding.coverage > 0.75, "{} and {} for {:?}", finding.ratio, finding.coverage, kind);
    }
}
