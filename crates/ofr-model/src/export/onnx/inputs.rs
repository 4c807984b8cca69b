//! The graph's inputs: which are missing, how far they lie beyond the edges, and whether they are within range.
//!
//! Some runtimes compute f64 in 32 bits, and rewrite `(x - a) · b` as `x · b - a · b`, which then cancels. So a pivot is
//! first taken off each column that varies little for its size. That subtraction is exact in any precision, and a `Clip`
//! keeps it from being merged with what follows.

use ofr_data::ColumnKind;
use ofr_data::transform::{ColumnTransform, NumberTransform};

use super::graph::{Element, Graph, Value};
use crate::export::contents::Contents;
use crate::{ColumnRange, Edge};

/// A column is narrow if its typical value is this many times its spread, which would cost four of 24 bits.
const NARROW: f64 = 16.0;

/// Matrices of f64 with a line for each input.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    /// What has been taken off each input.
    pub pivots: &'a [f64],
    /// The values, with 0 for a missing one.
    pub known: Value,
    /// 1 for a missing value, and else 0.
    pub missing: Value,
    as_given: Value,
    is_known: Value,
}

/// For each input, a 32-bit number amid its values if it is narrow, and else 0.
pub fn pivots(contents: &Contents) -> Vec<f64> {
    let inputs = &contents.model.schema().inputs;
    let mut pivots = vec![0.0; inputs.len()];
    for branch in contents.ensembles().flat_map(|ensemble| &ensemble.branches) {
        for ((pivot, column), input) in pivots.iter_mut().zip(&branch.columns).zip(inputs) {
            let ColumnTransform::Number(number) = column else { continue };
            let size = if number.log_floor.is_some() { 1.0 } else { number.fill.abs() };
            let is_category = matches!(input.kind, ColumnKind::Category { .. });
            if size * number.scale > NARROW && (number.fill as f32).is_finite() && !is_category {
                *pivot = f64::from(number.fill as f32);
            }
        }
    }
    pivots
}

impl<'a> Inputs<'a> {
    pub fn new(graph: &mut Graph, pivots: &'a [f64]) -> Self {
        let as_given = graph.node("Transpose", [Value::INPUTS]);
        // tract has no IsNaN for f64.
        let is_known = graph.node("Equal", [as_given, as_given]);
        let is_missing = graph.node("Not", [is_known]);
        let shifted = graph.apply("Sub", as_given, pivots.iter().copied());
        let bounded = graph.clip(shifted, -NumberTransform::LARGEST, NumberTransform::LARGEST);
        // One selection for all branches, since it is slow beside the arithmetic that then fills in their own values.
        let zero = graph.constant(&[], [0.0_f64]);
        let known = graph.node("Where", [is_known, bounded, zero]);
        Self { pivots, known, missing: graph.cast::<f64>(is_missing), as_given, is_known }
    }

    /// The inputs as members with these `edges` see them.
    pub fn held_within(self, graph: &mut Graph, edges: &[Edge]) -> Self {
        if edges.is_empty() {
            return self;
        }
        let mut bounds = vec![[-NumberTransform::LARGEST, NumberTransform::LARGEST]; self.pivots.len()];
        for edge in edges {
            let (low, high) = self.ends(edge);
            bounds[edge.input] = bounds[edge.input].map(|bound| bound.clamp(low, high));
        }
        let held = graph.apply("Max", self.known, bounds.iter().map(|bounds| bounds[0]));
        let held = graph.apply("Min", held, bounds.iter().map(|bounds| bounds[1]));
        let presence = graph.cast::<f64>(self.is_known);
        Self { known: graph.node("Mul", [held, presence]), ..self }
    }

    /// Two matrices with a line of [`Edge::beyond`] for each of `edges`: where it is negative, and where positive.
    pub fn beyond(&self, graph: &mut Graph, edges: &[Edge]) -> [Value; 2] {
        let presence = graph.cast::<f64>(self.is_known);
        let [values, presence] =
            [self.known, presence].map(|matrix| graph.lines(matrix, edges.iter().map(|edge| edge.input)));
        let held = graph.apply("Max", values, edges.iter().map(|edge| self.ends(edge).0));
        let held = graph.apply("Min", held, edges.iter().map(|edge| self.ends(edge).1));
        let excess = graph.node("Sub", [values, held]);
        let excess = graph.node("Mul", [excess, presence]);
        let widths = graph.apply("Div", excess, edges.iter().map(|edge| edge.high - edge.low));
        [graph.clip(widths, -Edge::FURTHEST, 0.0), graph.clip(widths, 0.0, Edge::FURTHEST)]
    }

    /// One line of flags.
    pub fn outside_range(&self, graph: &mut Graph, ranges: &[ColumnRange]) -> Value {
        let is_below = graph.apply("Less", self.as_given, ranges.iter().map(|range| range.low));
        let is_above = graph.apply("Greater", self.as_given, ranges.iter().map(|range| range.high));
        let is_beyond = graph.node("Or", [is_below, is_above]);
        // In OpenVINO a NaN is greater than any number.
        let is_beyond = graph.node("And", [is_beyond, self.is_known]);
        let beyond = graph.cast::<f64>(is_beyond);
        let n_beyond = graph.weighted_sum(beyond, ranges.iter().map(|_| 1.0_f64));
        // Gaps that the training rows had too pass the half only when most inputs are missing.
        let share = 0.5 / ((ranges.len() / 2) as f64 + 0.5);
        let n_missing =
            graph.weighted_sum(self.missing, ranges.iter().map(|range| if range.has_missing { share } else { 1.0 }));
        let n_outside = graph.node("Add", [n_beyond, n_missing]);
        graph.apply("Greater", n_outside, [0.5_f64])
    }

    /// One line with a 0 for each row.
    pub fn zeros<T: Element>(&self, graph: &mut Graph) -> Value {
        let flags = graph.lines(self.missing, [0]);
        let zeros = graph.apply("Mul", flags, [0.0_f64]);
        graph.cast::<T>(zeros)
    }

    fn ends(&self, edge: &Edge) -> (f64, f64) {
        (edge.low - self.pivots[edge.input], edge.high - self.pivots[edge.input])
    }
}
