//! `ofr._ofr`, the compiled part of the Python package. `python/ofr/_ofr.pyi` describes it to Python.

mod check;
mod cluster;
mod decide;
mod error;
mod fit;
mod model;
mod scaler;
mod table;
mod watch;

#[pyo3::pymodule]
mod _ofr {
    #[pymodule_export]
    use crate::{
        check::check,
        cluster::Worker,
        decide::{design, next_runs, suggest},
        fit::fit,
        model::{Model, save},
        scaler::{rescale, search_scaler},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Two installs with the same build train alike.
    #[pymodule_export]
    const BUILD: &str = ofr_core::BUILD;
}
