//! Changes to a translation file that only reword its messages.

use std::sync::LazyLock;

use cuecast_protocol::footprint::letters;
use regex_lite::Regex;

use super::change::{Change, FileStatus};
use super::paths::{self, Kind};

/// A file with more changed messages is matched as a whole.
const MAX_MESSAGES: usize = 500;
const FOLDERS: [&str; 8] =
    ["i18n", "l10n", "lang", "langs", "locale", "locales", "translation", "translations"];
/// Formats whose messages need no quotes.
const UNQUOTED: [&str; 4] = [".yaml", ".yml", ".properties", ".ftl"];
/// A key with one of these configures the language, and its value is not shown as it stands.
const SETTINGS: [&str; 11] =
    ["class", "currency", "font", "format", "href", "locale", "pattern", "separator", "style", "url", "zone"];

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("it is valid")
}

static LANGUAGE: LazyLock<Regex> = LazyLock::new(|| compiled(r"^(en|zh|[a-z]{2}[-_][A-Z][A-Za-z]{1,3})$"));
/// With a colon after it, it is a key.
static STRING: LazyLock<Regex> =
    LazyLock::new(|| compiled(r#"("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')(\s*:)?"#));
static REST_OF_LINE: LazyLock<Regex> = LazyLock::new(|| compiled(r"[:=][ \t]*([^\n]+)"));
static DATE_FORMAT: LazyLock<Regex> = LazyLock::new(|| compiled(r"\b(YY+|yy+|MM+|DD+|dd+|HH|hh|mm|ss)\b"));
/// What a message has in place of other text: a parameter, a link to another message, markup or an escape.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    compiled(
        r"\{+[^{}]*\}\}|[%$]?\{\s*[\w.$-]*\s*\}|\$t\([^)]*\)|[@:$%][\w.:$]+|<[^<>]*>|&#?\w+;|\\(u\w{4}|.)|#",
    )
});

fn is_translation(path: &str) -> bool {
    let stem = paths::file_name(path).split('.').next().unwrap_or_default();
    let is_code = matches!(paths::kind(path), Kind::Script | Kind::Component);
    let is_data = UNQUOTED.iter().chain(&[".json", ".po"]).any(|it| path.ends_with(it));
    let is_named = path.split(['/', '.']).any(|part| FOLDERS.contains(&part))
        || stem.starts_with("i18n")
        || LANGUAGE.is_match(stem)
        || (is_data && (stem.len() == 2 || stem.starts_with("messages")));
    is_named && (is_code || is_data)
}

/// Each value in some lines, after the code that leads up to it. The last is empty.
fn values<'a>(text: &'a str, value: &Regex) -> Vec<(String, &'a str)> {
    let code = |text: &str| text.split_whitespace().collect::<String>();
    let (mut values, mut end) = (Vec::new(), 0);
    for found in value.captures_iter(text).filter(|it| it.get(2).is_none()).filter_map(|it| it.get(1)) {
        values.push((code(&text[end..found.start()]), found.as_str().trim().trim_matches(['"', '\''])));
        end = found.end();
    }
    values.push((code(&text[end..]), ""));
    values
}

/// Whether a value is for people to read, unlike `zh-CN` or `YYYY-MM-DD`.
fn is_message(code: &str, value: &str) -> bool {
    let key = code.to_lowercase();
    let is_value = key.is_empty() || key.ends_with([':', '=', '[', ',']) || key.ends_with("msgstr");
    let is_capitalised = value.starts_with(char::is_uppercase) && value.contains(char::is_lowercase);
    is_value
        && (is_capitalised || value.contains(' ') || !value.is_ascii())
        && !DATE_FORMAT.is_match(value)
        && !SETTINGS.iter().any(|it| key.contains(it))
}

/// The longest fixed text of each form of a message, such as its singular and its plural.
fn fixed_texts(message: &str) -> Vec<String> {
    // The last form of an ICU message ends in two braces, as a parameter may.
    let is_nested = [", plural", ", select", ",plural", ",select"].iter().any(|it| message.contains(it));
    let message = if is_nested { message.replace(['{', '}'], "|") } else { message.to_owned() };
    let marked = PLACEHOLDER.replace_all(&message, "\0");
    let longest =
        marked.split(['|', '{', '}']).filter_map(|form| form.split('\0').max_by_key(|it| letters(it).len()));
    longest.filter(|it| !letters(it).is_empty()).map(|it| it.trim().to_owned()).collect()
}

/// Texts of which a page showed at least one if it showed a changed message. `None` if the change does anything but
/// reword messages. A new key counts as more, since it may replace a text of another language or of a library.
pub(crate) fn reworded(change: &Change) -> Option<Vec<String>> {
    let path = &change.path.new;
    let has_lines = change.hunks.iter().all(|hunk| hunk.texts.len() == hunk.edits.len());
    if change.status != FileStatus::Modified || !has_lines || !is_translation(path) {
        return None;
    }
    let value: &Regex = if UNQUOTED.iter().any(|it| path.ends_with(it)) { &REST_OF_LINE } else { &STRING };
    let mut texts = Vec::new();
    for edit in change.hunks.iter().flat_map(|hunk| &hunk.texts) {
        let (old, new) = (values(&edit.old, value), values(&edit.new, value));
        if !old.iter().map(|it| &it.0).eq(new.iter().map(|it| &it.0)) {
            return None;
        }
        for ((code, message), _) in old.iter().zip(&new).filter(|(old, new)| old.1 != new.1) {
            let fixed = fixed_texts(message);
            if fixed.is_empty() || !is_message(code, message) {
                return None;
            }
            texts.extend(fixed);
        }
    }
    (1..=MAX_MESSAGES).contains(&texts.len()).then_some(texts)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::changes::diff;

    fn texts(path: &str, old: &str, new: &str) -> Option<String> {
        let diff = format!("diff --git a/{path} b/{path}\n@@ -1 +1 @@\n-{old}\n+{new}\n");
        reworded(&diff::parse(&diff).unwrap()[0]).map(|texts| texts.join("|"))
    }

    #[test]
    fn a_message_is_known_by_its_fixed_text() {
        for (path, old, new, fixed) in [
            ("locales/de.json", r#""a": "Save", "b": "Open","#, r#""a": "Store", "b": "Open","#, "Save"),
            (
                "src/list/locale/zh-CN.ts",
                "'list.total': '共 {n} 条记录',",
                "'list.total': '{n} 条',",
                "条记录",
            ),
            ("src/i18n.js", "cars: 'One car | {{ n }} cars',", "cars: 'Cars',", "One car|cars"),
            ("config/en.yml", "  hello: Welcome back, %{name}", "  hello: Hello", "Welcome back,"),
        ] {
            assert_eq!(texts(path, old, new).as_deref(), Some(fixed), "{path}");
        }
    }

    #[test]
    fn a_key_a_setting_or_code_is_no_rewording() {
        for (old, new) in [
            ("save: 'Save',", "store: 'Save',"),
            ("save: 'Save',", "save: 'Store', open: 'Open',"),
            ("fallback: 'en',", "fallback: 'zh',"),
            ("day: 'YYYY年MM月',", "day: 'MM月',"),
            ("dateFormat: 'M d',", "dateFormat: 'd M',"),
            ("total: '{a} {b}',", "total: '{b} {a}',"),
            ("load('Old Name');", "load('New Name');"),
        ] {
            assert_eq!(texts("src/locales/en.js", old, new), None, "{old}");
        }
        assert_eq!(texts("src/stages.js", "won: 'Won',", "won: 'Closed',"), None);
    }
}
