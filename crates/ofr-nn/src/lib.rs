//! A fast, deterministic trainer for small multilayer perceptrons with one output.
//!
//! The kernels are written once, in safe Rust, and compiled for AVX-512, AVX2, NEON and a fallback. Every sum runs in
//! the same order on each of them, so the same examples, recipe and seed give the same bits on every CPU.
//!
//! ```
//! use ndarray::{Array2, array};
//! use ofr_nn::{Examples, Length, Recipe, Training};
//!
//! let inputs = Array2::from_shape_fn((200, 1), |(row, _)| row as f32 / 100.0 - 1.0);
//! let targets: Vec<f32> = inputs.iter().map(|x| x * x).collect();
//! let examples = Examples::new(inputs.view(), &targets);
//!
//! let recipe = Recipe { hidden: vec![16, 16], length: Length::Epochs(60), ..Recipe::default() };
//! let trained = Training::new(&recipe, &examples).run()?;
//! assert!((trained.network.predict(array![[0.5]].view())[0] - 0.25).abs() < 0.02);
//! # Ok::<(), ofr_nn::Error>(())
//! ```

/// Compiles `$body` a second time for the commonest `$count`, whose loop then unrolls. Around the thesis's small
/// network, the loops' own overhead would otherwise take a tenth of a step.
macro_rules! unrolled_for {
    ($count:ident == $common:literal, $body:expr) => {
        if $count == $common {
            let $count = $common;
            $body
        } else {
            $body
        }
    };
}

/// Runs `kernel` as a function of its own, so that its loops have all the registers.
#[inline(never)]
fn apart<S: fearless_simd::Simd>(simd: S, kernel: impl FnOnce()) {
    simd.vectorize(kernel);
}

mod activation;
mod adam;
mod examples;
mod gated;
mod learner;
mod level;
mod loss;
mod matrix;
mod narrow;
mod network;
mod optimizer;
mod outputs;
mod pass;
mod product;
mod recipe;
mod soap;
mod sparse;
mod stopping;
#[cfg(test)]
mod tests;
mod train;
mod units;

pub use activation::Activation;
pub use examples::Examples;
pub use loss::Loss;
pub use network::{Layer, Mlp};
pub use recipe::{Init, Keep, Length, MAX_LAYERS, MAX_PARAMETERS, Recipe, Schedule};
pub use train::{Trained, Training};

/// Why a network could not be built or trained.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A field of the [`Recipe`] is out of range.
    #[error("the recipe's `{field}` must be {expected}")]
    Recipe {
        /// The field's name.
        field: &'static str,
        /// What it may hold.
        expected: &'static str,
    },
    /// The network would pass [`MAX_PARAMETERS`].
    #[error("a network of {0} parameters is past the limit of {MAX_PARAMETERS}; use fewer or narrower layers")]
    TooLarge(usize),
    /// Layers or examples do not fit together.
    #[error("{0}")]
    Shape(&'static str),
    /// The error grew ten-thousandfold, or it or a weight stopped being finite.
    #[error("the training diverged; lower the recipe's `rate`")]
    Diverged,
}
