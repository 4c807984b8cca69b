//! One table and one split, through the real binary.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use super::Record;
use super::report::mean;
use crate::shell;

/// What a miss costs in the interval score of a 90% interval: 2 over the 10% that may miss.
const MISS_WEIGHT: f64 = 20.0;

pub struct Trial {
    pub path: PathBuf,
    pub name: String,
    pub split: usize,
    pub test_rows: BTreeSet<usize>,
}

#[derive(Deserialize)]
struct Predicted {
    prediction: f64,
    lower: f64,
    upper: f64,
}

/// A split as train.csv and test.csv.
struct Files {
    folder: tempfile::TempDir,
    target: String,
    measured: Vec<f64>,
    n_rows: usize,
}

impl Trial {
    pub fn measure(&self, binary: &Path, options: &[String], ablation: bool) -> anyhow::Result<Record> {
        let files = self.write()?;
        let mut record = files.fit_and_predict(binary, options)?;
        if ablation {
            let config = files.folder.path().join("equal.ron");
            std::fs::write(&config, "(rescale: false)")?;
            let options = [options, &["--config".to_owned(), config.display().to_string()]].concat();
            record.unscaled_rmse = Some(files.fit_and_predict(binary, &options)?.rmse);
        }
        Ok(Record { table: self.name.clone(), peer: "ofr".to_owned(), split: self.split, ..record })
    }

    fn write(&self) -> anyhow::Result<Files> {
        let (folder, mut table) = (tempfile::tempdir()?, csv::Reader::from_path(&self.path)?);
        let (header, mut measured, mut n_rows) = (table.headers()?.clone(), Vec::new(), 0);
        let [train, test] = ["train.csv", "test.csv"].map(|name| csv::Writer::from_path(folder.path().join(name)));
        let mut sides = [train?, test?];
        sides.iter_mut().try_for_each(|side| side.write_record(&header))?;
        for record in table.records() {
            let (record, is_tested) = (record?, self.test_rows.contains(&n_rows));
            sides[usize::from(is_tested)].write_record(&record)?;
            if is_tested {
                measured.push(record[header.len() - 1].trim().parse()?);
            }
            n_rows += 1;
        }
        sides.iter_mut().try_for_each(|side| side.flush())?;
        Ok(Files { folder, target: header[header.len() - 1].to_owned(), measured, n_rows })
    }
}

impl Files {
    fn fit_and_predict(&self, binary: &Path, options: &[String]) -> anyhow::Result<Record> {
        let [train, test, model] = ["train.csv", "test.csv", "model.ofr"].map(|name| self.folder.path().join(name));
        let mut fit = Command::new(binary);
        fit.arg("fit").arg(train).args(["--target", &self.target, "--threads", "1", "--out"]).arg(&model).args(options);
        let seconds = shell::measure(&mut fit)?.cpu_seconds;
        let output =
            shell::measure(Command::new(binary).arg("predict").args([model, test]).args(["--interval", "0.9"]))?;
        let rows: Vec<Predicted> =
            csv::Reader::from_reader(output.stdout.as_bytes()).deserialize().collect::<Result<_, _>>()?;

        let predicted: Vec<f64> = rows.iter().map(|row| row.prediction).collect();
        let misses =
            || rows.iter().zip(&self.measured).map(|(row, value)| (row.lower - value).max(value - row.upper).max(0.0));
        let width = mean(rows.iter().map(|row| row.upper - row.lower));
        Ok(Record {
            rmse: ofr_data::rmse(&self.measured, &predicted),
            r2: Some(ofr_data::r2(&self.measured, &predicted)),
            covered: Some(mean(misses().map(|miss| f64::from(miss == 0.0)))),
            interval_score: Some(width + MISS_WEIGHT * mean(misses())),
            seconds: Some(seconds),
            rows: Some(self.n_rows),
            ..Record::default()
        })
    }
}
