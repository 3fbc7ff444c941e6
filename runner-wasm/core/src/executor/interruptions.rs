//! Dismisses a banner or dialog that covers a step's element, where the project has a rule for it.

use std::cell::{Cell, RefCell};

use cuecast_elements::text::normalise;
use cuecast_elements::{Answer, Handle, Healing, Located, Overlay, Question};
use cuecast_protocol::{
    Action, Check, Effects, Failure, FailureKind, Interruption, Locator, PageUrl, Query, Step, Target, Text,
    Warning, WarningKind, text,
};

use super::search::search_widely;
use super::{Found, InputState, Mode, Replaying, StepRun, search};
use crate::host::{Button, Host};
use crate::oracle::{Expectation, Ignored};
use crate::page::{AttemptError, Frame, unless_gone};

/// What one case's interruptions go by.
#[derive(Default)]
pub struct Interruptions {
    steps: RefCell<Vec<Step>>,
    count: Cell<usize>,
}

impl Interruptions {
    pub fn begin_case(&self, steps: &[Step]) {
        self.steps.replace(steps.to_vec());
        self.count.set(0);
    }

    /// The checks and captures between the step at `index` and the next input.
    fn checks_after(&self, index: usize) -> Vec<Step> {
        let steps = self.steps.borrow();
        let later = steps.iter().skip(index + 1).filter(|step| !step.disabled);
        later.take_while(|step| !step.action.sends_input()).cloned().collect()
    }
}

/// A banner or dialog that a rule names, and what to click in it.
struct Sighting {
    frame: Frame,
    button: Handle,
    overlay: Overlay,
}

impl Sighting {
    fn holds(&self, frame: &Frame, handle: Handle) -> bool {
        (frame.document == self.frame.document && self.overlay.inside.contains(&handle))
            || frame.lies_in(&self.frame, &self.overlay.inside)
    }

    fn says(&self, text: &str) -> bool {
        let wanted = normalise(text);
        !wanted.is_empty() && normalise(&self.overlay.text).contains(&wanted)
    }
}

impl<H: Host> StepRun<'_, H> {
    /// After an attempt that did not go through. Says whether it dismissed something.
    pub(super) async fn dismiss_interruption(&self) -> Result<bool, Failure> {
        let Some(cover) = self.trace().cover.take() else { return Ok(false) };
        if self.trace().input != InputState::Unsent {
            return Ok(false);
        }
        for (index, rule) in self.executor.settings.interruptions.iter().enumerate() {
            if self.trace().dismissed.contains(&index) {
                continue;
            }
            let Some(Some(button)) = unless_gone(self.button_to_click(rule, &cover).await)? else {
                continue;
            };
            let has_clicked = self.click_to_dismiss(rule, &button).await?;
            self.trace().dismissed.extend(has_clicked.then_some(index));
            return Ok(has_clicked);
        }
        Ok(false)
    }

    async fn button_to_click(
        &self,
        rule: &Interruption,
        cover: &(Frame, Handle),
    ) -> Result<Option<Found>, AttemptError> {
        let mut sightings = self.sightings(rule).await?;
        let Some(sighting) = sightings.pop() else { return Ok(None) };
        if !self.is_in_the_way(&sighting, cover).await? {
            return Ok(None);
        }
        let refusal = match sightings.is_empty() {
            true => self.reason_to_leave(&sighting).await?,
            false => Some(text!("interruption-ambiguous")),
        };
        if let Some(reason) = refusal {
            self.log(text!("log-interruption-left", text = &rule.text, reason = reason));
            return Ok(None);
        }
        let Sighting { frame, button, .. } = sighting;
        Ok(Some(Found { control: self.page.inspect(&frame, button).await?, frame }))
    }

    async fn sightings(&self, rule: &Interruption) -> Result<Vec<Sighting>, AttemptError> {
        /// A name such as "Close" may be on every row of a list. Banners and dialogs are added at the page's ends.
        const MAX_AT_EACH_END: usize = 5;
        for selector in rule.click.selectors() {
            let mut matches =
                search(self.page, &Query { selector, has_text: None, within: None }).await?.matches;
            if matches.len() > 2 * MAX_AT_EACH_END {
                matches.drain(MAX_AT_EACH_END..matches.len() - MAX_AT_EACH_END);
            }
            let mut sightings = Vec::new();
            for (frame, button) in matches {
                let question = Question::Overlay { handle: button, or_frame: frame.embedding.is_some() };
                if let Answer::Overlay(Some(overlay)) = self.page.ask(&frame, question).await? {
                    sightings.push(Sighting { frame, button, overlay });
                }
            }
            sightings.retain(|sighting| sighting.says(&rule.text));
            if !sightings.is_empty() {
                return Ok(sightings);
            }
        }
        Ok(Vec::new())
    }

    /// The cover may also be its wrapper, or a backdrop, which has no text.
    async fn is_in_the_way(
        &self,
        sighting: &Sighting,
        (frame, handle): &(Frame, Handle),
    ) -> Result<bool, AttemptError> {
        let is_wrapper =
            frame.document == sighting.frame.document && sighting.overlay.around.contains(handle);
        Ok(is_wrapper
            || sighting.holds(frame, *handle)
            || self.read(frame, Some(*handle)).await?.text.is_empty())
    }

    async fn reason_to_leave(&self, sighting: &Sighting) -> Result<Option<Text>, AttemptError> {
        let interruptions = &self.executor.interruptions;
        if interruptions.count.get() >= Interruption::MAX_PER_CASE {
            return Ok(Some(text!("interruption-too-many", most = Interruption::MAX_PER_CASE)));
        }
        if self.shows_error(sighting).await {
            return Ok(Some(text!("interruption-shows-error")));
        }
        let checks =
            self.expectation().index.map(|index| interruptions.checks_after(index)).unwrap_or_default();
        for step in [self.step].into_iter().chain(&checks) {
            if self.is_about(step, sighting).await? {
                return Ok(Some(text!("interruption-is-meant")));
            }
        }
        Ok(None)
    }

    async fn shows_error(&self, sighting: &Sighting) -> bool {
        self.page.look().await;
        let (ignored, activity) = (Ignored::new(&self.executor.settings), self.page.activity());
        let errors = activity.observer.screen.present_errors();
        errors.iter().any(|error| !ignored.has_message(&error.message) && sighting.says(&error.message))
    }

    /// Whether `step` acts on it, or checks it or its words.
    async fn is_about(&self, step: &Step, sighting: &Sighting) -> Result<bool, AttemptError> {
        if let Action::Assert { target: None, check: Check::TextContains(words) | Check::TextLacks(words) } =
            &step.action
        {
            return Ok(self.page.expand(words).is_ok_and(|words| sighting.says(&words)));
        }
        for target in step.action.targets() {
            // A later step's target may need a value that has not been captured yet.
            let Ok(lookup) = self.lookup(target, 0) else { continue };
            let is_its_own = |(frame, handle): &(Frame, Handle)| {
                let is_around = frame.document == sighting.frame.document
                    && sighting.overlay.around.contains(handle)
                    && matches!(step.action, Action::Assert { check: Check::Hidden | Check::Count(_), .. });
                is_around || sighting.holds(frame, *handle)
            };
            if self.elements_of(&lookup.target).await?.iter().any(is_its_own) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// One look, which neither heals nor scrolls.
    async fn elements_of(&self, target: &Target) -> Result<Vec<(Frame, Handle)>, AttemptError> {
        let found = match target {
            Target::Query(query) => return Ok(search_widely(self.page, query).await?.matches),
            Target::Selectors(selectors) => unless_gone(self.find_by_selectors(selectors).await)?,
            Target::Locator(locator) => self.find_exactly(locator).await?,
        };
        Ok(found.into_iter().map(|found| (found.frame, found.control.handle)).collect())
    }

    async fn find_exactly(&self, locator: &Locator) -> Result<Option<Found>, AttemptError> {
        let mut frame = self.page.top_frame().await?;
        for evidence in &locator.frames {
            let Located::Exact(iframe) = self.ask_for(&frame, evidence, Healing::Off).await? else {
                return Ok(None);
            };
            let children = self.page.children(&frame).await?;
            let child = children.into_iter().find(|child| child.element.handle == iframe.handle);
            let Some(inner) = child.and_then(|child| child.frame.ok()) else { return Ok(None) };
            frame = inner;
        }
        Ok(match self.ask_for(&frame, &locator.element, Healing::Off).await? {
            Located::Exact(control) => Some(Found { frame, control: *control }),
            _ => None,
        })
    }

    /// Clicks as a step of its own, so the step before is judged first and what the click causes is neither step's.
    /// False if the button could not be clicked yet.
    async fn click_to_dismiss(&self, rule: &Interruption, button: &Found) -> Result<bool, Failure> {
        let executor = self.executor;
        // The guard cancelled this step's input, so there is nothing of it to judge. Its next attempt opens it again.
        if std::mem::take(&mut self.trace().began) {
            executor.judge.close_step();
        }
        let target = Target::Locator(Box::default());
        // A banner may go on the press, and may fade.
        let effects = Effects { press_only: true, animates: true, ..Effects::default() };
        let step = Step { effects, ..Action::Click { target: target.clone() }.into() };
        let expected = Expectation::of_interruption(self.expectation().index);
        let mode = Mode::Replay(Box::new(Replaying { expected, ..Replaying::default() }));
        let (page, wait) = (self.page, self.wait);
        let run = StepRun { executor, page, step: &step, mode, wait, trace: RefCell::default() };
        let url_before = page.last_url.borrow().clone();

        let clicked = unless_gone(run.click_on(&run.lookup(&target, 0)?, button, Button::Left, 1).await);
        if run.trace().input == InputState::Unsent {
            return clicked.map(|_| false);
        }
        executor.interruptions.count.set(executor.interruptions.count.get() + 1);
        let message =
            text!("interruption-dismissed", text = &rule.text, element = &button.control.description);
        self.log(message.clone());
        self.trace().interruptions.push(Warning { kind: WarningKind::Interruption, message });
        // The step's screenshot must show the page on which it acts.
        self.trace().screenshot = None;
        let settled = async {
            clicked?;
            run.settle().await?;
            run.review_dialogs()?;
            run.require_same_page(&url_before).await
        };
        settled.await.map(|()| true).map_err(|failure| Failure {
            message: text!("failed-interruption", text = &rule.text, failure = failure.message),
            ..failure
        })
    }

    /// Another page may hold a look-alike of the step's element.
    async fn require_same_page(&self, before: &str) -> Result<(), Failure> {
        let url = self.page.top_frame().await.map_err(AttemptError::into_failure)?.url;
        let pages = PageUrl::parse(before).zip(PageUrl::parse(&url));
        let Effects { opens_tab, closes_tab, .. } = self.trace().effects;
        if pages.is_some_and(|(before, now)| before.is_same_page(&now)) && !opens_tab && !closes_tab {
            return Ok(());
        }
        Err(Failure::new(FailureKind::Navigation, text!("failed-interruption-moved", url = url)))
    }
}
