//! What a fit is asked to do. Everything here can change the model; nothing in [`crate::Control`] but the clock can.

use std::str::FromStr;

use ofr_data::transform::Scaling;
use ofr_model::Search;
use ofr_nn::{Length, Recipe};
use ron::extensions::Extensions;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::overlay::{Overlay, overlay};

/// A complete description of a fit. Start from a [`Preset`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// Which search runs.
    pub search: Search,
    /// The seed of every split, draw and training.
    pub seed: u64,
    /// Whether the table is a log.
    pub order: Order,
    /// How numeric columns are centred and scaled before their multipliers apply.
    pub scaling: Scaling,
    /// Whether multipliers are searched. If not, each stays at 1.
    pub rescale: bool,
    /// Ensemble search: the work of the kernels, where 1 is the default and 0 leaves them out.
    pub kernel: f64,
    /// Ensemble search: the work of the trees, likewise.
    pub trees: f64,
    /// Ensemble search: a table of at most this many independent rows gets kernels alone.
    pub few_rows: usize,
    /// Candidates in the first generation.
    pub population: usize,
    /// Candidates in each later generation.
    pub children: usize,
    /// Generations after the first.
    pub generations: usize,
    /// Ensemble search: the generations end once this many in a row have gained next to nothing.
    pub patience: usize,
    /// Ensemble search: the most folds that score a candidate, from 1 to 5.
    pub folds: usize,
    /// Ensemble search: no further fold is used once the folds so far hold this many validation rows.
    pub validation_rows: usize,
    /// Ensemble search: the generations train on a sample of at most this many rows.
    pub search_rows: usize,
    /// Ensemble search: the work after the last generation, in trainings of `recipe`, for a table of 2000 rows.
    pub budget: f64,
    /// Ensemble search: the most networks in the model.
    pub networks: usize,
    /// The share of the rows that the search never sees. The ensemble search takes less of a large table.
    pub held_out: f64,
    /// If set, the model is one network of at most this many weights and biases, taught by the searched one.
    pub max_parameters: Option<usize>,
    /// The network and its training. The ensemble search varies it, and takes `Steps` as those for 2000 rows.
    pub recipe: Recipe,
}

overlay!(Settings: search seed order scaling rescale kernel trees few_rows population children generations
    patience folds validation_rows search_rows budget
    networks held_out max_parameters; nested: recipe);
overlay!(Recipe: input_layer hidden activation init loss batch_size length rate schedule betas epsilon weight_decay
    precondition averaging validation_loss patience keep; nested:);

/// Whether a table is a log, whose neighbouring rows depend on each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order {
    /// The rows themselves tell.
    Detect,
    /// It is one, so the model is judged on later rows.
    Ordered,
    /// It is none, so the model is judged on random rows.
    Unordered,
}

/// Named settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Preset {
    /// The default with a small budget.
    Quick,
    /// The ensemble search.
    #[default]
    Default,
    /// The default with a large budget.
    Best,
    /// The thesis's large network, for 500 epochs.
    Thesis1,
    /// The thesis's large network, with early stopping.
    Thesis2,
    /// The thesis's small network, with early stopping.
    Thesis3,
}

/// The settings that the command line and Python offer by name.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// Replaces [`Settings::seed`].
    pub seed: Option<u64>,
    /// Replaces [`Settings::order`].
    pub order: Option<Order>,
    /// Replaces [`Settings::population`], and scales [`Settings::children`] with it.
    pub population: Option<usize>,
    /// Replaces [`Settings::generations`], all of which may then go without a gain.
    pub generations: Option<usize>,
    /// The most epochs of a training.
    pub epochs: Option<usize>,
    /// Leaves numeric columns unscaled.
    pub raw_inputs: bool,
    /// Replaces [`Settings::max_parameters`].
    pub max_parameters: Option<usize>,
}

impl Preset {
    /// The names that [`FromStr`] accepts.
    pub const NAMES: [&str; 6] = ["quick", "default", "best", "thesis-1", "thesis-2", "thesis-3"];

    /// Its settings.
    pub fn settings(self) -> Settings {
        let (base, changes) = match self {
            Self::Default => return ron::from_str(include_str!("../presets/default.ron")).expect("the preset parses"),
            Self::Quick => (Self::Default, include_str!("../presets/quick.ron")),
            Self::Best => (Self::Default, include_str!("../presets/best.ron")),
            Self::Thesis1 => (Self::Default, include_str!("../presets/thesis-1.ron")),
            Self::Thesis2 => (Self::Thesis1, include_str!("../presets/thesis-2.ron")),
            Self::Thesis3 => (Self::Thesis1, include_str!("../presets/thesis-3.ron")),
        };
        base.settings().with_ron(changes).expect("the preset parses")
    }
}

impl FromStr for Preset {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let presets = [Self::Quick, Self::Default, Self::Best, Self::Thesis1, Self::Thesis2, Self::Thesis3];
        let position = Self::NAMES.iter().position(|known| known.eq_ignore_ascii_case(name));
        let unknown = || Error::UnknownPreset { name: name.to_owned(), known: &Self::NAMES };
        position.map(|position| presets[position]).ok_or_else(unknown)
    }
}

impl Settings {
    /// These settings with the fields that `ron` names replaced, as in `(seed: 1, recipe: (rate: 0.05))`.
    pub fn with_ron(mut self, ron: &str) -> Result<Self, Error> {
        let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
        options.from_str_seed(ron, Overlay(&mut self)).map_err(|error| Error::Ron(error.into()))?;
        Ok(self)
    }

    /// These settings with `overrides` applied.
    pub fn with(mut self, overrides: &Overrides) -> Self {
        if let Some(population) = overrides.population {
            self.children = self.children.saturating_mul(population).div_ceil(self.population.max(1));
            self.population = population;
        }
        self.seed = overrides.seed.unwrap_or(self.seed);
        self.order = overrides.order.unwrap_or(self.order);
        if let Some(generations) = overrides.generations {
            (self.generations, self.patience) = (generations, self.patience.max(generations));
        }
        self.recipe.length = overrides.epochs.map_or(self.recipe.length, Length::Epochs);
        self.scaling = if overrides.raw_inputs { Scaling::Raw } else { self.scaling };
        self.max_parameters = overrides.max_parameters.or(self.max_parameters);
        self
    }

    /// Kernels scale their inputs themselves, so raw ones go to networks alone.
    pub(crate) fn has_kernel(&self) -> bool {
        self.search == Search::Ensemble && self.scaling != Scaling::Raw && self.kernel > 0.0
    }

    pub(crate) fn has_trees(&self) -> bool {
        self.scaling != Scaling::Raw && self.trees > 0.0
    }

    /// Checks every field that does not depend on the table.
    pub fn validate(&self) -> Result<(), Error> {
        // The ensemble search keeps every candidate's networks, and compares each new child with all of them.
        let (most_candidates, most_generations) = match self.search {
            Search::Ensemble => (200, 200),
            Search::Thesis => (10_000, 100_000),
        };
        let counts = [
            ("population", self.population, 1, most_candidates),
            ("children", self.children, 1, most_candidates),
            ("generations", self.generations, 0, most_generations),
            ("patience", self.patience, 1, usize::MAX),
            ("folds", self.folds, 1, 5),
            ("validation_rows", self.validation_rows, 1, ofr_data::limits::MAX_ROWS),
            ("search_rows", self.search_rows, 10, ofr_data::limits::MAX_ROWS),
            ("few_rows", self.few_rows, 0, ofr_data::limits::MAX_ROWS),
            ("networks", self.networks, 1, 1000),
        ];
        for (name, value, low, high) in counts {
            within(name, value, low, high)?;
        }
        within("kernel", self.kernel, 0.0, 100.0)?;
        within("trees", self.trees, 0.0, 100.0)?;
        within("budget", self.budget, 0.0, 1e6)?;
        within("held_out", self.held_out, 0.01, 0.4)?;
        Ok(self.recipe.validate(1)?)
    }
}

pub(crate) fn within<T: PartialOrd + std::fmt::Display>(
    name: &'static str,
    value: T,
    low: T,
    high: T,
) -> Result<(), Error> {
    if value >= low && value <= high {
        return Ok(());
    }
    Err(Error::OutOfRange { name, low: low.to_string(), high: high.to_string(), value: value.to_string() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thesis_presets_have_the_thesis_networks() {
        let [one, two, three] = [Preset::Thesis1, Preset::Thesis2, Preset::Thesis3].map(Preset::settings);
        assert_eq!(one.recipe.sizes(13), [13, 128, 256, 256, 256, 1]);
        assert_eq!((two.recipe.sizes(13), two.recipe.patience), (one.recipe.sizes(13), Some(100)));
        assert_eq!((three.recipe.sizes(13), three.recipe.patience), (vec![13, 13, 100, 1], Some(200)));
        assert_eq!(three.population + three.generations * three.children, 2020);
    }

    #[test]
    fn a_file_changes_only_the_fields_that_it_names() {
        let mut expected = Preset::Quick.settings();
        (expected.max_parameters, expected.recipe.rate) = (Some(500), 0.09144338512092887);
        let changes = "(max_parameters: 500, recipe: (rate: 0.09144338512092887))";
        assert_eq!(Preset::Quick.settings().with_ron(changes).unwrap(), expected);
    }

    #[test]
    fn a_misspelt_field_is_named_with_its_line_and_the_choices() {
        let message = Preset::Quick.settings().with_ron("(\n recipe: (rat: 1))").unwrap_err().to_string();
        assert!(message.starts_with("line 2") && message.contains("`rat`") && message.contains("`rate`"), "{message}");
    }
}
