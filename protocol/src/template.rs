//! Text with `{{name}}` references in it.
//!
//! `{{name}}` is a variable, `{{$unique}}` a generated value and `{{secret:NAME}}` a secret. `{{totp:NAME}}` is the
//! one-time code whose seed is that secret. `{{{{` stands for a literal `{{`. Braces around anything that is not a name are ordinary text.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::MASK;
use crate::date::{self, RelativeDate};

const SECRET_PREFIX: &str = "secret:";
const CODE_PREFIX: &str = "totp:";
const MAX_NAME_BYTES: usize = 128;

/// The generated values besides dates. `{{$unique:a}}` and `{{$unique:b}}` differ, and each stays the same within a case.
pub const GENERATORS: [&str; 4] = ["unique", "digits", "uuid", "timestamp"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Template(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference<'a> {
    Variable(&'a str),
    /// The generator's name, and its label if it has one, as in `unique:order`.
    Generated(&'a str),
    Secret(&'a str),
    /// A one-time code, by the name of the secret that is its seed.
    Code(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Piece<'a> {
    Text(&'a str),
    Reference(Reference<'a>),
}

impl Template {
    /// Takes `source` as written, references included.
    pub fn new(source: impl Into<String>) -> Self {
        Self(source.into())
    }

    /// A template that expands to exactly `text`.
    pub fn literal(text: &str) -> Self {
        Self(text.replace("{{", "{{{{"))
    }

    /// A template for `text` with some of its ranges, given in order, replaced by template source.
    pub fn spliced(text: &str, replacements: impl Iterator<Item = (Range<usize>, String)>) -> Self {
        let (mut source, mut done) = (String::new(), 0);
        for (range, replacement) in replacements {
            source += &Self::literal(&text[done..range.start]).0;
            source += &replacement;
            done = range.end;
        }
        Self(source + &Self::literal(&text[done..]).0)
    }

    pub fn source(&self) -> &str {
        &self.0
    }

    pub(crate) fn source_mut(&mut self) -> &mut String {
        &mut self.0
    }

    /// What it needs. A one-time code is given as its seed, so that every rule for secrets holds for it.
    pub fn references(&self) -> impl Iterator<Item = Reference<'_>> {
        self.written_references().map(|reference| reference.secret().map_or(reference, Reference::Secret))
    }

    fn written_references(&self) -> impl Iterator<Item = Reference<'_>> {
        self.pieces().filter_map(|piece| match piece {
            Piece::Reference(reference) => Some(reference),
            Piece::Text(_) => None,
        })
    }

    /// The names of the secrets that its one-time codes are made from.
    pub fn seeds(&self) -> impl Iterator<Item = &str> {
        self.pieces().filter_map(|piece| match piece {
            Piece::Reference(Reference::Code(name)) => Some(name),
            _ => None,
        })
    }

    /// Where in its source its references and its escaped braces are.
    pub(crate) fn reference_ranges(&self) -> Vec<Range<usize>> {
        let (mut ranges, mut start) = (Vec::new(), 0);
        while let Some((piece, length)) = next_piece(&self.0[start..]) {
            if matches!(piece, Piece::Reference(_) | Piece::Text("{{")) {
                ranges.push(start..start + length);
            }
            start += length;
        }
        ranges
    }

    /// Replaces each reference with what `look_up` gives for it.
    pub fn expand<E>(
        &self,
        mut look_up: impl FnMut(Reference<'_>) -> Result<String, E>,
    ) -> Result<String, E> {
        self.pieces()
            .map(|piece| match piece {
                Piece::Text(text) => Ok(text.to_owned()),
                Piece::Reference(reference) => look_up(reference),
            })
            .collect()
    }

    /// Rewrites the text between references. `rewrite` gets plain text, and returns a template.
    pub fn map_text(&self, mut rewrite: impl FnMut(&str) -> Template) -> Template {
        let mut source = String::new();
        let mut text = String::new();
        for piece in self.pieces() {
            match piece {
                Piece::Text(more) => text.push_str(more),
                Piece::Reference(reference) => {
                    source += &format!("{}{reference}", rewrite(&text).0);
                    text.clear();
                }
            }
        }
        Template(source + &rewrite(&text).0)
    }

    pub fn map_references<'a>(&'a self, rewrite: impl Fn(Reference<'a>) -> Reference<'a>) -> Template {
        let source = self.pieces().map(|piece| match piece {
            Piece::Text(text) => Template::literal(text).0,
            Piece::Reference(Reference::Code(seed)) => match rewrite(Reference::Secret(seed)) {
                Reference::Secret(name) => Reference::Code(name).to_string(),
                _ => Reference::Code(seed).to_string(),
            },
            Piece::Reference(reference) => rewrite(reference).to_string(),
        });
        Template(source.collect())
    }

    /// Replaces each reference for which `replace` gives a template.
    pub fn substitute(&self, mut replace: impl FnMut(Reference<'_>) -> Option<Template>) -> Template {
        let replacements: Vec<_> = self.written_references().map(&mut replace).collect();
        if replacements.iter().all(Option::is_none) {
            return self.clone();
        }
        let (mut replacements, mut source, mut text) = (replacements.iter(), String::new(), String::new());
        let mut push = |piece: Piece<'_>| match piece {
            Piece::Text(more) => text.push_str(more),
            // Text is escaped only once it is whole, since a brace may meet one from the next piece.
            Piece::Reference(it) => source += &format!("{}{it}", Self::literal(&std::mem::take(&mut text)).0),
        };
        for piece in self.pieces() {
            let is_reference = matches!(piece, Piece::Reference(_));
            match is_reference.then(|| replacements.next()?.as_ref()).flatten() {
                Some(replacement) => replacement.pieces().for_each(&mut push),
                None => push(piece),
            }
        }
        Template(source + &Self::literal(&text).0)
    }

    fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let mut rest = self.0.as_str();
        std::iter::from_fn(move || {
            let (piece, length) = next_piece(rest)?;
            rest = &rest[length..];
            Some(piece)
        })
    }
}

/// Shows the template to a person: variables by name, and secrets masked.
impl fmt::Display for Template {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces().try_for_each(|piece| match piece {
            Piece::Text(text) => formatter.write_str(text),
            Piece::Reference(Reference::Secret(_)) => formatter.write_str(MASK),
            Piece::Reference(reference) => reference.fmt(formatter),
        })
    }
}

impl<'a> Reference<'a> {
    /// The name of the secret that its value comes from.
    pub fn secret(&self) -> Option<&'a str> {
        match *self {
            Self::Secret(name) | Self::Code(name) => Some(name),
            _ => None,
        }
    }

    pub fn date(self) -> Option<RelativeDate<'a>> {
        let Self::Generated(spec) = self else { return None };
        RelativeDate::parse(spec)
    }

    /// The same reference, to another secret.
    pub fn with_secret(&self, name: &str) -> Template {
        if matches!(self, Self::Code(_)) { Reference::Code(name) } else { Reference::Secret(name) }.into()
    }
}

impl fmt::Display for Reference<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (prefix, name) = match self {
            Self::Variable(name) => ("", name),
            Self::Generated(name) => ("$", name),
            Self::Secret(name) => (SECRET_PREFIX, name),
            Self::Code(name) => (CODE_PREFIX, name),
        };
        write!(formatter, "{{{{{prefix}{name}}}}}")
    }
}

impl From<Reference<'_>> for Template {
    fn from(reference: Reference<'_>) -> Self {
        Self(reference.to_string())
    }
}

/// Whether `name` can name a variable or a secret.
pub fn is_name(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len())
        && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
}

/// The generator that `spec`, such as `unique:order`, names.
pub fn generator(spec: &str) -> Option<&'static str> {
    let named = GENERATORS.into_iter().find(|known| spec.split(':').next() == Some(known));
    named.or_else(|| RelativeDate::parse(spec).map(|_| date::GENERATOR))
}

fn next_piece(rest: &str) -> Option<(Piece<'_>, usize)> {
    if rest.is_empty() {
        return None;
    }
    if rest.starts_with("{{{{") {
        return Some((Piece::Text("{{"), 4));
    }
    if let Some((reference, length)) = leading_reference(rest) {
        return Some((Piece::Reference(reference), length));
    }
    let end = rest.char_indices().skip(1).find(|(_, c)| *c == '{').map_or(rest.len(), |(at, _)| at);
    Some((Piece::Text(&rest[..end]), end))
}

fn leading_reference(rest: &str) -> Option<(Reference<'_>, usize)> {
    let body = rest.strip_prefix("{{")?;
    let end = body.find(['{', '}']).filter(|&at| body[at..].starts_with("}}"))?;
    let inside = body[..end].trim();
    let reference = if let Some(name) = inside.strip_prefix(SECRET_PREFIX) {
        is_name(name).then_some(Reference::Secret(name))
    } else if let Some(name) = inside.strip_prefix(CODE_PREFIX) {
        is_name(name).then_some(Reference::Code(name))
    } else if let Some(spec) = inside.strip_prefix('$') {
        // A mistaken date is a reference too, so that it is refused and not typed as it stands.
        let is_date = spec.starts_with(date::GENERATOR) && spec.len() <= MAX_NAME_BYTES;
        (is_date || spec.splitn(2, ':').all(is_name)).then_some(Reference::Generated(spec))
    } else {
        is_name(inside).then_some(Reference::Variable(inside))
    };
    Some((reference?, end + 4))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn expand(template: &Template) -> String {
        template.expand(|reference| Ok::<_, ()>(format!("<{reference:?}>"))).unwrap()
    }

    #[test]
    fn each_kind_of_reference_is_recognised() {
        assert_eq!(
            expand(&Template::new("{{ 订单号 }}/{{$unique:a}}/{{secret:1}}")),
            r#"<Variable("订单号")>/<Generated("unique:a")>/<Secret("1")>"#
        );
    }

    #[test]
    fn a_one_time_code_needs_its_seed_and_follows_its_name() {
        let template = Template::new("{{totp:a}}");
        assert_eq!(Vec::from_iter(template.references()), [Reference::Secret("a")]);
        assert_eq!(expand(&template.map_references(|_| Reference::Secret("b"))), r#"<Code("b")>"#);
    }

    #[test]
    fn braces_around_anything_else_are_text() {
        for text in [r#"{"a":{"b":1}}"#, "{{}}", "{{a b}}", "{{open", "a{2}"] {
            assert_eq!(expand(&Template::new(text)), text);
        }
    }

    #[test]
    fn a_person_sees_variables_by_name_and_secrets_masked() {
        assert_eq!(Template::new("{{{{x}} {{id}} {{secret:1}}").to_string(), "{{x}} {{id}} ••••••");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn literal_text_survives_on_both_sides_of_a_reference(before in "[{}a$ 中]{0,9}", after in "[{}a$ 中]{0,9}") {
            let [left, right] = [&before, &after].map(|text| Template::literal(text).0);
            let template = Template::new(format!("{left}{}{right}", Reference::Variable("v")));
            prop_assert_eq!(expand(&template), format!(r#"{before}<Variable("v")>{after}"#));
            prop_assert_eq!(expand(&template.map_text(Template::literal)), expand(&template));
            let substituted = template.substitute(|_| Some(Template::literal(&after)));
            prop_assert_eq!(expand(&substituted), format!("{before}{after}{after}"));
        }
    }
}
