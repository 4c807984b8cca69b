//! A fitted model.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use ndarray::{Array2, Axis};
use numpy::{IntoPyArray, PyArray1};
use ofr_data::ReadOptions;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyType;
use serde_json::json;

use crate::error::{Result, worded};
use crate::table::Columns;

/// Fewer rows are not worth starting threads for.
const ROWS_FOR_THREADS: usize = 1024;
/// Ctrl-C is answered after about this many multiply-adds.
const WORK_AT_ONCE: usize = 2_000_000_000;

/// An array of the rows' results, and the notices from reading those rows.
type PerRow<'py, T> = (Bound<'py, PyArray1<T>>, Vec<String>);

/// Writes a file whole or not at all.
#[pyfunction]
pub fn save(py: Python, path: PathBuf, bytes: &[u8]) -> Result<()> {
    Ok(py.detach(|| ofr_data::save(&path, bytes))?)
}

/// The content of a model file.
#[pyclass(frozen, module = "ofr._ofr")]
pub struct Model(pub ofr_core::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(bytes: &[u8]) -> Result<Self> {
        Ok(Self(ofr_core::Model::from_bytes(bytes)?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Vec<u8>,)) {
        (py.get_type::<Self>(), (self.0.to_bytes(),))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> Result<Self> {
        Ok(Self(py.detach(|| ofr_core::Model::load(&path))?))
    }

    fn save(&self, py: Python, path: PathBuf) -> Result<()> {
        Ok(py.detach(|| self.0.save(&path))?)
    }

    fn export(&self, py: Python, path: PathBuf, format: &str, level: Option<f64>) -> Result<()> {
        let format = match format {
            "onnx" => ofr_model::Format::Onnx,
            "c" => ofr_model::Format::C,
            "js" | "mjs" => ofr_model::Format::Js,
            _ => {
                let problem = format!("`format` must be \"onnx\", \"c\" or \"js\", not {format:?}");
                return Err(PyValueError::new_err(problem).into());
            }
        };
        save(py, path, &self.0.export(format, level)?)
    }

    /// Its schema, and each target's figures and sentences, as JSON.
    fn describe(&self) -> String {
        let (schema, mut targets) = (self.0.schema(), Vec::new());
        for (target, response) in self.0.responses().iter().enumerate() {
            let mut json = json!(response.summary);
            json["verdict_text"] = json!(response.summary.verdict_text());
            json["inputs_by_importance"] = json!(response.summary.inputs_by_importance());
            json["findings"] = json!(worded(&self.0.findings(target)));
            json["particulars"] = json!(self.0.particulars(target));
            targets.push(json);
        }
        json!({"schema": schema, "targets": targets}).to_string()
    }

    /// The names of its targets.
    #[getter]
    fn targets(&self) -> Vec<String> {
        self.0.schema().targets.clone()
    }

    /// Row after row, a prediction for each target.
    fn predict<'py>(&self, py: Python<'py>, rows: Columns, threads: Option<NonZeroUsize>) -> Result<PerRow<'py, f64>> {
        let (rows, notices) = py.detach(|| self.read_to_predict(rows))?;
        let pool = (rows.nrows() >= ROWS_FOR_THREADS).then(|| ofr_core::thread_pool(threads)).transpose()?;
        let n_threads = pool.as_ref().map_or(1, |pool| pool.current_num_threads());
        let rows_at_once = n_threads * (WORK_AT_ONCE / self.0.n_parameters().max(1)).max(ROWS_FOR_THREADS);
        let mut predictions = Vec::with_capacity(rows.nrows());
        for chunk in rows.axis_chunks_iter(Axis(0), rows_at_once) {
            py.check_signals()?;
            predictions.extend(py.detach(|| match &pool {
                Some(pool) => ofr_core::on_threads(pool, chunk, |rows| self.0.predict(rows)),
                None => self.0.predict(chunk),
            })?);
        }
        Ok((predictions.into_pyarray(py), notices))
    }

    fn outside_range<'py>(&self, py: Python<'py>, rows: Columns) -> Result<PerRow<'py, bool>> {
        let (rows, notices) = py.detach(|| self.read(rows))?;
        Ok((self.0.outside_range(rows.view())?.into_pyarray(py), notices))
    }

    /// Row after row, the lower and the upper bound for each target.
    fn bounds<'py>(&self, py: Python<'py>, rows: Columns, level: f64) -> Result<PerRow<'py, f64>> {
        let (rows, notices) = py.detach(|| self.read_to_predict(rows))?;
        let estimates = py.detach(|| self.0.estimate(rows.view(), level))?;
        let bounds: Vec<f64> = estimates.iter().flat_map(|estimate| [estimate.lower, estimate.upper]).collect();
        Ok((bounds.into_pyarray(py), notices))
    }
}

impl Model {
    fn read(&self, columns: Columns) -> Result<(Array2<f64>, Vec<String>)> {
        let (rows, notices) = columns.into_table(&ReadOptions::default())?.inputs_like(self.0.schema())?;
        Ok((rows, worded(&notices)))
    }

    fn read_to_predict(&self, columns: Columns) -> Result<(Array2<f64>, Vec<String>)> {
        let (rows, mut notices) = self.read(columns)?;
        let n_outside = self.0.outside_range(rows.view())?.into_iter().filter(|&is_outside| is_outside).count();
        notices.extend((n_outside > 0).then(|| format!("rows outside the training range: {n_outside}")));
        Ok((rows, notices))
    }
}
