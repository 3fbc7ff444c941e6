//! Generates `dom::Flag` from the probe's `FLAG`, so that both sides agree on every bit.

use std::path::Path;
use std::{env, fs};

const SOURCE: &str = "../../extension/probe/flags.js";

fn main() {
    println!("cargo::rerun-if-changed={SOURCE}");
    let source = fs::read_to_string(SOURCE).expect("the probe's flags.js can be read");
    let entries = source.lines().skip_while(|line| *line != "const FLAG = {").skip(1);
    let variants: String = entries.take_while(|line| *line != "};").map(variant_or_comment).collect();
    let code = format!("#[derive(Clone, Copy, Debug, PartialEq, Eq)]\npub enum Flag {{\n{variants}}}\n");
    let out_dir = env::var("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out_dir).join("flag.rs"), code).expect("OUT_DIR can be written to");
}

/// `inlineBox: 1 << 3,` becomes `InlineBox = 1 << 3,`. A doc comment is the same in both languages.
fn variant_or_comment(line: &str) -> String {
    let line = line.trim();
    match line.split_once(':') {
        Some((name, bit)) if !line.starts_with('/') => {
            format!("{}{} ={bit}\n", name[..1].to_uppercase(), &name[1..])
        }
        _ => format!("{line}\n"),
    }
}
