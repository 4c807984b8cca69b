//! From the inputs to a branch's features. Like features are computed together, so their order is not the members'.

use ofr_data::transform::{CategoryTransform, ColumnTransform, NumberTransform};

use super::graph::{Graph, Value};
use super::inputs::Inputs;

/// A column's transform, with its place among the inputs and that of its first feature.
struct Placed<'a, T> {
    input: usize,
    first: usize,
    /// What has been taken off the input.
    pivot: f64,
    transform: &'a T,
}

/// Lines of f32 features, and for each its place among the members' inputs.
pub type Features = (Value, Vec<usize>);

pub fn features(graph: &mut Graph, inputs: &Inputs, columns: &[ColumnTransform]) -> Features {
    let (mut numbers, mut categories, mut first) = (Vec::new(), Vec::new(), 0);
    let mut fills = Vec::new();
    for (input, (column, &pivot)) in columns.iter().zip(inputs.pivots).enumerate() {
        match column {
            ColumnTransform::Number(transform) => {
                numbers.push(Placed { input, first, pivot, transform });
                fills.push(transform.fill - pivot);
            }
            ColumnTransform::Category(transform) => {
                categories.push(Placed { input, first, pivot, transform });
                fills.push(-1.0);
            }
        }
        first += column.n_features();
    }
    let fills = graph.apply("Mul", inputs.missing, fills);
    let filled = graph.node("Add", [inputs.known, fills]);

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
        let flags = graph.lines(inputs.missing, flagged().map(|number| number.input));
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
        x = centred_logarithms(graph, x, numbers);
    } else {
        x = graph.apply("Sub", x, numbers.iter().map(|number| number.transform.center - number.pivot));
    }
    x = graph.apply("Mul", x, transforms().map(|transform| transform.scale));
    let mut z = graph.clip(x, -NumberTransform::LIMIT, NumberTransform::LIMIT);
    if style.softness.is_some() {
        let ratio = graph.apply("Div", z, transforms().filter_map(|transform| transform.softness));
        let square = graph.node("Mul", [ratio, ratio]);
        let sum = graph.apply("Add", square, [1.0_f64]);
        let root = graph.node("Sqrt", [sum]);
        z = graph.node("Div", [z, root]);
    }
    // Narrowed only now, as in ofr itself, or a feature could fall on the other side of a tree's threshold.
    Some((graph.cast::<f32>(z), numbers.iter().map(|number| number.first).collect()))
}

/// The logarithm is taken in units of the pivot, so that it is near 0, where 32 bits resolve it finely.
fn centred_logarithms(graph: &mut Graph, x: Value, numbers: &[&Placed<NumberTransform>]) -> Value {
    let (mut floors, mut units, mut ones, mut centers) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for &&Placed { pivot, transform, .. } in numbers {
        let unit = if pivot > 0.0 { pivot } else { 1.0 };
        floors.extend(transform.log_floor.map(|floor| (floor - pivot, floor / unit)));
        units.push(unit);
        ones.push(pivot / unit);
        centers.push(transform.center - libm::log(unit));
    }
    let x = graph.apply("Max", x, floors.iter().map(|floor| floor.0));
    if numbers.iter().all(|number| number.pivot == 0.0) {
        let logarithms = graph.node("Log", [x]);
        return graph.apply("Sub", logarithms, centers);
    }
    // ONNX lacks ln(1 + x), so what the sum has rounded away is added back. The bound keeps the two steps apart.
    let excess = graph.apply("Div", x, units);
    let ratio = graph.apply("Add", excess, ones.iter().copied());
    let ratio = graph.apply("Max", ratio, floors.iter().map(|floor| floor.1));
    let kept = graph.apply("Sub", ratio, ones);
    let lost = graph.node("Sub", [excess, kept]);
    let correction = graph.node("Div", [lost, ratio]);
    let logarithms = graph.node("Log", [ratio]);
    let logarithms = graph.node("Add", [logarithms, correction]);
    graph.apply("Sub", logarithms, centers)
}

fn ramps(graph: &mut Graph, filled: Value, numbers: &[Placed<NumberTransform>]) -> Option<Features> {
    let ramps = || numbers.iter().flat_map(|number| (0..number.transform.n_ramps()).map(move |ramp| (number, ramp)));
    let knots = || numbers.iter().flat_map(|number| number.transform.knots.windows(2));
    ramps().next()?;
    let mut x = graph.lines(filled, ramps().map(|(number, _)| number.input));
    x = graph.apply("Sub", x, ramps().map(|(number, ramp)| number.transform.knots[ramp] - number.pivot));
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
