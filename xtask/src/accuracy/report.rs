//! The figures of all fits as tables: for each table, and for each size of table.

use std::collections::BTreeSet;

use ofr_data::significant;

use super::Record;
use crate::markdown;

/// The sizes of table, each with its most rows.
const SIZES: [(&str, usize); 3] = [("up to 100 rows", 100), ("to 1500 rows", 1500), ("larger", usize::MAX)];

type Figure = fn(&Record) -> Option<f64>;
const RMSE: Figure = |record| Some(record.rmse);

/// One table's fits, and the records of others on the same splits.
struct Table<'a> {
    own: &'a [Record],
    peers: Vec<&'a Record>,
    earlier: Vec<&'a Record>,
}

/// `own` is sorted by table.
pub fn print(own: &[Record], peers: &[Record], earlier: &[Record]) {
    let tables: Vec<_> = own.chunk_by(|a, b| a.table == b.table).map(|own| Table::new(own, peers, earlier)).collect();
    let header = [
        "table",
        "rows",
        "RMSE",
        "R²",
        "best peer",
        "ratio",
        "to earlier",
        "to equal multipliers",
        "90% covers",
        "seconds",
    ];
    println!("{}", markdown::table(&header, tables.iter().map(Table::line)));

    let mut groups: Vec<(&str, Vec<&Table>)> = SIZES.iter().map(|size| (size.0, Vec::new())).collect();
    for table in &tables {
        let size = SIZES.iter().position(|size| table.own[0].rows <= Some(size.1)).unwrap_or(0);
        groups[size].1.push(table);
    }
    groups.retain(|group| !group.1.is_empty());
    groups.push(("all", tables.iter().collect()));
    let line = |name: &str, cell: &dyn Fn(&[&Table]) -> String| -> Vec<String> {
        [name.to_owned()].into_iter().chain(groups.iter().map(|group| cell(&group.1))).collect()
    };
    let ratios =
        |name: &str, ratio: &dyn Fn(&Table) -> Option<f64>| line(name, &|tables| geometric_mean(tables, ratio));

    let mut lines = vec![
        line("tables", &|tables| tables.len().to_string()),
        ratios("RMSE over the best peer's", &|table| table.to_best()),
    ];
    for peer in tables.iter().flat_map(|table| &table.peers).map(|record| &record.peer).collect::<BTreeSet<_>>() {
        lines.push(ratios(&format!("over {peer}'s"), &|table| Some(table.mean(RMSE)? / table.of_peer(peer)?)));
    }
    lines.push(ratios("over that with equal multipliers", &|table| table.to_unscaled()));
    lines.push(ratios("over the earlier run's", &|table| table.to_earlier(RMSE)));
    lines.push(ratios("interval score over the earlier run's", &|table| {
        table.to_earlier(|record| record.interval_score)
    }));
    lines.push(ratios("seconds over the earlier run's", &|table| table.to_earlier(|record| record.seconds)));
    let mean_over = |tables: &[&Table], figure: Figure| mean(tables.iter().filter_map(|table| table.mean(figure)));
    lines.push(line("90% intervals cover", &|tables| percent(mean_over(tables, |record| record.covered))));
    lines.push(line("seconds a fit", &|tables| format!("{:.1}", mean_over(tables, |record| record.seconds))));
    lines.retain(|line| line[1..].iter().any(|cell| !cell.is_empty()));
    let header: Vec<&str> = [""].into_iter().chain(groups.iter().map(|group| group.0)).collect();
    println!("\n{}", markdown::table(&header, lines));
}

impl<'a> Table<'a> {
    fn new(own: &'a [Record], peers: &'a [Record], earlier: &'a [Record]) -> Self {
        let is_alike = |record: &&Record| record.table == own[0].table && record.split < own.len();
        Self { own, peers: peers.iter().filter(is_alike).collect(), earlier: earlier.iter().filter(is_alike).collect() }
    }

    fn line(&self) -> Vec<String> {
        let shown = |figure: Option<f64>| figure.map(|figure| format!("{figure:.3}")).unwrap_or_default();
        vec![
            self.own[0].table.clone(),
            self.own[0].rows.unwrap_or(0).to_string(),
            self.mean(RMSE).map(|rmse| significant(rmse, 4)).unwrap_or_default(),
            shown(self.mean(|record| record.r2)),
            self.best_peer().map(|(peer, _)| peer.to_owned()).unwrap_or_default(),
            shown(self.to_best()),
            shown(self.to_earlier(RMSE)),
            shown(self.to_unscaled()),
            self.mean(|record| record.covered).map(percent).unwrap_or_default(),
            self.mean(|record| record.seconds).map(|seconds| format!("{seconds:.1}")).unwrap_or_default(),
        ]
    }

    fn mean(&self, figure: Figure) -> Option<f64> {
        self.over_splits(self.own, figure)
    }

    /// Only if `records` have the figure for all of this table's splits.
    fn over_splits(&self, records: impl IntoIterator<Item = &'a Record>, figure: Figure) -> Option<f64> {
        let figures: Vec<f64> = records.into_iter().filter_map(figure).collect();
        (figures.len() == self.own.len()).then(|| mean(figures))
    }

    fn of_peer(&self, peer: &str) -> Option<f64> {
        self.over_splits(self.peers.iter().copied().filter(|record| record.peer == peer), RMSE)
    }

    fn best_peer(&self) -> Option<(&str, f64)> {
        let errors = self.peers.iter().filter_map(|record| Some((&record.peer[..], self.of_peer(&record.peer)?)));
        errors.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn to_best(&self) -> Option<f64> {
        Some(self.mean(RMSE)? / self.best_peer()?.1)
    }

    fn to_earlier(&self, figure: Figure) -> Option<f64> {
        Some(self.mean(figure)? / self.over_splits(self.earlier.iter().copied(), figure)?)
    }

    fn to_unscaled(&self) -> Option<f64> {
        Some(self.mean(RMSE)? / self.mean(|record| record.unscaled_rmse)?)
    }
}

/// Over those of `tables` that have the ratio, whose number follows if they are not all.
fn geometric_mean(tables: &[&Table], ratio: &dyn Fn(&Table) -> Option<f64>) -> String {
    let logarithms: Vec<f64> = tables.iter().filter_map(|table| ratio(table)).map(f64::ln).collect();
    match logarithms.len() {
        0 => String::new(),
        count if count == tables.len() => format!("{:.3}", mean(logarithms).exp()),
        count => format!("{:.3} (of {count})", mean(logarithms).exp()),
    }
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    ofr_data::transform::mean_and_deviation(&values.into_iter().collect::<Vec<_>>()).0
}
