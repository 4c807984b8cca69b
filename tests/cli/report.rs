//! `ofr fit --report`.

use crate::harness::{Folder, csv, number, table_t};

const FIT: &str = "fit t.csv --target y --preset thesis-3 --population 4 --generations 2 --epochs 30 --out m.ofr";

#[test]
fn the_page_leads_with_the_verdict_and_the_held_out_error() {
    let folder = Folder::with_t();
    let fit = folder.json(&format!("{FIT} --report r.html"));
    let page = folder.read("r.html");
    let (lead, charts) = page.split_once("<svg").unwrap();
    let first_figure = lead.split_once("<dd class=\"value\">").unwrap().1;
    assert!(lead.contains(fit["verdict_text"].as_str().unwrap()));
    assert!(first_figure.starts_with(&ofr_data::significant(number(&fit["held_out"]["rmse"]), 3)));

    assert_eq!(charts.split_once("</svg>").unwrap().0.matches("<circle").count(), 30, "one for each held-out row");
    assert_eq!(page.matches("<svg").count(), 2 + 2 + 3 + 1, "errors, inputs, effects and convergence");
    assert!(page.contains(&format!("<pre>ofr {FIT} --report r.html --json</pre>")));
    assert!(!["<script", "<link", "href=", "src=", "url("].iter().any(|fetch| page.contains(fetch)));

    folder.json(&format!("{FIT} --report r.html"));
    assert!(folder.read("r.html") == page);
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
    assert!(!["<script", "<img", "<b>", "<i>", "</svg>worn"].iter().any(|markup| page.contains(markup)));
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
}
