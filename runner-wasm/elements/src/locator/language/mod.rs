//! What texts say: whether two are the same, what an action does, and which cells identify a record.

pub mod cells;
pub mod counts;
pub mod lexicon;
pub mod meaning;
pub mod records;
pub mod terms;

use crate::text::normalise;

/// A text without anything that a reader passes over: case, spacing, pictographs, and marks at either end such as
/// a label's colon. A text of symbols alone, such as `×`, keeps them.
pub fn fold(text: &str) -> String {
    let mut folded = if text.is_ascii() { text.to_ascii_lowercase() } else { normalise(text) };
    folded.retain(|character| !character.is_whitespace());
    if !folded.contains(char::is_alphanumeric) {
        return folded;
    }
    folded.retain(|character| !is_pictograph(character));
    let mut core = folded.trim_matches([':', '*', '…', '.', '。', '!', '›', '»', '‹', '«', '·', '•']);
    if let Some(rest) =
        core.strip_prefix(['+', '<', '×']).filter(|rest| rest.starts_with(char::is_alphabetic))
    {
        core = rest;
    }
    let number = core.strip_prefix('#').filter(|rest| rest.bytes().all(|byte| byte.is_ascii_digit()));
    number.unwrap_or(core).trim_end_matches('>').to_owned()
}

pub fn same(one: &str, other: &str) -> bool {
    one == other || fold(one) == fold(other)
}

/// Arrows, shapes, dingbats and emoji. Stars are left out, since a row of them is a rating.
fn is_pictograph(character: char) -> bool {
    matches!(character,
        '\u{2190}'..='\u{21ff}' | '\u{2300}'..='\u{23ff}' | '\u{25a0}'..='\u{2604}' | '\u{2607}'..='\u{27bf}'
        | '\u{2b00}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}'
    )
}

pub fn is_han(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{9fff}')
}

pub fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

pub fn digits(text: &str) -> String {
    text.matches(char::is_numeric).collect()
}

/// Whether `word` is one of the space-separated `words`.
pub fn among(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|each| each == word)
}

/// Short enough to be a name or a caption, and no sentence.
pub fn is_brief(text: &str) -> bool {
    let han = text.chars().filter(|&character| is_han(character)).count();
    let words = text.split_whitespace().count();
    let is_sentence = text.ends_with(['。', '！', '!']) || (words > 3 && text.ends_with('.'));
    words <= 6 && han <= 16 && text.len() <= 72 && !is_sentence
}
