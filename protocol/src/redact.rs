//! Finds secrets in text, in the forms in which pages echo them.

use std::ops::Range;

use crate::{MASK, PlainSecret};

/// A shorter secret, such as `admin`, is too likely to be part of ordinary text: it counts only as a whole value.
const LONG_SECRET_CHARS: usize = 8;

#[derive(Clone, Default)]
pub struct Redactor {
    forms: Vec<Form>,
}

#[derive(Clone)]
struct Form {
    text: String,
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
        self.forms.extend(texts.map(|text| Form { text, secret, is_long: is_long(plain) }));
    }

    /// For text without its spacing. A secret of digits is left out: every pager and calendar spells `12345678`.
    pub fn unspaced(&self, is_spacing: fn(char) -> bool) -> Self {
        let is_distinctive =
            |form: &&Form| form.is_long && !form.text.bytes().all(|byte| byte.is_ascii_digit());
        let unspace = |form: &Form| Form { text: form.text.replace(is_spacing, ""), ..form.clone() };
        let forms = self.forms.iter().filter(is_distinctive).map(unspace);
        Self { forms: forms.filter(|form| is_long(&form.text)).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.forms.is_empty()
    }

    /// Every secret in `text`, in order. Secrets that overlap come back as one.
    pub fn find(&self, text: &str) -> Vec<Occurrence> {
        let mut found: Vec<_> = self.forms.iter().flat_map(|form| form.occurrences(text)).collect();
        found.sort_unstable_by_key(|each| (each.range.start, usize::MAX - each.range.end));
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
        self.forms.iter().any(|form| form.occurrences(text).next().is_some())
    }

    pub fn redact(&self, text: &str) -> String {
        let mut redacted = text.to_owned();
        self.redact_in_place(&mut redacted);
        redacted
    }

    pub fn redact_in_place(&self, text: &mut String) {
        for occurrence in self.find(text).into_iter().rev() {
            text.replace_range(occurrence.range, MASK);
        }
    }
}

impl Form {
    fn occurrences(&self, text: &str) -> impl Iterator<Item = Occurrence> {
        // Most texts are shorter than the secret, and setting a search up costs more than running it.
        let search = (text.len() >= self.text.len()).then(|| text.match_indices(&self.text));
        (search.into_iter().flatten())
            .map(|(start, found)| start..start + found.len())
            .filter(|range| self.is_long || is_whole_value(&text[..range.start], &text[range.end..]))
            .map(|range| Occurrence { range, secret: self.secret })
    }
}

pub fn is_long(plain: &str) -> bool {
    plain.chars().count() >= LONG_SECRET_CHARS
}

/// Whether what lies between `before` and `after` is all of a text, a quoted string or a URL parameter's value.
fn is_whole_value(before: &str, after: &str) -> bool {
    let is_alone = before.trim().is_empty() && after.trim().is_empty();
    let is_quoted = before.ends_with('"') && (after.starts_with('"') || after.starts_with("\\\""));
    let is_parameter = before.ends_with('=') && (after.is_empty() || after.starts_with(['&', '#', ' ']));
    is_alone || is_quoted || is_parameter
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
    for (keep, space) in URL_ENCODERS {
        forms.push(percent_encode(plain, keep).replace("%20", space));
    }
    forms.sort_unstable();
    forms.dedup();
    forms
}

/// The punctuation that each encoder leaves alone, and how it writes a space.
const URL_ENCODERS: [(&str, &str); 7] = [
    ("-_.!~*'()", "%20"),                     // encodeURIComponent
    ("-_.*", "+"),                            // a submitted form, and URLSearchParams
    ("-_.~", "%20"),                          // RFC 3986, as servers write it
    ("-_.~", "+"),                            // the same in a query
    ("-_.!~*'();/?:@&=+$,#", "%20"),          // encodeURI
    ("!#$%&()*+,-./:;=?@[\\]^_`{|}~", "%20"), // Chrome, for text joined to a query
    ("!#$%&'()*+,-./:;=?@[]_~", "%20"),       // Chrome, for text joined to a path
];

fn percent_encode(plain: &str, keep: &str) -> String {
    let encode = |byte: u8| match char::from(byte) {
        c if c.is_ascii_alphanumeric() || keep.contains(c) => c.to_string(),
        _ => format!("%{byte:02X}"),
    };
    plain.bytes().map(encode).collect()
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
    fn a_short_secret_is_masked_only_as_a_whole_value() {
        assert_eq!(redact(&["admin"], " admin "), " •••••• ");
        assert_eq!(
            redact(&["admin"], "/admin/login?pw=admin&next=admins"),
            "/admin/login?pw=••••••&next=admins"
        );
        assert_eq!(redact(&["admin"], r#"{"pw":"admin"}"#), r#"{"pw":"••••••"}"#);
        assert_eq!(redact(&["admin"], "Shop admin tools"), "Shop admin tools");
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
