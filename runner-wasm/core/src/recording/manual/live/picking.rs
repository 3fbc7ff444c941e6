//! An element that the user points at: to check it, to capture its text, or to retarget a step with it.

use std::collections::HashSet;

use cuecast_elements::{
    Answer, ContentQuestion, FieldKind, Handle, Healing, Located, Purpose, Question, Reading, picking,
};
use cuecast_protocol::template::is_name;
use cuecast_protocol::{
    Action, ActionParts, Check, ElementKind, MASK, Query, Selector, StepContext, StepKind, Target, TargetUse,
    Template, text,
};
use regex_lite::Regex;

use super::Recorder;
use crate::executor::{part_of, search};
use crate::host::{Document, Host, InputEvent, InputReport, Millis, within};
use crate::page::Frame;
use crate::recording::manual::api::{CheckChoice, EntryId, PickPurpose, Picked, Problem, Warning};
use crate::recording::manual::controller::Panel;
use crate::recording::manual::draft::Entry;
use crate::recording::manual::steps::FrameContext;
use crate::recording::{DescribedFrame, Element};
use crate::urls;

/// A longer text makes a poor default, and its start is still contained in it.
const MAX_DEFAULT_CHARS: usize = 200;
/// A page that shows a dialog answers nothing, for as long as the user takes.
const LOOK_LIMIT: Millis = 3_000;

pub struct Pick {
    pub shown: Picked,
    frame: DescribedFrame,
    context: FrameContext,
    /// The innermost element, whose text is what the user sees there, and the control that it is part of.
    handle: Handle,
    control: Element,
    hovers: Vec<Element>,
    /// Finds the rows of its table or list.
    rows: Option<Query>,
    /// The step before it, since more may be recorded while the user makes up their mind.
    after: Option<EntryId>,
}

fn read(frame: &DescribedFrame, handle: Handle) -> Reading {
    match frame.ask(Question::Content(ContentQuestion::Read { handle: Some(handle) })) {
        Answer::Reading(reading) => reading,
        _ => Reading::default(),
    }
}

impl<H: Host + Panel> Recorder<'_, H> {
    pub(super) fn end_picking(&self) {
        self.picking.take();
        self.frame_change.raise();
    }

    pub(super) async fn take_pick(&self, document: &Document, seen: &InputReport) {
        let purpose = self.picking.get();
        self.end_picking();
        let context = self.context_of(document).await;
        match purpose.and_then(|purpose| self.read_pick(purpose, document, seen, context)) {
            Some(pick) if purpose == Some(PickPurpose::Retarget) => self.retarget(&pick).unwrap_or_default(),
            Some(pick) => self.offer(pick).await,
            None => drop(self.pick.take()),
        }
    }

    fn read_pick(
        &self,
        purpose: PickPurpose,
        document: &Document,
        seen: &InputReport,
        context: FrameContext,
    ) -> Option<Pick> {
        let InputEvent::Pick { trail } = &seen.input else { return None };
        let secrets = self.page.values.borrow().plain_secrets();
        let frame = DescribedFrame::new(&document.id, seen.description.as_ref()?, secrets)?;
        let control = frame.element(seen.handle, Purpose::Pointer)?;
        // An icon has no text of its own, so it is its button's that is meant.
        let handle = if read(&frame, seen.handle).text.is_empty() {
            control.subject.control.handle
        } else {
            seen.handle
        };
        let draft = self.draft.borrow();
        Some(Pick {
            shown: self.describe(purpose, &frame, &context, &control, handle)?,
            hovers: frame.hovers(seen.handle, trail.as_ref()),
            after: draft.cursor.checked_sub(1).map(|last| draft.entries[last].id),
            rows: None,
            frame,
            context,
            handle,
            control,
        })
    }

    fn describe(
        &self,
        purpose: PickPurpose,
        frame: &DescribedFrame,
        context: &FrameContext,
        control: &Element,
        handle: Handle,
    ) -> Option<Picked> {
        let values = self.page.values.borrow();
        let Target::Locator(locator) = context.target(control, &values) else { return None };
        let (text, own) = (read(frame, handle).text, control.subject.control.handle);
        let url = &context.top.as_ref().unwrap_or(&control.page).url;
        let base_url = self.draft.borrow().base_url.clone();
        let mut checks = checks_for(control, &text, read(frame, own).value, urls::relative(&base_url, url));
        checks.retain(|choice| {
            choice
                .value
                .as_ref()
                .is_none_or(|value| !values.redactor().holds_secret(value) && !value.contains(MASK))
        });
        let (text, has_parent) =
            (values.redactor().redact(&text), picking::parent(frame.dom(), own).is_some());
        Some(Picked { purpose, element: locator.phrase(), text, checks, has_parent })
    }

    pub(super) async fn pick_parent(&self) {
        let Some(mut pick) = self.pick.take() else { return };
        let parent =
            picking::parent(pick.frame.dom(), pick.control.subject.control.handle).and_then(|handle| {
                let control = pick.frame.element(handle, Purpose::Itself)?;
                let shown =
                    self.describe(pick.shown.purpose, &pick.frame, &pick.context, &control, handle)?;
                Some((handle, control, shown))
            });
        let Some(parent) = parent else { return drop(self.pick.replace(Some(pick))) };
        (pick.handle, pick.control, pick.shown) = parent;
        self.offer(pick).await;
    }

    /// Shows the pick in the panel, with a count of the rows around it if a query finds just those.
    async fn offer(&self, mut pick: Pick) {
        let counted = within(self.page.host, LOOK_LIMIT, self.count_rows(&pick)).await.flatten();
        let choice =
            |(_, count): &(_, usize)| CheckChoice { check: StepKind::Count, value: Some(count.to_string()) };
        pick.shown.checks.extend(counted.as_ref().map(choice));
        pick.rows = counted.map(|(query, _)| query);
        self.pick.replace(Some(pick));
        self.mark_changed();
    }

    /// Tries each selector as replay will. The page has the count, since a description leaves out part of a long list.
    async fn count_rows(&self, pick: &Pick) -> Option<(Query, usize)> {
        let dom = pick.frame.dom();
        let rows = picking::rows(dom, pick.handle).filter(|_| pick.shown.purpose == PickPurpose::Assert)?;
        let own: HashSet<_> = rows.handles.into_iter().collect();
        for css in rows.selectors {
            let query = Query { selector: Selector::Css(css), has_text: None, within: None };
            let matches = search(&self.page, &query).await.ok()?.matches;
            let is_a_row = |(frame, handle): &(Frame, Handle)| {
                let was_left_out = || dom.is_pruned() && dom.by_handle(*handle).is_none();
                frame.document.id == pick.control.document && (own.contains(handle) || was_left_out())
            };
            if matches.len() >= own.len() && matches.iter().all(is_a_row) {
                return Some((query, matches.len()));
            }
        }
        None
    }

    /// Whether the page still has the picked element. One that cannot be read, as after a navigation, has not.
    async fn is_still_there(&self) -> bool {
        let picked = self.pick.borrow().as_ref().map(|pick| pick.control.clone());
        let Some((frame, picked)) =
            picked.and_then(|picked| Some((self.frame_of(&picked.document)?, picked)))
        else {
            return false;
        };
        let question =
            Question::Locate { evidence: Box::new(picked.subject.evidence), healing: Healing::Off };
        let answer = within(self.page.host, LOOK_LIMIT, self.page.ask(&frame, question)).await;
        matches!(answer, Some(Ok(Answer::Located(Located::Exact(_) | Located::Ambiguous { .. }))))
    }

    /// The element for an action, described by what that action must not rely on.
    fn element_for(&self, pick: &Pick, action: &Action) -> Option<Element> {
        let expected = match action {
            Action::Assert {
                check: Check::TextContains(text) | Check::TextEquals(text) | Check::TextLacks(text),
                ..
            } => self.page.expand(text).ok(),
            Action::Assert { check: Check::TextMatches(_), .. } | Action::Capture { .. } => None,
            _ => return Some(pick.control.clone()),
        };
        pick.frame.element(pick.handle, Purpose::Content { expected })
    }

    fn retarget(&self, pick: &Pick) -> Option<()> {
        let mut draft = self.draft.borrow_mut();
        let index = draft.cursor;
        let entry = draft.entries.get_mut(index)?;
        let element = self.element_for(pick, &entry.step.action)?;
        let mut new = pick.context.target(&element, &self.page.values.borrow());
        std::mem::swap(entry.step.action.targets_mut().into_iter().next()?, &mut new);
        entry.warnings = pick.context.locator_warning(&element).into_iter().collect();
        let rect = self.rect_in_top(&element.document, element.rect);
        self.screenshots.borrow_mut().await_screenshot(Some(entry.id), rect);
        self.screenshots.borrow_mut().invalidate(self.page.host.now());
        Some(())
    }

    pub(super) async fn add_check(&self, kind: StepKind, value: &str) -> Result<(), Problem> {
        use StepKind::{Count, Hidden, TextContains, TextLacks, TextMatches, Url};
        let text = match kind {
            Count => return self.add_count(value),
            Hidden => return self.add_gone().await,
            _ if !kind.is_assertion() => {
                return Err(Problem::Refused { message: text!("panel-request-unreadable") });
            }
            TextContains | TextLacks | TextMatches | Url if value.trim().is_empty() => {
                return Err(Problem::Refused { message: text!("panel-value-needed") });
            }
            TextMatches => {
                let shown =
                    self.pick.borrow().as_ref().map(|pick| pick.shown.text.clone()).unwrap_or_default();
                Regex::new(value).ok().filter(|regex| regex.is_match(&shown)).ok_or(Problem::BadPattern)?;
                Template::literal(value)
            }
            _ => self.page.values.borrow().generalise(value, &[]),
        };
        let target = (kind.spec().target != TargetUse::Never).then(|| Target::Locator(Box::default()));
        let parts = ActionParts { target, text: text.source().to_owned(), ..ActionParts::default() };
        self.add_picked(parts.into_action(kind).expect("an assertion has no required part"), None);
        Ok(())
    }

    fn add_count(&self, value: &str) -> Result<(), Problem> {
        let count =
            value.trim().parse().map_err(|_| Problem::Refused { message: text!("panel-count-needed") })?;
        let rows = self.pick.borrow().as_ref().and_then(|pick| pick.rows.clone());
        if let Some(rows) = rows {
            self.add_picked(
                Action::Assert { target: Some(Target::Query(rows)), check: Check::Count(count) },
                None,
            );
        }
        Ok(())
    }

    /// An element can be picked only while it is there, so this check goes after whatever the user did to remove it.
    async fn add_gone(&self) -> Result<(), Problem> {
        if self.is_still_there().await {
            return Err(Problem::Refused { message: text!("panel-still-there") });
        }
        if let Some(pick) = self.pick.borrow_mut().as_mut() {
            let draft = self.draft.borrow();
            pick.after = draft.cursor.checked_sub(1).map(|last| draft.entries[last].id);
            pick.hovers.clear();
        }
        self.add_picked(
            Action::Assert { target: Some(Target::Locator(Box::default())), check: Check::Hidden },
            None,
        );
        Ok(())
    }

    pub(super) fn add_capture(&self, variable: String, pattern: Option<String>) -> Result<(), Problem> {
        let Some(text) = self.pick.borrow().as_ref().map(|pick| read(&pick.frame, pick.handle).text) else {
            return Ok(());
        };
        if !is_name(&variable) {
            return Err(Problem::BadVariableName);
        }
        let pattern = pattern.filter(|pattern| !pattern.is_empty());
        let regex = pattern.as_deref().map(Regex::new).transpose().map_err(|_| Problem::BadPattern)?;
        let value = part_of(&text, regex.as_ref()).ok_or(Problem::BadPattern)?;
        if !self.page.values.borrow().redactor().redact(&text).contains(value) {
            return Err(Problem::Refused { message: text!("failed-capture-secret") });
        }
        self.add_picked(
            Action::Capture { target: Some(Target::Locator(Box::default())), variable, pattern },
            Some(value.to_owned()),
        );
        Ok(())
    }

    /// `action` has a blank locator where it needs the picked element.
    fn add_picked(&self, mut action: Action, captured: Option<String>) -> Option<()> {
        let pick = self.pick.take()?;
        let element = self.element_for(&pick, &action)?;
        let (mut draft, values) = (self.draft.borrow_mut(), self.page.values.borrow().clone());
        let blanks = action.targets_mut().into_iter().filter(|target| matches!(target, Target::Locator(_)));
        blanks.for_each(|target| *target = pick.context.target(&element, &values));
        let is_gone = matches!(action, Action::Assert { check: Check::Hidden, .. });
        let is_count = matches!(action, Action::Assert { check: Check::Count(_), .. });
        let mut index = pick.after.map_or(0, |id| draft.index_of(id).map_or(draft.cursor, |index| index + 1));
        let hovers = pick
            .hovers
            .iter()
            .map(|trigger| (Action::Hover { target: pick.context.target(trigger, &values) }, trigger));
        let mut id = 0;
        for (action, element) in hovers.chain([(action, &element)]) {
            id = draft.gestures.fresh_id();
            let mut entry = Entry { captured: captured.clone(), ..pick.context.entry(id, action, element) };
            if is_gone {
                // The tab may have left the page on which it was picked.
                let url = draft.last_page.as_ref().map(|(url, _)| url.clone()).unwrap_or_default();
                entry.step.context = StepContext { url, ..StepContext::default() };
            }
            if is_count && !entry.step.action.sends_input() {
                // They are about the picked element's locator, which a count does not use.
                entry.warnings.retain(|warning| *warning == Warning::EarlierTab);
            }
            draft.insert(index, entry);
            index += 1;
        }
        draft.gestures.close();
        let mut screenshots = self.screenshots.borrow_mut();
        screenshots.await_screenshot(
            Some(id).filter(|_| index >= draft.cursor),
            self.rect_in_top(&element.document, element.rect).filter(|_| !is_gone),
        );
        screenshots.invalidate(self.page.host.now());
        Some(())
    }
}

fn checks_for(element: &Element, text: &str, value: Option<String>, url: &str) -> Vec<CheckChoice> {
    use StepKind::*;
    let control = &element.subject.control;
    let is_control = !matches!(
        element.subject.evidence.kind,
        ElementKind::Text | ElementKind::Region | ElementKind::Content
    );
    let field = control.field.as_ref().filter(|_| is_control);
    let mut checks = Vec::new();
    match field.map(|field| (field.kind, field.checked)) {
        Some((_, Some(checked))) => checks.push((if checked { Checked } else { Unchecked }, None)),
        Some((FieldKind::File, _)) => {}
        Some(_) if field.is_some_and(|field| field.is_credential) => {}
        Some(_) if text.is_empty() || value.as_ref().is_some_and(|value| !value.is_empty()) => {
            checks.push((Value, Some(value.unwrap_or_default())))
        }
        _ if text.is_empty() => {}
        _ => {
            let start: String = text.chars().take(MAX_DEFAULT_CHARS).collect();
            checks.push((TextContains, Some(start.clone())));
            checks.extend((start == text).then(|| (TextEquals, Some(start.clone()))));
            checks
                .extend([(TextLacks, Some(String::new())), (TextMatches, Some(regex_lite::escape(&start)))]);
        }
    }
    checks.push((Visible, None));
    // Evidence that does not find the element now would pass for its absence in every run.
    checks.extend(element.is_sound.then_some((Hidden, None)));
    match (is_control, control.enabled) {
        (_, false) => checks.insert(0, (Disabled, None)),
        (true, true) => checks.push((Enabled, None)),
        (false, true) => {}
    }
    // The credentials in a URL differ from run to run.
    let lasting = if url.contains(MASK) { url.split(['?', ';']).next().unwrap_or_default() } else { url };
    checks.push((Url, Some(lasting.to_owned())));
    checks.into_iter().map(|(check, value)| CheckChoice { check, value }).collect()
}
