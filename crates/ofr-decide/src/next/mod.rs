//! Reads the runs so far and proposes the next batch, by Bayesian optimization on the kernel population.

mod batch;
mod belief;
mod candidates;
mod columns;
mod explore;
mod improve;
mod merit;
mod mixture;
mod outlook;
mod runs;
mod teach;

use std::num::NonZeroUsize;

use ofr_data::{Notice, Roles, Schema, Table};

use crate::error::{Error, check_count};
use crate::goals::Goals;
use crate::space::Space;
use batch::Batch;
use candidates::Candidates;
use merit::Merit;
use outlook::Outlook;
use runs::Runs;

/// What the next runs are for, and where they may lie.
#[derive(Clone, Debug, PartialEq)]
pub struct Campaign {
    /// Without any goal or spec, the runs are those that teach most about the targets.
    pub goals: Goals,
    /// Inputs that it does not name move within what the runs so far have covered.
    pub space: Space,
    /// The table's columns. Those with a spec or a goal are responses without being among the targets, unless a goal's
    /// column is restricted or named as an input.
    pub roles: Roles,
    /// The runs to propose, up to [`Self::MAX_COUNT`].
    pub count: usize,
    /// The seed of every random draw.
    pub seed: u64,
    /// The threads to use, one for each response at most. The runs do not depend on them.
    pub threads: Option<NonZeroUsize>,
}

/// The runs to do next.
#[derive(Clone, Debug, PartialEq)]
pub struct NextRuns {
    /// The table's inputs and responses.
    pub schema: Schema,
    /// The inputs that were read from the candidates, if there are any.
    pub candidate_columns: Option<Schema>,
    /// At least one, the most useful first.
    pub proposals: Vec<Proposal>,
    /// What the user should know.
    pub notes: Vec<Notice>,
}

/// One run to do.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    /// A value for each of the schema's inputs.
    pub inputs: Vec<f64>,
    /// Its position among the candidates' rows, if it is one of them.
    pub candidate: Option<usize>,
    /// Why it was picked, and what is expected of it, in one line.
    pub reason: String,
}

impl Campaign {
    /// The most runs of a batch, which fill two plates of 96 wells.
    pub const MAX_COUNT: usize = 200;
    /// The default of `count`.
    pub const USUAL_COUNT: usize = 4;

    /// With the defaults for all else.
    pub fn new(goals: Goals, space: Space) -> Self {
        Self { goals, space, roles: Roles::default(), count: Self::USUAL_COUNT, seed: 0, threads: None }
    }
}

/// The batch that serves `campaign` best, given the runs in `table`, of which those without a response are under way.
/// It is picked from the `candidates` if there are any.
pub fn next_runs(table: &Table, candidates: Option<&Table>, campaign: &Campaign) -> Result<NextRuns, Error> {
    let Campaign { count, seed, threads, .. } = *campaign;
    check_count("runs", count, Campaign::MAX_COUNT)?;
    let mut notes = Vec::new();
    let runs = Runs::read(table, columns::schema(table, candidates, campaign, &mut notes)?)?;
    let (goals, specs) = campaign.goals.resolve(&runs.schema)?;
    let (stated, limits) = campaign.space.resolve(&runs.schema)?;
    let source = match candidates {
        Some(table) => Source::Candidates(Candidates::read(table, &runs, &stated, &limits, &mut notes)?),
        None => Source::Region(runs.region(&stated, limits, &mut notes)?),
    };
    let widths = source.widths(&runs);
    crate::goals::check_movable(&goals, &widths, &runs.schema)?;
    let merit = Merit::new(goals, specs, &runs, &widths);
    for response in (0..runs.responses.len()).filter(|&response| merit.is_empty() || merit.needs(response)) {
        runs.check_enough(response)?;
    }
    if !runs.under_way.is_empty() {
        notes
            .push(format!("runs taken as under way, since they have no response yet: {}", runs.under_way.len()).into());
    }

    let proposals = ofr_core::thread_pool(threads)?.install(|| {
        let batch = Batch { outlook: &Outlook::new(&runs, &merit, &widths, seed), widths: &widths, count, seed };
        match &source {
            Source::Candidates(candidates) => batch.among(candidates),
            Source::Region(region) => batch.within(region),
        }
    });
    if proposals.is_empty() {
        return Err(Error::AllRun);
    }
    if proposals.len() < count {
        notes.push(format!("only {} settings are left that have not been run", proposals.len()).into());
    }
    let candidate_columns = if let Source::Candidates(own) = source { Some(own.columns) } else { None };
    Ok(NextRuns { schema: runs.schema, candidate_columns, proposals, notes })
}

/// Where the runs come from.
enum Source {
    Region(crate::region::Region),
    Candidates(Candidates),
}

impl Source {
    /// How far each input can move. Candidates that all lie elsewhere than the runs move it too.
    fn widths(&self, runs: &Runs) -> Vec<f64> {
        match self {
            Self::Region(region) => region.widths(),
            Self::Candidates(candidates) => {
                let mut widths = Vec::new();
                for input in 0..runs.schema.inputs.len() {
                    let values = ofr_data::transform::known(runs.all().chain(&candidates.rows).map(|row| &row[input]));
                    let (low, high) = ofr_data::transform::extremes(values);
                    widths.push(high - low);
                }
                widths
            }
        }
    }
}
