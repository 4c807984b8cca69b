//! Tables that read well in a terminal and paste into the docs.

use comfy_table::{Table, presets};

pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    Table::new().load_preset(presets::ASCII_MARKDOWN).set_header(header).add_rows(rows).to_string()
}
