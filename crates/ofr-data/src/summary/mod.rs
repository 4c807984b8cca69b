//! Finds the rows that are no measurements: sums, means and the like of other rows, and rows of limits.
//!
//! No word is looked for. A row is suspected for its form, and left out only if its numbers bear that out.

mod arithmetic;
mod figures;
mod limits;
mod suspects;

use std::collections::BTreeMap;

use arithmetic::{Block, chance_of_match};
use figures::Figures;
use suspects::{Family, Form, Suspect};

use crate::convert::Context;
use crate::text::{Lines, quoted};
use crate::{Notice, Table};

/// The rows at either end of a table among which its summaries and limits stand.
const EDGE_ROWS: usize = 16;
/// The highest chance, over all suspects, that a measured row within the table is taken for a summary.
const RISK: f64 = 1e-3;
/// A match that is less likely than this needs no label.
const RISK_WITHOUT_LABEL: f64 = 1e-5;

/// The rows of measurements, and what the user should know of the others.
pub(crate) fn data_rows(table: &Table, context: &Context) -> (Vec<usize>, Vec<Notice>) {
    let all = table.all_rows();
    let suspects = suspects::find(table, context);
    let mut search =
        Search { table, columns: figures::of_table(table, context), suspects, is_out: vec![false; all.len()] };
    search.leave_out_summaries();
    if search.leave_out_limits() {
        search.leave_out_summaries();
    }
    let (mut notes, mut lines) = (Vec::new(), Lines::default());
    for &row in all.iter().filter(|&&row| search.is_out[row]) {
        lines.push(table.lines[row]);
    }
    if !lines.is_empty() {
        notes.push(format!("lines skipped as sums, means, limits or the like of other rows: {lines}").into());
    }
    for suspect in search.edge_runs(|form| form == Form::Foreign).concat() {
        if let Family::Shape { column, .. } = suspect.family {
            let (line, label) = (table.lines[suspect.row], quoted(&table.columns[column].text(suspect.row)));
            notes.push(format!("kept line {line}, though {label} is unlike the other rows' labels").into());
        }
    }
    (all.into_iter().filter(|&row| !search.is_out[row]).collect(), notes)
}

struct Search<'a> {
    table: &'a Table,
    columns: Vec<Figures<'a>>,
    /// In the order of their rows.
    suspects: Vec<Suspect>,
    is_out: Vec<bool>,
}

/// The rows from the first to the last, or the other way round for summaries that stand above their rows.
#[derive(Clone, Copy)]
struct Walk {
    n_rows: usize,
    is_upward: bool,
}

impl Walk {
    /// The row at a step of the walk, and likewise the step of a row.
    fn turn(self, at: usize) -> usize {
        if self.is_upward { self.n_rows - 1 - at } else { at }
    }

    fn rows_after(self, row: usize) -> usize {
        self.n_rows - 1 - self.turn(row)
    }
}

impl Search<'_> {
    fn leave_out_summaries(&mut self) {
        for is_upward in [false, true] {
            let walk = Walk { n_rows: self.is_out.len(), is_upward };
            let mut suspects: Vec<_> = self.suspects.iter().copied().filter(|own| !self.is_out[own.row]).collect();
            suspects.sort_by_key(|suspect| walk.turn(suspect.row));
            let mut matches = self.matches(&suspects, walk);
            let mut convincing = convincing_families(&suspects, &matches);
            // A match by chance cuts short the rows that a later total is held against, so try again without.
            let doubtful: Vec<_> = matches.iter().filter(|own| !own.is_convincing(&convincing)).collect();
            if !doubtful.is_empty() {
                let mut rest = suspects.clone();
                rest.retain(|suspect| doubtful.binary_search_by_key(&walk.turn(suspect.row), |own| own.step).is_err());
                matches = self.matches(&rest, walk);
                convincing = convincing_families(&suspects, &matches);
            }
            for found in matches.iter().filter(|found| found.is_convincing(&convincing)) {
                for step in found.first_step..=found.step {
                    self.is_out[walk.turn(step)] = true;
                }
            }
            self.leave_out_companions(&suspects, &convincing, walk);
        }
    }

    /// The suspects whose numbers follow from the rows before them.
    fn matches(&self, suspects: &[Suspect], walk: Walk) -> Vec<Match> {
        let mut is_out = self.is_out.clone();
        let closing = self.edge_run(walk, |form| form == Form::Foreign);
        let body_end = closing.last().map_or(walk.n_rows, |first| walk.turn(first.row));
        let [mut section, mut all, mut body] = [0; 3].map(|start| Block::new(start, walk));
        let (mut matches, n_odd) = (Vec::<Match>::new(), n_odd(suspects));
        for suspect in suspects {
            let step = walk.turn(suspect.row);
            // A mean and a deviation, one under the other, share their section.
            if let Some(last) = matches.last().filter(|last| last.step + 1 < step && section.start() <= last.step) {
                section = Block::new(last.step + 1, walk);
            }
            let mut best = None;
            let blocks = [
                (section.start() > 0).then_some((&mut section, step)),
                Some((&mut all, step)),
                (body_end < step).then_some((&mut body, body_end)),
            ];
            for (block, end) in blocks.into_iter().flatten() {
                if let Some(chance) = chance_of_match(suspect, &self.columns, block, end, &is_out) {
                    best = Some((chance, end));
                    break;
                }
            }
            if best.is_none()
                && walk.rows_after(suspect.row) < EDGE_ROWS
                && let Some(is_outside) = suspects::outside_named_category(self.table, suspect)
            {
                let chance = chance_of_match(suspect, &self.columns, &mut Block::new(0, walk), step, &is_outside);
                best = chance.map(|chance| (chance, step));
            }
            let Some((chance, first_step)) = best else { continue };
            let is_certain = chance <= chance_allowed(suspect, walk, n_odd);
            if is_certain || suspect.family != Family::Alone {
                is_out[suspect.row] = true;
                matches.push(Match { family: suspect.family, step, first_step, chance, is_certain });
            }
        }
        matches
    }

    /// Figures that are not worked out here, such as a Cpk, have a summary's label or follow a summary.
    fn leave_out_companions(&mut self, suspects: &[Suspect], convincing: &[Family], walk: Walk) {
        let closing = self.edge_run(walk, |form| form >= Form::Labelled);
        for suspect in suspects {
            let step = walk.turn(suspect.row);
            let before = step.checked_sub(1).map(|step| walk.turn(step)).filter(|&row| self.is_out[row]);
            let has_label = matches!(suspect.family, Family::Label { .. }) && convincing.contains(&suspect.family);
            let closes = suspect.form >= Form::Rare && closing.iter().any(|own| own.row == suspect.row);
            let follows = before.is_some_and(|before| {
                closes || suspect.form == Form::Foreign && figures::have_same_gaps(&self.columns, before, suspect.row)
            });
            self.is_out[suspect.row] |= has_label || follows;
        }
    }

    /// Whether there were any.
    fn leave_out_limits(&mut self) -> bool {
        let mut found = false;
        for run in self.edge_runs(|form| form >= Form::Rare) {
            if limits::are_limits(&run, &self.columns, &self.is_out) {
                found = true;
                for suspect in run {
                    self.is_out[suspect.row] = true;
                }
            }
        }
        found
    }

    fn edge_runs(&self, has_form: fn(Form) -> bool) -> [Vec<Suspect>; 2] {
        [true, false].map(|is_upward| self.edge_run(Walk { n_rows: self.is_out.len(), is_upward }, has_form))
    }

    /// The suspects of a form that end the walk without a row of data between them, from the last one back.
    fn edge_run(&self, walk: Walk, has_form: fn(Form) -> bool) -> Vec<Suspect> {
        let mut run = Vec::new();
        for row in (0..walk.n_rows).rev().take(EDGE_ROWS).map(|step| walk.turn(step)).filter(|&row| !self.is_out[row]) {
            match self.suspects.binary_search_by_key(&row, |suspect| suspect.row) {
                Ok(at) if has_form(self.suspects[at].form) => run.push(self.suspects[at]),
                _ => break,
            }
        }
        run
    }
}

struct Match {
    family: Family,
    step: usize,
    /// Where the rows end that it sums up. Those from there to itself are no data either.
    first_step: usize,
    /// That a measured row would match so well.
    chance: f64,
    is_certain: bool,
}

impl Match {
    fn is_convincing(&self, families: &[Family]) -> bool {
        self.is_certain || families.binary_search(&self.family).is_ok()
    }
}

fn n_odd(suspects: &[Suspect]) -> usize {
    suspects.iter().filter(|suspect| suspect.form > Form::Plain).count()
}

/// The odder a row looks and the nearer it is to the end, the less its numbers need to prove.
fn chance_allowed(suspect: &Suspect, walk: Walk, n_suspects: usize) -> f64 {
    let at_the_end = match suspect.form {
        Form::Plain => return RISK_WITHOUT_LABEL,
        Form::Gappy | Form::Labelled => 0.01,
        Form::Rare => 0.05,
        Form::Foreign => 0.2,
    };
    let rows_after = walk.rows_after(suspect.row);
    let within = RISK / n_suspects as f64;
    if rows_after < EDGE_ROWS { within.max(at_the_end / ((rows_after + 1) * (rows_after + 1)) as f64) } else { within }
}

/// The labels most of whose rows match, as with a mean under every few readings. Sorted.
fn convincing_families(suspects: &[Suspect], matches: &[Match]) -> Vec<Family> {
    let mut tallies: BTreeMap<Family, (usize, usize, f64)> = BTreeMap::new();
    for found in matches.iter().filter(|found| found.family != Family::Alone) {
        let (n_matches, _, chance) = tallies.entry(found.family).or_insert((0, 0, 1.0));
        *n_matches += 1;
        *chance *= found.chance;
    }
    for suspect in suspects {
        tallies.entry(suspect.family).and_modify(|(_, n_rows, _)| *n_rows += 1);
    }
    let n_odd = n_odd(suspects);
    tallies.retain(|family, &mut (n_matches, n_rows, chance)| {
        // A lone match has no family to speak for it.
        let risk = if matches!(family, Family::Shape { .. }) && n_matches > 1 { 0.05 } else { RISK / n_odd as f64 };
        2 * n_matches > n_rows && chance <= risk
    });
    tallies.into_keys().collect()
}
