//! A fast, deterministic trainer for small multilayer perceptrons.
