//! Values that differ in each run: unique texts, days that count from the run's, and one-time codes.
//!
//! The page keeps showing what was typed, so the steps keep that too until they are saved.

use cuecast_protocol::date::{Date, Offset};
use cuecast_protocol::edit::{Dependency, ValueEdit, made_unique};
use cuecast_protocol::template::Reference;
use cuecast_protocol::totp::Seed;
use cuecast_protocol::{Action, Day, PlainSecret, Step, Template};
use serde::{Deserialize, Serialize};

use super::api::{EntryId, Problem};
use super::draft::{Draft, Entry, Secrecy};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Variation {
    Unique,
    /// So many days from the day of the run.
    Days(i32),
}

/// What the user has chosen for one step.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Choices {
    variation: Option<Variation>,
    /// For each earlier step that was asked about, whether this one means its value.
    follows: Vec<(EntryId, bool)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ValueView {
    /// The way in which its value can vary.
    pub offer: Option<Variation>,
    pub varies: bool,
    /// What it typed looks like a one-time code.
    pub takes_seed: bool,
    pub question: Option<DependencyQuestion>,
}

/// Whether a step means the value of an earlier one.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DependencyQuestion {
    pub source: EntryId,
    /// The earlier step's, from 1.
    pub number: usize,
    /// If not, it can only be kept as it is or deleted.
    pub can_follow: bool,
}

fn varied(steps: &[Step], index: usize, variation: Variation) -> Option<Step> {
    let mut step = steps[index].clone();
    match variation {
        Variation::Unique => step.retype(made_unique(steps, index)?),
        Variation::Days(days) => Day::Relative(Offset::days(days)?).put_in(&mut step),
    }
    Some(step)
}

fn takes_seed(entry: &Entry) -> bool {
    let Action::Fill { value, .. } = &entry.step.action else { return false };
    let digits = value.source().replace(' ', "");
    entry.secrecy == Secrecy::Marked
        && (6..=8).contains(&digits.len())
        && digits.chars().all(|each| each.is_ascii_digit())
}

impl Draft {
    pub(super) fn vary(&mut self, id: EntryId, variation: Option<Variation>) {
        if let Some(entry) = self.entry(id) {
            entry.choices.variation = variation;
        }
        self.entries.iter_mut().for_each(|entry| entry.choices.follows.retain(|(source, _)| *source != id));
    }

    pub(super) fn answer_tie(&mut self, id: EntryId, source: EntryId, follows: bool) {
        if let Some(entry) = self.entry(id) {
            entry.choices.follows.insert(0, (source, follows));
        }
    }

    pub(super) fn use_seed(&mut self, id: EntryId, seed: &PlainSecret) -> Result<(), Problem> {
        Seed::parse(seed.expose()).ok_or(Problem::BadSeed)?;
        let Some(index) = self.index_of(id).filter(|&index| takes_seed(&self.entries[index])) else {
            return Ok(());
        };
        let Entry { step, origin, .. } = &mut self.entries[index];
        self.forgotten.extend(step.typed().map(|code| PlainSecret::new(code.source())));
        let secret = self.given.learn_secret(seed.expose().trim(), origin);
        for reference in secret.references() {
            if let Reference::Secret(name) = reference {
                step.retype(Template::from(Reference::Code(name)));
            }
        }
        // More typing in the field would put the code back.
        self.gestures.close();
        Ok(())
    }

    /// Gives the steps their variations, and the later steps that showed a value its new form. Returns what has to be
    /// asked about each.
    pub(super) fn apply_variations(&self, steps: &mut [Step]) -> Vec<Option<DependencyQuestion>> {
        let mut questions = vec![None; steps.len()];
        for (index, entry) in self.entries.iter().enumerate() {
            let Some(new) = entry.choices.variation.and_then(|it| varied(steps, index, it)) else { continue };
            let old = std::mem::replace(&mut steps[index], new);
            for edit in ValueEdit::between(index, &old, &steps[index]) {
                let mut following = Vec::new();
                for (later, dependency) in edit.dependencies(steps) {
                    let answers = &self.entries[later].choices.follows;
                    match (dependency, answers.iter().find(|(source, _)| *source == entry.id)) {
                        (Dependency::Sure, _) | (Dependency::Doubtful, Some((_, true))) => {
                            following.push(later)
                        }
                        (_, Some(_)) => {}
                        (_, None) => {
                            let can_follow = dependency == Dependency::Doubtful;
                            questions[later] =
                                Some(DependencyQuestion { source: entry.id, number: index + 1, can_follow });
                        }
                    }
                }
                edit.carry(steps, &following);
            }
        }
        questions
    }

    /// `steps` are as they were recorded, and get their variations.
    pub(super) fn value_views(&self, steps: &mut [Step], today: Option<Date>) -> Vec<ValueView> {
        let offer = |index: usize| match Day::of_step(&steps[index]) {
            Some(Day::Fixed(date)) => Some(Variation::Days(Offset::between(today?, date)?.days)),
            _ => made_unique(steps, index).map(|_| Variation::Unique),
        };
        let view = |(index, entry): (usize, &Entry)| ValueView {
            offer: entry.choices.variation.or_else(|| offer(index)).filter(|_| !entry.existing),
            varies: entry.choices.variation.is_some(),
            takes_seed: takes_seed(entry),
            question: None,
        };
        let views: Vec<_> = self.entries.iter().enumerate().map(view).collect();
        let questions = self.apply_variations(steps);
        views.into_iter().zip(questions).map(|(view, question)| ValueView { question, ..view }).collect()
    }
}

#[cfg(test)]
mod tests {
    use cuecast_protocol::Check;

    use super::super::draft::tests::{draft_of, fill};
    use super::super::saving::SaveRequest;
    use super::*;

    fn says(text: &str) -> Action {
        Action::Assert { target: None, check: Check::TextContains(Template::new(text)) }
    }

    fn saved(draft: &Draft) -> Result<Vec<Action>, Problem> {
        Ok(SaveRequest::of(draft, true)?.body.steps.into_iter().map(|step| step.action).collect())
    }

    #[test]
    fn a_unique_value_ties_later_steps_and_a_doubtful_one_holds_up_the_save() {
        let mut draft = draft_of([fill("Oolong"), says("Added Oolong"), fill("Oolong tin")]);
        draft.vary(1, Some(Variation::Unique));
        assert_eq!(saved(&draft), Err(Problem::UndecidedTie { step: 3 }));
        draft.answer_tie(3, 1, false);
        let expected = vec![fill("Oolong{{$unique}}"), says("Added Oolong{{$unique}}"), fill("Oolong tin")];
        assert_eq!(saved(&draft.without_secrets()), Ok(expected));
        draft.vary(1, None);
        assert_eq!(saved(&draft).unwrap()[1], says("Added Oolong"));
    }

    #[test]
    fn a_typed_date_is_offered_as_days_from_the_runs_day() {
        let mut draft = draft_of([fill("2027/02/03"), says("2027年2月3日")]);
        let offer = draft.step_views(Date::from_ymd_opt(2027, 1, 27))[0].value.offer;
        assert_eq!(offer, Some(Variation::Days(7)));
        draft.vary(1, offer);
        assert_eq!(
            saved(&draft),
            Ok(vec![fill("{{$today+7:YYYY/MM/DD}}"), says("{{$today+7:YYYY年M月D日}}")])
        );
    }

    #[test]
    fn a_seed_takes_the_place_of_a_typed_code_and_stays_off_the_disk() {
        const SEED: &str = "gezd gnbv gy3t qojq";
        let mut draft = draft_of([fill("482913")]);
        draft.mark_secret(1);
        assert_eq!(draft.use_seed(1, &PlainSecret::new("482913")), Err(Problem::BadSeed));
        draft.use_seed(1, &PlainSecret::new(SEED)).unwrap();
        let body = SaveRequest::of(&draft, true).unwrap().body;
        assert_eq!(body.steps[0].action, fill("{{totp:1}}"));
        assert_eq!(Vec::from_iter(body.secrets.iter().map(|secret| secret.value.expose())), [SEED]);
        let preserved = serde_json::to_string(&draft.without_secrets()).unwrap();
        assert!(!preserved.contains(SEED) && !preserved.contains("482913"));
    }
}
