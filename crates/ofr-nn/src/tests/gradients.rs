//! Gradients against central differences of the naive network.

use fearless_simd::{dispatch, prelude::*};
use ndarray::Array2;

use super::{ACTIVATIONS, Reference, levels, random, random_layers};
use crate::matrix::Matrix;
use crate::optimizer::Update;
use crate::pass::Pass;
use crate::product::Sums;
use crate::{Examples, Loss, Mlp};

/// Each layer's gradient, which starts as NaN so that a row left out shows.
struct Recorder(Vec<Matrix>);

impl Update for Recorder {
    fn hidden<S: Simd>(&mut self, simd: S, layer: usize, active: impl Sums, idle: &[u32], _: &mut Matrix) {
        active.store(simd, &mut self.0[layer]);
        idle.iter().for_each(|&unit| self.0[layer].row_mut(unit as usize).fill(0.0));
    }

    fn output<S: Simd>(&mut self, _: S, gradient: &Matrix, _: &mut Matrix) {
        *self.0.last_mut().unwrap() = gradient.clone();
    }
}

fn slope(function: impl Fn(f64) -> f64) -> f64 {
    (function(1e-7) - function(-1e-7)) / 2e-7
}

fn penalty(loss: Loss, error: f64) -> f64 {
    match loss {
        Loss::Mae => error.abs(),
        Loss::Mse => error * error,
        Loss::PseudoHuber(width) => f64::from(width).powi(2) * ((error / f64::from(width)).hypot(1.0) - 1.0),
    }
}

#[test]
fn weight_gradients_match_finite_differences() {
    let shapes: [(&[usize], usize); 8] = [
        (&[60, 20, 70, 1], 48),
        (&[1, 1, 1], 1),
        (&[13, 13, 100, 1], 32),
        (&[13, 13, 100, 1], 19),
        (&[15, 16, 17, 1], 33),
        (&[8, 31, 31, 31, 1], 70),
        (&[100, 128, 20, 32, 1], 17),
        (&[140, 7, 1], 16),
    ];
    let losses = [Loss::Mae, Loss::Mse, Loss::PseudoHuber(0.5)];
    for (sizes, n_rows) in shapes {
        for (activation, loss) in ACTIVATIONS.into_iter().flat_map(|activation| losses.map(|loss| (activation, loss))) {
            let layers = random_layers(sizes, 1);
            let reference = Reference::new(&layers, activation);
            let (inputs, targets) = (random(80, sizes[0], 20), random(80, 1, 21).column(0).to_vec());
            let examples = Examples::new(inputs.view(), &targets);
            let mut weights = Mlp::new(&layers, activation).unwrap().unit_rows();
            let unset = |like: &Matrix| Matrix::from_fn(like.n_rows, like.n_columns, |_, _| f32::NAN);
            let mut pass = Pass::new(&weights, activation, n_rows.next_multiple_of(32).min(80));
            let mut recorder = Recorder(Vec::new());
            // A batch of other rows comes first, so that anything stale shows.
            for rows in [(80 - n_rows as u32..80).collect::<Vec<_>>(), (0..n_rows as u32).collect()] {
                recorder.0 = weights.iter().map(unset).collect();
                dispatch!(levels()[0], simd => {
                    pass.forward(simd, &weights, &examples, &rows);
                    pass.backward(simd, &mut weights, loss, &mut recorder);
                });
            }

            let inputs = inputs.mapv(f64::from);
            for (layer, gradient) in recorder.0.iter().enumerate() {
                assert!((0..gradient.n_rows).flat_map(|unit| gradient.row(unit)).all(|value| value.is_finite()));
                // One random direction tests all of a layer's weights at once.
                for seed in 0..2 {
                    let direction = random(gradient.n_columns, gradient.n_rows, seed).mapv(f64::from);
                    let expected = slope(|step| {
                        let mut moved = reference.clone();
                        moved.layers[layer].scaled_add(step, &direction);
                        let error = |row| moved.output(inputs.row(row)) - f64::from(targets[row]);
                        (0..n_rows).map(|row| penalty(loss, error(row))).sum::<f64>() / n_rows as f64
                    });
                    let term =
                        |((input, unit), step): ((usize, usize), &f64)| f64::from(gradient.row(unit)[input]) * step;
                    let found: f64 = direction.indexed_iter().map(term).sum();
                    let case = format!("{sizes:?}, {n_rows} rows, {activation:?}, {loss:?}, layer {layer}");
                    assert!((found - expected).abs() < 2e-5 * (1.0 + expected.abs()), "{case}: {found} for {expected}");
                }
            }
        }
    }
}

#[test]
fn input_gradients_match_finite_differences() {
    for (sizes, activation) in [&[1, 5, 1][..], &[17, 31, 16, 1]].into_iter().flat_map(|s| ACTIVATIONS.map(|a| (s, a)))
    {
        let layers = random_layers(sizes, 2);
        let reference = Reference::new(&layers, activation);
        let inputs = random(101, sizes[0], 30);
        let found = Mlp::new(&layers, activation).unwrap().input_gradients(inputs.view());
        let expected = Array2::from_shape_fn(inputs.dim(), |(row, input)| {
            slope(|step| {
                let mut moved = inputs.row(row).mapv(f64::from);
                moved[input] += step;
                reference.output(moved.view())
            })
        });
        assert!(expected.iter().any(|slope| slope.abs() > 0.05));
        for (&found, expected) in found.iter().zip(expected) {
            assert!((f64::from(found) - expected).abs() < 1e-5, "{sizes:?}, {activation:?}: {found} for {expected}");
        }
    }
}

#[test]
fn losses_have_their_textbook_values() {
    for loss in [Loss::Mae, Loss::Mse, Loss::PseudoHuber(0.5)] {
        for error in [-30.0, -0.25, 0.0, 2.0] {
            assert!((loss.value(error) - penalty(loss, error.into())).abs() < 1e-12, "{loss:?} at {error}");
        }
    }
}
