//! Other tools' names for keys, as the runner's.

const MODIFIERS: [&str; 4] = ["Alt", "Control", "Meta", "Shift"];
#[rustfmt::skip]
const NAMED: [&str; 28] = [
    "Backspace", "Tab", "Enter", "Escape", "PageUp", "PageDown", "End", "Home", "ArrowLeft", "ArrowUp", "ArrowRight",
    "ArrowDown", "Insert", "Delete", "ContextMenu", "Space", "F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9", "F10",
    "F11", "F12",
];

pub(super) fn modifier(key: &str) -> Option<&'static str> {
    let sideless = key.trim_end_matches("Left").trim_end_matches("Right");
    MODIFIERS.into_iter().find(|name| *name == sideless)
}

pub(super) fn chord(held: &[&str], key: &str) -> String {
    [held, &[key]].concat().join("+")
}

/// These keys and those of an input method change what is typed, and the fill that follows has the outcome.
pub(super) fn only_changes_typing(key: &str) -> bool {
    ["CapsLock", "NumLock", "AltGraph", "Process", "Dead", "Unidentified"].contains(&key)
}

pub(super) fn from_puppeteer(key: &str) -> Option<String> {
    let of_code = ["Key", "Digit", "Numpad"].iter().find_map(|prefix| key.strip_prefix(prefix));
    match (key, of_code) {
        ("\r" | "\n" | "NumpadEnter", _) => Some("Enter".to_owned()),
        (" ", _) => Some("Space".to_owned()),
        (_, Some(symbol)) if symbol.len() == 1 => Some(symbol.to_lowercase()),
        _ => (NAMED.contains(&key) || key.chars().count() == 1).then(|| key.to_owned()),
    }
}

/// `name` is what follows `KEY_`. It may be a modifier.
pub(super) fn from_selenium(name: &str) -> Option<&'static str> {
    let name = match name {
        "RETURN" => "Enter",
        "BKSP" => "Backspace",
        "ESC" => "Escape",
        "DEL" => "Delete",
        "PGUP" => "PageUp",
        "PGDN" => "PageDown",
        "CTRL" => "Control",
        "COMMAND" => "Meta",
        other => other,
    };
    let bare = name.replace('_', "");
    let is_meant = |known: &&str| {
        [*known, known.trim_start_matches("Arrow")].iter().any(|it| it.eq_ignore_ascii_case(&bare))
    };
    NAMED.into_iter().chain(MODIFIERS).find(is_meant)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tools_names_become_the_runners() {
        let names = ["BACK_SPACE", "DOWN", "ARROW_UP", "PAGE_DOWN", "CTRL", "F5", "PAUSE"].map(from_selenium);
        let expected = ["Backspace", "ArrowDown", "ArrowUp", "PageDown", "Control", "F5", ""];
        assert_eq!(names.map(Option::unwrap_or_default), expected);
        let keys = ["KeyA", "Digit1", " ", "NumpadEnter", "+", "AudioVolumeUp"].map(from_puppeteer);
        assert_eq!(keys.map(Option::unwrap_or_default), ["a", "1", "Space", "Enter", "+", ""]);
    }
}
