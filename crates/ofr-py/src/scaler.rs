//! The search of multipliers for a regressor of Python's.

use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use ofr_core::{Scaler, ScalerFit, ScalerSettings, Trial};
use ofr_data::Dataset;
use pyo3::prelude::*;

use crate::error::Result;

/// A [`ScalerFit`] as a dictionary.
#[derive(IntoPyObject)]
pub struct Found {
    means: Vec<f64>,
    deviations: Vec<f64>,
    multipliers: Vec<f64>,
    validation_rmse: f64,
    baseline_rmse: f64,
    evaluations: usize,
}

/// Calls `regress(inputs, target, queries, done)` for the predictions of each trial.
#[pyfunction]
pub fn search_scaler(
    inputs: PyReadonlyArray2<f64>,
    target: PyReadonlyArray1<f64>,
    groups: Option<Vec<u32>>,
    regress: Py<PyAny>,
    seed: u64,
    evaluations: Option<usize>,
    max_rows: usize,
) -> Result<Found> {
    let mut table = Dataset::from_arrays(inputs.as_array().to_owned(), target.as_array().to_vec())?;
    table.groups = groups.map(|groups| table.source_rows.iter().map(|&row| groups[row]).collect());
    let call = |Trial { inputs, target, queries, done }: Trial| {
        Python::attach(|py| -> Result<_> {
            let arguments = (inputs.into_pyarray(py), PyArray1::from_slice(py, target), queries.into_pyarray(py), done);
            Ok(regress.call1(py, arguments)?.extract::<Vec<f64>>(py)?)
        })
    };
    let settings = ScalerSettings { seed, evaluations, max_rows };
    let ScalerFit { scaler: Scaler { means, deviations, multipliers }, validation_rmse, baseline_rmse, evaluations } =
        inputs.py().detach(|| Scaler::search(&table, &settings, call))?;
    Ok(Found { means, deviations, multipliers, validation_rmse, baseline_rmse, evaluations })
}

/// Standardizes each column and multiplies it.
#[pyfunction]
pub fn rescale<'py>(
    rows: PyReadonlyArray2<'py, f64>,
    means: Vec<f64>,
    deviations: Vec<f64>,
    multipliers: Vec<f64>,
) -> Result<Bound<'py, PyArray2<f64>>> {
    Ok(Scaler { means, deviations, multipliers }.transform(rows.as_array())?.into_pyarray(rows.py()))
}
