//! `--report`, as text. tests/browser tries the pages in a browser.

use crate::harness::{Folder, csv, number, table_t};

const FIT: &str = "fit t.csv --target y --preset thesis-3 --population 4 --generations 2 --epochs 30 --out m.ofr";

/// The page without its scripts.
fn still(page: &str) -> String {
    let (before, rest) = page.split_once("<script").unwrap();
    before.to_owned() + rest.rsplit_once("</script>").unwrap().1
}

#[test]
fn the_page_leads_with_the_headline_and_embeds_the_export() {
    let folder = Folder::with_t();
    let fit = folder.json(&format!("{FIT} --report r.html"));
    let (page, model) = (folder.read("r.html"), ofr_core::Model::load(&folder.path("m.ofr")).unwrap());
    assert!(page.contains(&folder.ofr("export m.ofr --format js --interval 0.9 --out -")));
    let still = still(&page);
    let lead = still.split_once("<svg").unwrap().0;
    assert!(lead.contains(&model.summary().headline("y")) && lead.contains("the mean is off by"));
    let first_figure = lead.split_once("<dd class=\"value\">").unwrap().1;
    assert!(first_figure.starts_with(&ofr_data::significant(number(&fit["held_out"]["rmse"]), 3)));
    assert!(!lead.contains("Rescaling") && !still.contains("skill"));

    let agreement = still.split_once("Predicted against measured").unwrap().1.split_once("</svg>").unwrap().0;
    assert_eq!(agreement.matches("<circle").count(), 30, "one for each held-out row");
    let n_candidates = &fit["evaluations"];
    assert!(
        still.contains(&format!("scored {n_candidates} candidates"))
            && still.contains(&format!("best of {n_candidates} networks"))
    );
    assert!(still.contains(&format!("<pre>ofr {FIT} --report r.html --json</pre>")));

    folder.json(&format!("{FIT} --report r.html"));
    assert!(folder.read("r.html") == page);
}

#[test]
fn the_page_names_the_interaction_its_equation_and_the_worst_line() {
    let folder = Folder::new();
    let mut rows = table_t(200);
    for [a, b, c, y] in &mut rows {
        let noise = *y - 3.0 * *a - (6.0 * *b).sin();
        (*a, *y) = (*a + 30.0, 2.0 * *b + 8.0 * (*a - 0.5) * *c + noise);
    }
    folder.write("t.csv", csv("a,b,c,y", &rows));
    let mut tested = rows[..40].to_vec();
    tested[20][3] += 0.4;
    folder.write("test.csv", csv("a,b,c,y", tested));
    folder.ofr("fit t.csv --target y --preset quick --test test.csv --report r.html");
    let page = still(&folder.read("r.html"));
    assert!(page.contains("a and c interact") && page.matches("would be parallel").count() == 1);
    assert!(page.contains("<tbody>\n          <tr><td>22</td>") && page.contains("lines of the test table"));

    // The terms nearly cancel, so too few digits would show.
    let equation = page.split_once("<span>y =</span>").unwrap().1.split_once("</p>").unwrap().0;
    for [a, b, c, y] in &rows[..20] {
        let mut sum = 0.0;
        for term in equation.split("<span>").skip(1) {
            let term = term.replace("</span>", "").replace('−', "-").replace(' ', "");
            let mut factors = term.split('×');
            let mut product: f64 = factors.next().unwrap().parse().unwrap();
            for factor in factors {
                product *= [a, b, c]["abc".find(&factor[..1]).unwrap()].powi(1 + i32::from(factor.ends_with('²')));
            }
            sum += product;
        }
        assert!((sum - y).abs() < 0.2, "{sum} against {y}: {equation}");
    }
}

#[test]
fn a_logs_page_has_its_errors_by_date_and_no_slider_for_its_clock() {
    let folder = Folder::new();
    let mut rows = Vec::new();
    for (at, [a, b, _, y]) in table_t(336).into_iter().enumerate() {
        rows.push([format!("2024-{:02}-{:02}", 1 + at / 28, 1 + at % 28), a.to_string(), b.to_string(), y.to_string()]);
    }
    folder.write("t.csv", csv("day,a,b,y", rows));
    folder.ofr("fit t.csv --target y --preset quick --ordered --report r.html");
    let page = folder.read("r.html");
    let chart = page.split_once("Errors over time").unwrap().1.split_once("</svg>").unwrap().0;
    assert!(chart.contains("\n2024-") && page.contains("on later rows"));
    assert!(page.contains(r#"{"name":"a""#) && !page.contains(r#"{"name":"day""#));
}

#[test]
fn hostile_names_stay_text_in_the_page_and_in_the_command() {
    let folder = Folder::new();
    let row = |(at, [a, _, _, y]): (usize, [f64; 4])| {
        [a.to_string(), ["<b>new", "</svg>worn"][at % 2].into(), format!("2024-03-{:02}", 1 + at % 28), y.to_string()]
    };
    let header = format!("<script>alert(1)</script>,<img src=x>,{},<i>$y; z", "long".repeat(200));
    folder.write("t.csv", csv(&header, table_t(200).into_iter().enumerate().map(row)));
    let mut command = folder.command(&FIT.replace("--target y", "--report r.html"));
    assert!(command.args(["--target", "<i>$y; z"]).output().unwrap().status.success());

    let page = folder.read("r.html");
    assert_eq!(page.matches("<script").count(), 4, "the setup, the libraries, the model and the page's own");
    assert!(!["<img", "<b>", "<i>", "</svg>worn"].iter().any(|markup| page.contains(markup)));
    assert!(page.contains("&lt;/svg&gt;worn") && page.contains("\n2024-03-") && page.contains("long…"));
    assert!(page.contains("--target &#39;&#60;i&#62;$y; z&#39;</pre>"));
}

#[test]
fn without_held_out_rows_the_page_says_that_its_error_flatters() {
    let folder = Folder::with_t();
    folder.write("v.csv", csv("a,b,c,y", table_t(260).split_off(200)));
    folder.ofr(&format!("{FIT} --validation v.csv --ignore b --ignore c --report r.html"));
    let page = folder.read("r.html");
    for words in
        ["No rows were held out", "flatters the model", "60 validation rows", ">1 input<", "ignored on request"]
    {
        assert!(page.contains(words), "{words}");
    }
    assert!(!page.contains("Held-out RMSE"));
}

#[test]
fn a_bad_path_is_refused_before_the_work() {
    let folder = Folder::with_t();
    for (path, problem) in [("m.ofr", "also uses"), ("./t.csv", "also uses"), ("no/r.html", "folder"), (".", "folder")]
    {
        folder.refuses(&format!("{FIT} --report {path}"), &[path, problem]);
    }
    folder.write("m.ofr", include_bytes!("../../crates/ofr-model/tests/fixtures/version-1.ofr"));
    folder.refuses("suggest m.ofr --minimize --report m.ofr", &["m.ofr", "also uses"]);
}
