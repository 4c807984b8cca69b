//! Which lobes grow, from the roots of the linearized models.
//!
//! A disturbance exp(s·θ) of the profile has Im s lobes and changes by the factor exp(2π·Re s) in a turn.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use num_complex::Complex64;

use crate::Setup;
use crate::profile::unit_phasor;

/// The numbers of lobes that [`Setup::lobes`] examines.
pub const LOBES: RangeInclusive<u32> = 2..=50;

const MOST_ITERATIONS: u32 = 60;
/// Roots lie about 1 apart, so a longer step could land by a neighbour.
const LONGEST_STEP: f64 = 0.1;
const TOLERANCE: f64 = 1e-9;

/// One of the two models.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fidelity {
    /// The quasi-static model.
    Low,
    /// The simulator, linearized without its edge force.
    High,
}

/// The fate of a small wave on the work.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lobe {
    /// The whole number of lobes nearest to the wave.
    pub lobes: u32,
    /// The natural logarithm of the factor by which its amplitude changes in a turn. It grows if this is positive.
    pub growth: f64,
}

impl Setup {
    /// The growth of each of [`LOBES`], in order. A strongly damped lobe may have no root, and is then left out.
    pub fn lobes(&self, fidelity: Fidelity) -> Vec<Lobe> {
        let characteristic = |s| match fidelity {
            Fidelity::Low => self.quasi_static_characteristic(s),
            Fidelity::High => self.dynamic_characteristic(s),
        };
        let lobe = |lobes| Some(Lobe { lobes, growth: TAU * root_near(f64::from(lobes), characteristic)?.re });
        LOBES.filter_map(lobe).collect()
    }

    /// The lobe that grows fastest or fades slowest. The set-up is unstable if its growth is positive.
    pub fn least_stable_lobe(&self, fidelity: Fidelity) -> Option<Lobe> {
        self.lobes(fidelity).into_iter().max_by(|a, b| a.growth.total_cmp(&b.growth))
    }

    /// The classical indicator from geometry alone: positive where the set-up rounds this number of lobes off.
    pub fn geometric_correction(&self, lobes: u32) -> f64 {
        1.0 - self.support_feedback(Complex64::new(0.0, f64::from(lobes))).re
    }

    /// What the blade and the control wheel feed back into the depth of cut.
    fn support_feedback(&self, s: Complex64) -> Complex64 {
        let quantities = &self.quantities;
        quantities.blade_gain * exp(-s * quantities.blade_position)
            - quantities.control_wheel_gain * exp(-s * quantities.control_wheel_position())
    }

    fn quasi_static_characteristic(&self, s: Complex64) -> Complex64 {
        let elasticity = self.quantities.elasticity;
        let half_arc = s * (self.quantities.contact_length / self.process.work_diameter);
        let box_filter = (exp(half_arc) - exp(-half_arc)) / (2.0 * half_arc);
        let regeneration = elasticity * self.support_feedback(s) + (1.0 - elasticity) * exp(-s * TAU);
        1.0 - box_filter * box_filter * regeneration
    }

    fn dynamic_characteristic(&self, s: Complex64) -> Complex64 {
        let Self { process, machine, quantities, .. } = self;
        let rate = s * (TAU * quantities.work_speed);
        let dynamic_stiffness =
            (machine.modal_tonnes() * rate + machine.modal_damping) * rate + machine.modal_stiffness;
        let compliance = dynamic_stiffness.inv() + 1.0 / quantities.contact_stiffness;
        let arc = 2.0 * (quantities.depth_of_cut * quantities.equivalent_diameter).sqrt() / process.work_diameter;
        let depth = 1.0 + s * arc - exp(-s * (TAU - arc));
        1.0 - self.support_feedback(s) + quantities.cutting_stiffness * compliance * depth
    }
}

/// Newton's method from s = i·lobes. A root that belongs to another number of lobes does not count.
fn root_near(lobes: f64, function: impl Fn(Complex64) -> Complex64) -> Option<Complex64> {
    const DIFFERENCE: f64 = 1e-7;
    let mut s = Complex64::new(0.0, lobes);
    for _ in 0..=MOST_ITERATIONS {
        let residual = function(s);
        if residual.norm_sqr().sqrt() < TOLERANCE {
            return ((s.im - lobes).abs() < 0.5).then_some(s);
        }
        let step = residual * DIFFERENCE / (function(s + DIFFERENCE) - residual);
        s -= step * (LONGEST_STEP / step.norm_sqr().sqrt()).min(1.0);
    }
    None
}

fn exp(z: Complex64) -> Complex64 {
    libm::exp(z.re) * unit_phasor(z.im)
}
