//! End-to-end tests, through the real binary.

mod check;
mod design;
mod export;
mod faults;
mod files;
mod fit;
mod grinding;
mod harness;
mod honesty;
mod next;
mod predict;
mod report;
#[cfg(unix)]
mod resume;
mod suggest;
mod summary;
mod targets;
#[cfg(unix)]
mod tutorial;
