//! Whether the words and marks of an element with another name show that it is the recorded one.

use cuecast_protocol::{ClueKind, ElementKind, Evidence, ScopeKind, Text, text};

use super::similarity::{Mark, is_marked_alike, mark_in_common};
use super::weights::{SUPPORT, Score, any_differs, differs, shares};
use super::{Doubts, Mismatch, identity, is_translated, trial};
use crate::locator::language::counts::{quantities, without_counts, without_trailing_count};
use crate::locator::language::dates::{is_redated, split_dates};
use crate::locator::language::hints::{is_sentence_around, without_hint};
use crate::locator::language::lexicon::{Class, List, Meaning};
use crate::locator::language::meaning::{self, Change, Opposition, has};
use crate::locator::language::terms::{Term, is_action, is_common, is_consequential, says, terms, tokens};
use crate::locator::language::{digits, has_digit, same};
use crate::locator::observe::element::Trait;

/// One element under two names, each without its counts and hints.
pub struct Renaming<'e> {
    pub recorded: &'e Evidence,
    pub seen: &'e Evidence,
    pub old: String,
    pub new: String,
    pub change: Change,
    is_translated: bool,
    score: Score,
}

pub fn check(
    recorded: &Evidence,
    seen: &Evidence,
    score: Score,
    doubts: &mut Doubts,
) -> Result<(), Mismatch> {
    let (old, new, is_translated) = (stem(recorded), stem(seen), is_translated(recorded, seen));
    let change =
        if is_translated { meaning::compare_translated(&old, &new) } else { meaning::compare(&old, &new) };
    let renaming = Renaming { recorded, seen, old, new, change, is_translated, score };
    renaming.check_vetoes()?;
    let reworded = text!("change-renamed", old = &recorded.name, new = &seen.name);
    let reason = renaming.explain(&reworded);
    if reason.is_none() || renaming.changes_irreversible_word() {
        if reason.is_none() && !trial::is_worth_trying(&renaming) {
            return Err(match renaming.change {
                Change::Opposed(how) => Mismatch::opposed(&seen.name, how),
                _ => Mismatch::Likeness(text!("mismatch-unproven", old = &recorded.name, new = &seen.name)),
            });
        }
        doubts.needs_proof = true;
    }
    doubts.push(reason.unwrap_or(reworded));
    Ok(())
}

impl Renaming<'_> {
    fn check_vetoes(&self) -> Result<(), Mismatch> {
        let Self { recorded, seen, old, new, .. } = self;
        let is_translation =
            |each: &str| self.is_translated && meaning::compare(each, new) == Change::Reworded;
        let is_it = |each| same(each, &seen.name) || same(&without_counts(each), new) || is_translation(each);
        if recorded.all(ClueKind::Neighbour).any(is_it) {
            return Err(Mismatch::Likeness(text!("mismatch-already-there", name = &seen.name)));
        }
        // "Delete (3)" is not "Delete (30)", but "Trash (3)" in a menu and "Checkout (3)" only lead somewhere.
        let leads_somewhere = matches!(&*recorded.role, "tab" | "link")
            || recorded.first(ClueKind::Landmark) == Some("navigation")
            || says(old, |meaning| meaning == Meaning::Buy);
        let figures = |evidence: &Evidence| digits(without_hint(&evidence.name));
        let is_recounted = !figures(seen).is_empty() && figures(recorded) != figures(seen);
        if is_recounted && ((is_consequential(old) && !leads_somewhere) || chooses_amount(recorded)) {
            return Err(Mismatch::opposed(&seen.name, Opposition::OtherNumber));
        }
        // A letter in brackets may be a shortcut, or may say which of several things this is.
        let letter = |name: &'_ str| {
            tokens(&name[without_hint(name).len()..])
                .pop()
                .filter(|key| key.len() == 1 && !name.contains(['+', '⌘']))
        };
        let (before, now) = (letter(&recorded.name), letter(&seen.name));
        if before != now && ((before.is_some() && now.is_some()) || says(old, Meaning::harms)) {
            return Err(Mismatch::opposed(&seen.name, Opposition::OtherNumber));
        }
        let is_newly_dangerous =
            Trait::Danger.of(seen) && !Trait::Danger.of(recorded) && !is_consequential(old);
        if is_newly_dangerous && !same(old, new) {
            return Err(Mismatch::Likeness(text!("mismatch-dangerous", name = &seen.name)));
        }
        Ok(())
    }

    /// The reason for a repair, if words and marks give one.
    fn explain(&self, reworded: &Text) -> Option<Text> {
        let Self { recorded, seen, old, new, .. } = self;
        let mark = mark_in_common(recorded, seen);
        let is_tooltip = [recorded, seen].iter().any(|each| Trait::Tooltip.of(each));
        let has_hint = [recorded, seen].iter().any(|each| without_hint(&each.name) != each.name);
        let is_same = same(old, new) && old.contains(char::is_alphabetic);
        Some(match &self.change {
            _ if is_same && !has_hint => text!("change-count", renaming = reworded),
            _ if is_same || (is_tooltip && !self.is_data() && is_sentence_around(old, new)) => {
                text!("change-hint", renaming = reworded)
            }
            _ if self.shows_current_date() => text!("change-date", renaming = reworded),
            _ if self.answers_dialog(old) && self.answers_dialog(new) => {
                text!("change-same-answer", renaming = reworded)
            }
            _ if !self.is_kindred() && !self.is_borne_out(mark) => return None,
            _ if self.is_translated => text!("change-language", renaming = reworded),
            _ => mark.map_or_else(|| reworded.clone(), |mark| mark.bearing_out(reworded)),
        })
    }

    /// One of many options or items, whose text is data.
    pub fn is_data(&self) -> bool {
        Trait::Listed.of(self.recorded) && self.recorded.kind != ElementKind::Field
    }

    fn is_borne_out(&self, mark: Option<Mark>) -> bool {
        let Self { recorded, old, new, .. } = self;
        let is_page_link = mark == Some(Mark::Page);
        match &self.change {
            Change::Opposed(_) => false,
            Change::Reworded => {
                let is_control = matches!(&*recorded.role, "link" | "button" | "menuitem" | "tab");
                !self.is_data() || mark.is_some() || is_action(old) || is_control || self.is_translated
            }
            _ if self.is_translated => mark.is_some() || self.is_translated_in_place(),
            Change::Extended(words) => self.is_harmless_extension(words, mark),
            Change::Substituted => {
                mark.is_some()
                    && !is_consequential(old)
                    && (recorded.kind == ElementKind::Field || is_page_link)
            }
            // A button that switches between two actions keeps its test id, so that id must spell one of its labels.
            Change::Unrelated if recorded.kind == ElementKind::Command && !is_page_link => {
                let labels = [tokens(old), tokens(new)].concat();
                let mut id_words = recorded.all(ClueKind::TestId).flat_map(crate::text::words);
                let is_spelt = id_words.any(|word| word.len() > 2 && labels.contains(&word));
                mark.is_some() && !self.is_data() && (is_action(new) || (!is_action(old) && is_spelt))
            }
            Change::Unrelated => mark.is_some(),
        }
    }

    /// The lexicon alone would refuse the change, and the element's marks or surroundings explain it.
    fn is_kindred(&self) -> bool {
        let Self { recorded, seen, old, new, .. } = self;
        if recorded.kind == ElementKind::Field {
            let is_sent_alike =
                shares(ClueKind::Name, recorded, seen) && !differs(ClueKind::Type, recorded, seen);
            return same(without_prompt(old), without_prompt(new))
                || (is_sent_alike
                    && matches!(self.change, Change::Opposed(_))
                    && !meaning::asks_otherwise(old, new, self.is_translated));
        }
        // Its row says which record it is for, so even a URL with a number in it proves it.
        let is_same_link_of_row = recorded.scopes.iter().any(identity::is_record)
            && shares(ClueKind::Url, recorded, seen)
            && !recorded.all(ClueKind::Url).any(|url| url.starts_with('#') && !url.contains('/'))
            && [old, new].iter().all(|name| is_action(name) && !is_consequential(name));
        let only_reads = says(old, |meaning| matches!(meaning, Meaning::Search | Meaning::Filter));
        let is_held_in_place = is_marked_alike(recorded, seen)
            || identity::find(recorded, ScopeKind::Dialog).is_some()
            || (only_reads && recorded.path == seen.path);
        recorded.kind == ElementKind::Command
            && (is_same_link_of_row || (is_held_in_place && meaning::have_related_verbs(old, new)))
    }

    fn is_translated_in_place(&self) -> bool {
        use ClueKind::{Class, Icon, Id, Name, TestId, Type, Url};
        let Self { recorded, seen, old, new, .. } = self;
        let is_placed_alike = recorded.path == seen.path
            && recorded.tag == seen.tag
            && !any_differs(&[Type, Name, Id, TestId, Url, Icon, Class], recorded, seen);
        let is_supported = self.score.clues >= SUPPORT
            || self.change != Change::Unrelated
            || shares(ClueKind::Form, recorded, seen);
        let is_known_other = is_common(old) && is_common(new) && !is_action(new);
        is_marked_alike(recorded, seen)
            || (is_placed_alike && is_supported && !is_known_other && !self.is_data())
    }

    /// "Save" may become "Save profile". "Birch" may not become "Birch Grove", nor "Delete" become "Delete account".
    fn is_harmless_extension(&self, words: &[Term], mark: Option<Mark>) -> bool {
        let Self { recorded, seen, old, new, .. } = self;
        let keys = recorded.scopes.iter().flat_map(|scope| &scope.key).map(|cell| cell.text.as_str());
        let titles = recorded.all(ClueKind::Heading).chain(recorded.all(ClueKind::Group));
        let context: Vec<_> = keys.chain(titles).flat_map(terms).collect();
        let is_in_row = identity::find(recorded, ScopeKind::Row).is_some();
        let is_implied = words.iter().all(|word| {
            word.class() == Class::Neutral
                || context.contains(word)
                || (is_in_row && word.class() == Class::Common)
        });
        let is_supported = self.score.clues >= SUPPORT || recorded.path == seen.path;
        let is_plain = is_supported && !has(words, Class::Unknown);
        let is_field = recorded.kind == ElementKind::Field;
        match () {
            () if words.iter().any(|word| List::Rehearsals.has(&word.word)) && !is_implied => false,
            () if is_field && words.iter().any(|word| matches!(word.meaning, Meaning::Add | Meaning::Ok)) => {
                false
            }
            () if recorded.kind != ElementKind::Command || !is_action(old) || !is_action(new) => {
                let is_same_field = is_field
                    && is_action(old)
                    && !any_differs(&[ClueKind::Name, ClueKind::Id], recorded, seen);
                mark.is_some_and(|mark| mark == Mark::Page || !self.is_data())
                    || ((is_implied || is_same_field) && is_plain)
            }
            // What was lost or gained may be the name of its record.
            () if is_consequential(old)
                || (says(old, Meaning::acts_on_record) && has(&terms(old), Class::Unknown)) =>
            {
                is_implied
            }
            () => is_implied || mark.is_some() || is_marked_alike(recorded, seen) || is_plain,
        }
    }

    /// A button that shows today's date or a range up to it, as against one of several dates to choose from.
    fn shows_current_date(&self) -> bool {
        let Self { recorded, seen, old, new, .. } = self;
        let is_among_dates = recorded.all(ClueKind::Neighbour).any(|each| !split_dates(each).0.is_empty());
        recorded.kind == ElementKind::Command
            && is_redated(old, new)
            && !(self.is_data() || is_among_dates || says(old, Meaning::acts_on_record))
            && !differs(ClueKind::Url, recorded, seen)
    }

    /// "OK", "Delete" and "Yes, delete it" all say yes to "Delete this file?". "Cancel" does not to "Cancel this order?".
    fn answers_dialog(&self, name: &str) -> bool {
        use Meaning::{Back, Cancel, Close, Skip, Undo};
        let Some(dialog) = identity::find(self.recorded, ScopeKind::Dialog) else { return false };
        let asked: Vec<_> =
            dialog.key.iter().chain(&dialog.also).flat_map(|cell| terms(&cell.text)).collect();
        let mut actions = asked.iter().filter(|term| term.meaning.is_verb());
        let Some(action) =
            actions.next().filter(|first| !matches!(first.meaning, Cancel | Close | Back | Skip | Undo))
        else {
            return false;
        };
        let words = terms(name);
        let is_yes = |word: &Term| word.meaning == Meaning::Ok;
        actions.all(|other| other == action)
            && words.iter().any(|word| word == action || is_yes(word))
            && words.iter().all(|word| {
                is_yes(word)
                    || word.word == "it"
                    || (word.class() != Class::Qualifier && asked.contains(word))
            })
    }

    /// Synonyms cannot justify what cannot be taken back: "Checkout" opens a page, and "Place order" pays.
    fn changes_irreversible_word(&self) -> bool {
        let is_same_answer = self.answers_dialog(&self.old) && self.answers_dialog(&self.new);
        let only_leads_on = mark_in_common(self.recorded, self.seen) == Some(Mark::Page);
        self.recorded.kind == ElementKind::Command
            && !is_same_answer
            && !only_leads_on
            && swaps_irreversible(&self.old, &self.new)
    }
}

pub fn swaps_irreversible(old: &str, new: &str) -> bool {
    let words =
        |name| terms(name).into_iter().filter(|term| term.meaning.is_irreversible()).map(|term| term.word);
    !words(old).eq(words(new))
}

/// "10 GB" and "5 seats" are what is chosen, where "Open (5)" only says how many there are.
fn chooses_amount(recorded: &Evidence) -> bool {
    let is_choice = recorded.kind == ElementKind::Toggle
        || recorded.role == "option"
        || terms(&recorded.name).first().is_some_and(|verb| verb.meaning == Meaning::Add);
    let is_bare = recorded.first(ClueKind::Stem).is_none() && !recorded.name.contains(['(', '（', '[']);
    let is_dated = !split_dates(&recorded.name).0.is_empty();
    (!quantities(&recorded.name).is_empty() && !is_dated)
        || (is_choice && is_bare && has_digit(&recorded.name))
}

fn stem(evidence: &Evidence) -> String {
    // What a label says beyond the text that is shown may be a record's name, which is no badge.
    let is_badge =
        |word: &String| word.parse::<u32>().is_ok() || List::Units.has(word) || List::States.has(word);
    let lacks_only_badges = |stem: &&str| {
        let (kept, all) = (tokens(stem), tokens(&evidence.name));
        let is_badged = !Trait::Tooltip.of(evidence) || all.len() > kept.len() + 1;
        is_badged
            && all.iter().all(|word| {
                kept.contains(word)
                    || is_badge(word)
                    || word.trim_end_matches(char::is_numeric) == kept.last().map_or("", |last| last)
            })
    };
    let name = evidence.first(ClueKind::Stem).filter(lacks_only_badges).unwrap_or(&evidence.name);
    let is_data = Trait::Listed.of(evidence) && evidence.first(ClueKind::Landmark) != Some("navigation");
    match evidence.kind == ElementKind::Command && !is_data {
        true => without_trailing_count(&without_counts(without_hint(name))).to_owned(),
        false if evidence.role == "columnheader" => without_counts(without_hint(name)),
        false => without_counts(name),
    }
}

fn without_prompt(mut name: &str) -> &str {
    for prompt in List::Prompts.words() {
        let rest = name.strip_prefix(prompt).filter(|rest| rest.starts_with(' ') || !prompt.is_ascii());
        name = rest.map(str::trim_start).filter(|rest| !rest.is_empty()).unwrap_or(name);
    }
    name
}
