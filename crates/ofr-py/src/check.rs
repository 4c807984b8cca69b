//! A model on newly measured rows.

use std::num::NonZeroUsize;

use ofr_data::ReadOptions;
use pyo3::prelude::*;
use serde_json::json;

use crate::error::{Result, worded};
use crate::model::Model;
use crate::table::Columns;

/// What a check found.
#[derive(IntoPyObject)]
pub struct Checked {
    /// As JSON.
    figures: String,
    verdict: String,
    paragraphs: Vec<Vec<Vec<String>>>,
    report: String,
    notices: Vec<String>,
}

/// Compares the errors on `rows`, which hold the targets too, with those that the model states.
#[pyfunction]
pub fn check(
    py: Python,
    model: &Model,
    rows: Columns,
    time: Option<&str>,
    group: Option<&str>,
    threads: Option<NonZeroUsize>,
) -> Result<Checked> {
    py.detach(|| {
        let table = rows.into_table(&ReadOptions::default())?.measured_like(model.0.schema(), time, group)?;
        let check = ofr_core::check(&model.0, &table, threads)?;
        Ok(Checked {
            figures: json!(check).to_string(),
            verdict: check.verdict_text(),
            paragraphs: check.paragraphs(),
            report: ofr_report::check_page(&check),
            notices: worded(&table.notices()),
        })
    })
}
