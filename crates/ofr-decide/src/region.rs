//! The settings that the inputs' domains and the limits allow together.
//!
//! A row is set one input after another, each within the window that the limits leave it. So an equation holds exactly,
//! where a penalty would only come near.

use ofr_ga::{Ga, Gene, Settings};

use crate::Error;
use crate::domain::{Domain, EVERYTHING, Window};
use crate::limit::{Limit, Linear};

/// Where an input lies in its window, with steps wide enough to cross it within a search.
pub const GENE: Gene = Gene { low: 0.0, high: 1.0, mutation_rate: 0.2, mutation_step: 0.1 };

/// A limit may be passed by this share of its terms' size, which is the error of adding them up.
const ROUNDING: f64 = 1e-13;
/// Elimination can multiply the inequalities without end. Beyond so many, the searches find their own way.
const MOST_IMPLIED: usize = 100;
/// The generations that may be spent on finding any row within the limits.
const MOST_GENERATIONS: usize = 300;

pub struct Region {
    /// One for each input.
    pub domains: Vec<Domain>,
    /// The inputs in the order in which they are set: the fixed ones, those with few values, and then those that are
    /// free enough to take up what an equation leaves.
    pub order: Vec<usize>,
    /// The genes of one row that keeps the limits.
    pub feasible: Vec<f64>,
    limits: Vec<Limit>,
    /// Those of the limits, and those that they imply for the inputs that are set early.
    inequalities: Vec<Linear>,
}

impl Region {
    /// Inputs that are alike are set in the order of `ranked`, which lists them all. Limits without room are refused.
    pub fn new(domains: Vec<Domain>, limits: Vec<Limit>, ranked: Vec<usize>) -> Result<Self, Error> {
        let mut order = ranked;
        order.sort_by_key(|&input| (!domains[input].is_fixed(), domains[input].n_values().is_infinite()));
        let mut inequalities: Vec<Linear> = limits.iter().flat_map(|limit| limit.inequalities.clone()).collect();
        inequalities.extend(implied(inequalities.clone(), &order));
        let mut region = Self { domains, order, feasible: Vec::new(), limits, inequalities };
        region.feasible = region.find_feasible()?;
        Ok(region)
    }

    /// The inputs that can vary, in the order in which they are set.
    pub fn free(&self) -> &[usize] {
        &self.order[self.order.partition_point(|&input| self.domains[input].is_fixed())..]
    }

    pub fn has_limits(&self) -> bool {
        !self.limits.is_empty()
    }

    /// The row for one gene for each free input. It keeps the limits unless several of them interlock.
    pub fn row(&self, genes: &[f64]) -> Vec<f64> {
        let mut row = self.fixed_row();
        for (&input, &gene) in self.free().iter().zip(genes) {
            let (domain, window) = (&self.domains[input], self.window(input, &row));
            row[input] = domain.nearest(domain.at(gene, window).unwrap_or(domain.low()), window);
        }
        row
    }

    /// The fixed values, and NaN for the free inputs.
    pub fn fixed_row(&self) -> Vec<f64> {
        self.domains.iter().map(|domain| if domain.is_fixed() { domain.low() } else { f64::NAN }).collect()
    }

    /// What the limits leave to `input`, given the values of `row` that are not NaN.
    pub fn window(&self, input: usize, row: &[f64]) -> Window {
        let (mut low, mut high) = EVERYTHING;
        for inequality in self.inequalities.iter().filter(|inequality| inequality.factors[input] != 0.0) {
            let factor = inequality.factors[input];
            let others = self.least(inequality, row, Some(input));
            let bound = (ROUNDING * self.size(inequality) - others) / factor;
            if factor > 0.0 {
                high = high.min(bound);
            } else {
                low = low.max(bound);
            }
        }
        (low, high)
    }

    /// 0 if `row` keeps the limits, and more the further it passes them.
    pub fn excess(&self, row: &[f64]) -> f64 {
        let mut excess = 0.0;
        for inequality in self.limits.iter().flat_map(|limit| &limit.inequalities) {
            excess += self.relative_excess(inequality, inequality.at(row));
        }
        excess
    }

    /// How far each input can move.
    pub fn widths(&self) -> Vec<f64> {
        self.domains.iter().map(Domain::width).collect()
    }

    pub fn no_room(&self) -> Error {
        Error::NoRoom(self.limits.iter().map(|limit| limit.text.clone()).collect())
    }

    fn find_feasible(&self) -> Result<Vec<f64>, Error> {
        let row = self.fixed_row();
        for limit in &self.limits {
            if limit.inequalities.iter().any(|side| self.relative_excess(side, self.least(side, &row, None)) > 0.0) {
                return Err(Error::NoRoom(vec![limit.text.clone()]));
            }
        }
        let mut ga = Ga::new(vec![GENE; self.free().len()], Settings { overshoot: 0.5, ..Settings::default() })?;
        for _ in 0..MOST_GENERATIONS {
            ga.tell(ga.ask().into_iter().map(|genes| (genes.clone(), self.excess(&self.row(&genes)))))?;
            if ga.survivors()[0].fitness == 0.0 {
                return Ok(ga.survivors()[0].genes.clone());
            }
        }
        Err(self.no_room())
    }

    /// The lowest that `inequality` can be, without the term of `except`, when the unset inputs move as they like.
    fn least(&self, inequality: &Linear, row: &[f64], except: Option<usize>) -> f64 {
        let mut least = inequality.constant;
        for (input, (&factor, domain)) in inequality.factors.iter().zip(&self.domains).enumerate() {
            if factor != 0.0 && Some(input) != except {
                let lowest = (factor * domain.low()).min(factor * domain.high());
                least += if row[input].is_nan() { lowest } else { factor * row[input] };
            }
        }
        least
    }

    fn relative_excess(&self, inequality: &Linear, value: f64) -> f64 {
        // More is forgiven than a window gives away, so that a value at its very end passes.
        (value / self.size(inequality) - 10.0 * ROUNDING).max(0.0)
    }

    fn size(&self, inequality: &Linear) -> f64 {
        let mut size = inequality.constant.abs().max(f64::MIN_POSITIVE);
        for (factor, domain) in inequality.factors.iter().zip(&self.domains) {
            size += factor.abs() * domain.low().abs().max(domain.high().abs());
        }
        size
    }
}

/// What `inequalities` imply once the last inputs of `order` are eliminated, one by one (Fourier and Motzkin).
fn implied(mut inequalities: Vec<Linear>, order: &[usize]) -> Vec<Linear> {
    let mut implied = Vec::new();
    for &input in order.iter().rev() {
        let with_input: Vec<Linear> = inequalities.extract_if(.., |side| side.factors[input] != 0.0).collect();
        for upper in with_input.iter().filter(|side| side.factors[input] > 0.0) {
            for lower in with_input.iter().filter(|side| side.factors[input] < 0.0) {
                let sum = upper.plus(-upper.factors[input] / lower.factors[input], lower);
                if !sum.is_constant() && implied.len() < MOST_IMPLIED {
                    inequalities.push(sum.clone());
                    implied.push(sum);
                }
            }
        }
    }
    implied
}
