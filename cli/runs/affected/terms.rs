//! The routes, test ids and labels of a change, by which cases are found where the browser does not run the code.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::diff;

/// How far above a changed line its handler's route is looked for.
pub const CONTEXT_LINES: u32 = 80;
const MAX_TERM_CHARS: usize = 200;
const MAX_LABEL_CHARS: usize = 60;
/// A longer line is generated.
const MAX_LINE_BYTES: usize = 1000;

macro_rules! patterns {
    ($($name:ident = $pattern:literal;)*) => {
        $(static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).unwrap());)*
    };
}

patterns! {
    NOT_THE_APP = r#"(?i)(\.(md|lock|map|svg|sum|snap)|[-.]lock\.\w+|[._](test|spec)\.\w+)"?$"#;
    NOT_SHOWN = r"^\s*(//|/\*|\*|#\s|<!--|import\b|from\s|using\s|(console|log|logger|logging|tracing)[.:])";
    ROUTE_DECLARATION = r#"(?i)\b(?:http)?(get|post|put|patch|delete|route|request|all|handle|handlefunc)(?:mapping)?\s*\(\s*(?:\w+\s*=\s*)?["'`](/[^"'`\s]*)["'`]"#;
    PARAMETER = r"\$?\{[^}]*\}|<[^>]*>|%[sd]";
    TEST_ID = r#"\sdata-(?:testid|test-id|test|cy|qa|e2e|automation-id)=\{?["']([\w:.-]+)["']"#;
    QUOTED = r#""([^"]*)"|'([^']*)'|`([^`]*)`"#;
    ELEMENT_TEXT = r">([^<>]+)</";
    PHRASE = r"^[A-Z][a-z]+([ ,'-]+[A-Za-z0-9]+)*[.!?:]?$";
}

/// The most telling kind first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Route,
    TestId,
    Label,
}

type Found = BTreeSet<(Kind, String)>;

/// What each of the app's files among `paths` gives. From the removed lines too, since cases were recorded on the old words.
fn by_file(diff: &str, paths: &[&str]) -> Vec<Found> {
    let is_wanted = |section: &&str| {
        let header = section.lines().next().unwrap_or_default();
        paths.iter().any(|path| is_header_of(header, path))
            && !NOT_THE_APP.is_match(header)
            && !diff::holds_keys(section)
    };
    diff::sections(diff).into_iter().filter(is_wanted).map(read_file).collect()
}

pub fn each_file_has(diff: &str, paths: &[&str], is_wanted: impl Fn(&str) -> bool) -> bool {
    by_file(diff, paths).iter().all(|found| found.iter().any(|(_, term)| is_wanted(term)))
}

pub fn of_files(diff: &str, paths: &[&str]) -> Vec<String> {
    let found: Found = by_file(diff, paths).into_iter().flatten().collect();
    let mut seen = BTreeSet::new();
    let terms = found.into_iter().map(|(_, term)| term);
    terms.filter(|term| term.chars().count() <= MAX_TERM_CHARS && seen.insert(term.clone())).collect()
}

/// Git quotes a path that holds a quote, a backslash or a tab, and escapes those as Rust does.
fn is_header_of(header: &str, path: &str) -> bool {
    let path = format!("b/{path}");
    header.ends_with(&format!(" {path}")) || header.ends_with(&format!(" {path:?}"))
}

fn read_file(section: &str) -> Found {
    let (mut found, mut handler) = (Found::new(), None);
    for line in diff::hunk_lines(section).filter(|line| line.len() <= MAX_LINE_BYTES) {
        let Some((mark, code)) = line.split_at_checked(1) else { continue };
        if mark == "@" {
            handler = None;
        } else if !code.trim().is_empty() && !NOT_SHOWN.is_match(code) {
            let declared = declared_route(code);
            let is_declaration = declared.is_some();
            handler = declared.or(handler);
            if matches!(mark, "+" | "-") {
                found.extend(handler.clone().map(|route| (Kind::Route, route)));
                read_line(code, is_declaration, &mut found);
            }
        }
    }
    found
}

fn read_line(code: &str, is_declaration: bool, found: &mut Found) {
    found.extend(TEST_ID.captures_iter(code).map(|id| (Kind::TestId, id[1].to_owned())));
    for quoted in QUOTED.captures_iter(code).filter_map(|groups| groups.iter().skip(1).flatten().next()) {
        match route(quoted.as_str()) {
            Some(_) if is_declaration => {}
            Some(route) => drop(found.insert((Kind::Route, route))),
            None => found.extend(labels(quoted.as_str(), |text| PHRASE.is_match(text))),
        }
    }
    for element in ELEMENT_TEXT.captures_iter(code) {
        found.extend(labels(&element[1], |text| text.chars().filter(char::is_ascii_alphabetic).count() > 1));
    }
    // A formatter puts an element's text on a line of its own.
    if !code.contains(['<', '>', '"', '\'', '`', ';', '=', '(']) {
        found.extend(labels(code, |text| text.contains(' ') && PHRASE.is_match(text)));
    }
}

fn declared_route(code: &str) -> Option<String> {
    let declaration = ROUTE_DECLARATION.captures(code)?;
    let (method, path) = (declaration[1].to_uppercase(), route(&declaration[2])?);
    let is_method = ["GET", "POST", "PUT", "PATCH", "DELETE"].contains(&method.as_str());
    Some(if is_method { format!("{method} {path}") } else { path })
}

fn route(text: &str) -> Option<String> {
    let path = PARAMETER.replace_all(text, ":id");
    let path = path.split(['?', '#']).next()?;
    let is_plain = path.chars().all(|letter| letter.is_alphanumeric() || "/:_-".contains(letter));
    let has_name = path.split('/').any(|part| part.starts_with(char::is_alphabetic));
    (path.starts_with('/') && !path.starts_with("//") && is_plain && has_name).then(|| path.to_owned())
}

/// The fixed parts of a text that read as words for people. Any that is not in ASCII does.
fn labels(text: &str, is_english: impl Fn(&str) -> bool) -> Vec<(Kind, String)> {
    let is_label = |part: &&str| {
        let is_foreign =
            part.chars().filter(|letter| letter.is_alphabetic() && !letter.is_ascii()).count() > 1;
        (is_foreign || is_english(part)) && part.chars().count() <= MAX_LABEL_CHARS
    };
    let parts = PARAMETER
        .split(text)
        .map(|part| part.trim_matches(|letter: char| letter.is_whitespace() || letter == '}'));
    parts.filter(is_label).map(|part| (Kind::Label, part.to_owned())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(path: &str, lines: &str) -> Vec<String> {
        of_files(
            &format!("diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n{lines}\n"),
            &[path],
        )
    }

    #[test]
    fn a_change_inside_a_handler_is_known_by_its_route() {
        for (declaration, route) in [
            ("app.post('/api/orders/:id', (request) => {", "POST /api/orders/:id"),
            ("@app.route(\"/orders/<int:number>\")", "/orders/:id"),
            ("@DeleteMapping(value = \"/orders/{number}\")", "DELETE /orders/:id"),
            ("[HttpGet(\"/orders\")]", "GET /orders"),
        ] {
            let lines = format!(
                " app.get('/before', a)\n {declaration}\n-  tax = 1\n+  tax = 2\n app.get('/after', b)"
            );
            assert_eq!(terms("订单 api.txt", &lines), [route]);
        }
    }

    #[test]
    fn a_route_does_not_carry_over_to_a_distant_change() {
        assert_eq!(terms("a.js", " app.get('/far', a)\n@@ -200 +200 @@\n+tax = 2"), [""; 0]);
    }

    #[test]
    fn old_and_new_words_routes_and_test_ids_are_found() {
        let lines = "-<button data-testid=\"pay\">Pay now</button>\n+<b title=\"立即支付\">{{ count }} items left</b>\n\
                     +fetch(`/api/cart/${id}?full=1`)\n+  Add to basket\n <p>Unchanged</p>";
        assert_eq!(
            terms("a.vue", lines),
            ["/api/cart/:id", "pay", "Add to basket", "Pay now", "items left", "立即支付"]
        );
    }

    #[test]
    fn code_comments_and_other_files_give_no_terms() {
        let lines = "+import Cart from '/src/cart'\n+// 计算 \"Total\"\n+x = 'application/json' + '/' + \"/logo.png\" + 'snake_case'\n\
                     +console.log('Got here')\n+if (a > b && c < d) {";
        assert_eq!(terms("a.js", lines), [""; 0]);
        for path in ["README.md", ".env", "cart.test.js"] {
            assert_eq!(terms(path, "+name = \"Hunter two\""), [""; 0]);
        }
    }
}
