//! Which elements the wheel can touch in a step.
//!
//! The window is made of whole groups of [`LANES`] elements at fixed places on the tape, so a step loads exactly the
//! vectors that the last one stored. An untouched element adds an exact zero to every sum: a window that is wider
//! than it need be costs time and changes no bit.

use fearless_simd::{Simd, f64x4, prelude::*};

use crate::Setup;

pub(super) const LANES: usize = 4;

/// Elements this close to a block are bounded by their own least loss, the rest by that of the whole profile.
/// It is no more than the wheel's furthest reach on the coarsest profile.
pub(super) const NEAR: usize = 24;

pub(super) type Group = [f64; LANES];

/// The shape of the wheel's arc as the work sees it.
pub(super) struct Wheel {
    /// The gap that curvature opens one element from the centre, in mm. It grows as the square of the distance.
    sag: f64,
    furthest: usize,
    /// The gap at each distance, with the centre in the middle, and infinite beyond `furthest`.
    gaps: Vec<f64>,
}

/// A window that widens as the wheel advances, for use within one block.
pub(super) struct Window<'a> {
    wheel: &'a Wheel,
    least_loss_near: f64,
    least_loss: f64,
    /// The window holds all elements up to this far from the centre.
    reach: usize,
    /// Up to this advance the wheel touches nothing outside.
    clearance: f64,
}

impl Wheel {
    pub fn new(setup: &Setup) -> Self {
        let diameter = setup.process.work_diameter;
        let sag =
            diameter / 4.0 * (1.0 + diameter / setup.process.grinding_wheel_diameter) * setup.pitch() * setup.pitch();
        let furthest = setup.n_elements() / 12;
        let centre = furthest + 2 * LANES;
        let gap =
            |distance: usize| if distance <= furthest { sag * (distance * distance) as f64 } else { f64::INFINITY };
        Self { sag, furthest, gaps: (0..=2 * centre).map(|index| gap(index.abs_diff(centre))).collect() }
    }

    /// The wheel acts on elements up to this far from its centre: a twelfth of a turn.
    pub fn furthest(&self) -> usize {
        self.furthest
    }

    /// Takes lower bounds on the loss of radius. They hold throughout the block, since a loss never shrinks.
    #[inline(always)]
    pub fn window(&self, least_loss_near: f64, least_loss: f64) -> Window<'_> {
        Window { wheel: self, least_loss_near, least_loss, reach: 0, clearance: f64::NEG_INFINITY }
    }

    #[inline(always)]
    fn gap_beyond(&self, reach: usize) -> f64 {
        let distance = (reach as u32 + 1) as f64;
        self.sag * distance * distance
    }
}

impl Window<'_> {
    /// The losses of the elements that a wheel at `position` may touch, and the gap of its arc over each.
    #[inline(always)]
    pub fn elements<'t>(&mut self, tape: &'t mut [f64], position: usize, advance: f64) -> (&'t mut [Group], &[Group]) {
        let wheel = self.wheel;
        while advance > self.clearance && self.reach < wheel.furthest {
            self.reach += LANES / 2;
            let near = self.least_loss_near + wheel.gap_beyond(self.reach);
            self.clearance = near.min(self.least_loss + wheel.gap_beyond(self.reach.max(NEAR)));
        }
        // The length does not depend on where the centre falls in its group, so the loops over it are predictable.
        let length = 2 * self.reach + LANES;
        let first = (position - self.reach) / LANES * LANES;
        let first_gap = wheel.gaps.len() / 2 - (position - first);
        (tape[first..][..length].as_chunks_mut().0, wheel.gaps[first_gap..][..length].as_chunks().0)
    }
}

/// The smallest of some finite values.
#[inline(always)]
pub(super) fn least<S: Simd>(simd: S, values: &[f64]) -> f64 {
    let (groups, rest) = values.as_chunks::<LANES>();
    let mut least = f64x4::splat(simd, f64::INFINITY);
    for group in groups {
        least = least.min(f64x4::load_array_ref(simd, group));
    }
    rest.iter().copied().fold(least.reduce_min(), f64::min)
}
