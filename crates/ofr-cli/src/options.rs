//! Options that several commands share.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ofr_core::{Control, Order, Overrides, Preset, Settings};
use ofr_data::{DateOrder, Decimal, ReadOptions, Roles, Separator};

/// A mistake in the arguments that clap cannot see.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongCall(pub String);

#[derive(Args)]
#[command(next_help_heading = "Reading the table (seldom needed)")]
pub struct Reading {
    /// A further spelling of a missing value, such as -200
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// The workbook's sheet, by name or number
    #[arg(long)]
    sheet: Option<String>,
    /// The decimal mark: point or comma
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// What separates cells: comma, semicolon, tab, space or one mark
    #[arg(long)]
    separator: Option<Separator>,
    /// The order in 01/02/2024: day-first, month-first or year-first
    #[arg(long, value_name = "ORDER")]
    dates: Option<DateOrder>,
    /// A column of categories, even if its cells look like numbers
    #[arg(long, value_name = "COL")]
    category: Vec<String>,
    /// The first row holds names
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first row holds data
    #[arg(long)]
    no_header: bool,
    /// The line, or the sheet's row, that holds the names
    #[arg(long, value_name = "N", conflicts_with = "no_header")]
    header_line: Option<NonZeroUsize>,
    /// The text's encoding, such as windows-1250 or shift_jis
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

impl Reading {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            sheet: self.sheet.clone(),
            missing: self.missing.clone(),
            decimal: self.decimal,
            separator: self.separator,
            dates: self.dates,
            categories: self.category.clone(),
            header: (self.header || self.no_header).then_some(self.header),
            header_line: self.header_line.map(NonZeroUsize::get),
            encoding: self.encoding.clone(),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Columns")]
pub struct Columns {
    /// The only columns that may be inputs
    #[arg(long, value_name = "COL")]
    inputs: Vec<String>,
    /// A column to leave out
    #[arg(long, value_name = "COL")]
    ignore: Vec<String>,
    /// Rows that agree in this column, such as a lot, stay on one side of every split
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// The date or number that orders the rows, so that tests are on later ones
    #[arg(long, value_name = "COL")]
    time: Option<String>,
}

impl Columns {
    pub fn roles(&self, targets: &[String]) -> Roles {
        Roles {
            targets: targets.to_vec(),
            inputs: self.inputs.clone(),
            ignore: self.ignore.clone(),
            group: self.group.clone(),
            time: self.time.clone(),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub struct Searching {
    /// quick, default and best differ in budget; the others are the thesis's three tests
    #[arg(long, default_value = "default", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(Preset::NAMES).try_map(|name| name.parse::<Preset>()))]
    preset: Preset,
    /// Settings that replace the preset's, such as (generations: 3, recipe: (rate: 0.1))
    #[arg(long, value_name = "FILE.ron")]
    pub config: Option<PathBuf>,
    /// The rows are a log, so measure the error on later ones [default: told from the rows]
    #[arg(long, conflicts_with = "unordered")]
    ordered: bool,
    /// The order of the rows means nothing, so measure the error on random ones
    #[arg(long, conflicts_with = "time")]
    unordered: bool,
    /// The seed of every split, draw and training [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Threads to use; the model does not depend on them [default: all cores]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Candidates in the first generation
    #[arg(long, value_name = "N")]
    population: Option<NonZeroUsize>,
    /// Generations after the first
    #[arg(long, value_name = "N")]
    generations: Option<usize>,
    /// The most epochs of a training
    #[arg(long, value_name = "N")]
    epochs: Option<NonZeroUsize>,
    /// Do not centre and scale the inputs first
    #[arg(long)]
    raw_inputs: bool,
    /// Cut the work so as to end within this time
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub time_limit: Option<Duration>,
    /// Make the model one network of at most this many weights and biases
    #[arg(long, value_name = "N")]
    max_parameters: Option<NonZeroUsize>,
}

impl Searching {
    pub fn settings(&self) -> anyhow::Result<Settings> {
        let mut settings = self.preset.settings();
        if let Some(path) = &self.config {
            settings = settings.with_ron(&read_text(path)?).with_context(|| path.display().to_string())?;
            settings.validate().with_context(|| path.display().to_string())?;
        }
        let settings = settings.with(&Overrides {
            seed: self.seed,
            order: self.ordered.then_some(Order::Ordered).or(self.unordered.then_some(Order::Unordered)),
            population: self.population.map(NonZeroUsize::get),
            generations: self.generations,
            epochs: self.epochs.map(NonZeroUsize::get),
            raw_inputs: self.raw_inputs,
            max_parameters: self.max_parameters.map(NonZeroUsize::get),
        });
        settings.validate().map_err(|error| WrongCall(error.to_string()))?;
        Ok(settings)
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let limit = text.parse().ok().and_then(|seconds| Control::time_limit(seconds).ok());
    limit.ok_or("give a number of seconds from 0.001 to 1000000000")
}

/// A file of settings, in whichever Unicode form an editor saved it.
pub fn read_text(path: &Path) -> anyhow::Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
