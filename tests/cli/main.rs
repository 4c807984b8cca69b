//! End-to-end tests, through the real binary.

mod export;
mod fit;
mod harness;
mod report;
mod suggest;
