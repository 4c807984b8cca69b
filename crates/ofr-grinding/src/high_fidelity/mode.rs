//! The machine's one mode of vibration, integrated by Newmark's trapezoidal rule.

use crate::Machine;

/// The state is what is predicted for the coming step, before its acceleration is known.
pub(super) struct Mode {
    predicted: State,
    /// What each newton of unbalanced force adds to the next prediction.
    gain: State,
    stiffness: f64,
    damping: f64,
    time_step: f64,
    compliance: f64,
}

#[derive(Clone, Copy, Default)]
struct State {
    deflection: f64,
    velocity: f64,
    /// The force of the spring and the damper.
    restoring_force: f64,
    /// The deflection once that force has acted for the step.
    unloaded_deflection: f64,
}

impl Mode {
    /// A mode at rest.
    pub fn new(machine: &Machine, time_step: f64) -> Self {
        let (stiffness, damping) = (machine.modal_stiffness, machine.modal_damping);
        let quarter_square = time_step * time_step / 4.0;
        let effective_mass = machine.modal_tonnes() + damping * time_step / 2.0 + stiffness * quarter_square;
        let (rest, compliance) = (State::default(), quarter_square / effective_mass);
        let mode = Self { predicted: rest, gain: rest, stiffness, damping, time_step, compliance };
        Self { gain: mode.state(4.0 * compliance, time_step / effective_mass), ..mode }
    }

    /// How far each newton of a step's force opens the machine within that same step, in mm.
    pub fn compliance(&self) -> f64 {
        self.compliance
    }

    /// The deflection that the coming step would have with no force, in mm.
    #[inline(always)]
    pub fn unloaded_deflection(&self) -> f64 {
        self.predicted.unloaded_deflection
    }

    /// Completes a step under `force`, predicts the next, and returns the completed step's deflection.
    #[inline(always)]
    pub fn step(&mut self, force: f64) -> f64 {
        let State { deflection, velocity, restoring_force, .. } = self.predicted;
        // The rule is linear, so the force can enter last. That shortens the chain that the next step waits for.
        let coasting = self.state(deflection + self.time_step * velocity, velocity);
        let unbalanced = force - restoring_force;
        self.predicted = State {
            deflection: coasting.deflection + self.gain.deflection * unbalanced,
            velocity: coasting.velocity + self.gain.velocity * unbalanced,
            restoring_force: coasting.restoring_force + self.gain.restoring_force * unbalanced,
            unloaded_deflection: coasting.unloaded_deflection + self.gain.unloaded_deflection * unbalanced,
        };
        deflection + self.compliance * unbalanced
    }

    #[inline(always)]
    fn state(&self, deflection: f64, velocity: f64) -> State {
        let restoring_force = self.damping * velocity + self.stiffness * deflection;
        let unloaded_deflection = deflection - self.compliance * restoring_force;
        State { deflection, velocity, restoring_force, unloaded_deflection }
    }
}
