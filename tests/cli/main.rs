//! End-to-end tests, through the real binary.

mod fit;
mod harness;
mod report;
