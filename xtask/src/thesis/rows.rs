//! The training, validation and test rows: the author's files, or the simulated rows cut to the same sizes.

use std::path::Path;

use ofr_core::Problem;
use ofr_data::{Dataset, ReadOptions, Roles, Table};

const SIMULATED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../datasets/grinding.csv");
/// Where the author's training and validation rows end, counted together.
const ENDS: (usize, usize) = (2867, 3482);

#[derive(Clone)]
pub struct Rows {
    pub are_simulated: bool,
    pub train: Dataset,
    pub validation: Dataset,
    pub test: Dataset,
}

impl Rows {
    /// One row in `stride` of each part.
    pub fn read(folder: Option<&Path>, stride: usize) -> anyhow::Result<Self> {
        let parts = folder.map_or_else(simulated, of_the_author)?;
        let [train, validation, test] =
            parts.map(|part| part.select(&(0..part.n_rows()).step_by(stride).collect::<Vec<_>>()));
        Ok(Self { are_simulated: folder.is_none(), train, validation, test })
    }

    /// All rows, and the position of the split that trains on the first part and validates on the second.
    pub fn problem(&self) -> (Problem<'_>, usize) {
        let mut problem = Problem::new(&self.train, &[&self.validation, &self.test]);
        let (n_train, n_validation) = (self.train.n_rows(), self.validation.n_rows());
        let split = problem.add_split((0..n_train).collect(), (n_train..n_train + n_validation).collect());
        (problem, split)
    }

    pub fn n_rows(&self) -> usize {
        self.train.n_rows() + self.validation.n_rows() + self.test.n_rows()
    }
}

fn of_the_author(folder: &Path) -> anyhow::Result<[Dataset; 3]> {
    let read = |name: &str| Table::read(&folder.join(name), &ReadOptions::default());
    let train = read("train_base.csv")?.dataset(&Roles::target("t"))?;
    let names: Vec<_> = train.schema.inputs.iter().map(|input| &input.name[..]).collect();
    let are_the_authors = names.iter().copied().eq((0..13).map(|column| format!("x{column}")));
    anyhow::ensure!(are_the_authors, "train_base.csv must have the inputs x0 to x12, not {}", names.join(", "));
    let validation = read("val_base.csv")?.dataset_like(&train.schema)?;
    let test = read("test_base.csv")?.dataset_like(&train.schema)?;
    Ok([train, validation, test])
}

/// The rows were drawn independently, so their order is already random.
fn simulated() -> anyhow::Result<[Dataset; 3]> {
    let table = Table::read(Path::new(SIMULATED), &ReadOptions::default())?.dataset(&Roles::target("roundness"))?;
    Ok([0..ENDS.0, ENDS.0..ENDS.1, ENDS.1..table.n_rows()].map(|rows| table.select(&rows.collect::<Vec<_>>())))
}
