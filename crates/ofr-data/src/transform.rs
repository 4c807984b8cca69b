//! Column transforms.
