//! A fresh folder, the real binary, and small tables with known answers.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use serde_json::Value;
use tempfile::TempDir;

/// Fits t.csv in a fraction of a second.
pub const QUICK: &str = "fit t.csv --target y --preset quick --out m.ofr";

/// Commands run inside it. They are split at spaces, so that file names need no path.
pub struct Folder {
    root: TempDir,
    cache: TempDir,
}

impl Folder {
    pub fn new() -> Self {
        Self { root: TempDir::new().unwrap(), cache: TempDir::new().unwrap() }
    }

    /// With [`table_t`] as t.csv.
    pub fn with_t() -> Self {
        let folder = Self::new();
        folder.write("t.csv", csv("a,b,c,y", table_t(200)));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names of its files, sorted.
    pub fn files(&self) -> Vec<String> {
        let names = self.root.path().read_dir().unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
        names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    pub fn command(&self, arguments: &str) -> Command {
        self.program(env!("CARGO_BIN_EXE_ofr"), arguments)
    }

    /// Any program, with its temporary files and its cache out of the user's way.
    pub fn program(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.root.path()).args(arguments.split_whitespace());
        command.env("TMPDIR", self.root.path()).env("XDG_CACHE_HOME", self.cache.path());
        command
    }

    /// Where the checkpoints of work without a file of its own lie.
    pub fn cache(&self) -> PathBuf {
        self.cache.path().join("ofr")
    }

    /// The standard output and standard error of a command that must exit with `code`.
    pub fn exits(&self, code: i32, arguments: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(status.code(), Some(code), "ofr {arguments}\n{stdout}\n{stderr}");
        (stdout, stderr)
    }

    /// The standard output of a command that must succeed.
    pub fn ofr(&self, arguments: &str) -> String {
        self.exits(0, arguments).0
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ofr(&format!("{arguments} --json"))).unwrap()
    }

    /// The command must exit with 1, say each of `words`, and leave no new file.
    pub fn refuses(&self, arguments: &str, words: &[&str]) {
        let before = self.files();
        let (_, message) = self.exits(1, arguments);
        assert!(words.iter().all(|word| message.contains(word)), "ofr {arguments}: {message}");
        assert_eq!(self.files(), before);
    }
}

pub fn number(json: &Value) -> f64 {
    json.as_f64().unwrap_or_else(|| panic!("{json} is no number"))
}

/// The numbers in one column of CSV text that quotes nothing.
pub fn column(text: &str, name: &str) -> Vec<f64> {
    let at = text.lines().next().unwrap().split(',').position(|own| own == name).unwrap();
    text.lines().skip(1).map(|line| line.split(',').nth(at).unwrap().parse().unwrap()).collect()
}

pub fn csv<R: IntoIterator<Item: ToString>>(header: &str, rows: impl IntoIterator<Item = R>) -> String {
    let line = |row: R| row.into_iter().map(|cell| cell.to_string()).collect::<Vec<_>>().join(",") + "\n";
    format!("{header}\n{}", rows.into_iter().map(line).collect::<String>())
}

pub fn rng() -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(0)
}

/// Rows of uniform a, b and c, and y = 3a + sin(6b) with noise of deviation 0.05.
pub fn table_t(n_rows: usize) -> Vec<[f64; 4]> {
    let mut rng = rng();
    let row = |_| {
        let [a, b, c]: [f64; 3] = rng.random();
        [a, b, c, 3.0 * a + (6.0 * b).sin() + 0.05 * rng.sample::<f64, _>(StandardNormal)]
    };
    (0..n_rows).map(row).collect()
}

/// A file of the reference material beside the checkout. Its test is marked `#[ignore = "needs ../shared"]`, and CI
/// runs those where the material is.
pub fn shared(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(name);
    assert!(path.exists(), "../shared/{name} is absent");
    path
}
