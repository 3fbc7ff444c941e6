//! Keeping replies within what clients pass on to their model. Sizes are bytes of JSON.

use serde::Serialize;

pub(super) fn size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

pub(super) fn clipped(text: &str, max_bytes: usize) -> String {
    let mut bytes = 0;
    let overflow = text.char_indices().find(|(_, character)| {
        bytes += size(character) - 2;
        bytes > max_bytes
    });
    overflow.map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

pub(super) fn clip<'a>(texts: impl IntoIterator<Item = &'a mut String>, max_bytes: usize) {
    texts.into_iter().for_each(|text| *text = clipped(text, max_bytes));
}

/// The first items that fit, and at least one.
pub(super) fn fitting<T: Serialize>(items: impl IntoIterator<Item = T>, max_bytes: usize) -> Vec<T> {
    let mut bytes = 0;
    let fits = |item: &T| {
        let is_first = bytes == 0;
        bytes += size(item) + 1;
        is_first || bytes <= max_bytes
    };
    items.into_iter().take_while(fits).collect()
}

/// The first whole lines that fit.
pub(super) fn first_lines(text: &str, max_bytes: usize) -> String {
    let mut bytes = 0;
    let fits = |line: &&str| {
        // The two bytes of the quotes stand for those of the escaped line break.
        bytes += size(line);
        bytes <= max_bytes
    };
    text.lines().take_while(fits).collect::<Vec<_>>().join("\n")
}
