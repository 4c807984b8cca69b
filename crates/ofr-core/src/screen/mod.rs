//! A look at a table before the search: whether it is a log, which targets are mistakes, and what gives the target away.

mod giveaway;
mod gross;
mod log;
mod pilot;

use ofr_data::{Dataset, Splitter};
use ofr_model::Search;

use crate::problem::Problem;
use crate::settings::{Order, Settings};

pub use giveaway::giveaways;
pub use log::{Log, clocks};

/// What the search must know of a table with one target.
#[derive(Default)]
pub struct Screening {
    /// The rows whose targets are mistakes, ascending.
    pub gross: Vec<usize>,
    /// The order of the rows, if they depend on their neighbours in it.
    pub log: Option<Log>,
}

/// It runs on the current pool's threads. A thesis search takes the table as it is, unless it is declared a log.
pub fn screen(table: &Dataset, settings: &Settings) -> Screening {
    let is_declared = settings.order == Order::Ordered && table.times.is_none();
    if settings.search == Search::Thesis {
        return Screening { gross: Vec::new(), log: is_declared.then(|| Log::by_clock(table)) };
    }
    let splitter = Splitter::new(table);
    let units: Vec<u32> = (0..table.n_rows()).map(|row| splitter.unit(row)).collect();
    let pilot = pilot::Pilot { problem: &Problem::new(table, &[]), units: &units, seed: settings.seed };
    let (gross, residuals) = gross::find(&pilot);
    let log = match settings.order {
        _ if is_declared => Some(Log::by_clock(table)),
        Order::Detect if table.times.is_none() => log::detect(table, &pilot, &residuals, &gross),
        _ => None,
    };
    Screening { gross, log }
}
