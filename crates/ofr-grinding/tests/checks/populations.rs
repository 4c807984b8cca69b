//! Many parts at once: the grid, the generated table, and the thesis's rows. `--nocapture` shows the figures.

use std::path::{Path, PathBuf};

use ofr_grinding::Fidelity::{High, Low};
use ofr_grinding::{GENERATED_COLUMNS, generated_row, sample};

use crate::*;

#[test]
fn a_finer_grid_changes_typical_parts_little() {
    for (fidelity, limit) in [(Low, 0.005), (High, 0.06)] {
        let on = |elements| -> Vec<f64> {
            (0..100).map(|row| grind(&on_grid(sample(0, row), elements), fidelity).roundness()).collect()
        };
        let (coarse, fine) = (on(1800), on(3600));
        let (difference, correlation) = (quantile(&relative_errors(&coarse, &fine), 0.5), spearman(&coarse, &fine));
        println!("{fidelity:?} on a finer grid: median change {difference:.4}, rank correlation {correlation:.3}");
        assert!(difference < limit && correlation > 0.95);
    }
}

#[test]
fn the_published_table_is_generated_and_resembles_the_thesis() {
    let rows: Vec<_> = (0..4096).map(|row| generated_row(0, row, &Machine::default()).unwrap()).collect();
    let published = std::fs::read_to_string(in_workspace("datasets/grinding.csv")).unwrap();
    let mut lines = published.lines();
    assert_eq!(lines.next().unwrap(), GENERATED_COLUMNS.join(","));
    assert_eq!(lines.clone().count(), rows.len());
    for (line, row) in lines.zip(&rows) {
        assert_eq!(line, row.map(|value| value.to_string()).join(","));
    }

    let (low, high): (Vec<_>, Vec<_>) = rows.iter().map(|row| (row[12], row[13])).unzip();
    assert!(low.iter().chain(&high).all(|roundness| roundness.is_finite() && *roundness > 0.0));
    for (name, value, range) in [
        ("median roundness", quantile(&high, 0.5), 6.0..7.5),
        ("95th percentile", quantile(&high, 0.95), 19.0..23.0),
        ("median lf_roundness", quantile(&low, 0.5), 2.0..2.5),
        ("rank correlation of the two", spearman(&low, &high), 0.33..0.46),
    ] {
        println!("{name}: {value:.3}");
        assert!(range.contains(&value), "{name} is {value}");
    }
}

#[test]
fn a_row_depends_on_its_seed_and_number() {
    assert_eq!(sample(3, 5), sample(3, 5));
    assert_ne!(sample(3, 5), sample(3, 6));
    assert_ne!(sample(3, 5), sample(4, 5));
    assert_ne!(sample(3, 5), sample(5, 3));
}

/// The machine's defaults were fitted to the thesis's training rows, so only the other two files are used.
#[test]
#[ignore = "needs ../shared"]
fn the_models_agree_with_the_thesis_rows() {
    let folder = in_workspace("../shared/thesis/data");
    let read = |file| csv::Reader::from_path(folder.join(file)).unwrap().into_deserialize().map(Result::unwrap);
    let rows: Vec<(u32, [f64; 12], f64, f64)> = ["val_base.csv", "test_base.csv"].into_iter().flat_map(read).collect();
    assert_eq!(rows.len(), 1229);
    let compare = |fidelity, theirs: Vec<f64>| {
        let roundness = |settings| grind(&setup(Process::from_row(settings).unwrap()), fidelity).roundness();
        let ours: Vec<f64> = rows.iter().map(|row| roundness(row.1)).collect();
        let errors = relative_errors(&ours, &theirs);
        let close = errors.iter().filter(|error| **error < 0.05).count() as f64 / errors.len() as f64;
        let (correlation, median, r2) = (spearman(&ours, &theirs), quantile(&errors, 0.5), r2(&ours, &theirs));
        println!(
            "{fidelity:?}: rank correlation {correlation:.3}, median error {median:.4}, within 5% {close:.3}, R² {r2:.3}"
        );
        (correlation, median, close)
    };
    let (_, _, share_close) = compare(Low, rows.iter().map(|row| row.2).collect());
    assert!(share_close > 0.88);
    let (correlation, median_error, _) = compare(High, rows.iter().map(|row| row.3).collect());
    assert!(correlation > 0.93 && median_error < 0.13);
}

fn in_workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn relative_errors(values: &[f64], truths: &[f64]) -> Vec<f64> {
    values.iter().zip(truths).map(|(value, truth)| (value / truth - 1.0).abs()).collect()
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values
}

fn quantile(values: &[f64], share: f64) -> f64 {
    sorted(values)[(share * values.len() as f64) as usize]
}

fn r2(values: &[f64], truths: &[f64]) -> f64 {
    let mean = truths.iter().sum::<f64>() / truths.len() as f64;
    let unexplained: f64 = values.iter().zip(truths).map(|(value, truth)| (value - truth).powi(2)).sum();
    1.0 - unexplained / truths.iter().map(|truth| (truth - mean).powi(2)).sum::<f64>()
}

fn spearman(a: &[f64], b: &[f64]) -> f64 {
    let ranks = |values: &[f64]| -> Vec<f64> {
        let order = sorted(values);
        values.iter().map(|value| order.partition_point(|other| other < value) as f64).collect()
    };
    // Two sets of ranks share their mean and variance, so R² is twice their correlation less 1.
    (1.0 + r2(&ranks(a), &ranks(b))) / 2.0
}
