//! Relating a repository's paths to those in source maps.

const SCRIPTS: [&str; 6] = ["js", "mjs", "cjs", "ts", "mts", "cts"];
const COMPONENTS: [&str; 5] = ["jsx", "tsx", "vue", "svelte", "astro"];
const STYLES: [&str; 6] = ["css", "scss", "sass", "less", "styl", "pcss"];
const ASSETS: [&str; 12] =
    ["json", "svg", "png", "jpg", "jpeg", "gif", "webp", "avif", "ico", "woff", "woff2", "ttf"];
const PROSE: [&str; 4] = ["md", "txt", "rst", "adoc"];
const MANIFESTS: [&str; 6] =
    ["package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "index.html"];
const BUILD_TOOLS: [&str; 9] =
    ["astro", "vite", "webpack", "vue", "next", "nuxt", "babel", "postcss", "tailwind"];
/// The folder under which Nuxt, Turbopack and Create React App name sources, and what it stands for.
const SERVED_ROOTS: [(&str, &str); 3] = [("_nuxt/", ""), ("[project]/", ""), ("static/js/", "src/")];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// It may be the back end's.
    Script,
    Component,
    Style,
    Asset,
    /// What every page is built with.
    Build,
    /// Documents and unit tests, which no app runs.
    Aside,
    Other,
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) fn kind(path: &str) -> Kind {
    let name = file_name(path);
    let extension = name.rsplit_once('.').map(|(_, it)| it.to_lowercase()).unwrap_or_default();
    let is = |list: &[&str]| list.contains(&&*extension);
    let configures = name.split_once(".config.").is_some_and(|(tool, _)| BUILD_TOOLS.contains(&tool));
    match () {
        () if MANIFESTS.contains(&name) || configures || name.starts_with(".env") => Kind::Build,
        () if is(&PROSE) || [".test.", ".spec.", ".d.ts"].iter().any(|it| name.contains(it)) => Kind::Aside,
        () if is(&SCRIPTS) => Kind::Script,
        () if is(&COMPONENTS) => Kind::Component,
        () if is(&STYLES) => Kind::Style,
        () if is(&ASSETS) => Kind::Asset,
        () => Kind::Other,
    }
}

/// A source's path without the folder that its bundler has made up, if it has one.
fn unserved(source: &str) -> Option<String> {
    SERVED_ROOTS.iter().find_map(|(served, own)| Some(format!("{own}{}", source.split_once(served)?.1)))
}

/// A map leaves out a monorepo's prefix, and may add the app's base path or the folder that it was built in.
pub(crate) fn is_same_file(changed: &str, source: &str) -> bool {
    ends_alike(changed, source) || unserved(source).is_some_and(|source| ends_alike(changed, &source))
}

fn ends_alike(changed: &str, source: &str) -> bool {
    let pairs = changed.rsplit('/').zip(source.rsplit('/'));
    let shared: Vec<_> = pairs.take_while(|(a, b)| a == b).map(|(segment, _)| segment).collect();
    let is_all_of = |path: &str| path.split('/').count() == shared.len();
    is_all_of(source) || (shared.len() > 1 && (is_all_of(changed) || shared.contains(&"src")))
}

/// Whether a changed file lies under the same top folder as a source.
pub(crate) fn is_beside(changed: &str, source: &str) -> bool {
    shares_top(changed, source) || unserved(source).is_some_and(|source| shares_top(changed, &source))
}

fn shares_top(changed: &str, source: &str) -> bool {
    let top = source.split('/').find(|&it| it == "src").or(source.split_once('/').map(|(top, _)| top));
    top.map_or(!changed.contains('/'), |top| changed.split('/').any(|segment| segment == top))
}

/// A path as an import may spell it.
pub(crate) fn as_imported(path: &str) -> &str {
    let is_code = matches!(kind(path), Kind::Script | Kind::Component);
    let bare = path.rsplit_once('.').filter(|_| is_code).map_or(path, |(bare, _)| bare);
    bare.strip_suffix("/index").unwrap_or(bare)
}

/// What an import in the file at `from` names. Of an alias such as `@/cart`, that is the part after it.
pub(crate) fn imported(from: &str, specifier: &str) -> Option<String> {
    let specifier = specifier.split('?').next().filter(|it| !it.contains("node_modules/"))?;
    let path = match specifier.split_once('/')? {
        ("." | "..", _) => tidy(&format!("{from}/../{specifier}")),
        (_, rest) => tidy(rest),
    };
    Some(as_imported(&path).to_owned()).filter(|path| !path.is_empty())
}

/// Without `.`, `..` and empty segments.
pub(crate) fn tidy(path: &str) -> String {
    let mut segments = Vec::new();
    for segment in path.split(['/', '\\']) {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_on_either_side_does_not_hide_a_file() {
        for source in ["src/cart.js", "admin/src/cart.js", "home/ci/repo/apps/web/src/cart.js"] {
            assert!(is_same_file("apps/web/src/cart.js", source), "{source}");
        }
        assert!(!is_same_file("src/pages/orders/index.vue", "src/parts/orders/index.vue"));
        assert!(!is_same_file("cart.js", "src/cart.js"));
    }

    #[test]
    fn an_import_names_a_file_however_it_is_spelt() {
        for specifier in ["../rates", "@/rates/index.ts", "/src/rates/index.ts?t=1"] {
            let named = imported("src/pages/Cart.vue", specifier).unwrap();
            assert!(is_same_file(as_imported("web/src/rates/index.ts"), &named), "{named}");
        }
        assert_eq!(imported("src/a.js", "vue"), None);
    }
}
