//! Reverse differentiation of the little arithmetic that turns genes into traits.

/// A number on a [`Tape`].
#[derive(Clone, Copy, Debug)]
pub struct Node(usize);

/// Each number, and its derivatives by the two that it came from.
#[derive(Debug)]
pub struct Tape {
    values: Vec<f64>,
    origins: Vec<[(Node, f64); 2]>,
    n_inputs: usize,
}

impl Tape {
    pub fn new(inputs: &[f64]) -> Self {
        Self { values: inputs.to_vec(), origins: vec![[(Node(0), 0.0); 2]; inputs.len()], n_inputs: inputs.len() }
    }

    pub fn input(&self, index: usize) -> Node {
        assert!(index < self.n_inputs, "too few genes for these columns");
        Node(index)
    }

    pub fn value(&self, node: Node) -> f64 {
        self.values[node.0]
    }

    /// `offset + factor · a`.
    pub fn affine(&mut self, offset: f64, factor: f64, a: Node) -> Node {
        self.push(offset + factor * self.value(a), [(a, factor), (a, 0.0)])
    }

    /// `a + factor · b`.
    pub fn add(&mut self, a: Node, factor: f64, b: Node) -> Node {
        self.push(self.value(a) + factor * self.value(b), [(a, 1.0), (b, factor)])
    }

    pub fn multiply(&mut self, a: Node, b: Node) -> Node {
        self.push(self.value(a) * self.value(b), [(a, self.value(b)), (b, self.value(a))])
    }

    pub fn exp(&mut self, a: Node) -> Node {
        let value = libm::exp(self.value(a));
        self.push(value, [(a, value), (a, 0.0)])
    }

    /// The vector of the given `length` whose parts are in proportion to the exponentials of `logs`.
    pub fn shares(&mut self, logs: &[Node], length: Node) -> Vec<Node> {
        let parts: Vec<Node> = logs.iter().map(|&log| self.exp(log)).collect();
        let mut sum = self.affine(0.0, 0.0, length);
        for &part in &parts {
            sum = self.push(
                self.value(sum) + self.value(part) * self.value(part),
                [(sum, 1.0), (part, 2.0 * self.value(part))],
            );
        }
        let root = self.value(sum).sqrt();
        let factor = self.value(length) / root;
        let factor = self.push(factor, [(length, 1.0 / root), (sum, -0.5 * factor / self.value(sum))]);
        parts.iter().map(|&part| self.multiply(part, factor)).collect()
    }

    /// The derivatives by the inputs of a function that has the given derivatives by some nodes.
    pub fn gradient(&self, slopes: impl IntoIterator<Item = (Node, f64)>) -> Vec<f64> {
        let mut gradient = vec![0.0; self.values.len()];
        for (node, slope) in slopes {
            gradient[node.0] += slope;
        }
        for node in (self.n_inputs..self.values.len()).rev() {
            for (origin, derivative) in self.origins[node] {
                gradient[origin.0] += gradient[node] * derivative;
            }
        }
        gradient.truncate(self.n_inputs);
        gradient
    }

    fn push(&mut self, value: f64, origins: [(Node, f64); 2]) -> Node {
        self.values.push(value);
        self.origins.push(origins);
        Node(self.values.len() - 1)
    }
}
