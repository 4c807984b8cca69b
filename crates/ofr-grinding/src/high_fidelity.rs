//! The time-domain simulator: a vibrating machine and a wheel whose arc cuts many elements at once.

mod contact;
mod mode;
#[cfg(test)]
mod tests;
mod window;

use fearless_simd::{Level, Simd, dispatch};

use self::contact::Contact;
use self::mode::Mode;
use self::window::{LANES, NEAR, Wheel};
use crate::infeed::Infeed;
use crate::{Error, Profile, Setup};

/// Steps between two choices of the window. Longer blocks choose less often but less tightly.
const BLOCK: usize = 64;

/// What the simulator made of one part.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Simulation {
    /// The finished cross-section. Its roundness is the target `roundness`.
    pub profile: Profile,
    /// The share of all steps in which the wheel did not touch the work. It is large when the part chatters.
    pub share_out_of_contact: f64,
    /// The mean normal force over the last turn, in N.
    pub mean_force: f64,
    /// The mean opening of the machine over the last turn, in mm.
    pub mean_deflection: f64,
}

impl Setup {
    /// Simulates the grinding of the blank, step by step.
    ///
    /// # Errors
    /// [`Error::Diverged`] if lobes grow until the numbers overflow.
    pub fn high_fidelity(&self) -> Result<Simulation, Error> {
        simulate_at(Level::new(), self)
    }
}

fn simulate_at(level: Level, setup: &Setup) -> Result<Simulation, Error> {
    dispatch!(level, simd => simulate(simd, setup))
}

#[inline(always)]
fn simulate<S: Simd>(simd: S, setup: &Setup) -> Result<Simulation, Error> {
    let n_elements = setup.n_elements();
    let time_step = 1.0 / (setup.quantities.work_speed * n_elements as f64);
    let infeed = Infeed::new(setup);
    let wheel = Wheel::new(setup);
    let mut mode = Mode::new(&setup.machine, time_step);
    let contact = Contact::new(setup, time_step, mode.compliance());

    // The tape runs on past the present turn, because the wheel cuts ahead of its centre.
    let ahead = wheel.furthest();
    let mut storage = vec![0.0; 2 * n_elements + ahead + 4 * LANES];
    let unaligned = storage.as_ptr().align_offset(size_of::<[f64; LANES]>()).min(LANES);
    let tape = &mut storage[unaligned..];
    tape[..n_elements].copy_from_slice(setup.blank.radius_loss());
    tape.copy_within(..ahead, n_elements);

    let mut commands = [0.0; BLOCK];
    let mut force = 0.0;
    let mut steps_out_of_contact = 0_u64;
    let (mut force_sum, mut deflection_sum) = (0.0, 0.0);
    for turn in 0..setup.n_turns() {
        (force_sum, deflection_sum) = (0.0, 0.0);
        let least_loss = window::least(simd, &tape[ahead..n_elements + ahead]);
        for block in infeed.blocks(ahead, BLOCK) {
            let arriving = block.start + ahead..block.end + ahead;
            tape.copy_within(arriving.start - n_elements..arriving.end - n_elements, arriving.start);
            let commands = &mut commands[..block.len()];
            infeed.command(tape, turn, block.start, commands);
            let least_loss_near = window::least(simd, &tape[block.start - NEAR..block.end + NEAR]);
            let mut window = wheel.window(least_loss_near, least_loss);

            for (position, command) in block.zip(commands.iter()) {
                let advance = setup.machine.starting_overlap + command - mode.unloaded_deflection();
                let (losses, gaps) = window.elements(tape, position, advance);
                force = contact.grind(simd, losses, gaps, advance, force);
                steps_out_of_contact += u64::from(force == 0.0);
                force_sum += force;
                deflection_sum += mode.step(force);
            }
        }
        if !deflection_sum.is_finite() {
            return Err(Error::Diverged);
        }
        tape.copy_within(n_elements..2 * n_elements + ahead, 0);
    }

    // The last steps have cut into the first elements once more.
    tape.copy_within(n_elements..n_elements + ahead, 0);
    Ok(Simulation {
        profile: Profile::ground(&tape[..n_elements])?,
        share_out_of_contact: steps_out_of_contact as f64 / (setup.n_turns() as f64 * n_elements as f64),
        mean_force: force_sum / n_elements as f64,
        mean_deflection: deflection_sum / n_elements as f64,
    })
}
