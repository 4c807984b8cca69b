//! The crate through its public interface.

mod columns;
mod damage;
mod dialects;
mod later;
mod layouts;
mod meanings;
mod splits;
mod streaming;
mod summaries;
mod workbooks;

use std::path::{Path, PathBuf};

use ofr_data::{Dataset, Error, ReadOptions, Roles, Table};
use proptest::test_runner::{Config, RngSeed};
use tempfile::NamedTempFile;

const RUNS: &str = "speed,feed,tool,day,y
1200,0.1,new,2024-03-01,1.5
900,1.125,worn,2024-03-02,2.25
2500,,new,2024-03-14,3.125
1800,-2.5,worn,2024-03-15,4
";

fn file(content: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    file
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn table(content: &str) -> Table {
    Table::read(file(content).path(), &ReadOptions::default()).unwrap()
}

fn read_with(content: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Dataset, Error> {
    Table::read(file(content).path(), options)?.dataset(&Roles::target("y"))
}

fn dataset(content: impl AsRef<[u8]>) -> Dataset {
    read_with(&content, &ReadOptions::default())
        .unwrap_or_else(|error| panic!("{error}\n{}", String::from_utf8_lossy(content.as_ref())))
}

/// The inputs as text, in which NaN equals NaN.
fn shown(inputs: &ndarray::Array2<f64>) -> String {
    format!("{:?}", inputs.outer_iter().map(|row| row.to_vec()).collect::<Vec<_>>())
}

fn input_names(dataset: &Dataset) -> Vec<&str> {
    dataset.schema.inputs.iter().map(|input| input.name.as_str()).collect()
}

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, parts: &[&str]) {
    let error = result.err().expect("an error");
    let message = format!("{error} {:?}", error.cures());
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[track_caller]
fn assert_noted(dataset: &Dataset, part: &str) {
    assert!(dataset.notices().iter().any(|notice| notice.text.contains(part)), "{:?}", dataset.notices());
}

/// The categories of the first input.
fn levels(dataset: &Dataset) -> Vec<&str> {
    match &dataset.schema.inputs[0].kind {
        ofr_data::ColumnKind::Category { levels } => levels.iter().map(String::as_str).collect(),
        other => panic!("{other}"),
    }
}

/// Uniform numbers from 0 to 1 with three decimals, the same for the same seed.
fn draws(seed: u64) -> impl FnMut() -> f64 {
    use rand::{RngExt, SeedableRng};
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    move || f64::from(rng.random_range(0..1000)) / 1000.0
}

/// A table `c,a,y` whose first column takes `cells` in turn.
fn cycling(cells: &[&str], n_rows: usize) -> String {
    let mut draw = draws(1);
    let rows = (0..n_rows).map(|row| format!("{},{},{}\n", cells[row % cells.len()], draw(), draw()));
    format!("c,a,y\n{}", rows.collect::<String>())
}

fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
