//! Which scripts are the app's own, and where their maps are.

use cuecast_protocol::footprint::Position;
use url::Url;

use crate::host::Script;

/// Under these, a development server keeps dependencies and its own machinery.
const NOT_THE_APP: [&str; 4] = ["/node_modules/", "/@vite/", "/@react-refresh", "/@id/"];
const CODE: [&str; 10] = ["js", "mjs", "cjs", "jsx", "ts", "mts", "tsx", "vue", "svelte", "astro"];
const MAX_DEBUGGER_STATEMENTS: usize = 200;

#[derive(Debug, PartialEq)]
pub enum SourceMapLocation {
    Inline,
    Linked(String),
    /// A script file of the app's that names no map.
    Missing,
    /// A dependency, a stylesheet served as a module, or a few lines in a page.
    Needless,
    /// The map is on an origin that is not allowed.
    MapNotAllowed,
    /// The script's origin is not allowed.
    ScriptNotAllowed,
    /// The frame's origin is not allowed.
    FrameNotAllowed,
}

pub fn locate_source_map(script: &Script, is_allowed: impl Fn(&str) -> bool) -> SourceMapLocation {
    let (path, query) = script.url.split_once('?').unwrap_or((&script.url, ""));
    let extension = path.rsplit('/').next().and_then(|name| Some(name.rsplit_once('.')?.1));
    let is_code = extension.is_some_and(|it| CODE.contains(&it)) && !query.contains("type=style");
    let is_asset = extension.is_some_and(|it| it != "html") && !is_code && query.contains("import");
    if !is_allowed(&script.origin) {
        SourceMapLocation::FrameNotAllowed
    } else if script.url.starts_with("http") && !is_allowed(&script.url) {
        SourceMapLocation::ScriptNotAllowed
    } else if is_asset || query.contains("type=style") || is_dependency(path) {
        SourceMapLocation::Needless
    } else if script.map_url.is_empty() {
        if is_code { SourceMapLocation::Missing } else { SourceMapLocation::Needless }
    } else if script.map_url.starts_with("data:") {
        SourceMapLocation::Inline
    } else {
        let base = if script.url.starts_with("http") { &script.url } else { &script.origin };
        let url = Url::parse(base).and_then(|base| base.join(&script.map_url)).ok().map(String::from);
        url.filter(|url| is_allowed(url)).map_or(SourceMapLocation::MapNotAllowed, SourceMapLocation::Linked)
    }
}

pub fn is_dependency(url: &str) -> bool {
    NOT_THE_APP.iter().any(|it| url.contains(it))
}

/// What the last `sourceMappingURL` comment of a script names.
pub fn named_map(script: &str) -> Option<&str> {
    script.rsplit_once("//# sourceMappingURL=")?.1.split_whitespace().next()
}

/// A position in the script's text, as the debugger counts it.
pub fn in_page(script: &Script, (line, column): Position) -> Position {
    (script.start.0 + line, if line == 0 { script.start.1 + column } else { column })
}

/// The word in a comment or a string is found too, and a silent breakpoint after it does no harm.
pub fn debugger_statements(text: &str) -> Vec<Position> {
    let lines = (0..).zip(text.split('\n'));
    let found = lines.flat_map(|(number, line): (u32, &str)| {
        line.match_indices("debugger").map(move |(at, _)| (number, line[..at].encode_utf16().count() as u32))
    });
    found.take(MAX_DEBUGGER_STATEMENTS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::{Process, TabId};

    fn location(origin: &str, url: &str, map_url: &str) -> SourceMapLocation {
        let script = Script {
            process: Process { tab: TabId(1), session: None },
            id: String::new(),
            url: url.into(),
            map_url: map_url.into(),
            origin: origin.into(),
            hash: String::new(),
            start: (0, 0),
            is_late: false,
        };
        locate_source_map(&script, |url| url.starts_with("http://app"))
    }

    #[test]
    fn nothing_is_read_from_an_origin_that_is_not_allowed() {
        assert_eq!(location("http://ads", "http://app/a.js", "a.map"), SourceMapLocation::FrameNotAllowed);
        assert_eq!(location("http://app", "http://cdn/a.js", "data:,"), SourceMapLocation::ScriptNotAllowed);
        assert_eq!(
            location("http://app", "http://app/a.js", "//cdn/a.map"),
            SourceMapLocation::MapNotAllowed
        );
        assert_eq!(
            location("http://app", "http://app/a.js", "file:///a.map"),
            SourceMapLocation::MapNotAllowed
        );
    }

    #[test]
    fn only_the_app_s_own_code_is_missed_when_it_has_no_map() {
        assert_eq!(location("http://app", "http://app/a.js?v=1", ""), SourceMapLocation::Missing);
        for path in ["/", "/a.css", "/A.vue?vue&type=style&lang.css", "/node_modules/.vite/deps/vue.js"] {
            assert_eq!(location("http://app", &format!("http://app{path}"), ""), SourceMapLocation::Needless);
        }
        let linked = SourceMapLocation::Linked("http://app/assets/a.js.map".into());
        assert_eq!(location("http://app", "http://app/assets/a.js", "a.js.map"), linked);
    }

    #[test]
    fn columns_are_counted_as_the_debugger_counts_them() {
        assert_eq!(debugger_statements("a\n'保存😀';debugger"), [(1, 7)]);
    }
}
