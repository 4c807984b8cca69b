//! `cargo xtask test-python`.

use std::env::consts::{DLL_EXTENSION, DLL_PREFIX, EXE_EXTENSION};
use std::fs;
use std::path::Path;
use std::process::Command;

use clap::Args;

use crate::shell::{cargo, measure, python_with, root, run, target_dir};

const SOURCE: &str = "crates/ofr-py/python/ofr";
const TESTS: [&str; 2] = ["crates/ofr-py/tests", "tests/onnx"];

/// Lint, type-check and test all Python, in a virtual environment under the target folder
#[derive(Args)]
pub struct TestPython {
    /// Further arguments for pytest, such as -k cluster
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    pytest: Vec<String>,
}

impl TestPython {
    pub fn run(self) -> anyhow::Result<()> {
        let python = python_with("test-python", &["--no-compile", "-r", "crates/ofr-py/tests/requirements.txt"])?;
        let tool = |name: &str| {
            let mut command = Command::new(&python);
            command.current_dir(root()).args(["-m", name]);
            command
        };
        run(tool("ruff").arg("check"))?;
        run(tool("ruff").args(["format", "--check"]))?;
        run(tool("mypy").arg(SOURCE))?;

        let built = target_dir().join("debug");
        build()?;
        install(&python, &built)?;
        let tests = TESTS.into_iter().filter(|folder| root().join(folder).exists());
        let binary = built.join("ofr").with_extension(EXE_EXTENSION);
        run(tool("pytest").args(tests).args(self.pytest).env("OFR_BINARY", binary))
    }
}

/// Naming a test gives every crate the features that it has in `cargo test --workspace`, whose artifacts are then
/// reused. maturin selects one package, and would compile most of them again.
fn build() -> anyhow::Result<()> {
    let arguments = ["build", "--quiet", "--locked", "--workspace", "--lib", "--bins", "--examples", "--test", "cli"];
    run(cargo().args(arguments).env("PYO3_BUILD_EXTENSION_MODULE", "1").env("PYO3_NO_PYTHON", "1"))
}

/// Lays the package out in the environment as its wheel would.
fn install(python: &Path, built: &Path) -> anyhow::Result<()> {
    let folder = measure(Command::new(python).args(["-c", "import sysconfig; print(sysconfig.get_path('platlib'))"]))?;
    let package = Path::new(folder.stdout.trim()).join("ofr");
    if package.exists() {
        fs::remove_dir_all(&package)?;
    }
    fs::create_dir(&package)?;
    for entry in fs::read_dir(root().join(SOURCE))? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            fs::copy(entry.path(), package.join(entry.file_name()))?;
        }
    }
    let module = if cfg!(windows) { "_ofr.pyd" } else { "_ofr.abi3.so" };
    fs::copy(built.join(format!("{DLL_PREFIX}_ofr.{DLL_EXTENSION}")), package.join(module))?;
    Ok(())
}
