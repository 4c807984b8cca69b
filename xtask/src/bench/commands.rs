//! Every command, on small and large tables.

use super::Workbench;
use super::tables::Shape;
use crate::markdown;
use crate::shell::{self, Measured};

const SHAPES: [(usize, usize, usize); 8] = [
    (50, 13, 0),
    (5000, 13, 0),
    (100_000, 13, 0),
    (1_000_000, 13, 0),
    (5000, 3, 0),
    (5000, 40, 0),
    (5000, 500, 0),
    (20_000, 13, 1000),
];
const TEST_ROWS: usize = 5000;

fn cost(run: &Measured) -> String {
    format!("{:.2} s, {:.0} MB", run.seconds, run.peak_megabytes)
}

/// Reading and fitting, beside pandas and CatBoost.
pub fn on_shapes(bench: &Workbench) -> anyhow::Result<()> {
    let mut rows = Vec::new();
    for (n_rows, columns, categories) in SHAPES {
        let shape = Shape { rows: n_rows, columns, categories };
        shape.write(&bench.path("table.csv"), 0)?;
        Shape { rows: TEST_ROWS, ..shape }.write(&bench.path("test.csv"), 1)?;
        let peers = shell::measure(&mut bench.peer("table_speed.py", "table.csv test.csv"))?;
        let mut row = vec![shape.to_string(), cost(&bench.ofr("inspect table.csv --target y")?)];
        row.push(format!("{:.2} s", peers.figure("/read_seconds")?));
        for preset in ["quick", "default"] {
            let fit = bench.ofr(&format!("fit table.csv --target y --preset {preset} --out model.ofr"))?;
            let predicted = bench.ofr("predict model.ofr test.csv")?.stdout;
            let pairs = csv::Reader::from_reader(predicted.as_bytes())
                .into_deserialize()
                .map(|row| row.map(|Pair { y, prediction }| (y, prediction)));
            let (measured, predicted): (Vec<_>, Vec<_>) = pairs.collect::<Result<_, _>>()?;
            row.push(format!("{}, {:.3}", cost(&fit), ofr_data::rmse(&measured, &predicted)));
        }
        let (seconds, rmse) = (peers.figure("/fit_seconds")?, peers.figure("/rmse")?);
        row.push(format!("{seconds:.2} s, {:.0} MB, {rmse:.3}", peers.peak_megabytes));
        row.push(cost(&bench.ofr("predict model.ofr table.csv --out predicted.csv")?));
        eprintln!("{}", row.join(" | "));
        rows.push(row);
    }
    let header = ["table", "inspect", "pandas", "fit quick", "fit default", "CatBoost", "predict"];
    println!("On all cores; a fit ends with its RMSE on new rows\n\n{}\n", markdown::table(&header, rows));
    Ok(())
}

#[derive(serde::Deserialize)]
struct Pair {
    y: f64,
    prediction: f64,
}

/// The other commands, and prediction beside ONNX Runtime.
pub fn one_by_one(bench: &Workbench) -> anyhow::Result<()> {
    let commands = [
        "grinding generate --rows 4096 --out parts.csv --threads 1",
        "grinding simulate parts.csv --low-fidelity-only --threads 1",
        "grinding lobes parts.csv --threads 1",
        "fit parts.csv --target roundness --out model.ofr --report report.html",
        "fit parts.csv --target roundness --out small.ofr --max-parameters 5000",
        "fit parts.csv --target roundness --out cut.ofr --time-limit 1",
        "evaluate parts.csv --target roundness --preset quick",
        "inspect model.ofr",
        "predict model.ofr parts.csv --interval 0.9",
        "export model.ofr --format c --out model.c",
        "export model.ofr --format onnx --out model.onnx",
        "suggest model.ofr --minimize",
    ];
    let rows = commands.iter().map(|command| Ok(vec![format!("`{command}`"), cost(&bench.ofr(command)?)]));
    println!("{}\n", markdown::table(&["ofr", "cost"], rows.collect::<anyhow::Result<Vec<_>>>()?));

    let mut library = shell::cargo();
    library.args(["run", "--quiet", "--release", "--example", "predict_speed"]).arg(bench.path("model.ofr"));
    let runs = [
        ("ofr", shell::measure(&mut library)?),
        ("ONNX Runtime", shell::measure(&mut bench.peer("onnx_speed.py", "model.onnx"))?),
    ];
    let row = |(name, run): &(&str, Measured)| {
        let (many, one) = (run.figure("/rows_per_second")?, run.figure("/microseconds_per_row")?);
        Ok(vec![name.to_string(), format!("{many:.0}"), format!("{one:.1}")])
    };
    let rows = runs.iter().map(row).collect::<anyhow::Result<Vec<_>>>()?;
    println!("{}\n", markdown::table(&["model.ofr in memory", "rows a second of a million", "µs for one row"], rows));
    Ok(())
}
