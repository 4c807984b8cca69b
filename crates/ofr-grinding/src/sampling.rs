//! Seeded settings over the ranges of the thesis, and the rows of a simulated table.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::{Error, Machine, Process, Setup};

/// The header of a generated table: [`Process::COLUMNS`], then the roundness by each model, in µm.
pub const GENERATED_COLUMNS: [&str; 14] = {
    let mut columns = [""; 14];
    columns.split_at_mut(12).0.copy_from_slice(&Process::COLUMNS);
    columns[12] = "lf_roundness";
    columns[13] = "roundness";
    columns
};

/// Draws the settings of one row, rounded to digits that a table can show.
///
/// They depend only on `seed` and `row`, so rows can be made in any order and on any thread.
pub fn sample(seed: u64, row: u64) -> Process {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(row);
    // The fraction is made from the raw stream, which no update of a library may change.
    let mut uniform = |low: f64, high: f64| low + (high - low) * ((rng.next_u64() >> 11) as f64 / (1_u64 << 53) as f64);

    let work_height = round_to(uniform(-5.0, 20.0), 2);
    let blade_angle = [20.0, 20.0, 30.0, 30.0, 40.0][uniform(0.0, 5.0) as usize];
    let feed_velocity = round_to(uniform(0.002, 0.025), 5);
    Process {
        work_height,
        blade_angle,
        feed_velocity,
        // The rule that the thesis's rows follow: slower feeds get more turns.
        revolutions: (uniform(0.05, 0.5) / feed_velocity).round() as u32,
        work_length: round_to(uniform(20.0, 150.0), 1),
        work_diameter: round_to(uniform(5.0, 60.0), 2),
        grinding_wheel_diameter: round_to(uniform(300.0, 500.0), 1),
        control_wheel_diameter: round_to(uniform(200.0, 350.0), 1),
        control_wheel_speed: round_to(uniform(10.0, 30.0), 2),
        specific_energy: round_to(uniform(10_000.0, 40_000.0), 0),
        edge_force: round_to(uniform(0.0, 5.0), 2),
        grit_stiffness: round_to(uniform(200.0, 600.0), 1),
    }
}

/// Samples one row and runs both models on it. The values follow [`GENERATED_COLUMNS`] and are short when printed
/// with `{}`.
///
/// # Errors
/// If `machine` is invalid or cannot grind these settings.
pub fn generated_row(seed: u64, row: u64, machine: &Machine) -> Result<[f64; 14], Error> {
    let process = sample(seed, row);
    let setup = Setup::new(&process, machine)?;
    let mut values = [0.0; 14];
    values[..12].copy_from_slice(&process.to_row());
    values[12] = round_roundness(setup.low_fidelity()?.roundness());
    values[13] = round_roundness(setup.high_fidelity()?.profile.roundness());
    Ok(values)
}

/// Rounds a roundness to 0.0001 µm, as [`generated_row`] does.
pub fn round_roundness(micrometres: f64) -> f64 {
    round_to(micrometres, 4)
}

fn round_to(value: f64, decimals: u32) -> f64 {
    let scale = f64::from(10_u32.pow(decimals));
    // Adding zero turns -0 into 0.
    (value * scale).round() / scale + 0.0
}
