//! Puts a batch together, from a region or from candidates, and says why each run is in it.

use ofr_core::seed;

use super::candidates::Candidates;
use super::explore::Explorer;
use super::improve::{self, Pick, Rivals};
use super::outlook::{Outlook, favourites};
use super::runs::identity;
use super::{Proposal, teach};
use crate::goals::{percent, shown};
use crate::region::Region;

/// The settings that are drawn jointly, besides a few for each run of the batch. The time grows with their cube.
const POOL: usize = 128;
const POOL_PER_RUN: usize = 3;
/// The same for runs that teach, whose pool also stands for the whole region.
const TEACHING_POOL: usize = 256;
/// How often a batch from a region is chosen again, among itself and its neighbours.
const N_REFINEMENTS: usize = 2;
/// So many candidates are judged by themselves. Of more, a sample is.
const MOST_JUDGED: usize = 50_000;
/// A run that beats the best so far less often than this is there for what it may find, not for what is expected of it.
const LONG_SHOT: f64 = 0.2;

pub struct Batch<'a> {
    pub outlook: &'a Outlook<'a>,
    /// How far each input can move.
    pub widths: &'a [f64],
    pub count: usize,
    pub seed: u64,
}

impl Batch<'_> {
    /// There are fewer runs than asked for only where the region holds no more.
    pub fn within(&self, region: &Region) -> Vec<Proposal> {
        let mut explorer = Explorer::new(region, self.outlook, self.seed);
        let mut proposals = Vec::new();
        if !self.outlook.merit.is_empty() {
            let rivals = Rivals::new(self.outlook, self.seed);
            let mut pool = explorer.promising(self.outlook, &rivals.records, self.pool_size(POOL));
            let mut picks = Vec::new();
            for round in 0..=N_REFINEMENTS {
                if !picks.is_empty() {
                    let batch: Vec<Vec<f64>> = picks.iter().map(|pick: &Pick| pool[pick.at].clone()).collect();
                    pool.truncate(self.outlook.attitudes.len() + self.count);
                    let neighbours = explorer.neighbours(&batch, self.pool_size(POOL));
                    pool = explorer.usable([pool, batch, neighbours].concat());
                }
                let seed = seed::derive(self.seed, "round", round);
                picks =
                    improve::choose(self.outlook, &rivals, &pool, self.count, |a, b| explorer.are_alike(a, b), seed);
            }
            proposals = self.improving(&pool, &picks);
        }
        if proposals.len() < self.count {
            self.fill_up(&mut proposals, explorer.random(self.pool_size(TEACHING_POOL)));
        }
        proposals
    }

    /// There are fewer runs than asked for only where there are fewer candidates.
    pub fn among(&self, candidates: &Candidates) -> Vec<Proposal> {
        let mut proposals = Vec::new();
        if !self.outlook.merit.is_empty() {
            let judged = self.outlook.judge(self.sample(&candidates.rows, MOST_JUDGED));
            let favourites = favourites(&judged, self.pool_size(POOL));
            let pool: Vec<Vec<f64>> = favourites.into_iter().map(|at| judged[at].row.clone()).collect();
            let rivals = Rivals::new(self.outlook, self.seed);
            let picks = improve::choose(self.outlook, &rivals, &pool, self.count, |_, _| false, self.seed);
            proposals = self.improving(&pool, &picks);
        }
        if proposals.len() < self.count {
            self.fill_up(&mut proposals, self.sample(&candidates.rows, self.pool_size(TEACHING_POOL)));
        }
        for proposal in &mut proposals {
            proposal.candidate = Some(candidates.position(&proposal.inputs));
        }
        proposals
    }

    fn pool_size(&self, least: usize) -> usize {
        least + POOL_PER_RUN * self.count
    }

    fn sample(&self, rows: &[Vec<f64>], count: usize) -> Vec<Vec<f64>> {
        seed::sample(&rows.iter().collect::<Vec<_>>(), count, self.seed).into_iter().cloned().collect()
    }

    fn improving(&self, pool: &[Vec<f64>], picks: &[Pick]) -> Vec<Proposal> {
        let (merit, mut proposals) = (self.outlook.merit, Vec::new());
        let record = match merit.goals.len() {
            0 => "coming nearer the specs' middle than any run so far",
            1 => "beating the best run so far",
            _ => "bettering the trade-off so far",
        };
        for pick in picks {
            let kind = if pick.chance_of_record < LONG_SHOT { "a long shot" } else { "promising" };
            let mut reason = format!("{kind}: {} chance of {record}", percent(pick.chance_of_record));
            if !merit.specs.is_empty() {
                reason += &format!(", {} of meeting the specs", percent(pick.chance_of_specs));
            }
            proposals.push(self.proposal(pool[pick.at].clone(), reason));
        }
        proposals
    }

    /// Adds the rows of `pool` that teach most, until the batch is full.
    fn fill_up(&self, proposals: &mut Vec<Proposal>, mut pool: Vec<Vec<f64>>) {
        let chosen: Vec<Vec<f64>> = proposals.iter().map(|proposal| proposal.inputs.clone()).collect();
        pool.retain(|row| chosen.iter().all(|other| identity(other) != identity(row)));
        let start =
            if self.outlook.merit.is_empty() { "" } else { "no further run is likely to do better, so this one " };
        for lesson in teach::choose(self.outlook, self.widths, &pool, &chosen, self.count - chosen.len(), self.seed) {
            let reason = format!("{start}teaches most: it removes {} of the doubt that is left", percent(lesson.share));
            proposals.push(self.proposal(pool[lesson.at].clone(), reason));
        }
    }

    fn proposal(&self, inputs: Vec<f64>, mut reason: String) -> Proposal {
        let predictions = self.outlook.predict(std::slice::from_ref(&inputs));
        for (name, predictions) in self.outlook.runs.schema.targets.iter().zip(predictions) {
            for own in predictions {
                reason += &format!("; {name} {} ± {}", shown(own.mean), ofr_data::significant(own.deviation, 2));
            }
        }
        Proposal { inputs, candidate: None, reason }
    }
}
