//! Runs tasks on threads or on a cluster. Outcomes are gathered by position, so where a task ran changes no byte.

mod checkpoint;
mod remote;
mod span;

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

use crate::error::Error;
use crate::family::Task;
use crate::outcome::Outcome;
use crate::problem::Problem;
use crate::settings::within;

pub use checkpoint::Checkpoint;
pub use remote::{BUILD, Executor, Worker};
pub(crate) use span::Span;

const MAX_THREADS: usize = 1024;
/// Enough to outweigh handing a job to a thread.
const ROWS_PER_JOB: usize = 384;

/// How a fit runs. Only `deadline` can change the model.
#[derive(Clone, Copy, Default)]
pub struct Control<'a> {
    /// The number of threads; by default, one for each core.
    pub threads: Option<NonZeroUsize>,
    /// The fit cuts its work to end by then.
    pub deadline: Option<Instant>,
    /// Once this is set, the fit soon ends with [`Error::Interrupted`].
    pub interrupt: Option<&'a AtomicBool>,
    /// Called from any thread after each training.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
    /// Records each training, and supplies those of an earlier run.
    pub checkpoint: Option<&'a Checkpoint>,
    /// Runs the trainings in place of the threads.
    pub executor: Option<&'a dyn Executor>,
}

impl Control<'_> {
    /// What to tell the user of a result whose work the deadline has cut.
    pub const CUT_NOTICE: &'static str = "the time limit cut the work, so another run may give another result";

    /// Runs `work` as part number `part` of `n_parts`, which share the progress and the time that is left evenly.
    /// `phase` replaces the names of its phases.
    pub(crate) fn share<T>(
        &self,
        part: usize,
        n_parts: usize,
        phase: Option<&'static str>,
        work: impl FnOnce(&Control) -> T,
    ) -> T {
        let report = |own: Progress| {
            let (phase, done) = (phase.unwrap_or(own.phase), (part as f64 + own.done) / n_parts as f64);
            self.progress.inspect(|report| report(Progress { phase, done, ..own }));
        };
        let now = Instant::now();
        let deadline = self.deadline.map(|end| now + end.saturating_duration_since(now) / (n_parts - part) as u32);
        work(&Control { deadline, progress: Some(&report), ..*self })
    }

    /// A time limit of this many seconds.
    pub fn time_limit(seconds: f64) -> Result<Duration, Error> {
        within("time_limit", seconds, 1e-3, 1e9).map(|()| Duration::from_secs_f64(seconds))
    }
}

/// How far a fit has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// What it is doing, such as "searching".
    pub phase: &'static str,
    /// An estimate of the share of the work that is done.
    pub done: f64,
    /// The lowest validation RMSE so far.
    pub best_rmse: Option<f64>,
}

/// A pool of `threads` threads, or of one for each core. Unlike rayon's global pool, it does not outlive a fork.
pub fn thread_pool(threads: Option<NonZeroUsize>) -> Result<rayon::ThreadPool, Error> {
    let threads = threads.map_or(0, NonZeroUsize::get);
    if threads > MAX_THREADS {
        return Err(Error::TooManyThreads { threads, limit: MAX_THREADS });
    }
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| Error::Execution(error.to_string()))
}

/// Shares `rows` among the threads of `pool`, and joins the results of `work`, such as a model's predictions, in order.
pub fn on_threads<T: Send, E: Send>(
    pool: &rayon::ThreadPool,
    rows: ArrayView2<f64>,
    work: impl Fn(ArrayView2<f64>) -> Result<Vec<T>, E> + Sync,
) -> Result<Vec<T>, E> {
    let jobs: Vec<_> = rows.axis_chunks_iter(Axis(0), ROWS_PER_JOB).collect();
    let results: Vec<Vec<T>> = pool.install(|| jobs.into_par_iter().map(&work).collect::<Result<_, E>>())?;
    Ok(results.into_iter().flatten().collect())
}

/// Runs batches of tasks on one problem.
pub struct Runner<'a> {
    pub(crate) problem: &'a Problem<'a>,
    pub(crate) pool: rayon::ThreadPool,
    pub(crate) progress: Progress,
    /// Passes over training rows so far, those of an earlier run included.
    pub(crate) epochs: f64,
    /// Whether the deadline has cut any work.
    pub(crate) was_cut: bool,
    control: Control<'a>,
    fingerprint: u128,
    began: Instant,
    /// Where the current phase must end, in time and in progress.
    phase_deadline: Option<Instant>,
    phase_done: f64,
    /// The work and the seconds of the tasks that ran in full.
    pace: (f64, f64),
}

impl<'a> Runner<'a> {
    /// Starts the threads, and hands the problem to the executor if there is one.
    pub fn new(problem: &'a Problem<'a>, control: &Control<'a>) -> Result<Self, Error> {
        if let Some(executor) = control.executor {
            executor.share(remote::encode(problem)).map_err(Error::Execution)?;
        }
        Ok(Self {
            problem,
            pool: thread_pool(control.threads)?,
            progress: Progress { phase: "training", done: 0.0, best_rmse: None },
            epochs: 0.0,
            was_cut: false,
            control: *control,
            fingerprint: control.checkpoint.map_or(0, |_| checkpoint::fingerprint(problem)),
            began: Instant::now(),
            phase_deadline: control.deadline,
            phase_done: 1.0,
            pace: (0.0, 0.0),
        })
    }

    /// One outcome for each task. Past the deadline only the first task still starts.
    pub fn run(&mut self, tasks: &[impl Clone + Into<Task>]) -> Result<Vec<Outcome>, Error> {
        self.run_at_least(1, tasks)
    }

    /// As [`Self::run`], but the first `n_needed` tasks start whatever the time.
    pub(crate) fn run_at_least(
        &mut self,
        n_needed: usize,
        tasks: &[impl Clone + Into<Task>],
    ) -> Result<Vec<Outcome>, Error> {
        let tasks: Vec<Task> = tasks.iter().cloned().map(Into::into).collect();
        let began = Instant::now();
        let checkpoint = self.control.checkpoint;
        let key = |task: &Task| checkpoint::fingerprint(&(self.fingerprint, task));
        let known: Vec<_> = tasks.iter().map(|task| checkpoint.and_then(|saved| saved.get(key(task)))).collect();
        let mut queue: Vec<usize> = (0..tasks.len()).filter(|&at| known[at].is_none()).collect();
        if self.phase_deadline.is_none() {
            // The longest first, so that the threads finish together.
            queue.sort_by_cached_key(|&at| Reverse(tasks[at].work(self.problem) as u64));
        }

        let slots = Mutex::new(known);
        let finish = |at: usize, outcome: Outcome| {
            if let Some(checkpoint) = checkpoint.filter(|_| !outcome.was_cut) {
                checkpoint.record(key(&tasks[at]), &outcome, tasks[at].is_score_only());
            }
            let mut slots = slots.lock().expect("no holder panics");
            slots[at] = Some(outcome);
            self.report(slots.iter().flatten().count() as f64 / tasks.len() as f64);
        };
        let should_stop = || self.must_stop();
        if let Some(executor) = self.control.executor {
            let queued: Vec<_> = queue.iter().map(|&at| &tasks[at]).collect();
            remote::run(executor, &queued, &|position, outcome| finish(queue[position], outcome), &should_stop)?;
            queue.retain(|&at| at < n_needed && slots.lock().expect("no holder panics")[at].is_none());
        }
        let run_here = |&at: &usize| {
            if !(self.is_interrupted() || (at >= n_needed && self.is_late())) {
                finish(at, tasks[at].run(self.problem, &should_stop)?);
            }
            Ok::<(), Error>(())
        };
        // Bridged, so that each free thread takes the next task, however their lengths differ.
        self.pool.install(|| queue.iter().par_bridge().try_for_each(run_here))?;
        self.check_interrupt()?;

        let skipped = Outcome { was_cut: true, ..Outcome::default() };
        let slots = slots.into_inner().expect("no holder panics");
        let outcomes: Vec<_> = slots.into_iter().map(|slot| slot.unwrap_or_else(|| skipped.clone())).collect();
        self.epochs += outcomes.iter().map(|outcome| outcome.epochs).sum::<f64>();
        self.was_cut |= outcomes.iter().any(|outcome| outcome.was_cut);
        self.pace.0 +=
            queue.iter().filter(|&&at| !outcomes[at].was_cut).map(|&at| tasks[at].work(self.problem)).sum::<f64>();
        self.pace.1 += if queue.is_empty() { 0.0 } else { began.elapsed().as_secs_f64() };
        self.progress.done = self.phase_done;
        Ok(outcomes)
    }

    /// Names what the next batches do, which end with `span`.
    pub(crate) fn enter(&mut self, phase: &'static str, span: Span) {
        self.enter_step(phase, span, 0, 1);
    }

    /// The same for step `step` of `n_steps`, any of which may use up the span's time.
    pub(crate) fn enter_step(&mut self, phase: &'static str, span: Span, step: usize, n_steps: usize) {
        self.phase_deadline = self.allowed_time().map(|allowed| self.began + allowed.mul_f64(span.1));
        (self.progress.phase, self.phase_done) = (phase, span.step(step, n_steps).1.max(self.progress.done));
    }

    /// From its start to the deadline.
    pub(crate) fn allowed_time(&self) -> Option<Duration> {
        self.control.deadline.map(|deadline| deadline.saturating_duration_since(self.began))
    }

    /// Whether the current phase is out of time.
    pub(crate) fn is_late(&self) -> bool {
        self.phase_deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// `wanted`, or the work that fits in the current phase's time at the pace so far if that is less.
    pub(crate) fn afford(&mut self, wanted: f64) -> f64 {
        let Some(deadline) = self.phase_deadline.filter(|_| self.pace.1 > 0.0) else { return wanted };
        let possible =
            0.8 * self.pace.0 / self.pace.1 * deadline.saturating_duration_since(Instant::now()).as_secs_f64();
        self.was_cut |= possible < wanted;
        wanted.min(possible)
    }

    pub(crate) fn must_stop(&self) -> bool {
        self.is_interrupted() || self.is_late()
    }

    fn is_interrupted(&self) -> bool {
        self.control.interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    pub(crate) fn check_interrupt(&self) -> Result<(), Error> {
        if self.is_interrupted() { Err(Error::Interrupted) } else { Ok(()) }
    }

    fn report(&self, share_of_batch: f64) {
        let Some(report) = self.control.progress else { return };
        let by_work = self.progress.done + share_of_batch * (self.phase_done - self.progress.done);
        let by_time = |deadline: Instant| self.began.elapsed().div_duration_f64(deadline - self.began).min(1.0);
        report(Progress { done: self.control.deadline.map_or(0.0, by_time).max(by_work), ..self.progress });
    }
}
