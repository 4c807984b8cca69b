//! Prints the CPU time that each model takes for an average part, on one core.
//!
//! Run it with `cargo run --release -p ofr-grinding --example speed`.

use std::hint::black_box;

use cpu_time::ProcessTime;
use ofr_grinding::{Error, Fidelity, Machine, Process, Setup, sample};

const N_PARTS: u64 = 500;

fn main() -> Result<(), Error> {
    let parts: Vec<Process> = (0..N_PARTS).map(|row| sample(0, row)).collect();
    let revolutions: u32 = parts.iter().map(|part| part.revolutions).sum();
    println!("{N_PARTS} sampled parts of {:.1} revolutions on average", f64::from(revolutions) / N_PARTS as f64);
    report("low fidelity", &parts, |setup| Ok(setup.low_fidelity()?.roundness()))?;
    report("high fidelity", &parts, |setup| Ok(setup.high_fidelity()?.profile.roundness()))?;
    report("lobe analysis", &parts, |setup| Ok(setup.lobes(Fidelity::High)))
}

/// Times the whole way from settings to result, checks included.
fn report<T>(name: &str, parts: &[Process], model: impl Fn(&Setup) -> Result<T, Error>) -> Result<(), Error> {
    let start = ProcessTime::now();
    for part in parts {
        black_box(model(&Setup::new(part, &Machine::default())?)?);
    }
    println!("{name:<14}{:7.3} ms a part", 1000.0 * start.elapsed().as_secs_f64() / parts.len() as f64);
    Ok(())
}
