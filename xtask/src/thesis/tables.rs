//! The results as Markdown, with the thesis's figures beside ours.

use ofr_core::Settings;
use ofr_data::significant;

use super::experiment::{TestResults, VariantResults, Winner};
use super::folding::Folding;
use super::protocol::{Budget, PUBLISHED_FOLDING, Published, Variant, n_evaluations};
use super::rows::Rows;
use crate::markdown::table;

const HEADER: [&str; 7] = ["", "train R²", "thesis", "CV mean", "thesis", "CV deviation", "thesis"];

pub fn introduction(rows: &Rows, budget: Budget, n_resumed: usize) -> String {
    let source = match rows.are_simulated {
        true => "**Simulated rows**, not the thesis's, so its figures are only a rough guide",
        false => "The author's rows",
    };
    let [train, validation, test] = [&rows.train, &rows.validation, &rows.test].map(|part| part.n_rows());
    let mut text = format!("{source}: {train} for training, {validation} for validation and {test} for the test.");
    if budget == Budget::Tiny {
        text += "\n**Tiny budget**: few rows, narrow networks and short trainings. The figures mean nothing.";
    }
    if n_resumed > 0 {
        text += &format!("\nThe times leave out {n_resumed} trainings that came from the checkpoint.");
    }
    text
}

pub fn of_test(results: &TestResults) -> String {
    let TestResults { test, settings, variants, seconds } = results;
    let Settings { population, generations, children, .. } = settings;
    let epochs: f64 = variants.iter().map(|variant| variant.epochs).sum();
    let title = format!("### Table {}: test {}, {}", test.table(), test.number(), test.subject());
    let cost = format!(
        "Each search makes {} evaluations ({population} + {generations} × {children}), against 2020 in the thesis.\n\
         With the folds and the controls: {epochs:.0} epochs in {seconds:.0} s.",
        n_evaluations(settings)
    );
    let row = |own: &VariantResults| beside(own.variant.name().to_owned(), own, test.published(own.variant));
    let controls = "Controls, as mean ± deviation over ten fresh trainings with the same multipliers:".to_owned();
    [title, cost, table(&HEADER, variants.iter().map(row)), gains(results), controls, of_controls(variants)]
        .join("\n\n")
}

fn beside(name: String, own: &VariantResults, published: Option<Published>) -> Vec<String> {
    let published = published.map(|Published { train, mean, deviation }| [train, mean, deviation]);
    let mut cells = vec![name];
    for (at, figure) in [own.winner.train_r2, own.fold_r2.mean(), own.fold_r2.deviation()].into_iter().enumerate() {
        cells.extend([format!("{figure:.3}"), published.map(|row| format!("{:.3}", row[at])).unwrap_or_default()]);
    }
    cells
}

fn gains(results: &TestResults) -> String {
    let row = |other: Variant| {
        let own = |variant| Some(results.of(variant).fold_r2.mean());
        let published = |variant| results.test.published(variant).map(|row| row.mean);
        let cell = |mean: &dyn Fn(Variant) -> Option<f64>| match mean(Variant::Ofr2).zip(mean(other)) {
            Some((ofr2, base)) if base > 0.0 => format!("{:+.1}%", 100.0 * (ofr2 / base - 1.0)),
            _ => "undefined".to_owned(),
        };
        vec![format!("over {}", other.name()), cell(&own), cell(&published)]
    };
    table(&["OFR2's gain in CV mean", "here", "thesis"], [Variant::Base1, Variant::Base2, Variant::Ofr1].map(row))
}

fn of_controls(variants: &[VariantResults]) -> String {
    let header = ["", "winner's validation RMSE", "measured again", "winner's test R²", "fresh test R²", "epochs"];
    let row = |own: &VariantResults| {
        let Winner { fitness, test_r2, .. } = own.winner;
        vec![
            own.variant.name().to_owned(),
            format!("{fitness:.3}"),
            own.fresh_validation_rmse.to_string(),
            format!("{test_r2:.3}"),
            own.fresh_test_r2.to_string(),
            format!("{:.0}", own.epochs),
        ]
    };
    table(&header, variants.iter().map(row))
}

pub fn final_comparison(tests: &[TestResults]) -> String {
    let row = |results: &TestResults| {
        let of_the_thesis = results.variants.iter().filter(|own| own.variant != Variant::Random);
        let best = of_the_thesis.map(|own| own.fold_r2.mean()).fold(f64::NAN, f64::max);
        let ofr2 = results.of(Variant::Ofr2);
        let leader = results.variants.iter().find(|own| own.fold_r2.mean() == best).unwrap_or(ofr2);
        let mut cells = beside(format!("t{} OFR2", results.test.number()), ofr2, results.test.published_best());
        cells.extend([n_evaluations(&results.settings).to_string(), leader.variant.name().to_owned()]);
        cells
    };
    let header = [&HEADER[..], &["evaluations", "best variant here"]].concat();
    let about = "OFR2 in each test, where the thesis found it the best variant.";
    format!("### Table 5: the final comparison\n\n{about}\n\n{}", table(&header, tests.iter().map(row)))
}

pub fn inside_and_outside(folding: &Folding) -> String {
    let row = |(name, figures): (&str, [f64; 3])| {
        let cells = figures.into_iter().zip(PUBLISHED_FOLDING).flat_map(|(own, published)| [own, published]);
        [name.to_owned()].into_iter().chain(cells.map(|figure| format!("{figure:.6}"))).collect()
    };
    let header = ["", "test RMSE", "thesis", "train R²", "thesis", "test R²", "thesis"];
    format!(
        "### Table 6: rescaling inside and outside the network\n\n\
         One training of test 1's network with its OFR2 multipliers: {:.0} epochs in {:.0} s.\n\
         The two predictions for a test row differ by at most {} µm.\n\n{}",
        folding.epochs,
        folding.seconds,
        significant(folding.largest_gap, 2),
        table(&header, [("Inside", folding.inside), ("Outside", folding.outside)].map(row))
    )
}
