//! What is run, at which budget, and what the thesis reports for it.

use ofr_core::{Overrides, Preset, Settings};

pub const N_FOLDS: usize = 10;
pub const N_FRESH_TRAININGS: usize = 10;
/// The share of a fold's training rows that serves early stopping.
pub const STOPPING_SHARE: f64 = 0.15;
/// The thesis's Table 6, whose two rows are equal: test RMSE, train R² and test R².
pub const PUBLISHED_FOLDING: [f64; 3] = [5.092644, 0.82803, 0.247903];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    One = 1,
    Two,
    Three,
}

/// How the inputs reach the network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Base1,
    Base2,
    Ofr1,
    Ofr2,
    /// A control: OFR2 with all its candidates drawn at random.
    Random,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    Tiny,
    Default,
    Full,
}

/// A row of the thesis's tables, all in R².
#[derive(Clone, Copy)]
pub struct Published {
    pub train: f64,
    pub mean: f64,
    pub deviation: f64,
}

impl Test {
    pub fn number(self) -> usize {
        self as usize
    }

    /// The number of its table in the thesis.
    pub fn table(self) -> usize {
        self.number() + 1
    }

    pub fn subject(self) -> &'static str {
        match self {
            Self::One => "the large network",
            Self::Two => "the large network with early stopping",
            Self::Three => "the small network with early stopping",
        }
    }

    pub fn variants(self) -> Vec<Variant> {
        let control = (self == Self::Three).then_some(Variant::Random);
        [Variant::Base1, Variant::Base2, Variant::Ofr1, Variant::Ofr2].into_iter().chain(control).collect()
    }

    /// From the thesis's Tables 2 to 4.
    pub fn published(self, variant: Variant) -> Option<Published> {
        let (train, mean, deviation) = match (self, variant) {
            (Self::One, Variant::Base1) => (0.515098, 0.285996, 0.168344),
            (Self::One, Variant::Base2) => (0.990043, 0.369556, 0.337064),
            (Self::One, Variant::Ofr1) => (0.822084, 0.475483, 0.092552),
            (Self::One, Variant::Ofr2) => (0.844512, 0.561060, 0.117817),
            (Self::Two, Variant::Base1) => (0.655322, 0.357649, 0.080880),
            (Self::Two, Variant::Base2) => (0.808376, 0.456640, 0.116470),
            (Self::Two, Variant::Ofr1) => (0.888022, 0.488795, 0.111678),
            (Self::Two, Variant::Ofr2) => (0.818443, 0.527066, 0.137574),
            (Self::Three, Variant::Base1) => (0.335624, 0.237633, 0.464777),
            (Self::Three, Variant::Base2) => (0.629364, 0.540791, 0.147672),
            (Self::Three, Variant::Ofr1) => (0.674978, 0.533133, 0.147843),
            (Self::Three, Variant::Ofr2) => (0.615985, 0.595238, 0.098966),
            (_, Variant::Random) => return None,
        };
        Some(Published { train, mean, deviation })
    }

    /// Its row in the thesis's Table 5, which for test 1 is not the row of Table 2.
    pub fn published_best(self) -> Option<Published> {
        match self {
            Self::One => Some(Published { train: 0.808739, mean: 0.559659, deviation: 0.133694 }),
            _ => self.published(Variant::Ofr2),
        }
    }
}

impl Variant {
    pub fn name(self) -> &'static str {
        match self {
            Self::Base1 => "Base1",
            Self::Base2 => "Base2",
            Self::Ofr1 => "OFR1",
            Self::Ofr2 => "OFR2",
            Self::Random => "Random",
        }
    }

    pub fn searches(self) -> bool {
        !matches!(self, Self::Base1 | Self::Base2)
    }
}

impl Budget {
    /// One row in this many is used.
    pub fn row_stride(self) -> usize {
        if self == Self::Tiny { 10 } else { 1 }
    }

    pub fn settings(self, test: Test, variant: Variant) -> Settings {
        let preset = match test {
            Test::One => Preset::Thesis1,
            Test::Two => Preset::Thesis2,
            Test::Three => Preset::Thesis3,
        };
        // A training costs about 30 times more in test 1 than in test 3, and 15 times more in test 2.
        let (population, generations) = match (self, test) {
            (Self::Tiny, _) => (Some(4), Some(2)),
            (Self::Default, Test::One) => (Some(10), Some(4)),
            (Self::Default, Test::Two) => (Some(10), Some(5)),
            (Self::Default, Test::Three) | (Self::Full, _) => (None, None),
        };
        let epochs = (self == Self::Tiny).then_some(40);
        let raw_inputs = matches!(variant, Variant::Base1 | Variant::Ofr1);
        let overrides = Overrides { population, generations, epochs, raw_inputs, ..Overrides::default() };
        let mut settings = Settings { rescale: variant.searches(), ..preset.settings().with(&overrides) };
        if self == Self::Tiny {
            settings.recipe.hidden.iter_mut().for_each(|width| *width /= 8);
            settings.recipe.patience = settings.recipe.patience.map(|epochs| epochs / 25);
        }
        if variant == Variant::Random {
            (settings.population, settings.generations) = (n_evaluations(&settings), 0);
        }
        settings
    }
}

pub fn n_evaluations(settings: &Settings) -> usize {
    settings.population + settings.generations * settings.children
}

#[test]
fn the_thesis_budget_goes_to_test_3_and_with_full_to_all() {
    let count = |budget: Budget, test, variant| n_evaluations(&budget.settings(test, variant));
    assert_eq!(count(Budget::Default, Test::Three, Variant::Ofr2), 2020);
    assert_eq!(count(Budget::Default, Test::Three, Variant::Random), 2020);
    assert_eq!([Test::One, Test::Two, Test::Three].map(|test| count(Budget::Full, test, Variant::Ofr1)), [2020; 3]);
    assert_eq!(Budget::Default.settings(Test::One, Variant::Ofr2).recipe, Preset::Thesis1.settings().recipe);
}
