//! The optimizer, early stopping and whole trainings.

use fearless_simd::{dispatch, f32x16, prelude::*};
use ndarray::Array2;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{bits, levels, random};
use crate::adam::AdamStep;
use crate::learner::{Learner, Tiled};
use crate::matrix::{Block, Matrix};
use crate::soap::Soap;
use crate::sparse::Sparse;
use crate::stopping::EarlyStopping;
use crate::train::initial_weights;
use crate::{Activation, Error, Examples, Init, Keep, Length, Loss, Mlp, Recipe, Schedule, Trained, Training};

fn thesis(input_layer: bool, hidden: &[usize], epochs: usize) -> Recipe {
    Recipe {
        input_layer,
        hidden: hidden.to_vec(),
        activation: Activation::Relu,
        init: Init::Normal(0.05),
        loss: Loss::Mae,
        batch_size: 32,
        length: Length::Epochs(epochs),
        rate: 1e-3,
        schedule: Schedule::Constant,
        betas: (0.9, 0.999),
        epsilon: 1e-7,
        weight_decay: 0.0,
        precondition: false,
        averaging: 0.0,
        validation_loss: Loss::Mae,
        patience: None,
        keep: Keep::Last,
    }
}

fn preconditioned(steps: usize) -> Recipe {
    Recipe { hidden: vec![31; 4], length: Length::Steps { steps, checks: 5 }, averaging: 0.05, ..Recipe::default() }
}

/// A smooth target of the first two inputs, with a deviation of about 1.
fn table(n_rows: usize, n_inputs: usize, seed: u64) -> (Array2<f32>, Vec<f32>) {
    let inputs = random(n_rows, n_inputs, seed);
    let targets = inputs.rows().into_iter().map(|row| 1.5 * row[0] + (3.0 * row[1]).sin()).collect();
    (inputs, targets)
}

fn examples(n_rows: usize, n_inputs: usize, seed: u64) -> Examples {
    let (inputs, targets) = table(n_rows, n_inputs, seed);
    Examples::new(inputs.view(), &targets)
}

fn fresh_rmse(recipe: &Recipe, n_inputs: usize) -> f32 {
    let network = Training::new(recipe, &examples(1000, n_inputs, 0)).run().unwrap().network;
    let (inputs, targets) = table(500, n_inputs, 1);
    let errors = network.predict(inputs.view()).into_iter().zip(targets).map(|(output, target)| output - target);
    (errors.map(|error| error * error).sum::<f32>() / 500.0).sqrt()
}

fn weight_bits(trained: &Trained) -> Vec<u32> {
    bits(trained.network.layers().iter().flat_map(|layer| layer.weights.iter().chain(&layer.biases)))
}

/// A weight that starts at 0, after each of these gradients.
fn adam_path(gradients: &[f32]) -> Vec<f64> {
    let (recipe, [mut first, mut second, mut weight]) = (thesis(true, &[], 1), [Block::default(); 3]);
    let after = |(&gradient, number): (&f32, i32)| {
        let step = AdamStep::new(&recipe, (0.9_f64.powi(number), 0.999_f64.powi(number)), recipe.rate);
        dispatch!(levels()[0], simd => {
            let direction = step.direction(simd, f32x16::splat(simd, gradient), &mut first, &mut second);
            step.advance(simd, direction, &mut weight);
        });
        f64::from(weight.0[0])
    };
    gradients.iter().zip(1..).map(after).collect()
}

#[test]
fn adam_steps_as_keras_does() {
    assert!((adam_path(&[1.0])[0] / -9.999_968_4e-4 - 1.0).abs() < 3e-7);
    assert!((adam_path(&[1e-6])[0] / -2.402_530_7e-4 - 1.0).abs() < 3e-7);

    let gradients = random(1, 50, 0).row(0).to_vec();
    let (mut first, mut second, mut weight) = (0.0, 0.0, 0.0);
    for ((found, gradient), number) in adam_path(&gradients).into_iter().zip(gradients).zip(1..) {
        first = 0.9 * first + 0.1 * f64::from(gradient);
        second = 0.999 * second + 0.001 * f64::from(gradient).powi(2);
        let rate = 1e-3 * (1.0 - 0.999_f64.powi(number)).sqrt() / (1.0 - 0.9_f64.powi(number));
        weight -= rate * first / (second.sqrt() + 1e-7);
        assert!((found - weight).abs() < 1e-8, "{found} for {weight} after step {number}");
    }
}

#[test]
fn the_preconditioner_finds_orthonormal_principal_axes() {
    for side in [2, 15, 16, 17, 33, 141] {
        // Two orthogonal rows, so most of the covariance's eigenvalues are 0 and the first two axes are known.
        let mut gradient = Matrix::from_fn(2, side, |row, _| [3.0, 0.0][row]);
        (gradient.row_mut(1)[0], gradient.row_mut(1)[side - 1]) = (1.0, -1.0);
        let [mut weights, mut first, mut second] = [(); 3].map(|()| gradient.zeros_like());
        let (mut soap, step) = (Soap::new(&weights), AdamStep::new(&Recipe::default(), (0.0, 0.0), 0.1));
        for number in 1..=100 {
            soap.gradient = gradient.clone();
            dispatch!(levels()[0], simd => soap.update(simd, step, number, [&mut first, &mut second], &mut weights));
        }
        let axes = soap.input_axes().unwrap();
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        for (a, b) in (0..side).flat_map(|a| (0..=a).map(move |b| (a, b))) {
            assert!((dot(axes.row(a), axes.row(b)) - f32::from(a == b)).abs() < 1e-5, "axes {a} and {b} of {side}");
        }
        for (axis, row) in [0, 1].map(|rank| (axes.row(rank), gradient.row(rank))) {
            assert!(dot(axis, row).powi(2) > 0.9999 * dot(row, row), "a side of {side}");
        }
    }
}

#[test]
fn early_stopping_counts_only_strict_improvements() {
    // For each check, whether it is the best so far and whether the training ends.
    let watch = |losses: [f64; 4], patience| {
        let mut stopping = EarlyStopping::new(Some(patience));
        losses.map(|loss| (stopping.improves(loss), stopping.is_exhausted()))
    };
    assert_eq!(watch([5.0, 4.0, 4.0, 4.5], 2), [(true, false), (true, false), (false, false), (false, true)]);
    assert_eq!(watch([5.0, 3.0, 4.0, 4.0], 10), [(true, false), (true, false), (false, false), (false, false)]);
}

#[test]
fn the_best_weights_return_whether_or_not_patience_runs_out() {
    // Against halved targets the validation loss falls, then rises as the network learns the whole ones.
    let (inputs, targets) = table(200, 3, 0);
    let halved = Examples::new(inputs.view(), &targets.iter().map(|target| target / 2.0).collect::<Vec<_>>());
    let train = Examples::new(inputs.view(), &targets);
    let run = |keep, patience, last_step| {
        let recipe = Recipe { keep, patience, ..thesis(false, &[50], 60) };
        Training::new(&recipe, &train).validation(&halved).last_step(last_step).run().unwrap()
    };
    let best = run(Keep::Best, Some(100), usize::MAX);
    assert_eq!(best.epochs, 60.0);
    assert!((2 * 7..50 * 7).contains(&best.kept_step), "{}", best.kept_step);
    assert_eq!(best.network, run(Keep::Last, None, best.kept_step).network);
    assert_eq!(best.network, run(Keep::Best, Some(3), usize::MAX).network);

    let last = run(Keep::Last, Some(3), usize::MAX);
    assert_eq!(last.kept_step, best.kept_step + 3 * 7);
    assert_eq!(last.network, run(Keep::Last, None, last.kept_step).network);
}

#[test]
fn every_instruction_set_trains_to_the_same_bits() {
    let cases = [
        (thesis(true, &[100], 60), 13),
        (thesis(false, &[128, 256, 256, 256], 2), 13),
        (Recipe { betas: (0.1, 0.99), batch_size: 45, ..thesis(false, &[100, 300, 110], 4) }, 20),
        (preconditioned(45), 8),
        (preconditioned(21), 70),
        (preconditioned(5), 330),
        (Recipe { activation: Activation::Relu, hidden: vec![63, 20], ..preconditioned(21) }, 8),
    ];
    for (recipe, n_inputs) in cases {
        let (train, validation) = (examples(147, n_inputs, 0), examples(41, n_inputs, 1));
        let run = |level, seed| {
            let mut training = Training::new(&recipe, &train).validation(&validation).seed(seed);
            training.level = level;
            weight_bits(&training.run().unwrap())
        };
        let expected = run(levels()[0], 7);
        assert!(expected != run(levels()[0], 8), "the seed is ignored");
        for level in levels() {
            assert!(run(level, 7) == expected, "{level:?} differs with {n_inputs} inputs on {recipe:?}");
        }
    }
}

#[test]
fn the_recipes_learn_and_preconditioning_helps() {
    assert!(fresh_rmse(&thesis(true, &[100], 150), 13) < 0.1);
    assert!(fresh_rmse(&thesis(false, &[128, 256, 256, 256], 15), 13) < 0.2);
    let (with, without) = (preconditioned(300), Recipe { precondition: false, ..preconditioned(300) });
    let (with, without) = (fresh_rmse(&with, 8), fresh_rmse(&without, 8));
    assert!(with < 0.025 && with < 0.8 * without, "{with} with and {without} without");
}

#[test]
fn a_huge_rate_fails_as_diverged() {
    let (train, validation) = (examples(200, 3, 0), examples(50, 3, 1));
    for recipe in [preconditioned(100), thesis(true, &[100], 20), thesis(false, &[128, 256, 256, 256], 2)] {
        let recipe = Recipe { rate: 1e6, ..recipe };
        let training = || Training::new(&recipe, &train);
        assert_eq!(training().run().err(), Some(Error::Diverged), "{recipe:?}");
        assert_eq!(training().validation(&validation).run().err(), Some(Error::Diverged), "{recipe:?}");
    }
}

/// Kills a unit in each of two layers, and watches every moment and weight for `n_steps`.
fn assert_no_subnormals<'a, L: Learner<'a>>(recipe: &'a Recipe, n_steps: usize) {
    let (inputs, targets) = table(32, 13, 0);
    let (train, rows) = (Examples::new((inputs * 1e-3).view(), &targets), (0..32).collect::<Vec<_>>());
    let mut weights = L::lay_out(initial_weights(recipe, 13, &mut ChaCha8Rng::seed_from_u64(0)));
    let mut learner = L::new(recipe, &weights);
    for step in 0..n_steps {
        if step == 50 {
            weights = L::lay_out(weights);
            weights[0].row_mut(0)[13] = -1e3;
            weights[1].row_mut(0).fill(-1e3);
            weights = L::lay_out(weights);
        }
        dispatch!(levels()[0], simd => {
            learner.forward(simd, &weights, &train, &rows);
            learner.learn(simd, &mut weights, recipe.loss, 1.0);
        });
        if step % 100 == 0 {
            let mut values = learner.moments().chain(&weights).flat_map(|matrix| matrix.values());
            assert_eq!(values.find(|value| value.is_subnormal()), None, "after step {step} of {recipe:?}");
        }
    }
}

#[test]
fn dead_units_and_tiny_inputs_leave_no_subnormal_number() {
    // Long enough for any moment to decay from 1 to below the normal numbers.
    assert_no_subnormals::<Tiled>(&thesis(true, &[100], 1), 100_000);
    assert_no_subnormals::<Sparse>(&thesis(true, &[100], 1), 100_000);
    let relu = Recipe { activation: Activation::Relu, hidden: vec![15, 15], ..preconditioned(1) };
    assert_no_subnormals::<Tiled>(&relu, 6000);
}

#[test]
fn skipping_zeros_and_resting_units_gives_the_same_function() {
    let cases = [
        (&[20, 33, 16][..], 5, (0.2, 0.99), 0.0),
        (&[128, 256, 100], 32, (0.9, 0.999), 0.0),
        (&[40, 290, 7], 45, (0.3, 0.999), 0.0),
        (&[50, 150, 180], 128, (0.2, 0.5), 0.0),
        (&[1, 30], 1, (0.5, 0.999), 0.0),
        (&[40, 40], 33, (0.2, 0.999), 0.1),
    ];
    for (hidden, batch_size, betas, weight_decay) in cases {
        // Wide biases leave units that are seldom or never active. The large epsilon keeps rounding from growing.
        let (init, length) = (Init::FanIn { weights: 1.4, biases: 1.0 }, Length::Steps { steps: 300, checks: 1 });
        let plain = Recipe { loss: Loss::Mse, epsilon: 1e-3, ..thesis(false, hidden, 1) };
        let (recipe, train) = (Recipe { init, length, batch_size, betas, weight_decay, ..plain }, examples(301, 4, 0));
        let training = Training::new(&recipe, &train);
        let (tiled, sparse) =
            (training.run_by::<Tiled>().unwrap().network, training.run_by::<Sparse>().unwrap().network);

        let inputs = random(50, 4, 1);
        let (expected, found) = (tiled.predict(inputs.view()), sparse.predict(inputs.view()));
        let size = expected.iter().fold(0.0_f32, |size, output| size.max(output.abs()));
        let gap = expected.iter().zip(found).fold(0.0_f32, |gap, (expected, found)| gap.max((expected - found).abs()));
        assert!(size > 1e-3 && gap < 1e-4 * size, "{gap} of {size} on {recipe:?}");
        let biases = |network: &Mlp| network.layers().remove(1).biases;
        let have_moved = (biases(&tiled) - biases(&sparse)).iter().any(|gap| gap.abs() > 0.1);
        assert_eq!(have_moved, weight_decay == 0.0, "resting units on {recipe:?}");
    }
}

#[test]
fn a_stop_request_ends_with_the_weights_so_far() {
    let (recipe, train) = (preconditioned(1000), examples(200, 3, 0));
    let stopped = Training::new(&recipe, &train).stop_when(&|| true).run().unwrap();
    assert!(stopped.was_stopped && stopped.kept_step < 20);
    assert_eq!(stopped.network, Training::new(&recipe, &train).last_step(stopped.kept_step).run().unwrap().network);
}

#[test]
fn bad_recipes_and_examples_are_refused() {
    let (good, train) = (preconditioned(5), examples(1, 3, 0));
    let refusal = |recipe: Recipe| Training::new(&recipe, &train).run().err();
    assert_eq!(refusal(good.clone()), None);
    assert!(matches!(refusal(Recipe { rate: f64::NAN, ..good.clone() }), Some(Error::Recipe { field: "rate", .. })));
    assert!(matches!(refusal(Recipe { hidden: vec![], ..good.clone() }), Some(Error::Recipe { field: "hidden", .. })));
    assert!(matches!(refusal(Recipe { hidden: vec![usize::MAX], ..good.clone() }), Some(Error::TooLarge(_))));
    for validation in [examples(0, 3, 0), examples(5, 4, 0)] {
        assert!(matches!(Training::new(&good, &train).validation(&validation).run(), Err(Error::Shape(_))));
    }
}
