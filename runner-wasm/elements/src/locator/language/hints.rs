//! What a control's name may gain or lose without saying anything else: a keyboard shortcut, or a tooltip's sentence.

use super::lexicon::{Class, List, Meaning};
use super::meaning::Difference;
use super::records::Title;
use super::terms::{Term, tokens};

pub fn without_hint(name: &str) -> &str {
    without_instruction(without_shortcut(name))
}

/// `City: activate to sort` without what it tells a person to do.
fn without_instruction(name: &str) -> &str {
    let instructs = |at: &usize| {
        let words = tokens(&name[*at..]);
        *at > 0
            && words.len() > 2
            && List::Instructions.has(&words[0])
            && (!words[0].is_ascii() || words[1..3].iter().any(|word| word == "to"))
    };
    name.match_indices([':', '：', ',', '，', '.', '(', '（'])
        .map(|(at, _)| at)
        .find(instructs)
        .map_or(name, |at| name[..at].trim_end())
}

/// `Save (Ctrl+S)`, `Delete [Del]` and `Search ⌘K` without their keys.
fn without_shortcut(name: &str) -> &str {
    let bracketed =
        name.trim_end().strip_suffix([')', ']', '）']).and_then(|open| open.rsplit_once(['(', '[', '（']));
    let split = match bracketed {
        Some((rest, keys)) => Some((rest, keys)).filter(|_| is_chord(keys) || is_key(keys.trim())),
        None => name.rsplit_once(' ').filter(|(_, keys)| is_chord(keys)),
    };
    split.map(|(rest, _)| rest.trim_end()).filter(|rest| !rest.is_empty()).unwrap_or(name)
}

fn is_chord(text: &str) -> bool {
    let words = tokens(text);
    let is_modifier = |word: &String| List::ModifierKeys.has(word);
    let is_held =
        text.contains(['⌘', '⌃', '⌥', '⇧']) || (words.iter().any(is_modifier) && text.contains(['+', '-']));
    is_held && words.iter().all(|word| is_modifier(word) || word.len() == 1 || is_key(word))
}

/// A digit in brackets is a count, and no key.
fn is_key(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let is_function_key = text.strip_prefix('f').is_some_and(|number| number.parse::<u8>().is_ok());
    is_function_key || List::NamedKeys.has(&text) || matches!(text.as_bytes(), [b'a'..=b'z' | b'/' | b'?'])
}

/// Whether one name is a sentence around the other, as "Click to refresh the list" is around "Refresh".
pub fn is_sentence_around(one: &str, other: &str) -> bool {
    let (short, long) = if one.len() < other.len() { (one, other) } else { (other, one) };
    let words = Difference::of(short, long);
    let is_sentence = tokens(long)
        .iter()
        .any(|word| Meaning::of(word) == Some(Meaning::Filler) || List::Instructions.has(word));
    let is_irreversible = words.old.iter().any(|term| term.meaning.is_irreversible());
    let says_no_more = |term: &Term| match term.meaning {
        _ if List::Instructions.has(&term.word) => true,
        Meaning::Item | Meaning::Old => true,
        Meaning::And => !is_irreversible,
        meaning if meaning.widens() || List::Rehearsals.has(&term.word) => false,
        Meaning::Unknown => !words.old.iter().any(|term| term.meaning.harms() || term.meaning.spends()),
        meaning => !meaning.is_verb() && meaning.class() != Class::Number && !is_irreversible,
    };
    is_sentence
        && words.lost.is_empty()
        && words.gained.iter().all(says_no_more)
        && !Title::new(long).sets_off_a_name()
}
