//! Finds secrets in text, in any letter case and in the forms in which pages echo them.

use std::ops::Range;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{MASK, PlainSecret};

/// A shorter secret is too likely to be part of another word or number, so it counts only as a whole word.
const LONG_SECRET_CHARS: usize = 8;

#[derive(Clone, Default)]
pub struct Redactor {
    forms: Vec<Form>,
}

#[derive(Clone)]
struct Form {
    text: String,
    folded: String,
    secret: usize,
    is_long: bool,
}

/// Where a secret stands in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub range: Range<usize>,
    /// An index into the secrets that the redactor was made with.
    pub secret: usize,
}

impl Redactor {
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a PlainSecret>) -> Self {
        let mut redactor = Self::default();
        for (secret, plain) in secrets.into_iter().map(PlainSecret::expose).enumerate() {
            redactor.add(secret, plain);
        }
        redactor
    }

    /// `secret` is what its occurrences are numbered with.
    pub fn add(&mut self, secret: usize, plain: &str) {
        let texts = echoed_forms(plain).into_iter().filter(|text| !text.trim().is_empty());
        self.forms.extend(texts.map(|text| Form::new(text, secret, is_long(plain))));
    }

    /// For text without its spacing. A secret of digits is left out: every pager and calendar spells `12345678`.
    pub fn unspaced(&self, is_spacing: fn(char) -> bool) -> Self {
        let is_distinctive =
            |form: &&Form| form.is_long && !form.text.bytes().all(|byte| byte.is_ascii_digit());
        let unspace = |form: &Form| Form::new(form.text.replace(is_spacing, ""), form.secret, true);
        let forms = self.forms.iter().filter(is_distinctive).map(unspace);
        Self { forms: forms.filter(|form| is_long(&form.text)).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.forms.is_empty()
    }

    /// Every secret in `text`, in order. Secrets that overlap come back as one: the longest, or the one spelt as there.
    pub fn find(&self, text: &str) -> Vec<Occurrence> {
        // Most texts are shorter than the secret, and setting a search up costs more than running it.
        if self.forms.iter().all(|form| text.len() < form.text.len()) {
            return Vec::new();
        }
        let folded = fold(text);
        let mut found: Vec<_> =
            self.forms.iter().flat_map(|form| form.ranges(&folded).map(move |range| (range, form))).collect();
        found.sort_by_key(|(range, form)| {
            (range.start, usize::MAX - range.end, text[range.clone()] != form.text)
        });
        let mut found: Vec<_> =
            found.into_iter().map(|(range, form)| Occurrence { range, secret: form.secret }).collect();
        found.dedup_by(|next, kept| {
            let overlaps = next.range.start < kept.range.end;
            if overlaps {
                kept.range.end = kept.range.end.max(next.range.end);
            }
            overlaps
        });
        found
    }

    pub fn holds_secret(&self, text: &str) -> bool {
        !self.find(text).is_empty()
    }

    pub fn redact(&self, text: &str) -> String {
        self.replace(text, |_| MASK)
    }

    pub fn redact_in_place(&self, text: &mut String) {
        if self.holds_secret(text) {
            *text = self.redact(text);
        }
    }

    /// `stand_in` is given each secret's number.
    pub fn replace<'a>(&self, text: &str, stand_in: impl Fn(usize) -> &'a str) -> String {
        splice(text, self.find(text).into_iter().map(|found| (found.range, stand_in(found.secret))))
    }
}

/// `text` with some of its ranges, given in order, replaced.
pub(crate) fn splice<'a>(text: &str, changes: impl Iterator<Item = (Range<usize>, &'a str)>) -> String {
    let (mut spliced, mut done) = (String::new(), 0);
    for (range, replacement) in changes {
        spliced.extend([&text[done..range.start], replacement]);
        done = range.end;
    }
    spliced + &text[done..]
}

impl Form {
    fn new(text: String, secret: usize, is_long: bool) -> Self {
        Self { folded: fold(&text), text, secret, is_long }
    }

    fn ranges(&self, folded: &str) -> impl Iterator<Item = Range<usize>> {
        (folded.match_indices(&self.folded)).map(|(start, found)| start..start + found.len()).filter(
            |range| {
                if self.is_long { !self.is_in_a_number(folded, range) } else { is_whole_word(folded, range) }
            },
        )
    }

    /// As `12345678` is in a phone number.
    fn is_in_a_number(&self, text: &str, range: &Range<usize>) -> bool {
        let (before, is_digit) = (&text[..range.start], |c: char| c.is_ascii_digit());
        self.text.chars().all(is_digit)
            && ((before.ends_with(is_digit) && !ends_in_escape(before))
                || text[range.end..].starts_with(is_digit))
    }
}

/// In lower case, with every character at the offset that it had.
fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let lower =
        |c: char| c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c);
    text.chars().map(lower).collect()
}

pub fn is_long(plain: &str) -> bool {
    plain.chars().count() >= LONG_SECRET_CHARS
}

/// Chinese puts no space around a word, so only digits and letters that have a case go on with one.
fn is_whole_word(text: &str, range: &Range<usize>) -> bool {
    let (before, found, after) = (&text[..range.start], &text[range.clone()], &text[range.end..]);
    let is_of_word = |c: char| c.is_numeric() || c.is_lowercase() || c.is_uppercase();
    let goes_on_before =
        before.ends_with(is_of_word) && found.starts_with(is_of_word) && !ends_in_escape(before);
    !(goes_on_before || (found.ends_with(is_of_word) && after.starts_with(is_of_word)))
}

/// As `%20`, `\n` and `\u7801` are.
fn ends_in_escape(text: &str) -> bool {
    let is_hex = |digits: &[u8]| digits.iter().all(u8::is_ascii_hexdigit);
    match text.as_bytes() {
        [.., b'\\', b'n' | b'r' | b't'] => true,
        [.., b'%', one, two] => is_hex(&[*one, *two]),
        [.., b'\\', b'u', one, two, three, four] => is_hex(&[*one, *two, *three, *four]),
        _ => false,
    }
}

fn echoed_forms(plain: &str) -> Vec<String> {
    let json = serde_json::to_string(plain).expect("a string serialises");
    let json = json[1..json.len() - 1].to_owned();
    let mut forms = vec![
        plain.to_owned(),
        plain.split_whitespace().collect::<Vec<_>>().join(" "),
        ascii_only_json(&json),
        json.replace('/', "\\/"),
        json,
    ];
    for (escaped, space) in &URL_ENCODERS {
        forms.push(utf8_percent_encode(plain, escaped).to_string().replace("%20", space));
    }
    forms.sort_unstable();
    forms.dedup();
    forms
}

/// The punctuation that each encoder leaves alone, and how it writes a space.
static URL_ENCODERS: [(AsciiSet, &str); 7] = [
    (keeping(b"-_.!~*'()"), "%20"),                     // encodeURIComponent
    (keeping(b"-_.*"), "+"),                            // a submitted form, and URLSearchParams
    (keeping(b"-_.~"), "%20"),                          // RFC 3986, as servers write it
    (keeping(b"-_.~"), "+"),                            // the same in a query
    (keeping(b"-_.!~*'();/?:@&=+$,#"), "%20"),          // encodeURI
    (keeping(b"!#$%&()*+,-./:;=?@[\\]^_`{|}~"), "%20"), // Chrome, for text joined to a query
    (keeping(b"!#$%&'()*+,-./:;=?@[]_~"), "%20"),       // Chrome, for text joined to a path
];

const fn keeping(punctuation: &[u8]) -> AsciiSet {
    match punctuation {
        [] => NON_ALPHANUMERIC.union(AsciiSet::EMPTY),
        [first, rest @ ..] => keeping(rest).remove(*first),
    }
}

fn ascii_only_json(json: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    json.encode_utf16().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn redact(secrets: &[&str], text: &str) -> String {
        let secrets: Vec<_> = secrets.iter().map(|secret| PlainSecret::new(*secret)).collect();
        Redactor::new(&secrets).redact(text)
    }

    #[test]
    fn a_long_secret_is_masked_in_every_form_that_pages_echo() {
        let secret = "p@ss \"wörd\"/1";
        for form in [
            secret,
            "p%40ss%20%22w%C3%B6rd%22%2F1",
            "p%40ss+%22w%C3%B6rd%22%2F1",
            "p@ss%20%22w%C3%B6rd%22/1",
            r#"p@ss \"wörd\"/1"#,
            r#"p@ss \"w\u00f6rd\"/1"#,
        ] {
            assert_eq!(redact(&[secret], &format!("<{form}>")), "<••••••>", "{form}");
        }
    }

    #[test]
    fn a_short_secret_is_masked_as_a_whole_word_in_any_letter_case() {
        for text in
            ["Code * accepted", "验证码*已发送", "/verify/*?a", "code%20*", r"a\n*", r"\u7801*", "row_*."]
        {
            for echo in ["X7K2P9", "x7k2p9"] {
                assert_eq!(redact(&["X7K2P9"], &text.replace('*', echo)), text.replace('*', MASK));
            }
        }
        assert_eq!(redact(&["482913"], "14829130 a482913 482913x"), "14829130 a482913 482913x");
        assert_eq!(redact(&["Ключ7"], "İ КЛЮЧ7"), "İ ••••••");
    }

    #[test]
    fn a_long_number_is_no_secret_inside_a_longer_one() {
        assert_eq!(
            redact(&["48291375"], "13848291375 PIN48291375 a%2048291375"),
            "13848291375 PIN•••••• a%20••••••"
        );
    }

    #[test]
    fn of_secrets_that_differ_only_in_case_the_one_spelt_so_is_found() {
        let redactor = Redactor::new(&["Tulip7", "tulip7"].map(PlainSecret::new));
        assert_eq!(redactor.replace("tulip7 Tulip7", |secret| ["first", "second"][secret]), "second first");
    }

    #[test]
    fn overlapping_secrets_leave_no_part_showing() {
        assert_eq!(redact(&["abcdefgh", "efghijkl"], "1abcdefghijkl2"), "1••••••2");
    }

    #[test]
    fn an_empty_secret_masks_nothing() {
        assert_eq!(redact(&["", "  "], "a  b"), "a  b");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_long_secret_never_survives(secret in "[ab%\"密]{8,12}", around in prop::collection::vec("[ab%\" ]{0,6}", 2..5)) {
            prop_assert!(!redact(&[&secret], &around.join(&secret)).contains(&secret));
        }
    }
}
