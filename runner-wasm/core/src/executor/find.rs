//! Finds a step's element: by an agent's query, or by recorded evidence with healing.

use std::cell::Cell;

use cuecast_elements::{Answer, Control, Field, FieldKind, Handle, Healing, Located, Question};
use cuecast_protocol::{
    Evidence, Failure, FailureKind, Locator, Query, Repair, Target, Template, Text, text,
};

use super::{InputState, Mode, StepRun, search};
use crate::host::{Host, Millis};
use crate::page::probe::Scroll;
use crate::page::{AttemptError, Frame, unless_gone};

/// A repair must have been the page's best answer for this long, so that a half-drawn page is not healed.
const REPAIR_STANDS: Millis = 400;

/// A list or a calendar gets this long to draw the element by itself before it is searched.
const SEARCH_DELAY: Millis = 300;
const MAX_SCROLL_POSITIONS: usize = 400;

#[derive(Clone)]
pub struct Found {
    pub frame: Frame,
    pub control: Control,
}

/// The search for one target, over all of a step's attempts.
pub struct Lookup<'a> {
    pub written: &'a Target,
    /// With its references expanded.
    pub target: Target,
    /// Which of the step's targets it is.
    pub index: usize,
    began_at: Millis,
    healable_since: Cell<Option<Millis>>,
    has_searched: Cell<bool>,
}

impl Lookup<'_> {
    /// The last look found no exact match, but something that healing would take for it.
    pub fn is_healable(&self) -> bool {
        self.healable_since.get().is_some()
    }
}

impl Found {
    pub fn field(&self) -> Option<&Field> {
        self.control.field.as_ref()
    }

    /// Its field, if that is of one of `kinds`.
    pub fn field_of(&self, kinds: &[FieldKind]) -> Option<&Field> {
        self.field().filter(|field| kinds.contains(&field.kind))
    }

    pub fn unfit(&self, wanted: Text) -> AttemptError {
        let message = text!("failed-unfit", wanted = wanted, element = &self.control.description);
        Failure::new(FailureKind::NotActionable, message).into()
    }
}

/// An empty text, as from a row's empty cell, is part of every record's, and so could pick any of them.
fn names_nothing(target: &Target) -> bool {
    match target {
        Target::Locator(locator) => {
            let mut keyed = locator.element.scopes.iter().filter(|scope| !scope.key.is_empty());
            keyed.any(|scope| scope.key.iter().all(|cell| cell.text.trim().is_empty()))
        }
        other => other.clone().texts_mut().iter().any(|text| text.trim().is_empty()),
    }
}

impl<H: Host> StepRun<'_, H> {
    pub(super) fn lookup<'t>(&self, written: &'t Target, index: usize) -> Result<Lookup<'t>, Failure> {
        let mut target = written.clone();
        for text in target.texts_mut() {
            *text = self.page.expand(&Template::new(std::mem::take(text)))?;
        }
        if names_nothing(&target) && !names_nothing(written) {
            return Err(Failure::new(FailureKind::InvalidStep, text!("failed-empty-name", target = written)));
        }
        Ok(Lookup {
            written,
            target,
            index,
            began_at: self.now(),
            healable_since: Cell::default(),
            has_searched: Cell::default(),
        })
    }

    /// One look at the page.
    pub(super) async fn find(&self, lookup: &Lookup<'_>) -> Result<Found, AttemptError> {
        let found = match &lookup.target {
            Target::Query(query) => self.find_minding_dates(lookup, query).await,
            Target::Selectors(selectors) => self.find_by_selectors(selectors).await,
            Target::Locator(locator) => self.find_by_evidence(lookup, locator).await,
        };
        self.skip_if_absent(lookup, found.as_ref().err()).await?;
        found
    }

    /// [`Self::find`] for an element that is about to get input.
    pub(super) async fn find_operable(&self, lookup: &Lookup<'_>) -> Result<Found, AttemptError> {
        // Every attempt starts here, so no bug elsewhere can send the input a second time.
        if self.trace().input != InputState::Unsent {
            return Err(Failure::new(FailureKind::OutcomeUnknown, text!("failed-after-input")).into());
        }
        let found = self.find(lookup).await?;
        if let Mode::Replay(replaying) = &self.mode
            && let Some((document, newest)) = &replaying.left_behind
            && found.frame.document == *document
            && found.control.handle <= *newest
        {
            let finding = text!("found-wrong-page");
            return Err(AttemptError::retry(FailureKind::Navigation, finding));
        }
        Ok(found)
    }

    /// After input: the element as it is now, or the one that the page has drawn in its place. `None` if neither.
    pub(super) async fn find_again(
        &self,
        lookup: &Lookup<'_>,
        found: &Found,
    ) -> Result<Option<Found>, Failure> {
        let frame = found.frame.clone();
        let evidence = match &lookup.target {
            Target::Locator(locator) => Some(locator.element.clone()),
            Target::Query(_) | Target::Selectors(_) => self.noted_evidence(lookup),
        };
        let control = match (self.page.inspect(&frame, found.control.handle).await, evidence) {
            (Err(AttemptError::Retry(_)), Some(evidence)) => {
                match self.ask_for(&frame, &evidence, Healing::Off).await {
                    Ok(Located::Exact(control)) => Ok(*control),
                    other => Err(other.err().unwrap_or_else(AttemptError::replaced)),
                }
            }
            (inspected, _) => inspected,
        };
        Ok(unless_gone(control)?.map(|control| Found { frame, control }))
    }

    pub(super) async fn find_by_query(&self, query: &Query) -> Result<Found, AttemptError> {
        let mut results = search(self.page, query).await?;
        let except = self.recording().map_or(&[][..], |recording| &recording.except);
        results.matches.retain(|(frame, handle)| !except.contains(&(frame.document.clone(), *handle)));
        let (frame, handle) = results.only()?;
        Ok(Found { control: self.page.inspect(&frame, handle).await?, frame })
    }

    async fn find_by_evidence(&self, lookup: &Lookup<'_>, locator: &Locator) -> Result<Found, AttemptError> {
        let mut frame = self.page.top_frame().await?;
        let mut healed = locator.clone();
        let mut reasons = Vec::new();
        self.trace().needs_proof[lookup.index] = false;
        for evidence in &mut healed.frames {
            let iframe = self.locate(lookup, &frame, evidence, &mut reasons).await?.handle;
            let child =
                self.page.children(&frame).await?.into_iter().find(|child| child.element.handle == iframe);
            frame = child
                .ok_or_else(|| AttemptError::retry(FailureKind::NotFound, text!("found-frame-unloaded")))?
                .frame?;
        }
        let control = self.locate(lookup, &frame, &mut healed.element, &mut reasons).await?;
        let found = Found { frame, control };
        let mut repair = None;
        if !reasons.is_empty() {
            self.refuse_rejected(lookup, &healed, &found).await?;
            repair = Some(self.repair(lookup, healed, Text::join("join-clauses", reasons))?);
        }
        self.trace().repairs[lookup.index] = repair;
        Ok(found)
    }

    /// If the element can only be healed, `evidence` becomes the new element's and `reasons` says why.
    pub(super) async fn locate(
        &self,
        lookup: &Lookup<'_>,
        frame: &Frame,
        evidence: &mut Evidence,
        reasons: &mut Vec<Text>,
    ) -> Result<Control, AttemptError> {
        let (kind, finding, candidates) = match self.ask_for_repair(frame, evidence).await? {
            Located::Exact(control) => return Ok(*control),
            Located::Healable { subject, reason, needs_proof } => {
                self.trace().needs_proof[lookup.index] |= needs_proof;
                *evidence = subject.evidence;
                reasons.push(reason);
                return Ok(subject.control);
            }
            Located::Ambiguous { candidates } => (FailureKind::Ambiguous, text!("found-tie"), candidates),
            Located::Missing { finding, candidates, scroller, turn } => {
                let turn = turn.filter(|_| self.step.action.sends_input());
                let is_due =
                    (turn.is_some() || scroller.is_some()) && self.now() >= lookup.began_at + SEARCH_DELAY;
                let found = match (turn, scroller) {
                    _ if !is_due || lookup.has_searched.get() => None,
                    (Some(turn), _) => self.turn_calendar(frame, *turn, evidence).await?,
                    (_, Some(scroller)) => self.scroll_search(lookup, frame, scroller, evidence).await?,
                    _ => None,
                };
                lookup.has_searched.set(lookup.has_searched.get() || is_due);
                if let Some(control) = found {
                    return Ok(control);
                }
                (FailureKind::NotFound, finding, candidates)
            }
        };
        lookup.healable_since.set(None);
        Err(AttemptError::retry_among(candidates, kind, finding))
    }

    /// Locates with the most permissive healing that the step allows.
    async fn ask_for_repair(&self, frame: &Frame, evidence: &Evidence) -> Result<Located, AttemptError> {
        // An optional step's element is often missing, and whatever resembles it then is another.
        if !self.executor.settings.healing || self.step.healing == Some(false) || self.step.optional {
            return self.ask_for(frame, evidence, Healing::Off).await;
        }
        let can_prove = || self.expectation().index.is_some_and(|index| self.executor.holds.can_prove(index));
        match self.ask_for(frame, evidence, Healing::ByRequest).await? {
            Located::Healable { needs_proof: true, .. } if !can_prove() => {
                self.ask_for(frame, evidence, Healing::ByWords).await
            }
            located => Ok(located),
        }
    }

    pub(super) async fn ask_for(
        &self,
        frame: &Frame,
        evidence: &Evidence,
        healing: Healing,
    ) -> Result<Located, AttemptError> {
        match self.page.ask(frame, Question::Locate { evidence: Box::new(evidence.clone()), healing }).await?
        {
            Answer::Located(located) => Ok(located),
            other => Err(other.into()),
        }
    }

    /// The page gets half of the step's wait to show the exact match, or a fifth once it is known to have changed.
    fn repair(&self, lookup: &Lookup<'_>, mut new: Locator, reason: Text) -> Result<Repair, AttemptError> {
        let now = self.now();
        let since = lookup.healable_since.get().unwrap_or(now);
        lookup.healable_since.set(Some(since));
        let has_changed = matches!(&self.mode, Mode::Replay(replaying) if replaying.healed_before);
        let patience = self.wait / if has_changed { 5 } else { 2 };
        if now < lookup.began_at + patience || now < since + REPAIR_STANDS.min(patience) {
            return Err(AttemptError::retry(FailureKind::NotFound, text!("found-inexact", element = &new)));
        }
        self.log(text!("log-healed", element = &new, reason = &reason));
        self.generalise(&mut new);
        let Target::Locator(old) = lookup.written else { unreachable!("only a locator is healed") };
        Ok(Repair { old: (**old).clone(), new, reason: self.page.redact_message(reason) })
    }

    /// Scrolls a list that draws only what is in view, outwards from where it stands, until the element shows.
    async fn scroll_search(
        &self,
        lookup: &Lookup<'_>,
        frame: &Frame,
        list: Handle,
        evidence: &Evidence,
    ) -> Result<Option<Control>, AttemptError> {
        self.log(text!("log-scrolling-list"));
        self.page.screenshots.finish().await;
        let scroll_to = async |top: Option<f64>| {
            let request = Scroll { handle: Some(list), top };
            self.page.probe(&frame.document, request).await?.ok_or_else(AttemptError::replaced)
        };
        let start = scroll_to(None).await?;
        let stride = (start.shown * 0.9).max(1.0);
        let mut end = start.height - start.shown;
        let offsets =
            (1..=MAX_SCROLL_POSITIONS / 2).flat_map(|step| [step as f64 * stride, step as f64 * -stride]);
        for top in offsets.map(|offset| start.top + offset) {
            if self.now() >= lookup.began_at + self.wait {
                break;
            }
            if top <= -stride || top >= end + stride {
                continue;
            }
            let reached = scroll_to(Some(top)).await?;
            end = reached.height - reached.shown;
            if let Located::Exact(control) = self.ask_for(frame, evidence, Healing::Off).await? {
                return Ok(Some(*control));
            }
        }
        scroll_to(Some(start.top)).await?;
        Ok(None)
    }
}
