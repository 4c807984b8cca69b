//! The models against theory, a reference implementation and the thesis's rows.

mod known_answers;
mod lobes;
mod populations;
mod refusals;

use ofr_grinding::{Fidelity, Machine, Process, Profile, Setup};

const REFERENCE: Process = Process::REFERENCE;
/// A cut so light that the machine hardly yields.
const LIGHT: Process = Process { work_length: 20.0, specific_energy: 10_000.0, ..REFERENCE };
/// A stable cut, whose only error is the step of the infeed's spiral.
const CALM: Process = Process {
    work_diameter: 55.0,
    feed_velocity: 0.024,
    control_wheel_speed: 11.0,
    work_length: 40.0,
    revolutions: 15,
    ..REFERENCE
};

fn setup(process: Process) -> Setup {
    Setup::new(&process, &Machine::default()).unwrap()
}

fn on_grid(process: Process, profile_elements: u32) -> Setup {
    Setup::new(&process, &Machine { profile_elements, ..Machine::default() }).unwrap()
}

fn grind(setup: &Setup, fidelity: Fidelity) -> Profile {
    match fidelity {
        Fidelity::Low => setup.low_fidelity().unwrap(),
        Fidelity::High => setup.high_fidelity().unwrap().profile,
    }
}

/// A profile on the default grid, from its loss of radius at each angle.
fn shaped(loss: impl Fn(f64) -> f64) -> Profile {
    let n = Machine::default().profile_elements;
    Profile::new((0..n).map(|j| loss(std::f64::consts::TAU * f64::from(j) / f64::from(n))).collect()).unwrap()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

#[track_caller]
fn assert_relative(actual: f64, expected: f64, share: f64) {
    assert_near(actual, expected, share * expected.abs());
}
