//! What the tests share: the CPU's instruction sets, seeded data, and a naive network in f64.

mod gradients;
mod kernels;
mod network;
mod training;

use fearless_simd::Level;
use ndarray::{Array1, Array2, ArrayView1, Axis};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Activation, Layer};

const ACTIVATIONS: [Activation; 2] = [Activation::Relu, Activation::Silu];

/// Every instruction set that this CPU has, the best first.
fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let lesser =
        [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2), best.as_sse2().map(Level::Sse2)];
    #[cfg(not(target_arch = "x86_64"))]
    let lesser = [None];
    [best].into_iter().chain(lesser.into_iter().flatten()).collect()
}

/// Uniform in ±1.
fn random(n_rows: usize, n_columns: usize, seed: u64) -> Array2<f32> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    Array2::from_shape_fn((n_rows, n_columns), |_| rng.random_range(-1.0..1.0))
}

/// With biases large enough that some ReLU units are never active, some always and most now and then.
fn random_layers(sizes: &[usize], seed: u64) -> Vec<Layer> {
    let layer = |(pair, seed): (&[usize], u64)| {
        let values = random(pair[0] + 1, pair[1], seed);
        let weights = values.slice_axis(Axis(0), (1..).into()).mapv(|value| 2.0 * value / (pair[0] as f32).sqrt());
        Layer { weights, biases: values.row(0).mapv(|value| 2.0 * value.powi(3)) }
    };
    sizes.windows(2).zip(seed..).map(layer).collect()
}

fn bits<'a>(values: impl IntoIterator<Item = &'a f32>) -> Vec<u32> {
    values.into_iter().map(|value| value.to_bits()).collect()
}

#[derive(Clone)]
struct Reference {
    /// Each layer's inputs by outputs, with the biases as a last row.
    layers: Vec<Array2<f64>>,
    activation: Activation,
}

impl Reference {
    fn new(layers: &[Layer], activation: Activation) -> Self {
        let widen = |Layer { weights, biases }: &Layer| {
            let mut layer = weights.clone();
            layer.push_row(biases.view()).unwrap();
            layer.mapv(f64::from)
        };
        Self { layers: layers.iter().map(widen).collect(), activation }
    }

    fn output(&self, row: ArrayView1<f64>) -> f64 {
        let affine = |values: Array1<f64>, layer: &Array2<f64>| {
            let terms = values.iter().chain(&[1.0]).zip(layer.rows());
            terms.fold(Array1::zeros(layer.ncols()), |mut sums, (&value, weights)| {
                sums.scaled_add(value, &weights);
                sums
            })
        };
        let activate = |x: f64| if self.activation == Activation::Relu { x.max(0.0) } else { x / (1.0 + (-x).exp()) };
        let (output, hidden) = self.layers.split_last().unwrap();
        affine(hidden.iter().fold(row.to_owned(), |values, layer| affine(values, layer).mapv(activate)), output)[0]
    }
}
