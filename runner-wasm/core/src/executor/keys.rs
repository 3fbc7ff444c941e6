//! Key names and chords, on a US keyboard.

use crate::host::{Input, Key};

const SHIFT: u8 = 8;

/// Name, code, key code and bit.
const MODIFIERS: [(&str, &str, u8, u8); 4] = [
    ("Alt", "AltLeft", 18, 1),
    ("Control", "ControlLeft", 17, 2),
    ("Meta", "MetaLeft", 91, 4),
    ("Shift", "ShiftLeft", 16, SHIFT),
];

const NAMED: [(&str, u8); 15] = [
    ("Backspace", 8),
    ("Tab", 9),
    ("Enter", 13),
    ("Escape", 27),
    ("PageUp", 33),
    ("PageDown", 34),
    ("End", 35),
    ("Home", 36),
    ("ArrowLeft", 37),
    ("ArrowUp", 38),
    ("ArrowRight", 39),
    ("ArrowDown", 40),
    ("Insert", 45),
    ("Delete", 46),
    ("ContextMenu", 93),
];

const ALIASES: [(&str, &str); 12] = [
    ("Ctrl", "Control"),
    ("Cmd", "Meta"),
    ("Command", "Meta"),
    ("Option", "Alt"),
    ("Esc", "Escape"),
    ("Return", "Enter"),
    ("Del", "Delete"),
    ("Up", "ArrowUp"),
    ("Down", "ArrowDown"),
    ("Left", "ArrowLeft"),
    ("Right", "ArrowRight"),
    ("Space", " "),
];

/// Plain and shifted character, code and key code.
const PUNCTUATION: [(char, char, &str, u8); 12] = [
    (' ', ' ', "Space", 32),
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

/// The presses and releases for a chord such as `Control+Shift+U`. The error names the key at fault.
pub fn chord(text: &str) -> Result<Vec<Input>, String> {
    let (held, last) = match text.strip_suffix('+') {
        Some(rest) if rest.is_empty() || rest.ends_with('+') => (rest.trim_end_matches('+'), "+"),
        _ => text.rsplit_once('+').unwrap_or(("", text)),
    };
    let mut keys = Vec::new();
    let mut modifiers = 0;
    for name in held.split('+').filter(|name| !name.is_empty()) {
        let key = modifier(canonical(name), modifiers).ok_or_else(|| name.to_owned())?;
        modifiers = key.modifiers;
        keys.push(key);
    }
    keys.push(main_key(canonical(last), modifiers).ok_or_else(|| last.to_owned())?);

    let releases = keys.iter().rev().map(|key| {
        let own_bit = MODIFIERS.iter().find(|(name, ..)| *name == key.key).map_or(0, |(.., bit)| *bit);
        Input::KeyUp(Key { modifiers: key.modifiers & !own_bit, ..key.clone() })
    });
    Ok(keys.iter().cloned().map(Input::KeyDown).chain(releases).collect())
}

pub fn is_chord(text: &str) -> bool {
    chord(text).is_ok()
}

pub fn types_a_character(inputs: &[Input]) -> bool {
    inputs.iter().any(|input| matches!(input, Input::KeyDown(key) if !key.text.trim().is_empty()))
}

/// What typing one character sends. A tab is inserted, since its key would move the focus.
pub fn typing(character: char) -> Vec<Input> {
    let key = match character {
        '\t' => return vec![Input::InsertText("\t".into())],
        '\n' => named("Enter", 0).expect("Enter is a named key"),
        character => printable(character),
    };
    vec![Input::KeyDown(key.clone()), Input::KeyUp(key)]
}

fn canonical(name: &str) -> &str {
    let name = if name == " " { name } else { name.trim() };
    ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name)).map_or(name, |(_, proper)| proper)
}

fn silent(key: &str, code: &str, key_code: u8, modifiers: u8) -> Key {
    Key { key: key.into(), code: code.into(), key_code, text: String::new(), modifiers }
}

fn modifier(name: &str, held: u8) -> Option<Key> {
    let (name, code, key_code, bit) =
        MODIFIERS.into_iter().find(|(each, ..)| each.eq_ignore_ascii_case(name))?;
    Some(silent(name, code, key_code, held | bit))
}

fn named(name: &str, modifiers: u8) -> Option<Key> {
    if let Some(number @ 1..=12) = name.strip_prefix(['F', 'f']).and_then(|number| number.parse::<u8>().ok())
    {
        let name = format!("F{number}");
        return Some(silent(&name, &name, 111 + number, modifiers));
    }
    let (name, key_code) = NAMED.into_iter().find(|(each, _)| each.eq_ignore_ascii_case(name))?;
    let types_a_break = name == "Enter" && modifiers & !SHIFT == 0;
    Some(Key {
        text: if types_a_break { "\r".into() } else { String::new() },
        ..silent(name, name, key_code, modifiers)
    })
}

fn main_key(name: &str, modifiers: u8) -> Option<Key> {
    let mut characters = name.chars();
    let (Some(character), None) = (characters.next(), characters.next()) else {
        return named(name, modifiers).or_else(|| modifier(name, modifiers));
    };
    // In a chord, the letter names the key: Control+A has no Shift in it.
    let character = match modifiers {
        0 => character,
        _ if modifiers & SHIFT == 0 => character.to_ascii_lowercase(),
        _ => shifted(character),
    };
    let key = printable(character);
    let text = if modifiers & !SHIFT == 0 { key.text.clone() } else { String::new() };
    Some(Key { text, modifiers: key.modifiers | modifiers, ..key })
}

fn shifted(character: char) -> char {
    let from_digit = character.to_digit(10).and_then(|digit| SHIFTED_DIGITS.chars().nth(digit as usize));
    let from_punctuation =
        || PUNCTUATION.iter().find(|(plain, ..)| *plain == character).map(|(_, shifted, ..)| *shifted);
    from_digit.or_else(from_punctuation).unwrap_or(character.to_ascii_uppercase())
}

fn printable(character: char) -> Key {
    let upper = character.to_ascii_uppercase();
    let punctuation = PUNCTUATION.iter().find(|(plain, shifted, ..)| [plain, shifted].contains(&&character));
    let (code, key_code, needs_shift) = match (character, SHIFTED_DIGITS.find(character), punctuation) {
        ('a'..='z' | 'A'..='Z', ..) => (format!("Key{upper}"), upper as u8, character == upper),
        ('0'..='9', ..) => (format!("Digit{character}"), character as u8, false),
        (_, Some(digit), _) => (format!("Digit{digit}"), b'0' + digit as u8, true),
        (_, _, Some((plain, _, code, key_code))) => ((*code).to_owned(), *key_code, *plain != character),
        _ => (String::new(), 0, false),
    };
    let text = character.to_string();
    Key { key: text.clone(), code, key_code, text, modifiers: if needs_shift { SHIFT } else { 0 } }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn presses(text: &str) -> Vec<(String, String, String, u8)> {
        let down = |input| match input {
            Input::KeyDown(Key { key, code, text, modifiers, .. }) => Some((key, code, text, modifiers)),
            _ => None,
        };
        chord(text).unwrap().into_iter().filter_map(down).collect()
    }

    fn key(key: &str, code: &str, text: &str, modifiers: u8) -> (String, String, String, u8) {
        (key.into(), code.into(), text.into(), modifiers)
    }

    #[test]
    fn a_chord_holds_its_modifiers_and_types_nothing() {
        let expected = [
            key("Control", "ControlLeft", "", 2),
            key("Shift", "ShiftLeft", "", 10),
            key("U", "KeyU", "", 10),
        ];
        assert_eq!(presses("Control+Shift+U"), expected);
        assert_eq!(presses("ctrl + A")[1], key("a", "KeyA", "", 2));
    }

    #[test]
    fn single_keys_type_their_text() {
        assert_eq!(presses("enter"), [key("Enter", "Enter", "\r", 0)]);
        assert_eq!(presses("Space"), [key(" ", "Space", " ", 0)]);
        assert_eq!(presses("+"), [key("+", "Equal", "+", 8)]);
        assert_eq!(presses("Shift+2")[1], key("@", "Digit2", "@", 8));
        assert_eq!(presses("F"), [key("F", "KeyF", "F", 8)]);
    }

    #[test]
    fn an_unknown_key_is_named() {
        assert_eq!(chord("Control+Banana").err().unwrap(), "Banana");
        assert_eq!(chord("Hyper+A").err().unwrap(), "Hyper");
    }
}
