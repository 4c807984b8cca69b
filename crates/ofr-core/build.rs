//! Fingerprints the code that trains, since builds from two commits may share a version number.

use std::error::Error;
use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

/// A packaged crate has no neighbours. There the version stands for them, which it requires exactly.
const FOLDERS: [&str; 7] =
    ["src", "presets", "../ofr-data/src", "../ofr-ga/src", "../ofr-kernel/src", "../ofr-model/src", "../ofr-nn/src"];

fn main() -> Result<(), Box<dyn Error>> {
    let mut hasher = Xxh3::new();
    for folder in FOLDERS.into_iter().filter(|folder| Path::new(folder).exists()) {
        println!("cargo::rerun-if-changed={folder}");
        for extension in ["rs", "ron"] {
            for path in glob::glob(&format!("{folder}/**/*.{extension}"))? {
                // By lines, so that a checkout's line endings do not count.
                for line in std::fs::read_to_string(path?)?.lines() {
                    hasher.update(line.as_bytes());
                }
            }
        }
    }
    println!("cargo::rustc-env=SOURCE_FINGERPRINT={:08x}", hasher.digest() >> 32);
    Ok(())
}
