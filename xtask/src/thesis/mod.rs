//! `cargo xtask reproduce-thesis`: the thesis's three tests, with the controls that it lacks.

mod claims;
mod experiment;
mod folding;
mod plot;
mod protocol;
mod rows;
mod sample;
mod tables;

use std::collections::BTreeMap;
use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use ofr_core::{Checkpoint, Control};

use experiment::Lab;
use protocol::{Budget, Test};
use rows::Rows;

const PLOT: &str = "convergence.svg";

/// Run the thesis's experiments, and print its Tables 2 to 6 beside ours
#[derive(Args)]
pub struct ReproduceThesis {
    /// The folder with the author's train_base.csv, val_base.csv and test_base.csv [default: the simulated rows]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Give tests 1 and 2 the thesis's 2020 evaluations too, which takes hours
    #[arg(long)]
    full: bool,
    /// Run every step in seconds, on few rows and narrow networks; the figures mean nothing
    #[arg(long, conflicts_with = "full")]
    tiny: bool,
    /// Where the tables, the plot and the checkpoint go
    #[arg(long, value_name = "DIR", default_value = "target/thesis")]
    out: PathBuf,
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Keep the checkpoint of a finished run, from which the same command writes the tables again
    #[arg(long)]
    keep_checkpoint: bool,
}

/// The Markdown so far, by the number of its table. The tables are not ready in that order.
struct Document {
    path: PathBuf,
    sections: BTreeMap<usize, String>,
}

impl ReproduceThesis {
    pub fn run(self) -> anyhow::Result<()> {
        let budget = match (self.full, self.tiny) {
            (true, _) => Budget::Full,
            (_, true) => Budget::Tiny,
            _ => Budget::Default,
        };
        let rows = Rows::read(self.data.as_deref(), budget.row_stride())?;
        fs::create_dir_all(&self.out).with_context(|| format!("cannot create {}", self.out.display()))?;
        let checkpoint = Checkpoint::open(&self.out.join("trainings.checkpoint"))?;
        let control = Control { threads: self.threads, checkpoint: Some(&checkpoint), ..Control::default() };
        let lab = Lab::new(&rows, budget, control)?;

        let mut document = Document { path: self.out.join("tables.md"), sections: BTreeMap::new() };
        document.add(0, tables::introduction(&rows, budget, checkpoint.n_resumed()))?;
        let mut run = |test: Test| {
            let results = lab.run(test)?;
            let mut section = tables::of_test(&results);
            if test == Test::Three {
                ofr_data::save(&self.out.join(PLOT), plot::convergence(&results).as_bytes())?;
                section += &format!("\n\n![The best validation RMSE along the searches of test 3]({PLOT})");
            }
            document.add(test.table(), section)?;
            anyhow::Ok(results)
        };
        // Test 3 alone has the thesis's budget by default, so it matters most.
        let (three, two, one) = (run(Test::Three)?, run(Test::Two)?, run(Test::One)?);
        let tests = [one, two, three];
        document.add(5, tables::final_comparison(&tests))?;
        let folding = folding::compare(&rows, &tests[0], &control)?;
        document.add(6, tables::inside_and_outside(&folding))?;
        document.add(7, claims::judge(&tests, &folding))?;

        eprintln!("Wrote {} and {PLOT} beside it.", document.path.display());
        if !self.keep_checkpoint {
            checkpoint.remove()?;
        }
        Ok(())
    }
}

impl Document {
    /// Prints the section and saves all so far.
    fn add(&mut self, position: usize, section: String) -> anyhow::Result<()> {
        println!("{section}\n");
        self.sections.insert(position, section + "\n");
        let sections: Vec<&str> = self.sections.values().map(String::as_str).collect();
        Ok(ofr_data::save(&self.path, sections.join("\n").as_bytes())?)
    }
}
