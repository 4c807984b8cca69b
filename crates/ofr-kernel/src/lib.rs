//! Gaussian processes: the evidence and its gradient, predictions with their variance, rows left out, and joint draws.
//!
//! The loops are written once, in safe Rust, on vectors of eight numbers. Every sum runs in the same order on each
//! instruction set, so the same input gives the same bits on every CPU.
//!
//! ```
//! use ndarray::{Array2, array};
//! use ofr_kernel::{Points, Process, Profile};
//!
//! let x = Array2::from_shape_fn((1, 20), |(_, point)| point as f64 / 4.0);
//! let y: Vec<f64> = x.iter().map(|x| x.sin()).collect();
//! let process = Process::new(&Points::radial(x), Profile::MATERN_5_2, &[1e-6; 20], &y)?;
//!
//! let between = Points::radial(array![[2.1]]);
//! assert!((process.means(&between)[0] - 2.1_f64.sin()).abs() < 1e-3);
//! # Ok::<(), ofr_kernel::NotPositive>(())
//! ```

mod centres;
mod cholesky;
mod covariance;
mod gradient;
mod matrix;
mod process;
mod regression;
mod simd;

pub use centres::Centres;
pub use covariance::{Points, Profile};
pub use gradient::Gradient;
pub use process::{Normal, Process};
pub use regression::{Coefficients, Regression};
pub use simd::exp_in_place;

/// A covariance matrix was not positive definite within rounding. More noise cures it, if all numbers are finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the covariance matrix is not positive definite")]
pub struct NotPositive;
