//! Columns in the order of a figure, such as their importance.

/// The positions of `values` from the largest to the smallest. Equal ones keep their order.
pub fn largest_first(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    order
}
