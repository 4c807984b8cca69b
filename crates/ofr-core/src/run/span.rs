//! A stretch of a fit, as shares of its work and of its allowed time.

/// From the first share to the second.
#[derive(Clone, Copy)]
pub struct Span(pub f64, pub f64);

impl Span {
    pub fn at(self, share: f64) -> f64 {
        self.0 + share * (self.1 - self.0)
    }

    pub fn part(self, from: f64, to: f64) -> Self {
        Self(self.at(from), self.at(to))
    }

    /// Part number `step` of `n_steps` equal ones.
    pub fn step(self, step: usize, n_steps: usize) -> Self {
        self.part(step as f64 / n_steps as f64, (step + 1) as f64 / n_steps as f64)
    }
}
