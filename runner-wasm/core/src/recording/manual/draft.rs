//! A recording that is not saved yet: all that a new worker needs to go on with it.

use std::collections::BTreeMap;

use cuecast_protocol::date::Date;
use cuecast_protocol::manual::Destination;
use cuecast_protocol::redact::Redactor;
use cuecast_protocol::template::Reference;
use cuecast_protocol::vocabulary::{Vocabulary, could_be_a_word};
use cuecast_protocol::{
    Action, Effects, FORMAT_VERSION, PlainSecret, Step, Template, Text, TextKind, credential, text, upgrade,
};
use serde::{Deserialize, Serialize};

use super::api::{EntryId, Problem, StepView, Warning};
use super::request_checks::checkable_requests;
use super::sections::section_tag;
use super::varying::Choices;
use crate::host::TabId;
use crate::page::ShownTexts;
use crate::recording::Gestures;
use crate::urls::{self, OwnServer};
use crate::values::Values;

/// Its steps hold secrets in plain text, so that any value can still become one. [`Draft::finish`] takes them out.
#[derive(Default, Serialize, Deserialize)]
pub struct Draft {
    format: u32,
    pub id: String,
    pub server: OwnServer,
    pub destination: Destination,
    pub allowed_origins: Vec<String>,
    pub base_url: String,
    pub start_url: Template,
    pub incognito: bool,
    /// What opening the start URL set off, where a job opened it.
    pub opening: Effects,
    /// The variables and secrets that it began with.
    pub given: Values,
    /// The server gave it secrets, which went with the browser. More recording could not mask them.
    pub(super) has_lost_job_secrets: bool,

    pub(super) entries: Vec<Entry>,
    /// Where the next step goes. When editing a case, the case's later steps follow it.
    pub(super) cursor: usize,
    pub(super) gestures: Gestures,
    /// The secrets of steps that were deleted, which the page may still show.
    pub(super) forgotten: Vec<PlainSecret>,
    /// The text in each screenshot. It is too large to store after every keystroke.
    #[serde(skip)]
    pub(super) shown: ShownTexts,

    /// Oldest first.
    pub tabs: Vec<TabId>,
    pub(super) paused: bool,
    /// The user is doing what the last step's flow does, so wherever the tab goes needs no step.
    #[serde(default)]
    pub(super) awaits_flow: bool,
    /// Chrome's debugging bar was cancelled, so nothing attaches again until the user resumes.
    pub(super) detached: bool,
    /// The newest tab's URL and document when they were last recorded on.
    pub(super) last_page: Option<(String, String)>,
    /// The number of each document's last report that has been taken in.
    pub(super) last_reports: BTreeMap<String, u32>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub id: EntryId,
    pub step: Step,
    pub warnings: Vec<Warning>,
    /// Of the frame that it was done in.
    pub origin: String,
    pub secrecy: Secrecy,
    /// Its prompt asked for a credential.
    pub has_secret_answer: bool,
    /// What a capture took.
    pub captured: Option<String>,
    /// What a call captured, by variable.
    #[serde(default)]
    pub outputs: BTreeMap<String, String>,
    /// It was in the case before this recording began.
    pub existing: bool,
    #[serde(default)]
    pub choices: Choices,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Secrecy {
    Plain,
    Password,
    Marked,
}

impl Entry {
    pub fn new(id: EntryId, step: Step, origin: &str) -> Self {
        let (origin, secrecy) = (origin.to_owned(), Secrecy::Plain);
        Self {
            id,
            step,
            warnings: Vec::new(),
            origin,
            secrecy,
            has_secret_answer: false,
            captured: None,
            outputs: BTreeMap::new(),
            existing: false,
            choices: Choices::default(),
        }
    }
}

/// What a step types: into its field, or else into its prompt.
fn typed_by(step: &mut Step) -> Vec<&mut Template> {
    match &mut step.action {
        Action::Fill { value, held, .. } => std::iter::once(value).chain(held).collect(),
        _ => step.dialog.iter_mut().filter_map(|dialog| dialog.text.as_mut()).collect(),
    }
}

fn tags_of(step: &Step) -> Vec<Text> {
    let tags = [
        section_tag(step),
        step.soft.then(|| text!("panel-tag-soft")),
        step.optional.then(|| text!("panel-tag-optional")),
    ];
    tags.into_iter().flatten().collect()
}

impl Draft {
    pub fn new(
        id: String,
        server: OwnServer,
        destination: Destination,
        base_url: String,
        start_url: Template,
    ) -> Self {
        Self { format: FORMAT_VERSION, id, server, destination, base_url, start_url, ..Self::default() }
    }

    /// Reads one that the browser has kept, perhaps since an earlier release.
    pub(super) fn from_stored(mut stored: serde_json::Value) -> Option<Self> {
        upgrade::draft(&mut stored).ok()?;
        serde_json::from_value(stored).ok()
    }

    /// Takes the steps of the case to edit. New ones go after those that were replayed.
    pub fn inherit(&mut self, steps: Vec<Step>) {
        for step in steps {
            self.entries.push(Entry { existing: true, ..Entry::new(self.gestures.fresh_id(), step, "") });
        }
        self.cursor = self
            .destination
            .rerecording
            .as_ref()
            .map_or(0, |edit| edit.replayed as usize)
            .min(self.entries.len());
    }

    pub(super) fn retargets(&self) -> bool {
        self.destination.rerecording.as_ref().is_some_and(|edit| edit.retargets)
    }

    pub(super) fn takes_steps(&self) -> bool {
        !self.paused && !self.retargets()
    }

    pub(super) fn index_of(&self, id: EntryId) -> Option<usize> {
        self.entries.iter().position(|entry| entry.id == id)
    }

    pub(super) fn entry(&mut self, id: EntryId) -> Option<&mut Entry> {
        self.entries.iter_mut().find(|entry| entry.id == id)
    }

    pub(super) fn insert(&mut self, index: usize, mut entry: Entry) {
        let index = index.min(self.cursor);
        entry.step.section = self.section_at(index);
        self.entries.insert(index, entry);
        self.cursor += 1;
    }

    pub(super) fn remove(&mut self, id: EntryId) -> Option<Entry> {
        let index = self.index_of(id)?;
        self.cursor -= usize::from(index < self.cursor);
        Some(self.entries.remove(index))
    }

    pub(super) fn add_navigation(&mut self, url: &str) -> EntryId {
        let text = Template::literal(urls::relative(&self.base_url, url));
        self.add(Action::Navigate { url: text.map_text(|part| self.values().generalise(part, &[])) }, url)
    }

    /// For what the user does to the browser, and so not to any element of the page at `url`.
    pub(super) fn add(&mut self, action: Action, url: &str) -> EntryId {
        let (id, mut step) = (self.gestures.fresh_id(), Step::from(action));
        step.context.url = url.to_owned();
        self.gestures.close();
        self.insert(self.cursor, Entry::new(id, step, ""));
        id
    }

    pub(super) fn delete(&mut self, id: EntryId) -> Result<(), Problem> {
        let Some(index) = self.index_of(id) else { return Ok(()) };
        for variable in self.entries[index].step.action.captured() {
            let others = self.entries.iter().filter(|entry| entry.id != id).map(|entry| &entry.step);
            let is_given = |name: Reference<'_>| name != Reference::Variable(variable);
            if Step::first_unknown_reference(others, is_given).is_some() {
                return Err(Problem::VariableInUse { variable: variable.to_owned() });
            }
        }
        let before = self.values().learnt_secrets();
        let may_hold_secret = |entry: Entry| {
            entry.secrecy != Secrecy::Plain
                || entry.has_secret_answer
                || matches!(entry.step.action, Action::Call { .. })
        };
        if self.remove(id).is_some_and(may_hold_secret) {
            self.forgotten.extend(before.into_iter().map(|secret| secret.value));
        }
        self.gestures.close();
        Ok(())
    }

    /// No screenshot so far can stay: the page may have shown the value anywhere, even before it was typed.
    pub(super) fn mark_secret(&mut self, id: EntryId) {
        let Some(entry) = self.entry(id).filter(|entry| !entry.existing && entry.secrecy == Secrecy::Plain)
        else {
            return;
        };
        entry.secrecy = Secrecy::Marked;
        self.entries
            .iter_mut()
            .filter(|entry| !entry.existing)
            .for_each(|entry| entry.step.screenshot = None);
    }

    pub(super) fn set_optional(&mut self, id: EntryId, optional: bool) {
        if let Some(entry) = self.entry(id).filter(|entry| entry.step.action.can_be_optional()) {
            entry.step.optional = optional;
        }
    }

    /// The variables and secrets as they stand after the steps so far.
    pub(super) fn values(&self) -> Values {
        self.learn().0
    }

    /// The steps as a case stores them but for their variations, and the secrets that they refer to.
    pub(super) fn finish(&self) -> (Values, Vec<Step>) {
        let (values, mut steps) = self.learn();
        for (step, _) in steps.iter_mut().zip(&self.entries).filter(|(_, entry)| !entry.existing) {
            values.conceal_step(step);
        }
        (values, steps)
    }

    /// The opening as a case stores it.
    pub(super) fn masked_opening(&self, values: &Values) -> Effects {
        let mut opening = self.opening.clone().into_opening();
        opening.texts_mut().for_each(|text| *text = values.mask(text));
        opening
    }

    /// Drops the screenshots that show a secret which was typed after them, or that may.
    pub(super) fn drop_revealing_screenshots(&self, values: &Values, steps: &mut [Step]) {
        // Each screenshot has been masked for those that it began with, or checked for them before it was recovered.
        let (mut learnt, given) = (values.learnt_secrets(), self.given.learnt_secrets());
        learnt.retain(|secret| given.iter().all(|each| each.name != secret.name));
        let last = steps.iter().rposition(|step| learnt.iter().any(|secret| step.uses_secret(&secret.name)));
        for (index, step) in steps.iter_mut().enumerate().filter(|(index, _)| !self.entries[*index].existing)
        {
            let is_earlier = last.is_some_and(|last| index < last);
            step.screenshot.take_if(|screenshot| {
                self.shown.shows_secret(screenshot, values.redactor()).unwrap_or(is_earlier)
            });
        }
    }

    /// What was there before `typed`, the secret of the step at `index`, was typed.
    fn vocabulary_before(&self, steps: &[Step], index: usize, typed: &str) -> Vocabulary {
        let mut vocabulary = Vocabulary::before(self.start_url.source(), steps, index);
        let redactor = Redactor::new([&PlainSecret::new(typed)]);
        let mut screenshots = steps[..index].iter().filter_map(|step| step.screenshot.as_ref());
        if could_be_a_word(typed)
            && screenshots.any(|each| self.shown.shows_secret(each, &redactor) == Some(true))
        {
            vocabulary.note(typed);
        }
        vocabulary
    }

    fn learn(&self) -> (Values, Vec<Step>) {
        let mut values = self.given.revived();
        values.learn_secrets_in_url(&self.start_url, &self.base_url);
        let mut steps: Vec<_> = self.entries.iter().map(|entry| entry.step.clone()).collect();
        for (index, entry) in self.entries.iter().enumerate().filter(|(_, entry)| !entry.existing) {
            let mut step = entry.step.clone();
            if let (Action::Capture { variable, .. }, Some(value)) = (&step.action, &entry.captured) {
                values.capture(variable, value.clone());
            }
            entry.outputs.iter().for_each(|(variable, value)| values.capture(variable, value.clone()));
            for (_, url) in step.texts_mut().into_iter().filter(|(kind, _)| *kind == TextKind::Url) {
                *url = values.learn_secrets_in_url(&Template::new(&*url), &self.base_url).source().to_owned();
            }
            let origin = Some(entry.origin.clone()).filter(|origin| !origin.is_empty());
            let origin = origin.or_else(|| urls::origin_of(&step.context.url)).unwrap_or_default();
            let mut learn = |typed: &mut Template, is_secret: bool| {
                // A secret that is typed again, perhaps on another origin, is one there too.
                if is_secret
                    || credential::is_url_with_one(typed.source())
                    || values.is_secret_again(typed.source())
                {
                    values.vocabulary = self.vocabulary_before(&steps, index, typed.source());
                    *typed = values.learn_secrets_in(typed, &origin);
                }
            };
            typed_by(&mut step).into_iter().for_each(|typed| learn(typed, entry.secrecy != Secrecy::Plain));
            if let Action::Call { with, .. } = &mut step.action {
                with.iter_mut().for_each(|(name, typed)| learn(typed, credential::is_named(name)));
            }
            let answers = step.dialog.iter_mut().filter_map(|dialog| dialog.text.as_mut());
            answers.for_each(|typed| learn(typed, entry.has_secret_answer));
            steps[index] = step;
        }
        self.forgotten.iter().for_each(|secret| values.mask_too(secret.expose()));
        (values, steps)
    }

    pub(super) fn step_views(&self, today: Option<Date>) -> Vec<StepView> {
        let mut steps = self.finish().1;
        let values = self.value_views(&mut steps, today);
        let by_hand = self.entries[..self.cursor].last().filter(|_| self.awaits_flow).map(|entry| entry.id);
        let view = |((entry, mut step), value): ((&Entry, Step), _)| StepView {
            value,
            id: entry.id,
            sentence: Text::from(&step.action),
            tags: if by_hand == Some(entry.id) {
                [tags_of(&step), self.inputs_to_type(&step.action)].concat()
            } else {
                tags_of(&step)
            },
            warnings: entry.warnings.clone(),
            requests: if entry.existing { Vec::new() } else { checkable_requests(&step) },
            optional: step.action.can_be_optional().then_some(step.optional),
            section: step.section,
            soft: step.action.kind().is_assertion().then_some(step.soft),
            can_be_secret: !entry.existing
                && typed_by(&mut step)
                    .first()
                    .is_some_and(|typed| !typed.source().is_empty() && typed.references().next().is_none()),
            existing: entry.existing,
        };
        self.entries.iter().zip(steps).zip(values).map(view).collect()
    }
}

#[cfg(test)]
pub(super) mod tests {
    use cuecast_protocol::{Screenshot, Target};

    use super::*;

    const ORIGIN: &str = "http://a.test";

    pub fn draft_of(actions: impl IntoIterator<Item = Action>) -> Draft {
        let server = OwnServer { url: String::new(), id: String::new() };
        let mut draft =
            Draft::new("d".into(), server, Destination::default(), ORIGIN.into(), Template::new("/"));
        for action in actions {
            let screenshot = Some(Screenshot { id: "p".into(), width: 1, height: 1, target: None });
            let entry = Entry::new(draft.gestures.fresh_id(), Step { screenshot, ..action.into() }, ORIGIN);
            draft.insert(draft.cursor, entry);
        }
        draft
    }

    pub fn fill(value: &str) -> Action {
        Action::Fill {
            target: Target::Locator(Box::default()),
            value: Template::new(value),
            keys: false,
            held: None,
        }
    }

    fn stored(draft: &Draft) -> String {
        serde_json::to_string(&draft.finish().1).unwrap()
    }

    #[test]
    fn marking_a_value_takes_it_out_of_every_step_and_drops_the_screenshots() {
        let visit = Action::Navigate { url: Template::new("/keys?key=fig-Harbour-12") };
        let mut draft = draft_of([visit, fill("fig-Harbour-12"), fill("other")]);
        draft.mark_secret(2);
        let (values, steps) = draft.finish();
        assert_eq!(steps[0].action, Action::Navigate { url: Template::new("/keys?key={{secret:1}}") });
        assert_eq!(steps[1].action, fill("{{secret:1}}"));
        assert!(steps.iter().all(|step| step.screenshot.is_none()));
        assert_eq!(values.learnt_secrets()[0].origins, [ORIGIN]);
        assert_eq!(
            draft.step_views(None).iter().map(|view| view.can_be_secret).collect::<Vec<_>>(),
            [false, false, true]
        );
    }

    #[test]
    fn marking_an_ordinary_value_leaves_its_equal_in_another_step() {
        let mut draft = draft_of([fill("1"), fill("1")]);
        draft.mark_secret(1);
        let actions: Vec<_> = draft.finish().1.into_iter().map(|step| step.action).collect();
        assert_eq!(actions, [fill("{{secret:1}}"), fill("1")]);
    }

    #[test]
    fn a_screenshot_from_before_a_secret_stays_only_if_it_is_known_not_to_show_it() {
        for (shown, stays) in [(Some("Sign in"), true), (Some("Your code is x7k2p9"), false), (None, false)] {
            let mut draft = draft_of([fill("Ada"), fill("X7K2P9")]);
            draft.entries[1].secrecy = Secrecy::Password;
            shown.into_iter().for_each(|text| draft.shown.insert("p".into(), text.into()));
            let (values, mut steps) = draft.finish();
            draft.drop_revealing_screenshots(&values, &mut steps);
            assert_eq!(steps[0].screenshot.is_some(), stays, "{shown:?}");
        }
    }

    #[test]
    fn a_deleted_secret_stays_masked_and_is_not_saved() {
        let mut draft = draft_of([fill("fig-Harbour-12"), fill("was fig-Harbour-12")]);
        draft.mark_secret(1);
        draft.delete(1).unwrap();
        let revived: Draft = serde_json::from_str(&serde_json::to_string(&draft).unwrap()).unwrap();
        assert!(!stored(&revived).contains("fig-Harbour"));
        assert!(revived.values().learnt_secrets().is_empty());
    }

    #[test]
    fn a_capture_that_a_step_uses_cannot_be_deleted() {
        let capture = Action::Capture { target: None, variable: "order".into(), pattern: None };
        let mut draft = draft_of([capture, fill("{{order}}")]);
        assert_eq!(draft.delete(1), Err(Problem::VariableInUse { variable: "order".into() }));
        assert_eq!((draft.delete(2), draft.delete(1)), (Ok(()), Ok(())));
    }
}
