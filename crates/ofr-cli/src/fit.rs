//! `ofr fit`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use ofr_core::{Checkpoint, Control, Data};
use ofr_data::{Dataset, ReadOptions, Table};

use crate::job::{Job, cached_checkpoint};
use crate::{summary, terminal};

/// Learn a model of a table, measure its error on held-out rows, and save it
#[derive(Args)]
#[command(next_display_order = 1)]
#[command(after_help = "Examples:
  ofr fit runs.csv --target roundness --out model.ofr
  ofr fit runs.xlsx --target roundness,roughness --inputs speed,feed,wheel --group lot")]
pub struct Fit {
    /// Where to save the model [default: TABLE-COL.ofr in the current folder]
    #[arg(long, value_name = "MODEL")]
    out: Option<PathBuf>,
    /// Rows that guide the search; all of TABLE then trains
    #[arg(long, value_name = "TABLE")]
    validation: Option<PathBuf>,
    /// Rows that judge the model, in place of a part of TABLE
    #[arg(long, value_name = "TABLE")]
    test: Option<PathBuf>,
    /// Write a page with the verdict and charts, which opens offline
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    job: Job,
}

impl Fit {
    pub fn run(self) -> anyhow::Result<()> {
        let began = Instant::now();
        let settings = self.job.searching.settings()?;
        let out = self.out.clone().unwrap_or_else(|| self.default_out());
        let inputs =
            [Some(&self.job.table), self.validation.as_ref(), self.test.as_ref(), self.job.searching.config.as_ref()];
        let inputs: Vec<&Path> = inputs.into_iter().flatten().map(PathBuf::as_path).collect();
        ofr_data::check_output(&out, &inputs)?;
        if let Some(report) = &self.report {
            ofr_data::check_output(report, &[&inputs[..], &[&out]].concat())?;
        }

        let (table, options) = (self.job.read_table()?, self.job.reading.options());
        let further = |path: &Option<PathBuf>| path.as_ref().map(|path| read_like(&table, path, &options)).transpose();
        let (validation, test) = (further(&self.validation)?, further(&self.test)?);
        let data = Data { table: &table, validation: validation.as_ref(), test: test.as_ref() };

        let checkpoint = match ofr_data::is_stream(&out) {
            true => cached_checkpoint("fit", data, &settings),
            false => Some(Checkpoint::beside(&out, data, &settings)?),
        };
        let fit = self.job.run(began, checkpoint, |control| {
            let fit = ofr_core::fit(data, &settings, control)?;
            fit.model.save(&out)?;
            if let Some(report) = &self.report {
                ofr_data::save(report, ofr_report::page(&fit, &table, &this_command()).as_bytes())?;
            }
            Ok(fit)
        })?;
        terminal::notify(&fit.notices);
        terminal::notify(fit.was_cut.then_some(Control::CUT_NOTICE));
        let seconds = began.elapsed().as_secs_f64();
        if self.json {
            return terminal::print(format_args!("{:#}", summary::fit_as_json(&fit, &out, seconds)));
        }
        terminal::print(summary::as_text(&fit.model))?;
        terminal::print(format_args!(
            "\nSaved {}{} in {seconds:.1} s. Candidates tried: {}.",
            out.display(),
            self.report.map(|report| format!(" and {}", report.display())).unwrap_or_default(),
            fit.evaluations
        ))
    }

    fn default_out(&self) -> PathBuf {
        let stem = self
            .job
            .table
            .file_stem()
            .filter(|&stem| stem != "-")
            .map_or("model".into(), |stem| stem.to_string_lossy());
        let targets = self.job.target.join(",");
        let words: Vec<_> = targets.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        format!("{stem}-{:.40}.ofr", words.join("_")).into()
    }
}

/// Quoted for a POSIX shell.
pub fn this_command() -> String {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let words = ["ofr"].into_iter().chain(arguments.iter().map(String::as_str));
    shlex::try_join(words).expect("an argument cannot hold a NUL")
}

fn read_like(table: &Dataset, path: &Path, options: &ReadOptions) -> anyhow::Result<Dataset> {
    let dataset = Table::read(path, options)?.dataset_like(&table.schema)?;
    terminal::notify(
        crate::cures::worded(&dataset.notices()).iter().map(|notice| format!("{}: {notice}", path.display())),
    );
    Ok(dataset)
}
