//! Reads tables as people save them, splits their rows and transforms their columns.

pub mod transform;
