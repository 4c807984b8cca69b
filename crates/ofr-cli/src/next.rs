//! `ofr next`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Args;
use clap::builder::RangedU64ValueParser;
use ofr_data::{ResultWriter, RowStream, Schema, Table};
use ofr_decide::{Campaign, NextRuns};

use crate::options::{Columns, Reading, WrongCall};
use crate::question::{GoalOptions, SpaceOptions, explain};
use crate::{cures, design, terminal};

/// Propose the runs to do next, from the runs so far, as CSV
#[derive(Args)]
#[command(after_help = "Examples:
  ofr next runs.csv --minimize roundness --range feed=0.005..0.03
  ofr next runs.csv --maximize yield --spec viscosity=62..68 --candidates recipes.csv")]
pub struct Next {
    /// The runs so far, of which those without a response are under way; - for standard input
    table: PathBuf,
    /// A response; without a goal, the runs are those that teach most about it
    #[arg(long, value_name = "COL")]
    target: Vec<String>,
    /// Pick the runs from this table's rows
    #[arg(long, value_name = "TABLE")]
    candidates: Option<PathBuf>,
    /// How many runs
    #[arg(long, value_name = "N", default_value_t = Campaign::USUAL_COUNT)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=Campaign::MAX_COUNT as u64))]
    count: usize,
    /// The seed of every random draw
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Threads to use; the runs do not depend on them [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Where to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    goals: GoalOptions,
    #[command(flatten)]
    space: SpaceOptions,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    reading: Reading,
}

impl Next {
    pub fn run(self) -> anyhow::Result<()> {
        let candidates_path = self.candidates.as_deref();
        if candidates_path.is_some_and(|path| path == "-" || ofr_data::is_stream(path)) {
            return Err(WrongCall("--candidates needs a file and not a pipe, since it is read twice".to_owned()).into());
        }
        let sources: Vec<&Path> = [Some(self.table.as_path()), candidates_path].into_iter().flatten().collect();
        terminal::write_results(self.out.as_deref(), &sources, |out| {
            let table = Table::read(&self.table, &self.reading.options())?;
            let candidates = candidates_path.map(|path| Table::read(path, &self.reading.options())).transpose()?;
            let campaign = Campaign {
                goals: self.goals.goals(table.names())?,
                space: self.space.space(table.names())?,
                roles: self.columns.roles(&self.target),
                count: self.count,
                seed: self.seed,
                threads: self.threads,
            };
            let next = ofr_decide::next_runs(&table, candidates.as_ref(), &campaign).map_err(explain)?;
            terminal::notify(cures::worded(&next.notes).iter().map(|note| terminal::printable(note)));
            for (proposal, number) in next.proposals.iter().zip(1..) {
                terminal::say(terminal::printable(&format!("run {number}: {}", proposal.reason)));
            }
            match candidates_path.zip(next.candidate_columns.as_ref()) {
                Some((path, columns)) => self.write_candidates(out, path, columns, &next),
                None => {
                    let runs: Vec<Vec<f64>> = next.proposals.iter().map(|own| own.inputs.clone()).collect();
                    design::write_runs(out, table.names(), &next.schema.inputs, &runs)
                }
            }
        })
    }

    /// Writes the chosen rows with all their cells, which a table of numbers no longer has.
    fn write_candidates(
        &self,
        out: &mut dyn Write,
        path: &Path,
        columns: &Schema,
        next: &NextRuns,
    ) -> anyhow::Result<()> {
        let mut stream = RowStream::open(path, &self.reading.options(), columns)?;
        let chunks = stream.by_ref().collect::<Result<Vec<_>, _>>()?;
        let rows: Vec<_> = chunks.iter().flat_map(|chunk| (0..chunk.n_rows()).map(move |row| (chunk, row))).collect();
        let mut writer = ResultWriter::new(out, stream.header(), &[])?;
        for position in next.proposals.iter().filter_map(|proposal| proposal.candidate) {
            let (chunk, row) = rows.get(position).with_context(|| format!("{} changed meanwhile", path.display()))?;
            writer.write_row(chunk, *row, &[])?;
        }
        Ok(writer.finish().map(drop)?)
    }
}
