//! Positions in the order of a figure, such as a column's importance. Equal figures keep their order.

/// The positions of `values` from the largest to the smallest.
pub fn largest_first(values: &[f64]) -> Vec<usize> {
    smallest_first(&values.iter().map(|value| -value).collect::<Vec<_>>())
}

pub fn smallest_first(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    order
}
