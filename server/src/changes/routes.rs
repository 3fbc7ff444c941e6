//! The pages that a file serves, in frameworks that route by file name and render on the server.

use super::paths::{self, Kind};

/// Next.js files that serve one route, and those that also apply to every route under it.
const PAGES: [&str; 2] = ["page", "route"];
const LAYOUTS: [&str; 7] = ["layout", "template", "loading", "error", "global-error", "not-found", "default"];

#[derive(Debug, PartialEq)]
pub(crate) struct Route {
    /// In lower case. One with a `[` stands for anything.
    segments: Vec<String>,
    has_children: bool,
}

/// Whether the file's name alone says that a server renders it.
pub(crate) fn is_server_component(path: &str) -> bool {
    path.ends_with(".astro") || (paths::kind(path) == Kind::Component && path.contains(".server."))
}

impl Route {
    /// For a file of Next.js's `app` folder or of Astro's `pages`.
    pub(crate) fn of_file(path: &str) -> Option<Self> {
        let mut parts: Vec<_> = path.split('/').collect();
        let (stem, extension) = parts.pop()?.rsplit_once('.')?;
        let is_code = matches!(paths::kind(path), Kind::Script | Kind::Component);
        let top = match extension {
            "astro" => "pages",
            _ if is_code && (PAGES.contains(&stem) || LAYOUTS.contains(&stem)) => "app",
            _ => return None,
        };
        let at = parts.iter().rposition(|it| *it == top)?;
        let mut own = parts.split_off(at + 1);
        own.extend((top == "pages" && stem != "index").then_some(stem));
        // These serve pages that their own path does not name: a partial, an error page or an intercepted route.
        if own.iter().any(|it| it.starts_with("(.") || it.starts_with('_') || ["404", "500"].contains(it)) {
            return Some(Self { segments: Vec::new(), has_children: true });
        }
        let mut has_children =
            (top == "app" && LAYOUTS.contains(&stem)) || own.iter().any(|it| it.starts_with('@'));
        own.retain(|it| !it.starts_with(['(', '@']));
        if let Some(rest) = own.iter().position(|it| it.contains("[...")) {
            own.truncate(rest);
            has_children = true;
        }
        // A parameter in front is often a language, which the default one's URLs leave out.
        let segments: Vec<_> =
            own.iter().skip_while(|it| it.contains('[')).map(|it| it.to_lowercase()).collect();
        let may_have_prefix = segments.len() < own.len() || parts[..at].contains(&top);
        Some(Self { has_children: has_children || (segments.is_empty() && may_have_prefix), segments })
    }

    pub(crate) fn is_root(&self) -> bool {
        self.segments.is_empty()
    }

    /// Whether it serves a URL's path, under any prefix. A `*` there stands for an id.
    pub(crate) fn serves(&self, path: &[&str]) -> bool {
        if self.is_root() {
            return self.has_children || path.is_empty();
        }
        let is_same = |(own, other): (&String, &&str)| {
            own == other
                || own.contains('[')
                || (*other == "*" && own.contains(|it: char| it.is_ascii_digit()))
        };
        let parts = path.windows(self.segments.len()).rev();
        parts
            .take(if self.has_children { usize::MAX } else { 1 })
            .any(|it| self.segments.iter().zip(it).all(is_same))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_serves_the_pages_that_its_path_names() {
        let pages: [&[&str]; 4] = [&[], &["orders"], &["en", "orders", "*"], &["team"]];
        for (file, served) in [
            ("app/layout.tsx", [true, true, true, true]),
            ("web/src/app/page.js", [true, false, false, false]),
            ("app/(shop)/orders/page.tsx", [false, true, false, false]),
            ("app/[locale]/orders/[id]/page.tsx", [false, false, true, false]),
            ("app/orders/layout.tsx", [false, true, true, false]),
            ("app/orders/[[...rest]]/page.tsx", [false, true, true, false]),
            ("app/@modal/(.)photo/page.tsx", [true, true, true, true]),
            ("src/pages/orders/index.astro", [false, true, false, false]),
            ("src/pages/team.astro", [false, false, false, true]),
        ] {
            let route = Route::of_file(file).unwrap();
            assert_eq!(pages.map(|page| route.serves(page)), served, "{file}");
        }
        for file in ["app/orders/Table.tsx", "src/layout.tsx", "app/page.css", "src/parts/Card.astro"] {
            assert_eq!(Route::of_file(file), None, "{file}");
        }
    }
}
