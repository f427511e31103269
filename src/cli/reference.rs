//! Keeps `docs/filters.md` equal to the parameter tables. Run with `DARKSLIDE_WRITE_DOCS=1` to rewrite it.

use crate::filters;

const START: &str = "<!-- Generated from the parameter tables. -->\n";
const END: &str = "<!-- End of the generated part. -->\n";

fn tables() -> String {
    let mut text = String::new();
    for filter in filters::all() {
        text += &format!("\n### `{}`\n\n{}\n", filter.name, filter.help);
        if !filter.params.is_empty() {
            text += "\n| Key | Default | Takes | Meaning |\n|---|---|---|---|\n";
        }
        for param in filter.params {
            let (default, help) = (param.with_unit(format!("`{}`", param.default())), param.help.replace('|', "\\|"));
            text += &format!("| `{}` | {default} | {} | {help} |\n", param.name, param.expects());
        }
    }
    text + "\n"
}

#[test]
fn the_filter_reference_is_current() {
    let written = include_str!("../../docs/filters.md").replace("\r\n", "\n");
    let (before, after) = (written.split_once(START).unwrap().0, written.split_once(END).unwrap().1);
    let current = [before, START, &tables(), END, after].concat();
    if std::env::var_os("DARKSLIDE_WRITE_DOCS").is_some() {
        return std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/filters.md"), &current).unwrap();
    }
    assert!(written == current, "run this test with DARKSLIDE_WRITE_DOCS=1 to rewrite docs/filters.md");
}
