//! The force and the cut of one step.
//!
//! Each element bears on an elastic bed and wears where the pressure passes a threshold. The force opens the machine
//! and so lowers every overlap, which makes it the root of a falling, piecewise linear function.

use fearless_simd::{Simd, f64x4, prelude::*};

use super::window::Group;
use crate::Setup;

/// Bisection alone would exhaust an `f64` in fewer.
const MOST_ITERATIONS: u32 = 100;
const TOLERANCE: f64 = 1e-9;

pub(super) struct Contact {
    /// Force per elastic overlap of one element, in N/mm.
    stiffness: f64,
    /// The overlap up to which an element only rubs, in mm.
    threshold: f64,
    /// The share of the overlap beyond the threshold that one step removes.
    wear: f64,
    /// The machine's opening per newton within a step, in mm.
    compliance: f64,
}

/// The bed's answer to a trial force.
struct Reaction {
    force: f64,
    /// How much `force` falls for each newton more of the trial force.
    relief: f64,
    /// How far the machine may move before an element starts or stops touching or cutting, in mm.
    margin: f64,
}

impl Contact {
    pub fn new(setup: &Setup, time_step: f64, compliance: f64) -> Self {
        let Setup { process, machine, quantities, .. } = setup;
        let wear_rate = quantities.bedding * time_step * quantities.cutting_speed / process.specific_energy;
        Self {
            stiffness: quantities.bedding * process.work_length * setup.pitch() * process.work_diameter / 2.0,
            threshold: process.edge_force / machine.edge_length / quantities.bedding,
            wear: wear_rate / (1.0 + wear_rate),
            compliance,
        }
    }

    /// Presses the wheel to `advance`, deepens `losses` by what it cuts, and returns the normal force.
    #[inline(always)]
    pub fn grind<S: Simd>(&self, simd: S, losses: &mut [Group], gaps: &[Group], advance: f64, guess: f64) -> f64 {
        let force = self.solve(simd, losses, gaps, advance, guess);
        let cutting_edge = f64x4::splat(simd, (advance - self.threshold) - self.compliance * force);
        for (group, gap) in losses.iter_mut().zip(gaps) {
            let loss = f64x4::load_array_ref(simd, group);
            let excess = cutting_edge - (loss + f64x4::load_array_ref(simd, gap));
            (loss + excess.max(0.0) * self.wear).store_array(group);
        }
        force
    }

    /// Newton's method, held inside a bracket. Nearly every step takes one iteration.
    #[inline(always)]
    fn solve<S: Simd>(&self, simd: S, losses: &[Group], gaps: &[Group], advance: f64, guess: f64) -> f64 {
        let (mut trial, mut low, mut high) = (guess, f64::NEG_INFINITY, f64::INFINITY);
        for _ in 0..MOST_ITERATIONS {
            let reaction = self.react(simd, losses, gaps, advance - self.compliance * trial);
            // Written as a sum of terms that are not negative: the wheel never pulls, and lets go at exactly 0.
            let next = (reaction.force + reaction.relief * trial) * (1.0 / (1.0 + reaction.relief));
            let is_on_same_piece = self.compliance * (next - trial).abs() <= reaction.margin;
            if is_on_same_piece || (trial - reaction.force).abs() < TOLERANCE * (1.0 + trial) {
                return next;
            }
            if trial < reaction.force {
                low = trial;
            } else {
                high = trial;
            }
            trial = if low < next && next < high { next } else { low.max(0.0).midpoint(high) };
            if !trial.is_finite() {
                return next;
            }
        }
        trial
    }

    #[inline(always)]
    fn react<S: Simd>(&self, simd: S, losses: &[Group], gaps: &[Group], surface: f64) -> Reaction {
        let splat = |value: f64| f64x4::splat(simd, value);
        let (zero, one) = (splat(0.0), splat(1.0));
        let (mut overlaps, mut excesses, mut n_touching, mut n_cutting) = (zero, zero, zero, zero);
        let mut margin = splat(f64::INFINITY);
        for (loss, gap) in losses.iter().zip(gaps) {
            let level = f64x4::load_array_ref(simd, loss) + f64x4::load_array_ref(simd, gap);
            let overlap = splat(surface) - level;
            let excess = splat(surface - self.threshold) - level;
            overlaps += overlap.max(zero);
            excesses += excess.max(zero);
            n_touching += overlap.simd_gt(zero).select(one, zero);
            n_cutting += excess.simd_gt(zero).select(one, zero);
            margin = margin.min(overlap.abs().min(excess.abs()));
        }
        Reaction {
            force: self.stiffness * (overlaps - excesses * self.wear).reduce_sum(),
            relief: self.stiffness * self.compliance * (n_touching - n_cutting * self.wear).reduce_sum(),
            margin: margin.reduce_min(),
        }
    }
}
