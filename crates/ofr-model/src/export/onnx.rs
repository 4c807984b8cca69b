//! The prediction pipeline as an ONNX graph, whose number of nodes does not grow with the columns.
//!
//! Up to the networks, a matrix has a line for each column or feature, and the table's rows run along the lines. Picking
//! and joining lines are then plain copies. Like features are computed together, and the first layer's weights follow
//! their new order.

use ndarray::Axis;
use ofr_data::transform::{CategoryTransform, ColumnTransform, NumberTransform};
use ofr_data::{ColumnKind, InputColumn};
use ofr_nn::{Activation, Mlp};
use prost::Message;
use serde_json::json;

use super::graph::{Graph, Value};
use super::{network_of, proto};
use crate::{Branch, Member, Model};

/// The oldest versions in which the operators take f64, so that old runtimes load the file.
const IR_VERSION: i64 = 7;
const OPSET: i64 = 13;

pub fn file(model: &Model) -> Vec<u8> {
    let (schema, ensemble) = (model.schema(), &model.responses()[0].mean);
    let mut graph = Graph::default();
    let mut outputs = Vec::new();
    for Branch { columns, members } in &ensemble.branches {
        let (features, order) = features(&mut graph, columns);
        outputs
            .extend(members.iter().map(|member| (member, network(&mut graph, network_of(member), features, &order))));
    }
    let prediction = blend(&mut graph, ensemble.offset, &outputs);

    let column = |InputColumn { name, kind }: &InputColumn| match kind {
        ColumnKind::Category { levels } => json!({ "name": name, "kind": "category", "codes": levels }),
        _ => json!({ "name": name, "kind": kind.to_string() }),
    };
    let columns = json!(schema.inputs.iter().map(column).collect::<Vec<_>>()).to_string();
    let metadata = [("columns", columns), ("target", schema.targets[0].clone())];
    let file = proto::Model {
        ir_version: IR_VERSION,
        producer_name: "ofr".to_owned(),
        producer_version: env!("CARGO_PKG_VERSION").to_owned(),
        doc_string: super::legend(model).join("\n"),
        graph: graph.finish(schema.inputs.len(), prediction),
        opset_import: proto::OperatorSet { domain: String::new(), version: OPSET },
        metadata_props: metadata.map(|(key, value)| proto::Entry { key: key.to_owned(), value }).into(),
    };
    file.encode_to_vec()
}

/// A column's transform, with its place among the inputs and that of its first feature.
struct Placed<'a, T> {
    input: usize,
    first: usize,
    transform: &'a T,
}

/// Lines of f32 features, and for each its place among the networks' inputs.
type Features = (Value, Vec<usize>);

fn features(graph: &mut Graph, columns: &[ColumnTransform]) -> Features {
    let (mut numbers, mut categories, mut first) = (Vec::new(), Vec::new(), 0);
    for (input, column) in columns.iter().enumerate() {
        match column {
            ColumnTransform::Number(transform) => numbers.push(Placed { input, first, transform }),
            ColumnTransform::Category(transform) => categories.push(Placed { input, first, transform }),
        }
        first += column.n_features();
    }
    let fill = |column: &ColumnTransform| match column {
        ColumnTransform::Number(number) => number.fill,
        ColumnTransform::Category(_) => -1.0,
    };
    let inputs = graph.node("Transpose", [Value::INPUTS]);
    let is_missing = graph.node("IsNaN", [inputs]);
    let bounded = graph.clip(inputs, -NumberTransform::LARGEST, NumberTransform::LARGEST);
    // One selection for all branches, since it is slow beside the arithmetic that then fills in their own values.
    let zero = graph.constant(&[], [0.0_f64]);
    let known = graph.node("Where", [is_missing, zero, bounded]);
    let flags = graph.cast::<f64>(is_missing);
    let fills = graph.apply("Mul", flags, columns.iter().map(fill));
    let filled = graph.node("Add", [known, fills]);

    let mut parts = Vec::new();
    for style in [(false, false), (false, true), (true, false), (true, true)] {
        let has_style = |number: &&Placed<NumberTransform>| {
            (number.transform.log_floor.is_some(), number.transform.softness.is_some()) == style
        };
        parts.extend(scaled_values(graph, filled, &numbers.iter().filter(has_style).collect::<Vec<_>>()));
    }
    parts.extend(ramps(graph, filled, &numbers));
    let flagged = || numbers.iter().filter(|number| number.transform.flags_missing);
    if flagged().next().is_some() {
        let flags = graph.lines(flags, flagged().map(|number| number.input));
        let places = flagged().map(|number| number.first + 1 + number.transform.n_ramps());
        parts.push((graph.cast::<f32>(flags), places.collect()));
    }
    if !categories.is_empty() {
        parts.extend(indicators_and_effects(graph, filled, &categories));
    }
    let (matrices, places): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
    (graph.stack(&matrices), places.concat())
}

/// The `numbers` agree on whether they take the logarithm and whether they are softened.
fn scaled_values(graph: &mut Graph, filled: Value, numbers: &[&Placed<NumberTransform>]) -> Option<Features> {
    let transforms = || numbers.iter().map(|number| number.transform);
    let style = transforms().next()?;
    let mut x = graph.lines(filled, numbers.iter().map(|number| number.input));
    if style.log_floor.is_some() {
        x = graph.apply("Max", x, transforms().filter_map(|transform| transform.log_floor));
        x = graph.node("Log", [x]);
    }
    x = graph.apply("Sub", x, transforms().map(|transform| transform.center));
    x = graph.apply("Mul", x, transforms().map(|transform| transform.scale));
    x = graph.clip(x, -NumberTransform::LIMIT, NumberTransform::LIMIT);
    let mut z = graph.cast::<f32>(x);
    if style.softness.is_some() {
        let ratio = graph.apply("Div", z, transforms().filter_map(|transform| Some(transform.softness? as f32)));
        let square = graph.node("Mul", [ratio, ratio]);
        let sum = graph.apply("Add", square, [1.0_f32]);
        let root = graph.node("Sqrt", [sum]);
        z = graph.node("Div", [z, root]);
    }
    Some((z, numbers.iter().map(|number| number.first).collect()))
}

fn ramps(graph: &mut Graph, filled: Value, numbers: &[Placed<NumberTransform>]) -> Option<Features> {
    let ramps = || numbers.iter().flat_map(|number| (0..number.transform.n_ramps()).map(move |ramp| (number, ramp)));
    let knots = || numbers.iter().flat_map(|number| number.transform.knots.windows(2));
    ramps().next()?;
    let mut x = graph.lines(filled, ramps().map(|(number, _)| number.input));
    x = graph.apply("Sub", x, knots().map(|pair| pair[0]));
    x = graph.apply("Div", x, knots().map(|pair| pair[1] - pair[0]));
    x = graph.cast::<f32>(x);
    Some((graph.clip(x, 0.0_f32, 1.0), ramps().map(|(number, ramp)| number.first + 1 + ramp).collect()))
}

/// Each column has a slot in shared tables for each of its codes, and a last one for any other value.
fn indicators_and_effects(graph: &mut Graph, filled: Value, categories: &[Placed<CategoryTransform>]) -> Vec<Features> {
    let (mut starts, mut unknown_by_slot, mut effect_by_slot) = (Vec::new(), Vec::new(), Vec::new());
    let n_codes = || categories.iter().map(|category| category.transform.n_codes());
    for Placed { transform, .. } in categories {
        starts.push(unknown_by_slot.len() as i64);
        for code in 0..=transform.n_codes() {
            unknown_by_slot.push(f32::from(!transform.knows(code as u32)));
            effect_by_slot.push(transform.effects.get(code).or(transform.unknown.last()).copied().unwrap_or(0.0));
        }
    }
    let x = graph.lines(filled, categories.iter().map(|category| category.input));
    let bounded = graph.apply("Max", x, [0.0_f64]);
    let bounded = graph.apply("Min", bounded, n_codes().map(|count| count as f64));
    let whole = graph.cast::<i64>(bounded);
    let widened = graph.cast::<f64>(whole);
    let is_code = graph.node("Equal", [x, widened]);
    let other = graph.by_line(n_codes().map(|count| count as i64));
    let codes = graph.node("Where", [is_code, whole, other]);
    let slots = graph.apply("Add", codes, starts);

    let indicators = || {
        let lines = categories.iter().enumerate();
        lines.flat_map(|(line, category)| (0..category.transform.indicated.len()).map(move |at| (line, category, at)))
    };
    let codes = graph.lines(codes, indicators().map(|(line, ..)| line));
    let hits = graph.apply("Equal", codes, indicators().map(|(_, own, at)| i64::from(own.transform.indicated[at])));
    let hits = graph.cast::<f32>(hits);
    let table = graph.list(unknown_by_slot);
    let is_unknown = graph.node("Gather", [table, slots]);
    let is_unknown = graph.lines(is_unknown, indicators().map(|(line, ..)| line));
    let mix = graph.apply("Mul", is_unknown, indicators().map(|(_, own, at)| own.transform.unknown[at]));
    let mut parts = vec![(graph.node("Add", [hits, mix]), indicators().map(|(_, own, at)| own.first + at).collect())];

    let with_effects = || categories.iter().enumerate().filter(|(_, category)| !category.transform.effects.is_empty());
    if with_effects().next().is_some() {
        let (table, slots) = (graph.list(effect_by_slot), graph.lines(slots, with_effects().map(|(line, _)| line)));
        let places = with_effects().map(|(_, own)| own.first + own.transform.indicated.len());
        parts.push((graph.node("Gather", [table, slots]), places.collect()));
    }
    parts
}

/// The network's output, as one line. Within it the table's rows are the lines, as runtimes prefer.
fn network(graph: &mut Graph, network: &Mlp, features: Value, order: &[usize]) -> Value {
    let mut layers = network.layers();
    layers[0].weights = layers[0].weights.select(Axis(0), order);
    let mut units = features;
    for (depth, layer) in layers.iter().enumerate() {
        let weights = graph.constant(layer.weights.shape(), layer.weights.iter().copied());
        let biases = graph.list(layer.biases.iter().copied());
        if depth + 1 == layers.len() {
            return graph.node_with("Gemm", &[weights, units, biases], &[("transA", 1), ("transB", 1)]);
        }
        let sums = graph.node_with("Gemm", &[units, weights, biases], &[("transA", (depth == 0).into())]);
        units = match network.activation() {
            Activation::Relu => graph.node("Relu", [sums]),
            Activation::Silu => {
                let gates = graph.node("Sigmoid", [sums]);
                graph.node("Mul", [sums, gates])
            }
        };
    }
    units
}

/// Takes each network's output to the target's units, and adds them up.
fn blend(graph: &mut Graph, offset: f64, outputs: &[(&Member, Value)]) -> Value {
    let mut sum = graph.list([offset]);
    for is_log in [false, true] {
        let (members, lines): (Vec<&Member>, Vec<_>) =
            outputs.iter().copied().filter(|(member, _)| member.target.log_shift.is_some() == is_log).unzip();
        if members.is_empty() {
            continue;
        }
        let targets = || members.iter().map(|member| &member.target);
        let mut y = graph.stack(&lines);
        y = graph.cast::<f64>(y);
        y = graph.apply("Mul", y, targets().map(|target| target.spread));
        y = graph.apply("Add", y, targets().map(|target| target.center));
        if is_log {
            y = graph.node("Exp", [y]);
            y = graph.apply("Sub", y, targets().filter_map(|target| target.log_shift));
        }
        y = graph.apply("Max", y, targets().map(|target| target.low));
        y = graph.apply("Min", y, targets().map(|target| target.high));
        let weights = graph.list(members.iter().map(|member| member.weight));
        y = graph.node("MatMul", [weights, y]);
        sum = graph.node("Add", [y, sum]);
    }
    sum
}
