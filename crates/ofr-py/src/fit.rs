//! The fit, from columns to a model.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use ofr_core::{Checkpoint, Control, Data, Executor, Order, Overrides, Preset, Settings};
use ofr_data::{Dataset, InputColumn, ReadOptions, Roles};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::cluster::Cluster;
use crate::error::{Result, worded};
use crate::model::Model;
use crate::table::Columns;
use crate::watch::{self, Watch};

/// The tables, and how to read them.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Tables {
    table: Columns,
    validation: Option<Columns>,
    test: Option<Columns>,
    targets: Vec<String>,
    inputs: Vec<String>,
    group: Option<String>,
    time: Option<String>,
    ignore: Vec<String>,
    categories: Vec<String>,
    missing: Vec<String>,
    headerless_width: Option<usize>,
}

/// What to search, and how to run it.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    preset: String,
    config: Option<String>,
    seed: Option<u64>,
    ordered: Option<bool>,
    population: Option<usize>,
    generations: Option<usize>,
    epochs: Option<usize>,
    raw_inputs: bool,
    max_parameters: Option<usize>,
    threads: Option<NonZeroUsize>,
    time_limit: Option<f64>,
    checkpoint: Option<PathBuf>,
}

/// A model, and what its file does not hold.
#[derive(IntoPyObject)]
pub struct Fitted {
    model: Model,
    /// The position of each of the model's inputs among the table's columns.
    positions: Vec<usize>,
    evaluations: usize,
    notices: Vec<String>,
    /// Made at once, since it needs the table, which an estimator should not keep.
    report: String,
}

/// Searches, judges and trains, on `cluster` if there is one, and calls `show` with the progress.
#[pyfunction]
pub fn fit(
    py: Python,
    tables: Tables,
    options: Options,
    cluster: Option<Py<PyAny>>,
    show: Py<PyAny>,
) -> Result<Fitted> {
    watch::run(py, &show, move |watch| {
        let cluster = cluster.map(Cluster::new);
        let fitted = run(tables, &options, cluster.as_ref().map(|cluster| cluster as &dyn Executor), watch);
        cluster.and_then(Cluster::into_failure).map_or(fitted, |exception| Err(exception.into()))
    })
}

fn run(tables: Tables, options: &Options, executor: Option<&dyn Executor>, watch: &Watch) -> Result<Fitted> {
    let settings = options.settings()?;
    let deadline = options.time_limit.map(Control::time_limit).transpose()?.map(|limit| Instant::now() + limit);
    let (table, [validation, test]) = tables.read()?;
    let data = Data { table: &table, validation: validation.as_ref(), test: test.as_ref() };
    let checkpoint = options.checkpoint.as_ref().map(|path| Checkpoint::beside(path, data, &settings)).transpose()?;
    let control = Control {
        threads: options.threads,
        deadline,
        interrupt: Some(&watch.interrupt),
        progress: Some(&|progress| watch.report(progress)),
        checkpoint: checkpoint.as_ref(),
        executor,
    };
    let fit = ofr_core::fit(data, &settings, &control)?;

    let mut notices = worded(&table.notices());
    for (name, further) in [("validation", &validation), ("test", &test)] {
        notices.extend(further.iter().flat_map(Dataset::notices).map(|notice| format!("{name}: {notice}")));
    }
    notices.extend_from_slice(&fit.notices);
    notices.extend(fit.was_cut.then(|| Control::CUT_NOTICE.into()));
    if let Some(checkpoint) = checkpoint {
        notices.extend(checkpoint.failure());
        notices.extend(checkpoint.remove().err().map(|error| error.to_string()));
    }
    for target in 0..table.targets.len() {
        notices.extend(worded(&fit.model.giveaways(target)));
    }
    let position = |input: &InputColumn| table.readings.iter().position(|reading| reading.name == input.name);
    let positions = fit.model.schema().inputs.iter().filter_map(position).collect();
    let report = ofr_report::page(&fit, &table, "");
    Ok(Fitted { report, positions, evaluations: fit.evaluations, notices, model: Model(fit.model) })
}

impl Tables {
    /// The table, and the validation and test tables.
    fn read(self) -> Result<(Dataset, [Option<Dataset>; 2])> {
        let options = ReadOptions { missing: self.missing, categories: self.categories, ..ReadOptions::default() };
        let roles = Roles {
            targets: self.targets,
            inputs: self.inputs,
            ignore: self.ignore,
            group: self.group,
            time: self.time,
        };
        let mut table = self.table.into_table(&options)?.dataset(&roles)?;
        table.schema.headerless_width = self.headerless_width;
        let like = |columns: Columns| -> Result<_> { Ok(columns.into_table(&options)?.dataset_like(&table.schema)?) };
        let further = [self.validation.map(like).transpose()?, self.test.map(like).transpose()?];
        Ok((table, further))
    }
}

impl Options {
    fn settings(&self) -> Result<Settings> {
        let mut settings = self.preset.parse::<Preset>()?.settings();
        if let Some(config) = &self.config {
            settings =
                settings.with_ron(config).map_err(|error| PyValueError::new_err(format!("`config`: {error}")))?;
        }
        let &Self { seed, population, generations, epochs, raw_inputs, max_parameters, .. } = self;
        let settings = settings.with(&Overrides {
            seed,
            order: self.ordered.map(|is_ordered| if is_ordered { Order::Ordered } else { Order::Unordered }),
            population,
            generations,
            epochs,
            raw_inputs,
            max_parameters,
        });
        settings.validate()?;
        Ok(settings)
    }
}
