//! `cargo xtask accuracy`: the test error of the real binary on a folder of tables, beside the peers'.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use ofr_data::significant;
use rayon::prelude::*;
use serde::Deserialize;

use crate::{markdown, shell};

/// Fit each table of a folder on each of its splits, on one core, and print the test errors
#[derive(clap::Args)]
pub struct Accuracy {
    /// Holds NAME.csv, whose last column is the target, and NAME.splits.json, which lists each split's test rows
    dir: PathBuf,
    /// The peers' results, as xtask/peers/accuracy.py prints them [default: DIR/../peers/results.csv]
    #[arg(long, value_name = "FILE")]
    peers: Option<PathBuf>,
    /// Use at most this many splits of a table [default: those that the peers ran, or 3]
    #[arg(long, value_name = "N")]
    splits: Option<usize>,
    /// Also run the same search with every multiplier fixed at 1
    #[arg(long)]
    ablation: bool,
    /// Fits at a time
    #[arg(long, value_name = "N", default_value_t = 1)]
    jobs: usize,
    /// Further options of `ofr fit`, such as --preset quick
    #[arg(last = true)]
    options: Vec<String>,
}

/// A line of the peers' results.
#[derive(Deserialize)]
struct PeerResult {
    table: String,
    peer: String,
    split: usize,
    rmse: f64,
    seconds: f64,
}

/// One fit's figures.
struct Trial {
    rmse: f64,
    r2: f64,
    coverage: f64,
    seconds: f64,
    fixed_rmse: Option<f64>,
}

#[derive(Deserialize)]
struct Predicted {
    prediction: f64,
    lower: f64,
    upper: f64,
}

/// A table's figures, as means over its splits.
struct Row {
    name: String,
    own: Trial,
    /// For each peer that ran the same splits, its RMSE and seconds.
    peers: BTreeMap<String, (f64, f64)>,
}

impl Accuracy {
    pub fn run(self) -> anyhow::Result<()> {
        let binary = shell::release_binary()?;
        let beside = Some(self.dir.join("../peers/results.csv")).filter(|path| path.exists());
        let peers: Vec<PeerResult> = match self.peers.clone().or(beside) {
            Some(path) => csv::Reader::from_path(path)?.deserialize().collect::<Result<_, _>>()?,
            None => Vec::new(),
        };
        let files = self.dir.read_dir().with_context(|| format!("cannot read {}", self.dir.display()))?;
        let name = |file: std::fs::DirEntry| Some(file.file_name().to_str()?.strip_suffix(".splits.json")?.to_owned());
        let mut jobs = Vec::new();
        for name in files.flatten().filter_map(name).collect::<BTreeSet<_>>() {
            let splits: Vec<BTreeSet<usize>> =
                serde_json::from_slice(&std::fs::read(self.dir.join(format!("{name}.splits.json")))?)?;
            let n_run = peers.iter().filter(|line| line.table == name).map(|line| line.split + 1).max().unwrap_or(3);
            jobs.extend(
                splits.into_iter().take(n_run.min(self.splits.unwrap_or(n_run))).map(|rows| (name.clone(), rows)),
            );
        }
        ensure!(!jobs.is_empty(), "{} holds no NAME.splits.json", self.dir.display());

        let pool = ofr_core::thread_pool(self.jobs.try_into().ok())?;
        let trial = |(name, test_rows): &(String, _)| Ok((name.clone(), self.trial(&binary, name, test_rows)?));
        let trials: Vec<_> =
            pool.install(|| jobs.par_iter().with_max_len(1).map(trial).collect::<anyhow::Result<_>>())?;
        let rows: Vec<_> = trials.chunk_by(|a, b| a.0 == b.0).map(|trials| Row::new(trials, &peers)).collect();
        print(&rows);
        Ok(())
    }

    fn trial(&self, binary: &Path, name: &str, test_rows: &BTreeSet<usize>) -> anyhow::Result<Trial> {
        let folder = tempfile::tempdir()?;
        let [train, test, model, config] =
            ["train.csv", "test.csv", "model.ofr", "fixed.ron"].map(|file| folder.path().join(file));
        let mut table = csv::Reader::from_path(self.dir.join(format!("{name}.csv")))?;
        let (header, mut measured) = (table.headers()?.clone(), Vec::<f64>::new());
        let mut sides = [csv::Writer::from_path(&train)?, csv::Writer::from_path(&test)?];
        sides.iter_mut().try_for_each(|side| side.write_record(&header))?;
        for (row, record) in table.records().enumerate() {
            let record = record?;
            sides[usize::from(test_rows.contains(&row))].write_record(&record)?;
            if test_rows.contains(&row) {
                measured.push(record[header.len() - 1].trim().parse()?);
            }
        }
        sides.iter_mut().try_for_each(|side| side.flush())?;

        let fit_and_predict = |config: Option<&Path>| {
            let mut fit = Command::new(binary);
            fit.arg("fit")
                .arg(&train)
                .args(["--target", &header[header.len() - 1], "--threads", "1", "--out"])
                .arg(&model);
            fit.args(&self.options).args(config.into_iter().flat_map(|path| [Path::new("--config"), path]));
            let seconds = shell::measure(&mut fit)?.cpu_seconds;
            let output =
                shell::measure(Command::new(binary).arg("predict").args([&model, &test]).args(["--interval", "0.9"]))?;
            let rows: Vec<Predicted> =
                csv::Reader::from_reader(output.stdout.as_bytes()).deserialize().collect::<Result<_, _>>()?;
            let predicted: Vec<_> = rows.iter().map(|row| row.prediction).collect();
            let covered =
                rows.iter().zip(&measured).map(|(row, value)| f64::from((row.lower..=row.upper).contains(value)));
            let (rmse, r2) = (ofr_data::rmse(&measured, &predicted), ofr_data::r2(&measured, &predicted));
            anyhow::Ok(Trial { rmse, r2, coverage: mean(covered), seconds, fixed_rmse: None })
        };
        let mut trial = fit_and_predict(None)?;
        if self.ablation {
            std::fs::write(&config, "(rescale: false)")?;
            trial.fixed_rmse = Some(fit_and_predict(Some(&config))?.rmse);
        }
        eprintln!("{name}: RMSE {} in {:.1} s", significant(trial.rmse, 4), trial.seconds);
        Ok(trial)
    }
}

impl Row {
    fn new(trials: &[(String, Trial)], peers: &[PeerResult]) -> Self {
        let name = trials[0].0.clone();
        let over_splits = |figure: fn(&Trial) -> f64| mean(trials.iter().map(|(_, trial)| figure(trial)));
        let mut by_peer = BTreeMap::<_, Vec<_>>::new();
        for line in peers.iter().filter(|line| line.table == name && line.split < trials.len()) {
            by_peer.entry(line.peer.clone()).or_default().push(line);
        }
        by_peer.retain(|_, lines| lines.len() == trials.len());
        let means = |lines: Vec<&PeerResult>| {
            (mean(lines.iter().map(|line| line.rmse)), mean(lines.iter().map(|line| line.seconds)))
        };
        let own = Trial {
            rmse: over_splits(|trial| trial.rmse),
            r2: over_splits(|trial| trial.r2),
            coverage: over_splits(|trial| trial.coverage),
            seconds: over_splits(|trial| trial.seconds),
            fixed_rmse: trials[0].1.fixed_rmse.map(|_| over_splits(|trial| trial.fixed_rmse.unwrap_or(f64::NAN))),
        };
        Self { name, own, peers: by_peer.into_iter().map(|(peer, lines)| (peer, means(lines))).collect() }
    }

    fn best_peer(&self) -> Option<(&String, f64)> {
        self.peers.iter().map(|(peer, &(rmse, _))| (peer, rmse)).min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

fn print(rows: &[Row]) {
    let ratio = |row: &Row, other: Option<f64>| other.map(|other| row.own.rmse / other);
    let to_best = |row: &Row| ratio(row, row.best_peer().map(|(_, rmse)| rmse));
    let to_fixed = |row: &Row| ratio(row, row.own.fixed_rmse);
    let shown = |ratio: Option<f64>| ratio.map(|ratio| format!("{ratio:.3}")).unwrap_or_default();
    let overall = |ratio: &dyn Fn(&Row) -> Option<f64>| {
        let logarithms: Option<Vec<f64>> = rows.iter().map(|row| ratio(row).map(f64::ln)).collect();
        shown(logarithms.map(|logarithms| mean(logarithms).exp()))
    };
    let line = |row: &Row| {
        let Trial { rmse, r2, coverage, seconds, .. } = row.own;
        let best = row.best_peer().map(|(peer, rmse)| format!("{} ({peer})", significant(rmse, 4))).unwrap_or_default();
        let (coverage, seconds) = (format!("{:.1}%", 100.0 * coverage), format!("{seconds:.1}"));
        vec![
            row.name.clone(),
            significant(rmse, 4),
            format!("{r2:.3}"),
            best,
            shown(to_best(row)),
            shown(to_fixed(row)),
            coverage,
            seconds,
        ]
    };
    let coverage = format!("{:.1}%", 100.0 * mean(rows.iter().map(|row| row.own.coverage)));
    let seconds: f64 = rows.iter().map(|row| row.own.seconds).sum();
    let all = ["all", "", "", "", &overall(&to_best), &overall(&to_fixed), &coverage, &format!("{seconds:.1}")];
    let header = ["table", "RMSE", "R²", "best peer", "ratio", "to multipliers of 1", "90% covers", "seconds"];
    println!("{}", markdown::table(&header, rows.iter().map(line).chain([all.map(String::from).into()])));

    let on_all_tables = rows[0].peers.keys().filter(|&peer| rows.iter().all(|row| row.peers.contains_key(peer)));
    let against = |peer: &String| {
        let own: f64 = rows.iter().map(|row| row.peers[peer].1).sum();
        let errors = overall(&|row| ratio(row, Some(row.peers[peer].0)));
        vec![peer.clone(), errors, format!("{own:.1}"), format!("{:.2}", seconds / own)]
    };
    let header = ["peer", "ofr's RMSE over the peer's", "the peer's seconds", "ofr's seconds over the peer's"];
    println!("\n{}", markdown::table(&header, on_all_tables.map(against)));
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    ofr_data::transform::mean_and_deviation(&values.into_iter().collect::<Vec<_>>()).0
}
