//! Models of roundness in plunge centerless grinding.
//!
//! A [`Process`] holds the twelve settings of one part and a [`Machine`] what stays the same from part to part.
//! [`Setup::new`] checks the pair, and a [`Setup`] offers three views of it:
//!
//! - [`Setup::low_fidelity`], a quick recurrence that knows geometry and static compliance;
//! - [`Setup::high_fidelity`], a simulator that adds vibration, the edge force and the wheel's real contact arc;
//! - [`Setup::lobes`], which tells from the linearized models which lobes grow.
//!
//! [`sample`] and [`generated_row`] draw seeded settings for a table of simulated parts. Every result has the same
//! bits on every CPU.
//!
//! ```
//! use ofr_grinding::{Fidelity, Machine, Process, Setup};
//!
//! let process = Process { work_height: 10.0, revolutions: 30, ..Process::REFERENCE };
//! let setup = Setup::new(&process, &Machine::default())?;
//!
//! // This part chatters, which only the simulator can see.
//! let simulated = setup.high_fidelity()?.profile;
//! assert!(simulated.roundness() > 3.0 * setup.low_fidelity()?.roundness());
//!
//! let worst = setup.least_stable_lobe(Fidelity::High).expect("some lobe has a root");
//! assert!(worst.growth > 0.0);
//! assert_eq!(worst.lobes, simulated.dominant_lobe());
//! # Ok::<(), ofr_grinding::Error>(())
//! ```

mod error;
mod high_fidelity;
mod infeed;
mod lobes;
mod low_fidelity;
mod machine;
mod process;
mod profile;
mod sampling;
mod setup;

pub use error::Error;
pub use high_fidelity::Simulation;
pub use lobes::{Fidelity, LOBES, Lobe};
pub use machine::Machine;
pub use process::Process;
pub use profile::Profile;
pub use sampling::{GENERATED_COLUMNS, generated_row, round_roundness, sample};
pub use setup::{Quantities, Setup};
