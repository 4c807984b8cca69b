//! A first set of runs that fills the space: a Latin hypercube, improved by the maximum projection criterion.
//!
//! That criterion (Joseph, Gul and Ba) keeps runs apart in every subset of the inputs, so none is wasted when only a few
//! inputs turn out to matter.

use ofr_core::seed;
use ofr_data::{ColumnData, ColumnKind, Cure, InputColumn, Notice, ReadOptions, Roles, Schema, Table};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use crate::column::is_category;
use crate::domain::EVERYTHING;
use crate::error::{Error, check_count};
use crate::region::Region;
use crate::space::Space;
use crate::value::Value;

/// The most runs of a design.
pub const MAX_RUNS: usize = 10_000;

/// The criterion hardly falls after so many trials for each cell of the sheet.
const TRIALS_PER_CELL: usize = 200;
/// Trials times cells, which keeps a large design to about a second.
const MOST_WORK: usize = 50_000_000;
/// How often a run is drawn again before it starts from the one that is known to keep the limits.
const MOST_DRAWS: usize = 200;

/// A sheet of runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Design {
    /// The inputs, in the order in which the space first names them.
    pub inputs: Vec<InputColumn>,
    /// A value for each input in each run, in random order. A category is its position among the column's levels.
    pub runs: Vec<Vec<f64>>,
    /// What the user should know.
    pub notes: Vec<Notice>,
}

/// `n_runs` runs that are spread over `space`, which must bound every input.
pub fn design(space: &Space, n_runs: usize, seed: u64) -> Result<Design, Error> {
    check_count("runs", n_runs, MAX_RUNS)?;
    let schema = Schema { inputs: columns(space), ..Schema::default() };
    if schema.inputs.is_empty() {
        return Err(Error::NothingVaries);
    }
    let (stated, limits) = space.resolve(&schema)?;
    let mut domains = Vec::new();
    for (column, stated) in schema.inputs.iter().zip(&stated) {
        domains.push(stated.domain(column, &[stated.range.unwrap_or(EVERYTHING)], false)?);
    }
    let region = Region::new(domains, limits, (0..stated.len()).collect())?;
    if region.free().is_empty() {
        return Err(Error::NothingVaries);
    }

    let mut rng = seed::rng(seed, "design", 0);
    let mut sheet = Sheet::new(&region, &schema.inputs, n_runs, &mut rng);
    let n_cells = n_runs * region.free().len();
    for _ in 0..(TRIALS_PER_CELL * n_cells).min(MOST_WORK / n_cells) {
        sheet.try_change(&mut rng);
    }
    let mut runs = sheet.rows;
    runs.shuffle(&mut rng);
    let mut notes = size_notes(&runs, region.free().len());
    for (input, column) in schema.inputs.iter().enumerate().filter(|(_, column)| is_category(column)) {
        notes.extend(label_note(column, runs.iter().map(|run| column.spell(run[input])).collect()));
    }
    Ok(Design { inputs: schema.inputs, runs, notes })
}

/// A column for each name. It holds categories if any of its levels is no number.
fn columns(space: &Space) -> Vec<InputColumn> {
    let mut columns: Vec<InputColumn> = Vec::new();
    for (name, restriction) in &space.restrictions {
        let mut column = InputColumn { name: name.trim().to_owned(), kind: ColumnKind::Number };
        if restriction.values().iter().any(|value| value.number(name).is_err()) {
            column.kind = ColumnKind::Category { levels: restriction.values().iter().map(Value::text).collect() };
        }
        if columns.iter().all(|other| other.name != column.name) {
            columns.push(column);
        }
    }
    columns
}

fn size_notes(runs: &[Vec<f64>], n_free: usize) -> Vec<Notice> {
    let mut notes = Vec::new();
    let mut distinct = runs.to_vec();
    distinct.sort_by(|a, b| a.partial_cmp(b).expect("no setting is NaN"));
    distinct.dedup();
    if distinct.len() < runs.len() {
        notes.push(format!("only {} of the {} runs differ; the others repeat them", distinct.len(), runs.len()).into());
    }
    if runs.len() <= n_free {
        notes.push(format!("telling the effects of {n_free} inputs apart takes at least {} runs", n_free + 1).into());
    }
    notes
}

/// Warns of labels such as 1, 2 and 2b, or NA, which would not be read back from the sheet as they are meant.
fn label_note(column: &InputColumn, cells: Vec<String>) -> Option<Notice> {
    let name = &column.name;
    let table = Table::from_columns(vec![(name.clone(), ColumnData::Text(cells))], &ReadOptions::default()).ok()?;
    let reading = table.describe(&Roles::default()).map(|mut description| description.columns.remove(0));
    match reading {
        Ok(reading) if reading.missing == 0 => None,
        Ok(_) => Some(format!("a level of {name:?} will be read as a missing value; call it otherwise").into()),
        Err(_) => {
            let text =
                format!("the levels of {name:?} look like numbers with a slip among them, which stops a later fit");
            Some(Notice { text, cure: Some(Cure::Category(name.clone())) })
        }
    }
}

/// A design in the making, in which every run keeps the limits.
struct Sheet<'a> {
    region: &'a Region,
    axes: Vec<Axis>,
    genes: Vec<Vec<f64>>,
    rows: Vec<Vec<f64>>,
}

/// How the distance between two runs is measured along one free input.
struct Axis {
    input: usize,
    /// The difference that counts as 1, and that none exceeds.
    width: f64,
    /// Added to each distance, since runs must share a value where there are more runs than values.
    least: f64,
}

impl<'a> Sheet<'a> {
    fn new(region: &'a Region, inputs: &[InputColumn], n_runs: usize, rng: &mut impl Rng) -> Self {
        let (mut axes, mut genes) = (Vec::new(), vec![Vec::new(); n_runs]);
        for &input in region.free() {
            let domain = &region.domains[input];
            let width = if is_category(&inputs[input]) { 1.0 } else { domain.width() };
            axes.push(Axis { input, width, least: 1.0 / domain.n_values().min(n_runs as f64) });
            for (genes, gene) in genes.iter_mut().zip(strata(n_runs, domain.n_values().is_finite(), rng)) {
                genes.push(gene);
            }
        }
        for genes in &mut genes {
            let mut n_draws = 0;
            while region.excess(&region.row(genes)) > 0.0 {
                n_draws += 1;
                genes.fill_with(|| rng.random());
                if n_draws > MOST_DRAWS {
                    genes.clone_from(&region.feasible);
                }
            }
        }
        let rows = genes.iter().map(|genes| region.row(genes)).collect();
        Self { region, axes, genes, rows }
    }

    /// Lets two runs swap one gene, and keeps that if it spreads the runs better. Under limits even genes no longer give
    /// even settings, so every other change draws the gene afresh.
    fn try_change(&mut self, rng: &mut impl Rng) {
        let pair = [(); 2].map(|()| rng.random_range(0..self.rows.len()));
        if pair[0] == pair[1] {
            return;
        }
        let gene = rng.random_range(0..self.axes.len());
        let [mut first, mut second] = pair.map(|run| self.genes[run].clone());
        if self.region.has_limits() && rng.random() {
            first[gene] = rng.random();
        } else {
            std::mem::swap(&mut first[gene], &mut second[gene]);
        }
        let rows = [self.region.row(&first), self.region.row(&second)];
        if rows.iter().all(|row| self.region.excess(row) == 0.0)
            && self.crowding(pair, [&rows[0], &rows[1]]) <= self.crowding(pair, pair.map(|run| &self.rows[run][..]))
        {
            [self.genes[pair[0]], self.genes[pair[1]]] = [first, second];
            [self.rows[pair[0]], self.rows[pair[1]]] = rows;
        }
    }

    /// The part of the criterion that depends on the runs of `pair`, if they were `rows`.
    fn crowding(&self, pair: [usize; 2], rows: [&[f64]; 2]) -> f64 {
        let mut crowding = self.nearness(rows[0], rows[1]);
        for (run, other) in self.rows.iter().enumerate() {
            if !pair.contains(&run) {
                crowding += self.nearness(rows[0], other) + self.nearness(rows[1], other);
            }
        }
        crowding
    }

    fn nearness(&self, a: &[f64], b: &[f64]) -> f64 {
        let mut product = 1.0;
        for Axis { input, width, least } in &self.axes {
            // Tripled, which keeps the product of many distances near 1.
            product *= 3.0 * (((a[*input] - b[*input]).abs() / width).min(1.0) + least);
        }
        1.0 / (product * product)
    }
}

/// `count` genes in random order that are spread evenly from 0 to 1. Both ends are among them, since a model is only used
/// within its runs. Those of a free input are moved a little, lest they be whole numbers and pass for a count.
fn strata(count: usize, is_discrete: bool, rng: &mut impl Rng) -> Vec<f64> {
    let mut genes = Vec::new();
    for stratum in 0..count {
        let is_inner = stratum > 0 && stratum + 1 < count;
        let shift = if is_inner && !is_discrete { rng.random_range(-0.25..0.25) } else { 0.0 };
        genes.push(if count == 1 { 0.5 } else { (stratum as f64 + shift) / (count - 1) as f64 });
    }
    genes.shuffle(rng);
    genes
}
