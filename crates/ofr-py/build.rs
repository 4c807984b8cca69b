//! Fingerprints the code that a cluster's workers run, since installs from two commits may share a version number.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    pyo3_build_config::add_extension_module_link_args();
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    for folder in ["../ofr-core/src", "../ofr-data/src", "../ofr-model/src", "../ofr-nn/src"] {
        println!("cargo::rerun-if-changed={folder}");
        for path in glob::glob(&format!("{folder}/**/*.rs"))? {
            // By lines, so that a checkout's line endings do not count.
            std::fs::read_to_string(path?)?.lines().for_each(|line| hasher.update(line.as_bytes()));
        }
    }
    println!("cargo::rustc-env=SOURCE_FINGERPRINT={:08x}", hasher.digest() >> 32);
    Ok(())
}
