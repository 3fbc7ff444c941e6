//! No crate's top-level modules import each other in a circle, and the server and the core keep their orders.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

const ROOT_FILES: [&str; 7] = [
    "cli/main.rs",
    "protocol/src/lib.rs",
    "runner-wasm/core/src/lib.rs",
    "runner-wasm/elements/src/lib.rs",
    "runner-wasm/page/src/lib.rs",
    "runner-wasm/worker/src/lib.rs",
    "server/src/lib.rs",
];

/// A module may import only from earlier layers, whether directly or through a module that is not listed.
const SERVER_ORDER: &[&[&str]] = &[
    &["db", "vault"],
    &["accounts"],
    &["projects"],
    &["cases"],
    &["queue"],
    &["tasks"],
    &["runs", "recordings"],
    &["coverage", "transfer"],
    &["api", "mcp", "console"],
    &["app"],
];
const CORE_ORDER: &[&[&str]] = &[
    &["host"],
    &["page"],
    &["executor"],
    &["source_maps"],
    &["replay", "recording", "coverage"],
    &["job"],
    &["lease"],
];

/// For each top-level module, those that it names.
struct Imports(BTreeMap<String, BTreeSet<String>>);

impl Imports {
    fn of(root_file: &Path) -> Self {
        let folder = root_file.parent().unwrap();
        let root = tokens(root_file);
        let mut imports = BTreeMap::<_, BTreeSet<_>>::new();
        for file in rust_files(folder).into_iter().filter(|file| file != root_file) {
            let relative = file.strip_prefix(folder).unwrap().with_extension("");
            let parts: Vec<_> = relative.iter().filter(|part| *part != "mod").collect();
            let names = imports.entry(parts[0].to_string_lossy().into_owned()).or_default();
            names_from_root(&tokens(&file), parts.len(), names);
        }
        // Nothing imports a crate's own tests, so they close no circle.
        imports.remove("tests");
        let modules: BTreeSet<_> = imports.keys().cloned().collect();
        let homes = homes_of_root_names(&root, &modules);
        for (module, names) in &mut imports {
            assert!(
                !names.contains("*"),
                "{module} imports all of its crate's root, which hides what it uses"
            );
            let used = names.iter().filter_map(|name| modules.get(name).or(homes.get(name)));
            *names = used.filter(|used| *used != module).cloned().collect();
        }
        Self(imports)
    }

    /// The shortest chain of imports from one module to another, or back to itself.
    fn chain<'a>(&'a self, from: &'a str, to: &str) -> Option<String> {
        let (mut chains, mut seen) = (vec![vec![from]], BTreeSet::new());
        while !chains.is_empty() {
            let chain = chains.remove(0);
            for next in self.0[chain[chain.len() - 1]].iter().filter(|next| seen.insert(*next)) {
                let longer = [&chain[..], &[next]].concat();
                if next == to {
                    return Some(longer.join(" -> "));
                }
                chains.push(longer);
            }
        }
        None
    }

    fn circles(&self) -> Vec<String> {
        self.0.keys().filter_map(|module| self.chain(module, module)).collect()
    }

    fn against(&self, order: &[&[&str]]) -> Vec<String> {
        let mut chains = Vec::new();
        for (index, layer) in order.iter().enumerate() {
            for from in *layer {
                chains.extend(order[index..].concat().into_iter().filter_map(|to| self.chain(from, to)));
            }
        }
        chains
    }
}

fn rust_files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| rust_files(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().filter(|it| *it == "rs").map(|_| path.to_owned())),
    }
}

/// Tokens leave out comments and the text of strings, and keep what macros are given.
fn tokens(file: &Path) -> Vec<TokenTree> {
    fs::read_to_string(file).unwrap().parse::<TokenStream>().unwrap().into_iter().collect()
}

fn is(token: Option<&TokenTree>, text: &str) -> bool {
    token.is_some_and(|token| !matches!(token, TokenTree::Group(_)) && token.to_string() == text)
}

/// Collects the names that paths take from the crate's root, in a module that is `depth` below it.
fn names_from_root(tokens: &[TokenTree], depth: usize, names: &mut BTreeSet<String>) {
    let is_step = |at: usize, word| is(tokens.get(at), word) && is(tokens.get(at + 1), ":");
    for (at, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            let is_module = group.delimiter() == Delimiter::Brace && at >= 2 && is(tokens.get(at - 2), "mod");
            names_from_root(&Vec::from_iter(group.stream()), depth + usize::from(is_module), names);
        } else if is_step(at, "crate") {
            names.extend(first_names(&tokens[at + 3]));
        } else if (0..depth).all(|up| is_step(at + 3 * up, "super")) {
            names.extend(first_names(&tokens[at + 3 * depth]));
        }
    }
}

/// `a` of `a`, and `a` and `c` of `{a::b, c}`.
fn first_names(token: &TokenTree) -> Vec<String> {
    let TokenTree::Group(group) = token else { return vec![token.to_string()] };
    let inner = Vec::from_iter(group.stream());
    inner.split(|token| is(Some(token), ",")).filter_map(<[_]>::first).flat_map(first_names).collect()
}

/// The module that each name which the root imports comes from, so that a re-export hides no import.
fn homes_of_root_names(root: &[TokenTree], modules: &BTreeSet<String>) -> BTreeMap<String, String> {
    let mut homes = BTreeMap::new();
    for item in root.split(|token| is(Some(token), ";")) {
        let path = item.iter().skip_while(|token| !is(Some(token), "use"));
        let text = path.map(|token| format!("{token} ")).collect::<String>();
        let mut words = text.split(|it: char| !it.is_alphanumeric() && !"_*".contains(it));
        let Some(home) = words.find(|word| modules.contains(*word)) else { continue };
        for word in words.filter(|word| !word.is_empty()) {
            assert!(word != "*", "the root imports all of {home}, which hides who uses it");
            homes.insert(word.to_owned(), home.to_owned());
        }
    }
    homes
}

#[track_caller]
fn assert_none(chains: &[String]) {
    assert!(chains.is_empty(), "these imports are not allowed:\n{}", chains.join("\n"));
}

#[test]
fn no_top_level_modules_import_each_other_in_a_circle() {
    let circles_in =
        |root| Imports::of(Path::new(root)).circles().into_iter().map(move |it| format!("{root}: {it}"));
    assert_none(&Vec::from_iter(ROOT_FILES.into_iter().flat_map(circles_in)));
}

#[test]
fn the_server_keeps_its_order() {
    assert_none(&Imports::of(Path::new("server/src/lib.rs")).against(SERVER_ORDER));
}

#[test]
fn the_core_keeps_its_order() {
    assert_none(&Imports::of(Path::new("runner-wasm/core/src/lib.rs")).against(CORE_ORDER));
}

#[test]
fn an_import_is_seen_however_it_is_written() {
    let imports_with = |low: &str| {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("low")).unwrap();
        for (name, text) in [
            ("lib.rs", "mod high; mod low; mod between; pub use high::{Thing, other};"),
            ("high.rs", "use crate::low;"),
            ("between.rs", "use super::high::Thing;"),
            ("low/inner.rs", low),
        ] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        Imports::of(&folder.path().join("lib.rs"))
    };
    for low in [
        "use crate::high::Thing;",
        "use crate::{Error, high::{self, Thing}};",
        "use crate::Thing;",
        "use super::super::high;",
        "use crate::between;",
        "fn f() { html! { (crate::high::other()) } }",
        "mod tests { use super::super::super::high; }",
    ] {
        let imports = imports_with(low);
        assert!(
            !imports.circles().is_empty() && !imports.against(&[&["low"], &["high"]]).is_empty(),
            "{low}"
        );
    }
    for low in ["/// [`crate::high`]\nconst TEXT: &str = \"crate::high\";", "use super::high;"] {
        let imports = imports_with(low);
        assert_none(&[imports.circles(), imports.against(&[&["low"], &["high"]])].concat());
        assert_eq!(imports.against(&[&["low", "high"]]), ["high -> low"], "one layer's modules keep apart");
    }
}
