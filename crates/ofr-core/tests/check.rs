//! How often `check` raises a false alarm, and how often it misses a real change. `--nocapture` prints the shares.

use ndarray::Array2;
use ofr_core::{Control, Data, Model, Order, Overrides, Preset, check, fit, seed};
use ofr_data::Dataset;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, Exp1, StandardNormal};

const TABLES_PER_FIT: usize = 50;

/// A kind of table, in which each target is 3a + b² plus noise.
#[derive(Clone, Copy, Debug)]
enum Kind {
    Plain,
    /// The noise has a heavy tail to one side.
    Skewed,
    /// Most of the noise carries over from row to row.
    Log,
    /// The new rows repeat four settings.
    Repeats,
    FourTargets,
}

fn table(kind: Kind, n_rows: usize, rng: &mut ChaCha8Rng) -> Dataset {
    let inputs = Array2::from_shape_simple_fn((n_rows, 2), || rng.random::<f64>());
    let mut table = Dataset::from_arrays(inputs, vec![0.0; n_rows]).unwrap();
    let n_targets = if matches!(kind, Kind::FourTargets) { 4 } else { 1 };
    table.schema.targets = (0..n_targets).map(|target| format!("y{target}")).collect();
    table.targets = (0..n_targets).map(|_| measure(kind, &table.inputs, rng)).collect();
    table
}

fn measure(kind: Kind, inputs: &Array2<f64>, rng: &mut ChaCha8Rng) -> Vec<f64> {
    let (mut values, mut noise): (_, f64) = (Vec::new(), rng.sample(StandardNormal));
    for row in inputs.rows() {
        let [normal, exponential]: [f64; 2] = [StandardNormal.sample(rng), Exp1.sample(rng)];
        noise = match kind {
            Kind::Skewed => exponential * exponential.sqrt() / 2.0,
            Kind::Log => 0.9 * noise + 0.436 * normal,
            _ => normal,
        };
        values.push(3.0 * row[0] + row[1] * row[1] + 0.2 * noise);
    }
    values
}

fn fresh(kind: Kind, n_rows: usize, rng: &mut ChaCha8Rng) -> Dataset {
    let mut table = table(kind, n_rows, rng);
    if matches!(kind, Kind::Repeats) {
        table = table.select(&(0..n_rows).map(|row| row % 4).collect::<Vec<_>>());
        table.targets = vec![measure(kind, &table.inputs, rng)];
    }
    table
}

fn model(kind: Kind, n_rows: usize, rng: &mut ChaCha8Rng) -> Model {
    let order = if matches!(kind, Kind::Log) { Order::Ordered } else { Order::Unordered };
    let small = Overrides { order: Some(order), population: Some(1), generations: Some(0), ..Overrides::default() };
    fit(Data::new(&table(kind, n_rows, rng)), &Preset::Quick.settings().with(&small), &Control::default())
        .unwrap()
        .model
}

fn models(kind: Kind, n_rows: usize, n_fits: usize) -> Vec<Model> {
    let mut rng = seed::rng(0, "training tables", n_rows);
    (0..n_fits).map(|_| model(kind, n_rows, &mut rng)).collect()
}

/// What is added to the first target of fresh rows, in stated RMSEs.
#[derive(Clone, Copy, Debug, Default)]
struct Change {
    bias: f64,
    noise: f64,
}

const BIAS: Change = Change { bias: 1.0, noise: 0.0 };
const NOISE: Change = Change { bias: 0.0, noise: 2.0 };

/// The share of fresh tables that pass.
fn passed(models: &[Model], kind: Kind, n_rows: usize, change: Change) -> f64 {
    let (mut rng, mut n_passed) = (seed::rng(0, "fresh tables", n_rows), 0);
    for model in models {
        let stated = model.summary().held_out.as_ref().unwrap().rmse;
        for _ in 0..TABLES_PER_FIT {
            let mut table = fresh(kind, n_rows, &mut rng);
            for value in &mut table.targets[0] {
                *value += stated * (change.bias + change.noise * rng.sample::<f64, _>(StandardNormal));
            }
            n_passed += usize::from(check(model, &table, 1.try_into().ok()).unwrap().holds == Some(true));
        }
    }
    let share = n_passed as f64 / (models.len() * TABLES_PER_FIT) as f64;
    println!("{kind:?}, {} rows, {n_rows} new ones, {change:?}: {share:.3} pass", models[0].summary().rows);
    share
}

fn assert_fresh_rows_pass(models: &[Model], kind: Kind) {
    for n_rows in [10, 100, 300] {
        assert!(passed(models, kind, n_rows, Change::default()) >= 0.95);
    }
}

#[test]
fn fresh_rows_pass_and_a_bias_of_one_rmse_or_more_noise_fails() {
    for kind in [Kind::Plain, Kind::Skewed] {
        let models = models(kind, 200, 3);
        assert_fresh_rows_pass(&models, kind);
        assert!(passed(&models, kind, 100, BIAS) <= 0.01 && passed(&models, kind, 100, NOISE) <= 0.05);
    }
}

#[test]
fn the_uncertain_promise_of_a_small_table_raises_no_false_alarm() {
    let models = models(Kind::Plain, 25, 8);
    assert_fresh_rows_pass(&models, Kind::Plain);
    assert_fresh_rows_pass(&models, Kind::Repeats);
    assert!(passed(&models, Kind::Plain, 100, BIAS) <= 0.2);
}

#[test]
fn several_targets_share_the_false_alarms() {
    let models = models(Kind::FourTargets, 100, 1);
    assert_fresh_rows_pass(&models, Kind::FourTargets);
    assert!(passed(&models, Kind::FourTargets, 100, BIAS) <= 0.05);
}

#[test]
fn dependent_rows_of_a_log_raise_no_false_alarm() {
    let models = models(Kind::Log, 400, 4);
    assert_fresh_rows_pass(&models, Kind::Log);
    assert!(passed(&models, Kind::Log, 300, Change { bias: 3.0, noise: 0.0 }) <= 0.05);
}
