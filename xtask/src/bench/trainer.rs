//! Network-epochs per second in a thesis search.

use std::fs;
use std::path::Path;

use super::Workbench;
use crate::{markdown, shell};

/// A name, the hidden layers, the batch size, and a search of a few seconds.
const WORKLOADS: [(&str, &str, usize, &str); 3] = [
    ("small", "13,100", 32, "--population 20 --generations 1 --epochs 600"),
    ("large", "128,256,256,256", 32, "--population 8 --generations 0 --epochs 60"),
    ("odd", "37,91,53", 45, "--population 20 --generations 0 --epochs 200"),
];
const TRIES: usize = 2;

pub fn run(bench: &Workbench, data: Option<&Path>) -> anyhow::Result<()> {
    let target = match data {
        Some(folder) => {
            fs::copy(folder.join("train_base.csv"), bench.path("train.csv"))?;
            fs::copy(folder.join("val_base.csv"), bench.path("validation.csv"))?;
            "t"
        }
        None => {
            bench.ofr("grinding generate --rows 2867 --out train.csv")?;
            bench.ofr("grinding generate --rows 615 --seed 1 --out validation.csv")?;
            "roundness"
        }
    };
    let mut rows = Vec::new();
    for (name, hidden, batch, search) in WORKLOADS {
        // Without a patience, nothing would need the validation passes.
        let recipe = format!("(recipe: (hidden: [{hidden}], batch_size: {batch}, patience: Some(10000)))");
        fs::write(bench.path("net.ron"), recipe)?;
        let fit = format!(
            "fit train.csv --target {target} --validation validation.csv --preset thesis-1 --config net.ron {search} --json"
        );
        let peers = shell::measure(&mut bench.peer("train_speed.py", &format!("{hidden} {batch}")))?;
        let (jax, sklearn) = (peers.figure("/jax")?, peers.figure("/sklearn")?);
        for is_avx2 in [false, true].into_iter().filter(|&is_avx2| !is_avx2 || cfg!(target_arch = "x86_64")) {
            let own = |threads: usize| {
                let mut command = bench.command(&bench.binary, &format!("{fit} --threads {threads}"));
                command.envs(is_avx2.then_some(("OFR_SIMD", "avx2")));
                (0..TRIES).try_fold((0.0_f64, 0.0_f64), |(speed, peak), _| {
                    let run = shell::measure(&mut command)?;
                    anyhow::Ok((speed.max(run.figure("/epochs_trained")? / run.seconds), peak.max(run.peak_megabytes)))
                })
            };
            let ((one, _), (two, peak)) = (own(1)?, own(2)?);
            rows.push(vec![
                format!("{name}: {}, batch {batch}", hidden.replace(',', "-")),
                if is_avx2 { "AVX2" } else { "best" }.to_owned(),
                format!("{one:.1}"),
                format!("{jax:.1}"),
                format!("{:.2}", one / jax),
                format!("{sklearn:.1}"),
                format!("{:.2}", two / one),
                format!("{peak:.0}"),
            ]);
        }
    }
    let header =
        ["network", "ofr's instructions", "ofr", "JAX", "ratio", "scikit-learn", "two threads over one", "peak MB"];
    let source = if data.is_some() { "the thesis's" } else { "simulated" };
    println!("Network-epochs per second on one core, on {source} rows\n\n{}\n", markdown::table(&header, rows));
    Ok(())
}
