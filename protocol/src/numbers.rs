//! Finds a text in another without cutting a number, so that `88.50` is not found in `188.50`.
//!
//! `whole` in the Playwright export's helpers has the same rules.

const POINTS: [char; 2] = ['.', '．'];
const MINUS_SIGNS: [char; 3] = ['-', '−', '－'];
const CURRENCY_SIGNS: [char; 5] = ['$', '¥', '￥', '€', '£'];

/// Whether `text` has `part` at a place where a number that `part` begins or ends with does not go on.
pub fn contains_whole(text: &str, part: &str) -> bool {
    let starts_with_number = part.strip_prefix(CURRENCY_SIGNS).unwrap_or(part).starts_with(is_digit);
    let ends_with_number = part.ends_with(is_digit);
    occurrences(text, part).any(|start| {
        let (before, from) = text.split_at(start);
        let is_cut = (starts_with_number && (ends_with_minus(before) || continues_before(before, from)))
            || (ends_with_number && continues_after(&from[part.len()..]));
        !is_cut
    })
}

/// Where `part` begins, overlaps included, in linear time (Knuth-Morris-Pratt). `str::match_indices` skips overlaps,
/// and so would miss the whole `1 1` in `11 1 1`.
fn occurrences<'a>(text: &'a str, part: &'a str) -> impl Iterator<Item = usize> + 'a {
    let part = part.as_bytes();
    let extend = move |borders: &[usize], mut matched: usize, byte: u8| {
        while matched > 0 && part.get(matched) != Some(&byte) {
            matched = borders[matched - 1];
        }
        matched + usize::from(part.get(matched) == Some(&byte))
    };
    let mut borders = vec![0; part.len()];
    for index in 1..part.len() {
        borders[index] = extend(&borders, borders[index - 1], part[index]);
    }
    let mut matched = 0;
    let ends = text.bytes().enumerate().filter_map(move |(index, byte)| {
        matched = extend(&borders, matched, byte);
        (!part.is_empty() && matched == part.len()).then(|| index + 1 - matched)
    });
    part.is_empty().then_some(0).into_iter().chain(ends)
}

fn is_digit(character: char) -> bool {
    matches!(character, '0'..='9' | '０'..='９')
}

/// A comma is part of a number only before exactly three digits. Any other separates the items of a list.
fn starts_with_thousands(text: &str) -> bool {
    text.chars().take(4).take_while(|&character| is_digit(character)).count() == 3
}

fn continues_before(before: &str, from: &str) -> bool {
    let is_joined = |rest: &str| from.starts_with(is_digit) && rest.ends_with(is_digit);
    is_joined(before)
        || before.strip_suffix(POINTS).is_some_and(is_joined)
        || (before.strip_suffix(',').is_some_and(is_joined) && starts_with_thousands(from))
}

fn continues_after(after: &str) -> bool {
    after.strip_prefix(POINTS).unwrap_or(after).starts_with(is_digit)
        || after.strip_prefix(',').is_some_and(starts_with_thousands)
}

/// The dash in `A-17`, `2027-01-07` or `10%-20%` is a hyphen.
fn ends_with_minus(before: &str) -> bool {
    let before = before.strip_suffix(CURRENCY_SIGNS).unwrap_or(before);
    let Some(mut earlier) = before.strip_suffix(MINUS_SIGNS).map(|rest| rest.chars().rev()) else {
        return false;
    };
    let is_hyphen = earlier.next().is_some_and(|last| {
        let is_unit = !last.is_whitespace() && earlier.next().is_some_and(is_digit);
        last.is_ascii_alphabetic() || is_digit(last) || is_unit
    });
    !is_hyphen
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn the_examples_that_the_playwright_export_shares_hold() {
        let examples: Vec<(String, String, bool)> =
            serde_json::from_str(include_str!("../../tests/fixtures/whole-numbers.json")).unwrap();
        for (text, part, is_found) in examples {
            assert_eq!(contains_whole(&text, &part), is_found, "{part} in {text}");
        }
    }

    #[test]
    fn a_text_of_nothing_but_near_misses_is_read_once() {
        assert!(!contains_whole(&"1".repeat(1_000_000), &"1".repeat(100_000)));
    }

    const NUMBER: &str = r"-?[1-3]{1,3}(,[0-1]{3})?(\.[0-2]{1,2})?";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_number_is_found_only_in_itself(
            shown in NUMBER,
            wanted in NUMBER,
            label in "(Total: |合计|¥|No\\.|)",
            unit in "(元|\\.|, paid|%|)",
        ) {
            let text = format!("{label}{shown}{unit}");
            prop_assert!(contains_whole(&text, &shown) && contains_whole(&text, &text));
            prop_assert_eq!(contains_whole(&text, &wanted), wanted == shown);
        }

        #[test]
        fn no_shorter_number_is_found_in_a_number(shown in NUMBER, start in 0..4usize, length in 1..8usize) {
            let part: String = shown.chars().skip(start).take(length).collect();
            if part != shown && part.starts_with(is_digit) && part.ends_with(is_digit) {
                prop_assert!(!contains_whole(&shown, &part));
            }
        }

        #[test]
        fn words_are_found_as_they_always_were(text in "[ab茶1 .-]{0,12}", part in "[ab茶 .-]{0,3}") {
            prop_assert_eq!(contains_whole(&text, &part), text.contains(&part));
        }

        #[test]
        fn every_occurrence_is_seen(text in "[a茶]{0,12}", part in "[a茶]{1,4}") {
            let starts = text.char_indices().map(|(at, _)| at).filter(|&at| text[at..].starts_with(&part));
            prop_assert_eq!(occurrences(&text, &part).collect::<Vec<_>>(), starts.collect::<Vec<_>>());
        }
    }
}
