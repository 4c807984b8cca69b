//! The loss of radius that the infeed and the two supports command, which drives both models.
//!
//! The models keep the profile on a *tape*: the previous turn at 0..N and the present one at N..2N, moved down by N
//! after each turn. Looking back by an angle is then a subtraction, with nothing to wrap.

use std::ops::Range;

use crate::Setup;

pub(crate) struct Infeed {
    n_elements: usize,
    feed_per_step: f64,
    revolutions: u64,
    blade: Support,
    control_wheel: Support,
}

/// A contact that touches the work between the elements ground `delay` and `delay + 1` steps ago.
struct Support {
    delay: usize,
    newer_gain: f64,
    older_gain: f64,
}

impl Infeed {
    pub fn new(setup: &Setup) -> Self {
        let quantities = &setup.quantities;
        let support = |angle: f64, gain: f64| {
            let steps = angle / setup.pitch();
            Support {
                delay: steps as usize,
                newer_gain: gain * (1.0 - steps.fract()),
                older_gain: gain * steps.fract(),
            }
        };
        Self {
            n_elements: setup.n_elements(),
            feed_per_step: quantities.feed_per_turn / setup.n_elements() as f64,
            revolutions: setup.process.revolutions.into(),
            blade: support(quantities.blade_position, quantities.blade_gain),
            control_wheel: support(quantities.control_wheel_position(), -quantities.control_wheel_gain),
        }
    }

    /// Divides the present turn into blocks of at most `longest` steps. The wheel still changes the tape up to `lag`
    /// elements behind itself; a block ends before those reach the blade, so its commands are all known at its start.
    pub fn blocks(&self, lag: usize, longest: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let length = longest.min(self.blade.delay - lag);
        let end = 2 * self.n_elements;
        (self.n_elements..end).step_by(length).map(move |start| start..end.min(start + length))
    }

    /// Fills `commands` for the block that begins at `start` on the tape.
    #[inline(always)]
    pub fn command(&self, tape: &[f64], turn: u64, start: usize, commands: &mut [f64]) {
        let steps_before = turn.min(self.revolutions) as f64 * self.n_elements as f64;
        let fed_before = self.feed_per_step * steps_before;
        let feed_per_step = if turn < self.revolutions { self.feed_per_step } else { 0.0 };
        let first_step = (start - self.n_elements + 1) as i32;
        for (offset, command) in commands.iter_mut().enumerate() {
            *command = fed_before + feed_per_step * f64::from(first_step.wrapping_add(offset as i32));
        }
        for support in [&self.blade, &self.control_wheel] {
            let touched = start - support.delay;
            for ((command, newer), older) in commands.iter_mut().zip(&tape[touched..]).zip(&tape[touched - 1..]) {
                *command += support.newer_gain * newer + support.older_gain * older;
            }
        }
    }
}
