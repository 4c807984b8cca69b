//! Builds an ONNX graph. A node or constant that is asked for twice is stored once.

use std::collections::HashMap;

use prost::Message;

use super::proto;

/// A tensor of the graph.
#[derive(Clone, Copy)]
pub struct Value(usize);

/// What a tensor can hold.
pub trait Element: Copy {
    /// Its `DataType` in `onnx.proto`.
    const TYPE: i32;
    fn bytes(self) -> impl IntoIterator<Item = u8>;
}

macro_rules! elements {
    ($($element:ty = $code:literal),*) => {$(
        impl Element for $element {
            const TYPE: i32 = $code;
            fn bytes(self) -> impl IntoIterator<Item = u8> {
                self.to_le_bytes()
            }
        }
    )*};
}
elements!(f32 = 1, i32 = 6, i64 = 7, f64 = 11);

impl Element for bool {
    const TYPE: i32 = 9;
    fn bytes(self) -> impl IntoIterator<Item = u8> {
        [u8::from(self)]
    }
}

#[derive(Default)]
pub struct Graph {
    graph: proto::Graph,
    /// Each value, by the bytes of its node or constant before that was named.
    values: HashMap<Vec<u8>, Value>,
}

impl Value {
    /// The graph's input.
    pub const INPUTS: Self = Self(0);

    fn name(self) -> String {
        if self.0 == 0 { "inputs".to_owned() } else { format!("t{}", self.0) }
    }
}

impl Graph {
    pub fn node<const N: usize>(&mut self, operator: &str, inputs: [Value; N]) -> Value {
        self.node_with(operator, &inputs, &[])
    }

    pub fn node_with(&mut self, operator: &str, inputs: &[Value], attributes: &[(&str, i64)]) -> Value {
        let attribute =
            |&(name, i): &(&str, i64)| proto::Attribute { name: name.to_owned(), i, r#type: proto::Attribute::INT };
        let node = proto::Node {
            input: inputs.iter().map(|input| input.name()).collect(),
            output: String::new(),
            op_type: operator.to_owned(),
            attribute: attributes.iter().map(attribute).collect(),
        };
        self.once(node.encode_to_vec(), |graph, output| graph.node.push(proto::Node { output, ..node }))
    }

    pub fn constant<T: Element>(&mut self, shape: &[usize], values: impl IntoIterator<Item = T>) -> Value {
        let tensor = proto::Tensor {
            dims: shape.iter().map(|&size| size as i64).collect(),
            data_type: T::TYPE,
            name: String::new(),
            raw_data: values.into_iter().flat_map(T::bytes).collect(),
        };
        self.once(tensor.encode_to_vec(), |graph, name| graph.initializer.push(proto::Tensor { name, ..tensor }))
    }

    pub fn list<T: Element>(&mut self, values: impl IntoIterator<Item = T>) -> Value {
        let values: Vec<_> = values.into_iter().collect();
        self.constant(&[values.len()], values)
    }

    /// A constant for each line of a matrix, which broadcasts along the lines.
    pub fn by_line<T: Element>(&mut self, values: impl IntoIterator<Item = T>) -> Value {
        let values: Vec<_> = values.into_iter().collect();
        self.constant(&[values.len(), 1], values)
    }

    /// `operator` between each line of `matrix` and its own operand.
    pub fn apply<T: Element>(&mut self, operator: &str, matrix: Value, operands: impl IntoIterator<Item = T>) -> Value {
        let operands = self.by_line(operands);
        self.node(operator, [matrix, operands])
    }

    pub fn lines(&mut self, matrix: Value, lines: impl IntoIterator<Item = usize>) -> Value {
        let lines = self.list(lines.into_iter().map(|line| line as i64));
        self.node("Gather", [matrix, lines])
    }

    pub fn stack(&mut self, matrices: &[Value]) -> Value {
        if let [only] = matrices { *only } else { self.node_with("Concat", matrices, &[("axis", 0)]) }
    }

    pub fn cast<T: Element>(&mut self, value: Value) -> Value {
        self.node_with("Cast", &[value], &[("to", T::TYPE.into())])
    }

    pub fn clip<T: Element>(&mut self, value: Value, low: T, high: T) -> Value {
        let (low, high) = (self.constant(&[], [low]), self.constant(&[], [high]));
        self.node("Clip", [value, low, high])
    }

    /// The sum of the lines of `matrix`, each times its weight, as one line.
    pub fn weighted_sum<T: Element>(&mut self, matrix: Value, weights: impl IntoIterator<Item = T>) -> Value {
        let weights: Vec<_> = weights.into_iter().collect();
        let weights = self.constant(&[1, weights.len()], weights);
        self.node("MatMul", [weights, matrix])
    }

    /// Gives `lines` out as `[rows]` if there is one, and else as `[rows, lines]`.
    pub fn output<T: Element>(&mut self, name: &str, lines: &[Value]) {
        let (value, width) = if let &[only] = lines {
            let first = self.constant(&[], [0_i64]);
            (self.node("Gather", [only, first]), None)
        } else {
            let matrix = self.stack(lines);
            (self.node("Transpose", [matrix]), Some(lines.len()))
        };
        let (input, output) = (vec![value.name()], name.to_owned());
        self.graph.node.push(proto::Node { input, output, op_type: "Identity".to_owned(), attribute: Vec::new() });
        self.graph.output.push(by_row::<T>(name, width));
    }

    /// The graph, for rows of `n_columns` inputs.
    pub fn finish(mut self, n_columns: usize) -> proto::Graph {
        self.graph.input.push(by_row::<f64>(&Value::INPUTS.name(), Some(n_columns)));
        proto::Graph { name: "ofr".to_owned(), ..self.graph }
    }

    fn once(&mut self, key: Vec<u8>, store: impl FnOnce(&mut proto::Graph, String)) -> Value {
        let next = Value(self.values.len() + 1);
        *self.values.entry(key).or_insert_with(|| {
            store(&mut self.graph, next.name());
            next
        })
    }
}

/// Describes a tensor of the shape `[rows]`, or `[rows, width]`.
fn by_row<T: Element>(name: &str, width: Option<usize>) -> proto::ValueInfo {
    let mut dim = vec![proto::Dimension { dim_value: None, dim_param: Some("rows".to_owned()) }];
    dim.extend(width.map(|width| proto::Dimension { dim_value: Some(width as i64), dim_param: None }));
    let tensor_type = proto::TensorType { elem_type: T::TYPE, shape: proto::Shape { dim } };
    proto::ValueInfo { name: name.to_owned(), r#type: proto::Type { tensor_type } }
}
