//! A network as flat lists, for the file and for the messages of a fit.

use ndarray::Array2;
use ofr_nn::{Activation, Layer, Mlp};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// The widths from the inputs to the output, and for each layer its matrix, input by input, then its biases.
pub fn flatten(network: &Mlp) -> (Vec<u32>, Vec<f32>) {
    let (mut sizes, mut values) = (vec![network.n_inputs() as u32], Vec::new());
    for Layer { weights, biases } in network.layers() {
        sizes.push(biases.len() as u32);
        values.extend(weights.iter().chain(&biases));
    }
    (sizes, values)
}

/// The network that [`flatten`] gave these for.
pub fn restore(activation: Activation, sizes: &[u32], values: &[f32]) -> Result<Mlp, String> {
    let n_values: u128 = sizes.windows(2).map(|pair| (u128::from(pair[0]) + 1) * u128::from(pair[1])).sum();
    if n_values != values.len() as u128 || sizes.contains(&0) {
        return Err("a network's sizes do not match its weights".to_owned());
    }
    let (mut values, mut layers) = (values.iter().copied(), Vec::new());
    for pair in sizes.windows(2) {
        let shape = (pair[0] as usize, pair[1] as usize);
        let weights = Array2::from_shape_simple_fn(shape, || values.next().unwrap_or_default());
        layers.push(Layer { weights, biases: values.by_ref().take(shape.1).collect() });
    }
    Mlp::new(&layers, activation).map_err(|error| error.to_string())
}

pub fn serialize<S: Serializer>(network: &Mlp, serializer: S) -> Result<S::Ok, S::Error> {
    (network.activation(), flatten(network)).serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Mlp, D::Error> {
    let (activation, (sizes, values)): (Activation, (Vec<u32>, Vec<f32>)) = Deserialize::deserialize(deserializer)?;
    restore(activation, &sizes, &values).map_err(D::Error::custom)
}
