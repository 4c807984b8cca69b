//! `cargo xtask accuracy`: the test error of the real binary on a folder of tables, beside the peers'.

mod report;
mod trial;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use ofr_data::significant;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::shell;
use trial::Trial;

/// The splits of a table that no peer has run.
const USUAL_SPLITS: usize = 3;

/// Fit each table of a folder on each of its splits, on one core, and print the test errors
#[derive(clap::Args)]
pub struct Accuracy {
    /// Holds NAME.csv, whose last column is the target, and NAME.splits.json, which lists each split's test rows
    dir: PathBuf,
    /// The peers' results, as xtask/peers/accuracy.py prints them [default: DIR/../peers/NAME.csv, where NAME is that
    /// of DIR, or else results.csv]
    #[arg(long, value_name = "FILE")]
    peers: Option<PathBuf>,
    /// An earlier run to compare with, as --save wrote it
    #[arg(long, value_name = "FILE")]
    earlier: Option<PathBuf>,
    /// Write each fit's figures as CSV
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Use at most this many splits of a table [default: those that the peers ran, or 3]
    #[arg(long, value_name = "N")]
    splits: Option<usize>,
    /// Also run the same search with equal multipliers
    #[arg(long)]
    ablation: bool,
    /// Fits at a time
    #[arg(long, value_name = "N", default_value_t = 1)]
    jobs: usize,
    /// Further options of `ofr fit`, such as --preset quick
    #[arg(last = true)]
    options: Vec<String>,
}

/// The figures of one fit on one split, ours or a peer's.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
struct Record {
    table: String,
    peer: String,
    split: usize,
    rmse: f64,
    r2: Option<f64>,
    covered: Option<f64>,
    /// The width of the 90% interval plus 20 times its miss.
    interval_score: Option<f64>,
    seconds: Option<f64>,
    /// The rows of the whole table.
    rows: Option<usize>,
    /// The RMSE with equal multipliers.
    unscaled_rmse: Option<f64>,
}

impl Accuracy {
    pub fn run(self) -> anyhow::Result<()> {
        let binary = shell::release_binary()?;
        let name = Path::new(self.dir.file_name().unwrap_or_default()).with_extension("csv");
        let beside = [&name, Path::new("results.csv")].map(|name| self.dir.join("../peers").join(name));
        let peers = read(self.peers.as_ref().or(beside.iter().find(|path| path.exists())))?;
        let (earlier, trials) = (read(self.earlier.as_ref())?, self.trials(&peers)?);

        let measure = |trial: &Trial| {
            let record = trial.measure(&binary, &self.options, self.ablation)?;
            eprintln!("{}: RMSE {}", record.table, significant(record.rmse, 4));
            Ok(record)
        };
        let pool = ofr_core::thread_pool(self.jobs.try_into().ok())?;
        let mut own: Vec<Record> =
            pool.install(|| trials.iter().par_bridge().map(measure).collect::<anyhow::Result<_>>())?;
        own.sort_by_key(|record| (record.table.clone(), record.split));
        if let Some(path) = &self.save {
            let mut file = csv::Writer::from_path(path)?;
            own.iter().try_for_each(|record| file.serialize(record))?;
        }
        report::print(&own, &peers, &earlier);
        Ok(())
    }

    fn trials(&self, peers: &[Record]) -> anyhow::Result<Vec<Trial>> {
        let files = self.dir.read_dir().with_context(|| format!("cannot read {}", self.dir.display()))?;
        let name = |file: std::fs::DirEntry| Some(file.file_name().to_str()?.strip_suffix(".splits.json")?.to_owned());
        let mut trials = Vec::new();
        for name in files.flatten().filter_map(name).collect::<BTreeSet<_>>() {
            let splits: Vec<BTreeSet<usize>> =
                serde_json::from_slice(&std::fs::read(self.dir.join(format!("{name}.splits.json")))?)?;
            let n_run = peers.iter().filter(|record| record.table == name).map(|record| record.split + 1).max();
            let n_splits = n_run.unwrap_or(USUAL_SPLITS).min(self.splits.unwrap_or(usize::MAX));
            for (split, test_rows) in splits.into_iter().take(n_splits).enumerate() {
                trials.push(Trial { path: self.dir.join(format!("{name}.csv")), name: name.clone(), split, test_rows });
            }
        }
        ensure!(!trials.is_empty(), "{} holds no NAME.splits.json", self.dir.display());
        Ok(trials)
    }
}

fn read(path: Option<&PathBuf>) -> anyhow::Result<Vec<Record>> {
    let Some(path) = path else { return Ok(Vec::new()) };
    let records = csv::Reader::from_path(path).and_then(|mut file| file.deserialize().collect());
    records.with_context(|| format!("cannot read {}", path.display()))
}
