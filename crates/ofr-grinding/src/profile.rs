//! A cross-section of the work and its measurement.

use std::f64::consts::TAU;

use num_complex::Complex64;

use crate::Error;

const MICROMETRES_PER_MM: f64 = 1000.0;

/// A cross-section of the work: the loss of radius, in mm, at equally spaced angles.
#[derive(Debug, Clone, PartialEq)]
pub struct Profile(Vec<f64>);

impl Profile {
    /// Takes the loss of radius of each element, in mm, in the order in which they meet the wheel.
    ///
    /// # Errors
    /// If there are no values, or one is not finite.
    pub fn new(radius_loss: Vec<f64>) -> Result<Self, Error> {
        if radius_loss.is_empty() || !radius_loss.iter().all(|loss| loss.is_finite()) {
            return Err(Error::InvalidProfile);
        }
        Ok(Self(radius_loss))
    }

    /// What a model has left of the work.
    pub(crate) fn ground(radius_loss: &[f64]) -> Result<Self, Error> {
        let profile = Self(radius_loss.to_vec());
        // Any element that is not finite spoils the fitted circle, as does a sum that overflows.
        if profile.amplitude(1).is_finite() { Ok(profile) } else { Err(Error::Diverged) }
    }

    /// The loss of radius of each element, in mm.
    pub fn radius_loss(&self) -> &[f64] {
        &self.0
    }

    /// The distance from peak to valley about the least-squares circle, unfiltered, in µm.
    pub fn roundness(&self) -> f64 {
        let centre = self.harmonic(1);
        let (mut valley, mut peak) = (f64::INFINITY, f64::NEG_INFINITY);
        for (loss, direction) in self.with_directions(1) {
            let deviation = loss - centre.re * direction.re - centre.im * direction.im;
            valley = valley.min(deviation);
            peak = peak.max(deviation);
        }
        (peak - valley) * MICROMETRES_PER_MM
    }

    /// The amplitude of the wave that has this many lobes, in µm.
    pub fn amplitude(&self, lobes: u32) -> f64 {
        self.harmonic(lobes).norm_sqr().sqrt() * MICROMETRES_PER_MM
    }

    /// The number of lobes, from 2 up, with the largest amplitude. Its cost grows as the square of the elements and
    /// is about that of a simulation.
    pub fn dominant_lobe(&self) -> u32 {
        let waves = (2..=(self.0.len() / 2) as u32).map(|lobes| (lobes, self.amplitude(lobes)));
        waves.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(2, |(lobes, _)| lobes)
    }

    /// The cosine and sine coefficients of one wave.
    fn harmonic(&self, lobes: u32) -> Complex64 {
        let sum: Complex64 = self.with_directions(lobes).map(|(loss, direction)| direction * loss).sum();
        sum * (2.0 / self.0.len() as f64)
    }

    /// Pairs each element with exp(i·lobes·θ). Repeated rotation drifts by under 1e-11 and spares the sines.
    fn with_directions(&self, lobes: u32) -> impl Iterator<Item = (f64, Complex64)> {
        let step = unit_phasor(TAU * f64::from(lobes) / self.0.len() as f64);
        let directions = std::iter::successors(Some(Complex64::ONE), move |direction| Some(direction * step));
        self.0.iter().copied().zip(directions)
    }
}

/// exp(i·angle), through `libm` so that it is the same on every platform.
pub(crate) fn unit_phasor(angle: f64) -> Complex64 {
    let (sin, cos) = libm::sincos(angle);
    Complex64::new(cos, sin)
}
