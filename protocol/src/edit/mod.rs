//! An edit of a value that a step types, and the later steps that showed the old value.
//!
//! Left as they are, those steps would check or delete the record that the recording made, and pass.

mod columns;
mod mentions;
mod pinned;
mod records;
#[cfg(test)]
mod tests;
mod unique;
mod values;

pub use self::columns::follow_row;
use self::mentions::{Mention, Place, Replacement, Spelling, visit};
pub use self::pinned::{Pinned, pinned_steps};
pub use self::unique::made_unique;
use crate::date::COMMON_FORMATS;
use crate::template::Reference;
use crate::vocabulary::is_everyday;
use crate::{Action, Day, Step, Template};

/// A shorter text or number is too likely to stand in a page by chance.
const DISTINCTIVE_CHARS: usize = 3;
const DISTINCTIVE_DIGITS: usize = 6;

#[derive(Clone, Debug)]
pub struct ValueEdit {
    /// Of the step that types it.
    pub index: usize,
    pub old: Template,
    pub new: Template,
    /// One, or for a date one for each common format.
    replacements: Vec<Replacement>,
    is_date: bool,
}

/// How a later step depends on an edited value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependency {
    /// It shows the value, and follows it.
    Sure,
    /// It may show the same text by chance. Only a person can say.
    Doubtful,
    /// It depends on the value in a way that cannot be rewritten, such as by the old record's id or number.
    Manual,
}

impl ValueEdit {
    fn new(index: usize, old: Template, new: Template) -> Self {
        let days = Day::in_value(&old).zip(Day::in_value(&new)).filter(|(old, new)| old.0 != new.0);
        let mut replacements = vec![Replacement::new(&old, &new)];
        if let Some(((old, ..), (new, ..))) = days {
            let in_format = |format| Replacement::new(&old.written(format), &new.written(format));
            replacements.extend(COMMON_FORMATS.map(in_format));
        }
        let is_date = Day::in_value(&old).is_some();
        Self { index, old, new, replacements, is_date }
    }

    /// What was edited in the step that is now at `index`. A secret is never shown, so nothing follows it.
    pub fn between(index: usize, old: &Step, new: &Step) -> Vec<Self> {
        let mut new = values::entered_by(new);
        let edit = |(name, old): (String, Template)| {
            let new = new.remove(&name).filter(|new| *new != old)?;
            (!old.source().trim().is_empty() && !has_secret(&old)).then(|| Self::new(index, old, new))
        };
        values::entered_by(old).into_iter().filter_map(edit).collect()
    }

    /// The later steps that depend on the value, by index. It changes none of them.
    pub fn dependencies(&self, steps: &mut [Step]) -> Vec<(usize, Dependency)> {
        let is_common = self.is_common();
        let least = if !self.can_be_shown() {
            Dependency::Manual
        } else if is_common || self.was_there_before(steps) {
            Dependency::Doubtful
        } else {
            Dependency::Sure
        };
        let pinned = pinned_steps(steps, Some(self.index), |text| self.is_shown_in(text));
        let later = &mut steps[self.index + 1..];
        let old_ids = records::old_ids(self, later);
        let dependency = |(index, step): (usize, &mut Step)| {
            let mut shown = self.shown_by(step);
            if shown.is_none() && !is_common && self.is_disguised_in(step) {
                shown = Some(Dependency::Manual);
            }
            let is_pinned = pinned.iter().any(|each| each.index == index && each.may_be_new);
            let by_id =
                (is_pinned || records::needs_old_record(self, step, &old_ids)).then_some(Dependency::Manual);
            Some((index, shown.max(by_id)?.max(least)))
        };
        (self.index + 1..).zip(later).filter_map(dependency).collect()
    }

    /// Puts the new value wherever the steps at the indexes `following` show the old one. The other steps may still
    /// have seen it in a notice or in their page's URL.
    pub fn carry(&self, steps: &mut [Step], following: &[usize]) {
        let is_telling = !self.is_common() && self.can_be_shown();
        for (index, step) in steps.iter_mut().enumerate().skip(self.index) {
            if following.contains(&index) {
                records::forget_old_record(self, step);
                self.replace(step, |place| {
                    is_telling || !matches!(place, Place::Incidental | Place::Observed)
                });
            } else if is_telling {
                self.replace(step, |place| place == Place::Observed);
            }
        }
    }

    fn replace(&self, step: &mut Step, is_wanted: impl Fn(Place) -> bool) {
        if records::is_in_request_path(self, step) {
            // The next passing run learns them again.
            step.effects.outcome = None;
            step.effects.requests.clear();
        }
        visit(step, &mut |place, spelling, text| {
            if is_wanted(place) {
                let is_meant = |mention: &Mention<'_>| {
                    place != Place::Pattern && (place != Place::Incidental || mention.is_whole)
                };
                *text = mentions::replaced(&self.replacements, place, spelling, text, is_meant);
            }
        });
    }

    fn can_be_shown(&self) -> bool {
        !self.new.source().trim().is_empty() && !has_secret(&self.new)
    }

    fn is_common(&self) -> bool {
        let text = self.old.source().trim();
        let is_number = !text.contains(char::is_alphabetic);
        !self.is_date
            && (text.chars().count() < DISTINCTIVE_CHARS
                || (is_number && text.matches(char::is_numeric).count() < DISTINCTIVE_DIGITS)
                || is_everyday(text))
    }

    /// Then the value names something that was there already, such as an option or a record that is searched for.
    fn was_there_before(&self, steps: &mut [Step]) -> bool {
        let is_defined_by = |step: &Step| {
            let captured = step.action.captured();
            self.old
                .references()
                .any(|each| matches!(each, Reference::Variable(name) if captured.contains(&name)))
        };
        matches!(steps[self.index].action, Action::Select { .. })
            || steps[..self.index].iter_mut().any(|step| is_defined_by(step) || self.shown_by(step).is_some())
    }

    /// By the surest of its mentions.
    fn shown_by(&self, step: &mut Step) -> Option<Dependency> {
        let (mut surest, mut is_in_pattern) = (None, false);
        visit(step, &mut |place, spelling, text| {
            for mention in self.replacements.iter().flat_map(|each| each.mentions(spelling, text)) {
                let dependency = match place {
                    Place::Incidental | Place::Observed => continue,
                    Place::Pattern => {
                        is_in_pattern = !self.is_common();
                        continue;
                    }
                    Place::Message => Dependency::Sure,
                    // Many records have the same date.
                    Place::Identity if mention.is_whole && !self.is_date => Dependency::Sure,
                    Place::Identity => Dependency::Doubtful,
                };
                surest = Some(surest.map_or(dependency, |other: Dependency| other.min(dependency)));
            }
        });
        if is_in_pattern { Some(Dependency::Manual) } else { surest }
    }

    /// In other letter case, as a slug or cut short. Nobody knows what the app will make of the new value.
    fn is_disguised_in(&self, step: &mut Step) -> bool {
        let mut is_disguised = false;
        visit(step, &mut |place, spelling, text| {
            is_disguised |= place == Place::Identity && self.replacements[0].resembles(spelling, text);
        });
        is_disguised
    }

    fn is_shown_in(&self, text: &str) -> bool {
        self.replacements.iter().any(|each| !each.mentions(Spelling::Plain, text).is_empty())
    }
}

fn has_secret(template: &Template) -> bool {
    template.references().any(|reference| matches!(reference, Reference::Secret(_)))
}
