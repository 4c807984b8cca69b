//! Prediction, and rescaling inside the network against rescaling outside it.

use fearless_simd::dispatch;
use ndarray::{Array1, Array2, Axis, Slice};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{ACTIVATIONS, Reference, bits, levels, random, random_layers};
use crate::{Activation, Error, Layer, Mlp};

const SHAPES: [&[usize]; 5] = [&[1, 1, 1], &[13, 13, 100, 1], &[8, 31, 31, 31, 1], &[140, 63, 16, 1], &[600, 17, 1]];

#[test]
fn predictions_match_the_naive_network_with_the_same_bits_on_every_instruction_set() {
    for (sizes, activation) in SHAPES.into_iter().flat_map(|sizes| ACTIVATIONS.map(|activation| (sizes, activation))) {
        let (layers, inputs) = (random_layers(sizes, 1), random(101, sizes[0], 9));
        let (network, reference) = (Mlp::new(&layers, activation).unwrap(), Reference::new(&layers, activation));
        assert_eq!(network.layers(), layers);
        let outputs = network.predict(inputs.view());
        assert_eq!(outputs.len(), 101);
        for (&found, row) in outputs.iter().zip(inputs.mapv(f64::from).rows()) {
            assert!((f64::from(found) - reference.output(row)).abs() < 1e-5, "{sizes:?}, {activation:?}");
        }
        for level in levels() {
            let found = dispatch!(level, simd => network.predict_with(simd, inputs.view()));
            assert_eq!(bits(&found), bits(&outputs), "{sizes:?}, {activation:?}, {level:?}");
        }
    }
}

#[test]
fn a_row_predicts_the_same_together_alone_and_reversed() {
    for (sizes, activation) in SHAPES.into_iter().flat_map(|sizes| ACTIVATIONS.map(|activation| (sizes, activation))) {
        let network = Mlp::new(&random_layers(sizes, 1), activation).unwrap();
        for n_rows in [0, 2, 9, 17, 200] {
            let inputs = random(n_rows, sizes[0], 9);
            let together = bits(&network.predict(inputs.view()));
            let alone: Vec<f32> = inputs.axis_chunks_iter(Axis(0), 1).flat_map(|row| network.predict(row)).collect();
            assert_eq!(bits(&alone), together);
            assert_eq!(
                bits(network.predict(inputs.slice_axis(Axis(0), Slice::new(0, None, -1))).iter().rev()),
                together
            );
        }
    }
}

#[test]
fn a_row_that_overflows_spoils_no_other() {
    for (sizes, activation) in SHAPES.into_iter().flat_map(|sizes| ACTIVATIONS.map(|activation| (sizes, activation))) {
        let (network, mut inputs) = (Mlp::new(&random_layers(sizes, 1), activation).unwrap(), random(200, sizes[0], 9));
        let before = network.predict(inputs.view());
        inputs.row_mut(0).fill(f32::INFINITY);
        assert_eq!(network.predict(inputs.view())[1..], before[1..]);
    }
}

#[test]
fn layers_that_do_not_fit_are_refused() {
    let layers = random_layers(&[3, 4, 5, 1], 0);
    let mut infinite = layers.clone();
    infinite[1].biases[0] = f32::INFINITY;
    for layers in [&[][..], &layers[2..], &layers[..2], &[layers[0].clone(), layers[2].clone()], &infinite] {
        assert!(matches!(Mlp::new(layers, Activation::Relu), Err(Error::Shape(_))));
    }
    assert!(Mlp::new(&layers, Activation::Relu).unwrap().fold_inputs(&[1.0; 2], &[0.0; 3]).is_err());
}

/// The most by which the f32 output can differ from the exact one, where no input is larger than `magnitudes`.
///
/// With u = 2^-24, a layer of n inputs rounds each of its terms at most n + 2 times: once in the rescaled input or in
/// the folded weight, n times in the sum and once with the bias. That costs γ(n + 2) · (|x|·|W| + |b|), with
/// γ(k) = ku / (1 − ku) (Higham, *Accuracy and Stability of Numerical Algorithms*, 3.1), and an earlier error e adds
/// e·|W|. An activation shrinks no bound on |x|, has a slope of at most 1.1, and adds at most 8u · (|x| + 1).
fn rounding_bound(layers: &[Layer], mut magnitudes: Array1<f64>) -> f64 {
    let unit = f64::from(f32::EPSILON) / 2.0;
    let mut errors = Array1::zeros(magnitudes.len());
    for layer in layers {
        let (weights, biases) = (layer.weights.mapv(f64::from).abs(), layer.biases.mapv(f64::from).abs());
        let roundings = (weights.nrows() + 2) as f64 * unit;
        magnitudes = (magnitudes + &errors).dot(&weights) + biases;
        errors = 1.1 * (errors.dot(&weights) + roundings / (1.0 - roundings) * &magnitudes);
        errors += &(8.0 * unit * (&magnitudes + 1.0));
    }
    errors[0]
}

/// A network, rows for it, and a number in ±1 for each input.
fn cases() -> impl Strategy<Value = (Mlp, Array2<f32>, Vec<f64>)> {
    (vec(-1.0..=1.0, 1..40), vec(1..40_usize, 1..4), select(&ACTIVATIONS[..]), 0..1_u64 << 32).prop_map(
        |(genes, hidden, activation, seed)| {
            let sizes = [&[genes.len()][..], &hidden, &[1]].concat();
            (Mlp::new(&random_layers(&sizes, seed), activation).unwrap(), 3.0 * random(5, genes.len(), seed + 9), genes)
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn rescaling_inside_equals_rescaling_outside((network, inputs, genes) in cases(), shift in select(&[0.0, 2.0][..])) {
        let scales: Array1<f64> = genes.iter().map(|gene| 1e3_f64.powf(*gene)).collect();
        let offsets = random(1, genes.len(), 0).row(0).mapv(f64::from) * shift * &scales;
        let scaled = inputs.mapv(f64::from) * &scales;
        let inside = network.fold_inputs(&scales.to_vec(), &offsets.to_vec())?.predict(inputs.view());
        let outside = network.predict((&scaled + &offsets).mapv(|value| value as f32).view());
        for ((inside, outside), row) in inside.into_iter().zip(outside).zip(scaled.rows()) {
            // Each lies within the bound of the same exact value.
            let bound = 2.0 * rounding_bound(&network.layers(), row.abs() + offsets.abs());
            prop_assert!(f64::from(inside - outside).abs() <= bound, "{inside} and {outside} differ by over {bound}");
        }
    }

    #[test]
    fn rescaling_by_powers_of_two_is_exact((network, inputs, genes) in cases()) {
        let scales: Array1<f64> = genes.iter().map(|gene| 2_f64.powi((10.0 * gene).round() as i32)).collect();
        let inside = network.fold_inputs(&scales.to_vec(), &vec![0.0; genes.len()])?.predict(inputs.view());
        let outside = network.predict((inputs * scales.mapv(|scale| scale as f32)).view());
        prop_assert_eq!(bits(&inside), bits(&outside));
    }
}
