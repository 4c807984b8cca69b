//! Builds, runs and measures other programs.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, ensure};
use wait4::Wait4;

/// What a program printed, and what it took.
pub struct Measured {
    pub stdout: String,
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_megabytes: f64,
}

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the checkout")
}

pub fn target_dir() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| root().join("target"), PathBuf::from)
}

pub fn cargo() -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(root());
    command
}

/// Runs `command` on this program's own streams.
pub fn run(command: &mut Command) -> anyhow::Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}

/// Runs `command`, whose standard error shows only if it fails.
pub fn measure(command: &mut Command) -> anyhow::Result<Measured> {
    let (errors, began) = (tempfile::NamedTempFile::new()?, Instant::now());
    command.stdout(Stdio::piped()).stderr(errors.reopen()?);
    let mut child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
    let mut stdout = String::new();
    child.stdout.take().expect("it is piped").read_to_string(&mut stdout)?;
    let wait4::ResUse { status, rusage } = child.wait4()?;
    let seconds = began.elapsed().as_secs_f64();
    ensure!(status.success(), "{command:?} ended with {status}:\n{}", std::fs::read_to_string(errors.path())?);
    let (cpu_seconds, peak_megabytes) = ((rusage.utime + rusage.stime).as_secs_f64(), rusage.maxrss as f64 / 1e6);
    Ok(Measured { stdout, seconds, cpu_seconds, peak_megabytes })
}

/// The release build of `ofr`, or the one that `OFR_BINARY` names.
pub fn release_binary() -> anyhow::Result<PathBuf> {
    if let Some(path) = std::env::var_os("OFR_BINARY") {
        return Ok(path.into());
    }
    run(cargo().args(["build", "--quiet", "--release", "--package", "ofr-cli"]))?;
    Ok(target_dir().join("release").join("ofr").with_extension(std::env::consts::EXE_EXTENSION))
}

/// The interpreter of the virtual environment `name` under the target folder, after `pip install` of `arguments`.
pub fn python_with(name: &str, arguments: &[&str]) -> anyhow::Result<PathBuf> {
    let folder = target_dir().join(name);
    let python = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        run(Command::new("python3").args(["-m", "venv"]).arg(&folder))?;
    }
    let install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"];
    run(Command::new(&python).current_dir(root()).args(install).args(arguments))?;
    Ok(python)
}
