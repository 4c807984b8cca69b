//! The prediction pipeline as an ONNX graph, whose number of nodes does not grow with the columns.
//!
//! A matrix has a line for each column, feature or member, and the table's rows run along the lines. Picking and joining
//! lines are then plain copies.

mod ensemble;
mod features;
mod graph;
mod inputs;
mod proto;

use prost::Message;
use serde_json::json;

use self::ensemble::ensemble;
use self::graph::{Graph, Value};
use self::inputs::Inputs;
use super::contents::Contents;
use super::legend;
use crate::{Growth, Interval, Response};

/// The oldest versions in which the operators take f64, so that old runtimes load the file.
const IR_VERSION: i64 = 7;
const OPSET: i64 = 13;

pub fn file(contents: &Contents) -> Vec<u8> {
    let targets = &contents.model.schema().targets;
    let mut metadata = vec![("columns", contents.columns().to_string())];
    if let [only] = &targets[..] {
        metadata.push(("target", only.clone()));
    }
    metadata.push(("targets", json!(targets).to_string()));
    metadata.extend(contents.level.map(|level| ("interval", level.to_string())));
    metadata.push(("test_rows", contents.test_rows.to_json().to_string()));
    let file = proto::Model {
        ir_version: IR_VERSION,
        producer_name: "ofr".to_owned(),
        producer_version: env!("CARGO_PKG_VERSION").to_owned(),
        doc_string: [legend::lines(contents), legend::coarse_in_32_bits(contents)].concat().join("\n"),
        graph: pipeline(contents),
        opset_import: proto::OperatorSet { domain: String::new(), version: OPSET },
        metadata_props: metadata.into_iter().map(|(key, value)| proto::Entry { key: key.to_owned(), value }).collect(),
    };
    file.encode_to_vec()
}

fn pipeline(contents: &Contents) -> proto::Graph {
    let (model, pivots, mut graph) = (contents.model, inputs::pivots(contents), Graph::default());
    let inputs = Inputs::new(&mut graph, &pivots);
    let predictions: Vec<_> = model.responses().iter().map(|response| mean(&mut graph, &inputs, response)).collect();
    graph.output::<f64>("prediction", &predictions);
    if contents.level.is_some() {
        let (mut lowers, mut uppers) = (Vec::new(), Vec::new());
        for ((response, interval), &prediction) in model.responses().iter().zip(&contents.intervals).zip(&predictions) {
            let spread = spread(&mut graph, &inputs, response, prediction);
            let (lower, upper) = bounds(&mut graph, interval, prediction, spread);
            lowers.push(lower);
            uppers.push(upper);
        }
        graph.output::<f64>("lower", &lowers);
        graph.output::<f64>("upper", &uppers);
        let is_outside = inputs.outside_range(&mut graph, model.ranges());
        graph.output::<bool>("outside_range", &[is_outside]);
    }
    graph.finish(pivots.len())
}

/// [`Response::predict`], as one line.
fn mean(graph: &mut Graph, inputs: &Inputs, response: &Response) -> Value {
    let (edges, held) = (&response.edges, inputs.held_within(graph, &response.edges));
    let (mut sum, constant) = ensemble(graph, &held, &response.mean);
    if !edges.is_empty() {
        let [below, above] = inputs.beyond(graph, edges);
        let below = graph.weighted_sum(below, edges.iter().map(|edge| edge.slope_below));
        let above = graph.weighted_sum(above, edges.iter().map(|edge| edge.slope_above));
        let trend = graph.node("Add", [below, above]);
        sum = graph.node("Add", [sum, trend]);
    }
    let mean = graph.apply("Add", sum, [constant]);
    graph.clip(mean, response.limits.0, response.limits.1)
}

/// [`Response::spreads`], as one line.
fn spread(graph: &mut Graph, inputs: &Inputs, response: &Response, prediction: Value) -> Value {
    let (edges, held) = (&response.edges, inputs.held_within(graph, &response.edges));
    let (sum, constant) = ensemble(graph, &held, &response.spread);
    let size = graph.apply("Add", sum, [constant]);
    let mut growth = graph.apply("Sub", prediction, [response.growth.center]);
    growth = graph.apply("Mul", growth, [response.growth.slope]);
    growth = graph.apply("Add", growth, [1.0_f64]);
    growth = graph.apply("Max", growth, [Growth::LEAST]);
    let spread = graph.node("Mul", [size, growth]);
    if edges.is_empty() {
        return spread;
    }
    let [below, above] = inputs.beyond(graph, edges);
    let distances = graph.node("Sub", [above, below]);
    let widening = graph.weighted_sum(distances, edges.iter().map(|edge| edge.widening));
    graph.node("Add", [spread, widening])
}

/// [`Interval::around`].
fn bounds(graph: &mut Graph, interval: &Interval, prediction: Value, spread: Value) -> (Value, Value) {
    let reach = graph.apply("Mul", spread, [interval.below]);
    let lower = graph.node("Sub", [prediction, reach]);
    let floor = graph.apply("Min", prediction, [interval.floor]);
    let reach = graph.apply("Mul", spread, [interval.above]);
    let upper = graph.node("Add", [prediction, reach]);
    let ceiling = graph.apply("Max", prediction, [interval.ceiling]);
    (graph.node("Max", [lower, floor]), graph.node("Min", [upper, ceiling]))
}
