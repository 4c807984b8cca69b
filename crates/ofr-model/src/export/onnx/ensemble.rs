//! The members of an ensemble, and their weighted sum.

use ndarray::Axis;
use ofr_data::transform::TargetTransform;
use ofr_nn::{Activation, Mlp};

use super::features::features;
use super::graph::{Graph, Value};
use super::inputs::Inputs;
use crate::{Branch, Centres, Ensemble, Forest, Learner, Member};

/// The ensemble's prediction as one line and a constant. The constant may be large, so it is best added last.
pub fn ensemble(graph: &mut Graph, inputs: &Inputs, ensemble: &Ensemble) -> (Value, f64) {
    let mut outputs = Vec::new();
    for Branch { columns, members } in &ensemble.branches {
        let (features, order) = features(graph, inputs, columns);
        for member in members {
            let output = match &member.learner {
                Learner::Network(own) => network(graph, own, features, &order),
                Learner::Forest(own) if own.trees.is_empty() => inputs.zeros::<f32>(graph),
                Learner::Forest(own) => forest(graph, own, features, &order),
                Learner::Centres(own) => centres(graph, own, features, &order),
            };
            outputs.push((member, output));
        }
    }
    let sums: Vec<Value> = [false, true].into_iter().filter_map(|is_log| blend(graph, &outputs, is_log)).collect();
    let sum = sums.into_iter().reduce(|a, b| graph.node("Add", [a, b])).unwrap_or_else(|| inputs.zeros::<f64>(graph));
    (sum, ensemble.members().fold(ensemble.offset, |sum, member| sum + member.weight * at_zero(&member.target)))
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

/// The forest's output, as one line. Every tree has a line of places, which all take one step down at a time.
fn forest(graph: &mut Graph, forest: &Forest, features: Value, order: &[usize]) -> Value {
    let mut line_of = vec![0; order.len()];
    for (line, &feature) in order.iter().enumerate() {
        line_of[feature] = line;
    }
    let (mut roots, mut lines, mut thresholds, mut lefts) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for tree in &forest.trees {
        let root = lines.len();
        roots.push(root);
        for (at, node) in tree.iter().enumerate() {
            // A leaf leads to itself, since no feature passes its threshold.
            let (threshold, left) = if node.left == 0 { (f32::MAX, at) } else { (node.value, node.left as usize) };
            lines.push(line_of[node.feature as usize] as i32);
            thresholds.push(threshold);
            lefts.push((root + left) as i32);
        }
    }

    let seen = graph.lines(features, roots.iter().map(|&root| lines[root] as usize));
    let is_above = graph.apply("Greater", seen, roots.iter().map(|&root| thresholds[root]));
    let steps = graph.cast::<i32>(is_above);
    let mut places = graph.apply("Add", steps, roots.iter().map(|&root| lefts[root]));
    let depth = depth(forest);
    if depth > 1 {
        let tables = [graph.list(lines), graph.list(thresholds), graph.list(lefts)];
        for _ in 1..depth {
            let [line, threshold, left] = tables.map(|table| graph.node("Gather", [table, places]));
            let seen = graph.node("GatherElements", [features, line]);
            let is_above = graph.node("Greater", [seen, threshold]);
            let steps = graph.cast::<i32>(is_above);
            places = graph.node("Add", [left, steps]);
        }
    }
    let values = graph.list(forest.trees.iter().flatten().map(|node| node.value));
    let leaves = graph.node("Gather", [values, places]);
    graph.weighted_sum(leaves, roots.iter().map(|_| 1.0_f32))
}

/// The most splits on the way to any leaf.
fn depth(forest: &Forest) -> usize {
    let mut deepest = 0;
    for tree in &forest.trees {
        let mut below = vec![0; tree.len()];
        for (at, node) in tree.iter().enumerate().rev().filter(|(_, node)| node.left != 0) {
            below[at] = 1 + usize::max(below[node.left as usize], below[node.left as usize + 1]);
        }
        deepest = deepest.max(below[0]);
    }
    deepest
}

/// The output of bumps around centres, as one line.
///
/// A squared distance is `|z|² - 2 z·c + |c|²`, since the gaps on every axis to every centre would not fit in memory.
fn centres(graph: &mut Graph, centres: &Centres, features: Value, order: &[usize]) -> Value {
    let Centres { slopes, projection, places, weights, profile } = centres;
    let (n_axes, features) = (centres.n_axes(), graph.cast::<f64>(features));
    let factors = projection.chunks_exact(order.len()).flat_map(|axis| order.iter().map(|&at| f64::from(axis[at])));
    let factors = graph.constant(&[n_axes, order.len()], factors);
    let axes = graph.node("MatMul", [factors, features]);

    let own_squares = graph.node("Mul", [axes, axes]);
    let own_squares = graph.weighted_sum(own_squares, vec![1.0_f64; n_axes]);
    let doubled = graph.constant(&[weights.len(), n_axes], places.iter().map(|&place| -2.0 * f64::from(place)));
    let products = graph.node("MatMul", [doubled, axes]);
    let lengths =
        places.chunks_exact(n_axes).map(|place| place.iter().map(|&x| f64::from(x) * f64::from(x)).sum::<f64>());
    let squares = graph.apply("Add", products, lengths);
    let squares = graph.node("Add", [squares, own_squares]);
    let squares = graph.clip(squares, 0.0, Centres::FARTHEST * Centres::FARTHEST);
    let distances = graph.node("Sqrt", [squares]);

    let mut polynomial = graph.by_line([profile[3]]);
    for &coefficient in profile[..3].iter().rev() {
        polynomial = graph.node("Mul", [distances, polynomial]);
        polynomial = graph.apply("Add", polynomial, [coefficient]);
    }
    let negated = graph.apply("Mul", distances, [-1.0_f64]);
    let decay = graph.node("Exp", [negated]);
    let bumps = graph.node("Mul", [polynomial, decay]);
    let bumps = graph.weighted_sum(bumps, weights.iter().map(|&weight| f64::from(weight)));
    let linear = graph.weighted_sum(features, order.iter().map(|&at| f64::from(slopes[at])));
    let sum = graph.node("Add", [linear, bumps]);
    graph.cast::<f32>(sum)
}

/// The weighted sum of those members that learnt a logarithm, or of the others, each less its prediction [`at_zero`].
fn blend(graph: &mut Graph, outputs: &[(&Member, Value)], is_log: bool) -> Option<Value> {
    let (members, lines): (Vec<&Member>, Vec<_>) =
        outputs.iter().copied().filter(|(member, _)| member.target.log_shift.is_some() == is_log).unzip();
    if members.is_empty() {
        return None;
    }
    let targets = || members.iter().map(|member| &member.target);
    let mut y = graph.stack(&lines);
    y = graph.cast::<f64>(y);
    y = graph.apply("Mul", y, targets().map(|target| target.spread));
    if is_log {
        y = graph.node("Exp", [y]);
        y = graph.apply("Sub", y, [1.0_f64]);
        y = graph.apply("Mul", y, targets().map(|target| libm::exp(target.center)));
    }
    y = graph.apply("Max", y, targets().map(|target| target.low - at_zero(target)));
    y = graph.apply("Min", y, targets().map(|target| target.high - at_zero(target)));
    Some(graph.weighted_sum(y, members.iter().map(|member| member.weight)))
}

/// What an output of 0 stands for, before it is held within the member's bounds.
fn at_zero(target: &TargetTransform) -> f64 {
    target.log_shift.map_or(target.center, |shift| libm::exp(target.center) - shift)
}
