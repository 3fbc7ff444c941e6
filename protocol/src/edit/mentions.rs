//! Finds a value in a step's texts, in the spelling that each text would give it, and replaces it.

use std::borrow::Cow;
use std::convert::Infallible;
use std::ops::Range;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{Action, Check, ClueKind, Evidence, Locator, ScopeKind, Step, Target, Template, TextKind};

const ESCAPED_IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const URL_SEPARATORS: [char; 5] = ['/', '?', '&', '=', '#'];
const QUOTES: &str = "\"'“”‘’「」『』《》【】";
/// Stands for a reference in a recorded notice or URL. Those are compared without their words that have digits.
const SAMPLE: &str = "10000000";
/// A text that was cut short must have kept this much of a value to be taken for it.
const LEAST_KEPT_BYTES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// It says which element, record or page is meant. A longer text there may be another record's.
    Identity,
    /// A check, a question or a heading, which has other words around the value.
    Message,
    /// What merely stood near the element.
    Incidental,
    /// Plain text, in which references mean nothing.
    Observed,
    Pattern,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spelling {
    Plain,
    Url,
    Json,
    Regex,
}

#[derive(Clone, Debug)]
pub(super) struct Replacement {
    /// The old and the new template source, in each spelling. A URL has several.
    spelt: Vec<(Spelling, String, String)>,
    /// The old ones are in lower case, and match in any.
    ignores_case: bool,
}

pub(super) struct Mention<'a> {
    pub range: Range<usize>,
    new: &'a str,
    /// It is the whole text, a quotation, or a whole segment or parameter of a URL.
    pub is_whole: bool,
}

type Visitor<'a> = &'a mut dyn FnMut(Place, Spelling, &mut String);

pub(super) fn visit(step: &mut Step, visitor: Visitor<'_>) {
    texts_of(step).into_iter().for_each(|(_, place, spelling, text)| visitor(place, spelling, text));
    evidence_of(step).into_iter().for_each(|evidence| visit_evidence(evidence, visitor));
}

/// All but those of its evidence.
pub(super) fn texts_of(step: &mut Step) -> Vec<(TextKind, Place, Spelling, &mut String)> {
    let mut texts = Vec::new();
    let is_request = matches!(step.action, Action::Request(_));
    let is_choice = matches!(step.action, Action::Select { .. });
    let is_regex = matches!(step.action, Action::Assert { check: Check::TextMatches(_), .. });
    for (kind, text) in step.texts_mut() {
        let is_json = text.trim_start().starts_with(['{', '[']) && text.contains('"');
        let is_form = text.contains('=') && !text.contains(' ');
        let (place, spelling) = match kind {
            TextKind::Locator => continue,
            TextKind::Typed if is_request && is_json => (Place::Identity, Spelling::Json),
            TextKind::Typed if is_request && is_form => (Place::Identity, Spelling::Url),
            TextKind::Typed | TextKind::Selector => (Place::Identity, Spelling::Plain),
            TextKind::Url => (Place::Identity, Spelling::Url),
            TextKind::Template if is_choice => (Place::Identity, Spelling::Plain),
            TextKind::Template if is_regex => (Place::Message, Spelling::Regex),
            TextKind::Template => (Place::Message, Spelling::Plain),
            TextKind::Pattern => (Place::Pattern, Spelling::Regex),
            TextKind::Observed if text.starts_with("http") => (Place::Observed, Spelling::Url),
            TextKind::Observed => (Place::Observed, Spelling::Plain),
        };
        texts.push((kind, place, spelling, text));
    }
    texts
}

pub(super) fn evidence_of(step: &mut Step) -> Vec<&mut Evidence> {
    let mut all = Vec::new();
    for target in step.action.targets_mut() {
        if let Target::Locator(locator) = target {
            let Locator { frames, element } = &mut **locator;
            all.extend(frames.iter_mut().chain([element]));
        }
    }
    all
}

pub(super) fn visit_evidence(evidence: &mut Evidence, visitor: Visitor<'_>) {
    // A calendar's day is not the number that it shows.
    if evidence.scope(ScopeKind::Month).is_none() {
        visitor(Place::Identity, Spelling::Plain, &mut evidence.name);
    }
    for scope in evidence.scopes.iter_mut().filter(|scope| scope.kind != ScopeKind::Month) {
        let place = if scope.kind == ScopeKind::Dialog { Place::Message } else { Place::Identity };
        for cell in scope.key.iter_mut().chain(&mut scope.also) {
            visitor(place, Spelling::Plain, &mut cell.text);
        }
        visitor(place, Spelling::Plain, &mut scope.beside);
    }
    for clue in &mut evidence.clues {
        match clue.0 {
            ClueKind::Heading | ClueKind::Outline | ClueKind::Group | ClueKind::Panel => {
                visitor(Place::Identity, Spelling::Plain, &mut clue.1)
            }
            ClueKind::Url => visitor(Place::Incidental, Spelling::Url, &mut clue.1),
            ClueKind::Stem
            | ClueKind::Caption
            | ClueKind::Near
            | ClueKind::Neighbour
            | ClueKind::Value
            | ClueKind::TestId => visitor(Place::Incidental, Spelling::Plain, &mut clue.1),
            _ => {}
        }
    }
}

impl Replacement {
    pub fn new(old: &Template, new: &Template) -> Self {
        let in_url = |text: &str| utf8_percent_encode(text, ESCAPED_IN_URL).to_string();
        let in_form = |text: &str| in_url(text).replace("%20", "+");
        let in_json = |text: &str| {
            let quoted = serde_json::Value::from(text).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        };
        let source = |template: &Template, spell: &dyn Fn(&str) -> String| {
            template.map_text(|text| Template::literal(&spell(text))).source().trim().to_owned()
        };
        let spelt = vec![
            (Spelling::Plain, source(old, &str::to_owned), source(new, &str::to_owned)),
            (Spelling::Url, source(old, &in_url), source(new, &in_url)),
            (Spelling::Url, source(old, &in_form), source(new, &in_url)),
            (Spelling::Url, source(old, &str::to_owned), source(new, &in_url)),
            (Spelling::Json, source(old, &in_json), source(new, &in_json)),
            (Spelling::Regex, source(old, &regex_lite::escape), source(new, &regex_lite::escape)),
            (Spelling::Regex, source(old, &str::to_owned), source(new, &regex_lite::escape)),
        ];
        Self { spelt, ignores_case: false }
    }

    /// For a value that is only ever looked up, which replay does in any letter case.
    pub fn in_any_case(mut self) -> Self {
        self.spelt.iter_mut().for_each(|(_, old, _)| old.make_ascii_lowercase());
        Self { ignores_case: true, ..self }
    }

    /// Every character keeps its place.
    fn folded<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.ignores_case { text.to_ascii_lowercase().into() } else { text.into() }
    }

    pub fn may_be_in(&self, spelling: Spelling, text: &str) -> bool {
        let folded = self.folded(text);
        self.spelt.iter().any(|(own, old, _)| *own == spelling && folded.contains(old))
    }

    /// Several spellings may find the same place.
    pub fn mentions(&self, spelling: Spelling, text: &str) -> Vec<Mention<'_>> {
        let (mut mentions, folded) = (Vec::new(), self.folded(text));
        for (_, old, new) in
            self.spelt.iter().filter(|(own, old, _)| *own == spelling && folded.contains(old))
        {
            let (references, within_new) = (Template::new(text).reference_ranges(), new.find(old));
            let splits_reference = |at: usize| {
                let next = references.partition_point(|range| range.end <= at);
                references.get(next).is_some_and(|range| range.start < at)
            };
            for (start, _) in folded.match_indices(old) {
                let end = start + old.len();
                // Whoever edited the value may have edited this too.
                let is_new = within_new
                    .and_then(|offset| text.get(start.checked_sub(offset)?..))
                    .is_some_and(|rest| rest.starts_with(new));
                let (before, after) = (&text[..start], &text[end..]);
                if !is_new
                    && !splits_reference(start)
                    && !splits_reference(end)
                    && stands_alone(before, old, after)
                {
                    mentions.push(Mention {
                        range: start..end,
                        new,
                        is_whole: is_whole(spelling, before, after),
                    });
                }
            }
        }
        mentions
    }

    pub fn resembles(&self, spelling: Spelling, text: &str) -> bool {
        let letters = |text: &str| text.to_lowercase().replace(|each: char| !each.is_alphanumeric(), "");
        let (_, old, new) = &self.spelt[0];
        let is_like = |part: &str| part != new && !part.is_empty() && letters(part) == letters(old);
        let is_cut_short = |kept: &str| kept.len() >= LEAST_KEPT_BYTES && old.starts_with(kept.trim_end());
        match spelling {
            Spelling::Url => text.split(URL_SEPARATORS).any(is_like),
            _ => {
                is_like(text) || text.strip_suffix('…').or(text.strip_suffix("...")).is_some_and(is_cut_short)
            }
        }
    }
}

/// In one pass, so that no replacement is replaced again.
pub(super) fn replaced(
    replacements: &[Replacement],
    place: Place,
    spelling: Spelling,
    text: &str,
    is_meant: impl Fn(&Mention<'_>) -> bool,
) -> String {
    let mut mentions: Vec<_> = replacements.iter().flat_map(|each| each.mentions(spelling, text)).collect();
    mentions.retain(is_meant);
    mentions.sort_by_key(|mention| mention.range.start);
    let (mut replaced, mut done) = (String::new(), 0);
    for Mention { range, new, .. } in mentions {
        if range.start < done {
            continue;
        }
        replaced += &text[done..range.start];
        if place == Place::Observed {
            let Ok(sample) = Template::new(new).expand(|_| Ok::<_, Infallible>(SAMPLE.into()));
            replaced += &sample;
        } else {
            replaced += new;
        }
        done = range.end;
    }
    replaced + &text[done..]
}

/// It is no part of a longer word or number. Chinese has no spaces to tell by.
fn stands_alone(before: &str, value: &str, after: &str) -> bool {
    let is_word = |each: char| each.is_alphanumeric() && each < '\u{2e80}';
    let follows_escape = before.len() >= 3 && before.as_bytes()[before.len() - 3] == b'%';
    let continues_word = value.starts_with(is_word)
        && ((before.ends_with(is_word) && !follows_escape)
            || before.ends_with('%')
            || before.ends_with("}}"));
    let goes_on = value.ends_with(is_word) && (after.starts_with(is_word) || after.starts_with("{{"));
    let joiners = ['.', ',', ':', '-'];
    let continues_number = value.starts_with(char::is_numeric)
        && before.strip_suffix(joiners).is_some_and(|rest| rest.ends_with(char::is_numeric));
    let has_more_digits = value.ends_with(char::is_numeric)
        && after.strip_prefix(joiners).is_some_and(|rest| rest.starts_with(char::is_numeric));
    !(continues_word || goes_on || continues_number || has_more_digits)
}

fn is_whole(spelling: Spelling, before: &str, after: &str) -> bool {
    let is_quote = |each: char| QUOTES.contains(each);
    (before.trim().is_empty() && after.trim().is_empty())
        || (before.ends_with(is_quote) && after.starts_with(is_quote))
        || (spelling == Spelling::Url
            && before.ends_with('=')
            && (after.is_empty() || after.starts_with(['&', '#'])))
        || (spelling == Spelling::Url
            && before.ends_with('/')
            && (after.is_empty() || after.starts_with(URL_SEPARATORS)))
}
