//! Results on standard output; progress and notices on standard error; Ctrl-C.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use comfy_table::{Table, presets};
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};

pub const INTERRUPTED_CODE: u8 = 130;
pub static INTERRUPT: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Work that watches [`INTERRUPT`] has this long to tidy up.
const GRACE: Duration = Duration::from_millis(700);
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);
const BETWEEN_LOG_LINES: Duration = Duration::from_secs(10);
const BAR_STEPS: u64 = 1000;

/// Ctrl-C and `kill` end the work tidily. A hang-up is left alone, since catching it would undo `nohup`.
pub fn catch_interrupts() -> io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&INTERRUPT))?;
    }
    std::thread::Builder::new().spawn(exit_after_interrupt).map(drop)
}

/// Ends work that does not watch [`INTERRUPT`], such as a wait for standard input.
fn exit_after_interrupt() {
    while !INTERRUPT.load(Ordering::Relaxed) {
        std::thread::sleep(BETWEEN_LOOKS);
    }
    std::thread::sleep(GRACE);
    std::process::exit(INTERRUPTED_CODE.into());
}

pub fn check_interrupt() -> Result<(), ofr_core::Error> {
    if INTERRUPT.load(Ordering::Relaxed) { Err(ofr_core::Error::Interrupted) } else { Ok(()) }
}

/// Unlike `eprintln!`, a closed stream is no reason to lose the work.
pub fn say(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn notify(notices: impl IntoIterator<Item = impl Display>) {
    notices.into_iter().for_each(|notice| say(format_args!("note: {notice}")));
}

pub fn print(text: impl Display) -> anyhow::Result<()> {
    Ok(writeln!(io::stdout(), "{text}")?)
}

/// Lets `write` fill the file `out`, whole or not at all, or else standard output.
pub fn write_results(
    out: Option<&Path>,
    inputs: &[&Path],
    write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let Some(path) = out.filter(|&path| path != "-") else {
        ofr_data::check_standard_output(inputs)?;
        return write(&mut io::stdout().lock());
    };
    ofr_data::check_output(path, inputs)?;
    ofr_data::write_atomically(path, write).map_err(|error| match error.is::<io::Error>() {
        true => error.context(format!("cannot write {}", path.display())),
        false => error,
    })
}

/// Aligned columns. Users' text cannot steer the terminal.
pub fn columns<R: IntoIterator<Item = String>>(rows: impl IntoIterator<Item = R>) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING);
    table.add_rows(rows.into_iter().map(|row| row.into_iter().map(|cell| printable(&cell)).collect::<Vec<_>>()));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 3)));
    table.trim_fmt()
}

pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A bar in a terminal, and now and then a line in a log.
pub struct Meter {
    bar: ProgressBar,
    last_line: Mutex<Instant>,
}

impl Meter {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:30} {wide_msg}").expect("the template parses");
        let bar = ProgressBar::new(BAR_STEPS).with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, last_line: Mutex::new(Instant::now()) }
    }

    /// `done` is the share of the work, if its size is known.
    pub fn show(&self, done: Option<f64>, mut message: String) {
        if let Some(done) = done {
            self.bar.set_position((done * BAR_STEPS as f64) as u64);
            let left = self.bar.elapsed().mul_f64((1.0 - done).max(0.0) / done.max(1e-3));
            message = format!("{:.0}%, about {} left: {message}", 100.0 * done, HumanDuration(left));
        }
        let mut last_line = self.last_line.lock().expect("no holder panics");
        if self.bar.is_hidden() && last_line.elapsed() >= BETWEEN_LOG_LINES {
            *last_line = Instant::now();
            say(&message);
        }
        self.bar.set_message(message);
    }
}
