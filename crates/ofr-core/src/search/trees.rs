//! The entries of averaged and of boosted trees, whose sizes follow from the table's.

use ofr_data::transform::mean_and_deviation;

use super::entry::{Context, Entry, Kind};
use crate::error::Error;
use crate::family::{Combination, TreesTask};
use crate::outcome::{Outcome, average, joined};
use crate::problem::Problem;
use crate::run::Runner;
use crate::seed::derive;

/// The nodes of the averaged trees and of the boosted ones. A node takes 8 bytes of the model's file.
const AVERAGED_NODES: usize = 130_000;
const BOOSTED_NODES: usize = 90_000;
/// Where new rows will repeat old ones, the averaged trees grow until a leaf has one setting, and get more room.
const REMEMBERING_NODES: usize = 300_000;
/// The averaged trees: fewer are noisy, and more gain nothing.
const AVERAGED_TREES: (usize, usize) = (32, 96);
/// Otherwise a leaf is a mean of rows, and never one row's target.
const MIN_LEAF: usize = 2;
const MAX_BOOSTED_TREES: usize = 1000;
/// All boosted trees together may take what is left this many times over.
const TOTAL_RATE: f32 = 50.0;
/// The work of one training at an effort of 1, in multiply-adds: about half a second.
const WORK: f64 = 2e10;
/// A target is boosted in logarithms if its skewness is above this, and they lower it.
const SKEWED: f64 = 1.0;

/// The first training starts whatever the time, so that there is always a model.
pub fn entries(runner: &mut Runner, context: Context) -> Result<Vec<Entry>, Error> {
    let (problem, Context { plan, round, seed, .. }) = (runner.problem, context);
    let recipes = [(Kind::AveragedTrees, averaged(problem, context)), (Kind::BoostedTrees, boosted(problem, context))];
    let mut tasks = Vec::new();
    for (kind, recipe) in &recipes {
        // The folds' forests are averaged to judge the model, and so need fewer trees each.
        let n_trees = if *kind == Kind::AveragedTrees { recipe.n_trees.div_ceil(2) } else { recipe.n_trees };
        for (fold, &split) in round.folds.iter().enumerate() {
            tasks.push(TreesTask { split, n_trees, seed: derive(seed, "trees", fold), ..recipe.clone() });
        }
    }
    let outcomes = runner.run(&tasks)?;
    let mut entries = Vec::new();
    for ((kind, recipe), outcomes) in recipes.into_iter().zip(outcomes.chunks(round.folds.len())) {
        let outcomes = &outcomes[..outcomes.iter().take_while(|outcome| outcome.rmse.is_some()).count()];
        let Some(held_out) = average(outcomes) else { continue };
        let n_trees = if kind == Kind::BoostedTrees { trees_kept(recipe.n_trees, outcomes) } else { recipe.n_trees };
        let refit = TreesTask { n_trees, split: plan.last, ..recipe };
        entries.push(Entry {
            kind,
            predictions: joined(outcomes),
            deviations: Vec::new(),
            held_out: held_out.into(),
            refits: vec![refit.clone().into()],
            stand_ins: vec![refit.into()],
            multipliers: Vec::new(),
        });
    }
    Ok(entries)
}

fn averaged(problem: &Problem, context: Context) -> TreesTask {
    let n_rows = problem.splits[context.plan.last].train.len().min(context.settings.search_rows);
    // A leaf holds about 1.4 times the fewest rows, and a tree has two nodes for each leaf.
    let n_nodes = |min_leaf: usize| (3 * n_rows).div_ceil(2 * min_leaf);
    let (least, most_nodes) =
        if context.round.copied.is_empty() { (MIN_LEAF, AVERAGED_NODES) } else { (1, REMEMBERING_NODES) };
    let min_leaf =
        (least..n_rows).find(|&min_leaf| AVERAGED_TREES.0 * n_nodes(min_leaf) <= most_nodes).unwrap_or(least);
    let n_trees = (most_nodes / n_nodes(min_leaf)).min(AVERAGED_TREES.1);
    let task = TreesTask {
        combination: Combination::Averaged { min_leaf },
        n_trees,
        bend: 0.0,
        split: context.plan.last,
        seed: derive(context.settings.seed, "trees", 0),
        max_rows: context.settings.search_rows,
    };
    TreesTask { n_trees: affordable(problem, &task, context.settings.trees), ..task }
}

fn boosted(problem: &Problem, context: Context) -> TreesTask {
    let rows = &problem.splits[context.round.seen].train;
    // Leaves of some twenty rows.
    let depth = ((rows.len() / 20).max(1).ilog2() as usize).clamp(4, 7);
    let task = TreesTask {
        combination: Combination::Boosted { depth, rate: 0.0 },
        // About half of a tree's possible nodes come to be.
        n_trees: (BOOSTED_NODES >> depth).min(MAX_BOOSTED_TREES),
        bend: f64::from(is_better_in_logs(&problem.targets_of(rows))),
        ..averaged(problem, context)
    };
    let n_trees = affordable(problem, &task, context.settings.trees);
    let rate = (TOTAL_RATE / n_trees as f32).min(0.25);
    TreesTask { combination: Combination::Boosted { depth, rate }, n_trees, ..task }
}

/// As many of the trees of `task` as `effort` pays for.
fn affordable(problem: &Problem, task: &TreesTask, effort: f64) -> usize {
    let share = effort.min(effort * WORK / task.work(problem)).min(1.0);
    (share * task.n_trees as f64).ceil() as usize
}

/// A tenth more than the folds kept, since all rows bear more trees.
fn trees_kept(n_trees: usize, folds: &[Outcome]) -> usize {
    let share = folds.iter().map(|fold| fold.kept_at).sum::<f64>() / folds.len() as f64;
    ((1.1 * share).min(1.0) * n_trees as f64).ceil() as usize
}

fn is_better_in_logs(targets: &[f64]) -> bool {
    let straight = skewness(targets);
    straight > SKEWED
        && targets.iter().all(|&value| value > 0.0)
        && skewness(&targets.iter().map(|&value| libm::log(value)).collect::<Vec<_>>()).abs() < straight / 2.0
}

fn skewness(values: &[f64]) -> f64 {
    let (mean, deviation) = mean_and_deviation(values);
    values.iter().map(|value| (value - mean) / deviation).map(|z| z * z * z).sum::<f64>() / values.len() as f64
}
