//! An element that the user points at: to check it, to capture its text, or to retarget a step with it.

use cuecast_elements::{Answer, ContentQuestion, FieldKind, Handle, Purpose, Question, Reading};
use cuecast_protocol::template::is_name;
use cuecast_protocol::{
    Action, ActionParts, Check, ElementKind, MASK, StepKind, Target, TargetUse, Template, text,
};
use regex_lite::Regex;

use super::Recorder;
use crate::executor::part_of;
use crate::host::{Document, Host, InputEvent, InputReport};
use crate::recording::manual::api::{CheckChoice, EntryId, PickPurpose, Picked, Problem};
use crate::recording::manual::controller::Panel;
use crate::recording::manual::draft::Entry;
use crate::recording::manual::steps::FrameContext;
use crate::recording::{DescribedFrame, Element};
use crate::urls;

/// A longer text makes a poor default, and its start is still contained in it.
const MAX_DEFAULT_CHARS: usize = 200;

pub struct Pick {
    pub shown: Picked,
    frame: DescribedFrame,
    context: FrameContext,
    /// The innermost element, whose text is what the user sees there, and the control that it is part of.
    handle: Handle,
    control: Element,
    hovers: Vec<Element>,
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
        let pick = purpose.and_then(|purpose| self.read_pick(purpose, document, seen, context));
        match pick {
            Some(pick) if purpose == Some(PickPurpose::Retarget) => self.retarget(&pick).unwrap_or_default(),
            pick => drop(self.pick.replace(pick)),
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
        let values = self.page.values.borrow();
        let frame = DescribedFrame::new(&document.id, seen.description.as_ref()?, values.plain_secrets())?;
        let control = frame.element(seen.handle, Purpose::Pointer)?;
        // An icon has no text of its own, so it is its button's that is meant.
        let handle = if read(&frame, seen.handle).text.is_empty() {
            control.subject.control.handle
        } else {
            seen.handle
        };
        let Target::Locator(locator) = context.target(&control, &values) else { return None };
        let text = read(&frame, handle).text;
        let url = context.top.as_ref().unwrap_or(&control.page).url.clone();
        let draft = self.draft.borrow();
        let value = read(&frame, control.subject.control.handle).value;
        let mut checks = checks_for(&control, &text, value, urls::relative(&draft.base_url, &url));
        checks.retain(|choice| {
            choice
                .value
                .as_ref()
                .is_none_or(|value| !values.redactor().holds_secret(value) && !value.contains(MASK))
        });
        let element = locator.phrase();
        Some(Pick {
            shown: Picked { purpose, element, text: values.redactor().redact(&text), checks },
            hovers: frame.hovers(seen.handle, trail.as_ref()),
            after: draft.cursor.checked_sub(1).map(|last| draft.entries[last].id),
            frame,
            context,
            handle,
            control,
        })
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

    pub(super) fn add_check(&self, kind: StepKind, value: &str) -> Result<(), Problem> {
        use StepKind::{TextContains, TextLacks, TextMatches, Url};
        let text = match kind {
            _ if !kind.is_assertion() || kind.spec().target == TargetUse::AsWritten => {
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

    /// `action` has a blank target where it needs the picked element.
    fn add_picked(&self, mut action: Action, captured: Option<String>) -> Option<()> {
        let pick = self.pick.take()?;
        let element = self.element_for(&pick, &action)?;
        let (mut draft, values) = (self.draft.borrow_mut(), self.page.values.borrow().clone());
        action.targets_mut().into_iter().for_each(|target| *target = pick.context.target(&element, &values));
        let mut index = pick.after.map_or(0, |id| draft.index_of(id).map_or(draft.cursor, |index| index + 1));
        let hovers = pick
            .hovers
            .iter()
            .map(|trigger| (Action::Hover { target: pick.context.target(trigger, &values) }, trigger));
        let mut id = 0;
        for (action, element) in hovers.chain([(action, &element)]) {
            id = draft.gestures.fresh_id();
            draft.insert(
                index,
                Entry { captured: captured.clone(), ..pick.context.entry(id, action, element) },
            );
            index += 1;
        }
        draft.gestures.close();
        let mut screenshots = self.screenshots.borrow_mut();
        screenshots.await_screenshot(
            Some(id).filter(|_| index >= draft.cursor),
            self.rect_in_top(&element.document, element.rect),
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
