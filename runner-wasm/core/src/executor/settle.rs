//! Waits for what a step's input set off: dialogs, navigations, requests and animations.

use cuecast_protocol::{Action, Effects, Failure, FailureKind, Text, text};

use super::step::{FIRST_PAUSE, waited};
use super::{Mode, StepRun};
use crate::host::{Host, Millis, TabId, alongside, within};
use crate::page::probe::{AwaitIdle, Idle};
use crate::page::{Activity, AttemptError};

/// For a typed URL, which may be a development server's first build.
const OPENING_LIMIT: Millis = 30_000;

/// Budgets. When one runs out the step goes on, and the next one waits for its own element.
pub(super) const RECORDED_MOVE_BUDGET: Millis = 5_000;
const NEW_REQUEST_BUDGET: Millis = 3_000;
const RECORDING_BUDGET: Millis = 5_000;
const LOAD_BUDGET: Millis = 3_000;
const ANIMATION_BUDGET: Millis = 2_000;

/// A recorded request may begin this much later than it did.
const LATE_START: Millis = 300;

/// A recording listens this long after the last request, to learn of timers and debounced searches.
const QUIET: Millis = 350;
const QUIET_AFTER_TYPING: Millis = 650;
/// After the last action of a call, which may be the last of the case.
const QUIET_AT_THE_END: Millis = 1_200;

/// Libraries start a transition up to two frames after the event.
const TRANSITION_FRAMES: u8 = 3;

/// What to wait for after one step.
struct Plan<'a> {
    /// Absent while recording.
    recorded: Option<&'a Effects>,
    handled_at: Millis,
    /// How long a coverage run had held the page by then.
    paused_before: Millis,
    wait: Millis,
    /// How long to listen after the last request, where that is done at all.
    quiet: Option<Millis>,
}

#[derive(Debug, PartialEq)]
struct Wait {
    awaited: Text,
    until: Millis,
}

impl Plan<'_> {
    /// The first thing that still holds the step up.
    fn pending_wait(&self, activity: &Activity, now: Millis) -> Option<Wait> {
        let (step, requests) = (&activity.step, &activity.requests);
        let since = self.handled_at.max(step.committed_at.unwrap_or(0));
        let last_change = since.max(requests.last_change().unwrap_or(0));
        let recorded_requests = self.recorded.map_or(&[][..], |effects| &effects.requests);
        let new_request_budget = if self.recorded.is_some() { NEW_REQUEST_BUDGET } else { RECORDING_BUDGET };
        let mut waits = Vec::new();

        if let Some(missing) = self.recorded.and_then(|recorded| missing_move(recorded, &step.effects)) {
            waits.push((
                missing.to_owned(),
                last_change.min(since + self.wait) + RECORDED_MOVE_BUDGET.min(self.wait),
            ));
        }
        for request in requests.outstanding(now, recorded_requests) {
            let limit = since + if request.recorded { self.wait } else { new_request_budget.min(self.wait) };
            waits.push((
                text!("awaited-reply", request = request.name),
                request.lapses_at.map_or(limit, |at| at.min(limit)),
            ));
        }
        for effect in requests.not_begun(recorded_requests) {
            let due = last_change.max(step.began_at + Millis::from(effect.after_ms) * 3 / 2) + LATE_START;
            waits.push((
                text!("awaited-request", request = format!("{} {}", effect.method, effect.path)),
                due.min(since + self.wait),
            ));
        }
        if let Some(quiet) = self.quiet {
            waits.push((text!("awaited-quiet"), (last_change + quiet).min(since + RECORDING_BUDGET)));
        }
        waits.into_iter().find(|(_, until)| now < *until).map(|(awaited, until)| Wait { awaited, until })
    }
}

/// A redesign may turn a page load into a route, a tab into a page, or the reverse, so any move stands for another.
fn missing_move(recorded: &Effects, seen: &Effects) -> Option<Text> {
    if recorded.closes_tab && !seen.closes_tab {
        Some(text!("awaited-tab-closing"))
    } else if recorded.moves() && !seen.moves() {
        Some(if recorded.opens_tab { text!("awaited-new-tab") } else { text!("awaited-url-change") })
    } else {
        None
    }
}

fn sets_nothing_off(recorded: &Effects) -> bool {
    !recorded.animates && !recorded.moves() && recorded.requests.is_empty() && recorded.dialogs.is_empty()
}

impl<H: Host> StepRun<'_, H> {
    pub(super) async fn settle(&self) -> Result<(), Failure> {
        let page = self.page;
        let recorded = self.recording().is_none().then_some(&self.step.effects);
        // A step that caused nothing at recording can skip the flush: `look_at_page` flushes too.
        if !recorded.is_some_and(sets_nothing_off) || matches!(self.step.action, Action::Navigate { .. }) {
            self.flush_events().await;
        }
        let is_typing = matches!(self.step.action, Action::Fill { .. } | Action::Press { .. });
        let (learns, is_last) = match &self.mode {
            Mode::Record(recording) => (true, recording.is_last),
            Mode::Replay(replaying) => (replaying.learns, replaying.expected.is_last),
        };
        // The last step waits for quiet, since no later step would notice a late error.
        let quiet = match (learns, is_last) {
            (true, true) => Some(QUIET_AT_THE_END),
            (false, false) => None,
            _ => Some(if is_typing { QUIET_AFTER_TYPING } else { QUIET }),
        };
        let (handled_at, paused_before) = (self.now(), page.pauses.total(self.now()));
        let plan = Plan { recorded, handled_at, paused_before, wait: self.wait, quiet };
        let settled = self.wait_and_judge(&plan).await;
        let mut activity = page.activity();
        if learns {
            activity.observer.stop_listening();
        }
        let requests = activity.requests.effects(activity.step.began_at);
        let Effects { navigates, routes, opens_tab, closes_tab, .. } = activity.step.effects;
        let own = &mut self.trace().effects;
        *own = Effects { navigates, routes, opens_tab, closes_tab, requests, ..own.clone() };
        settled
    }

    async fn wait_and_judge(&self, plan: &Plan<'_>) -> Result<(), Failure> {
        // An app that has put something right, as by a retry, goes on from there and is waited for again.
        for _ in 0..2 {
            match alongside(self.wait_out(plan), self.page.keep_looking()).await {
                Ok(()) if self.executor.judge.passes_unseen() => break,
                Ok(()) if self.executor.judge.judge(|line| self.log(line)).await? => {}
                Ok(()) => break,
                Err(failure) => return Err(self.executor.judge.review_failed_step(failure)),
            }
        }
        Ok(())
    }

    async fn wait_out(&self, plan: &Plan<'_>) -> Result<(), Failure> {
        let mut animation_budget = ANIMATION_BUDGET;
        // A recording looks first as well, since an animation would be over by the time that the page is quiet.
        let mut must_look = plan.recorded.is_none();
        let mut has_looked = false;
        loop {
            self.review_dialogs()?;
            let pending_wait = match self.required_wait(plan)? {
                None if !must_look => {
                    self.alert_wait(plan).or_else(|| plan.pending_wait(&self.page.activity(), self.now()))
                }
                firm => firm,
            };
            if pending_wait.is_some() && self.page.activity().step.sending {
                self.flush_events().await;
            } else if let Some(Wait { awaited, until }) = pending_wait {
                self.log(text!("log-waiting-for", awaited = awaited));
                self.page.tabs.next_event(until).await;
                has_looked = false;
            } else if has_looked {
                return Ok(());
            } else {
                has_looked = self.look_at_page(plan, &mut animation_budget).await?;
                must_look &= !has_looked;
            }
        }
    }

    /// An alert that the recording saw may since have become a message in the page.
    fn alert_wait(&self, plan: &Plan<'_>) -> Option<Wait> {
        let until = plan.handled_at + NEW_REQUEST_BUDGET.min(self.wait);
        let is_due = self.trace().effects.dialogs.len() < plan.recorded?.dialogs.len() && self.now() < until;
        is_due.then(|| Wait { awaited: text!("awaited-alert"), until })
    }

    /// What the step cannot go on without.
    fn required_wait(&self, plan: &Plan<'_>) -> Result<Option<Wait>, Failure> {
        let (now, activity) = (self.now(), self.page.activity());
        activity.broken.clone().map_or(Ok(()), Err)?;
        let is_opening = matches!(self.step.action, Action::Navigate { .. });
        let (awaited, lapses_at, kind, finding) = match activity.leaving(now) {
            Some(lapses_at) => {
                (text!("awaited-next-page"), lapses_at, FailureKind::Navigation, text!("found-no-arrival"))
            }
            None if self.awaits_dialog() => {
                (text!("awaited-dialog"), None, FailureKind::Dialog, text!("found-none-opened"))
            }
            None if self.step.must_move && !activity.step.effects.moves() => {
                (text!("awaited-navigation"), None, FailureKind::Assertion, text!("found-none-began"))
            }
            None => return Ok(None),
        };
        let wait = if is_opening { self.wait.max(OPENING_LIMIT) } else { self.wait };
        let limit = plan.handled_at + wait + self.page.pauses.total(now).saturating_sub(plan.paused_before);
        if now >= limit {
            return Err(Failure::new(kind, waited(wait, awaited, finding)));
        }
        Ok(Some(Wait { awaited, until: lapses_at.map_or(limit, |at| at.min(limit)) }))
    }

    /// Lets the page load, run its queued tasks and end its animations. False if it was replaced meanwhile.
    async fn look_at_page(&self, plan: &Plan<'_>, animation_budget: &mut Millis) -> Result<bool, Failure> {
        let before = self.current_page();
        let (moved_at, is_new_page) = {
            let step = &self.page.activity().step;
            (step.committed_at.or(step.moved_at), step.effects.navigates || step.effects.opens_tab)
        };
        let load_limit = moved_at.unwrap_or(plan.handled_at) + LOAD_BUDGET;
        let load_ms = if is_new_page { load_limit.saturating_sub(self.now()) } else { 0 };
        let frames = if plan.recorded.is_none_or(|effects| effects.animates) { TRANSITION_FRAMES } else { 0 };
        let remaining = match self.longest_animation(load_ms, frames).await {
            Ok(remaining) => remaining.filter(|remaining| remaining <= animation_budget),
            Err(AttemptError::Fatal(failure)) => return Err(failure),
            Err(AttemptError::Retry(_)) => {
                self.flush_events().await;
                self.page.tabs.next_event(self.now() + FIRST_PAUSE).await;
                return Ok(self.now() >= load_limit);
            }
        };
        self.flush_events().await;
        if let Some(remaining) = remaining {
            self.log(text!("log-waiting-for", awaited = text!("awaited-animation")));
            self.trace().effects.animates = true;
            *animation_budget -= remaining;
            self.page.host.sleep(remaining).await;
            self.flush_events().await;
        }
        Ok(self.current_page() == before || self.now() >= plan.handled_at + plan.wait)
    }

    /// Changes when another document or tab comes to the front.
    fn current_page(&self) -> (Option<TabId>, Option<Millis>) {
        let activity = self.page.activity();
        (activity.tabs().next_back(), activity.step.committed_at)
    }

    async fn longest_animation(&self, load_ms: Millis, frames: u8) -> Result<Option<Millis>, AttemptError> {
        let top = self.page.top_frame().await?.document;
        let mut idle = self.page.probe(&top, AwaitIdle { load_ms, frames }).await?;
        let acted_in = self.trace().acted_in.clone().map(|(document, _)| document);
        if let Some(inner) =
            acted_in.filter(|document| *document != top && document.tab == top.tab && load_ms == 0)
            && let Ok(Idle { animations }) =
                self.page.probe(&inner, AwaitIdle { load_ms: 0, frames: 0 }).await
        {
            idle.animations.extend(animations);
        }
        let relevant = idle.animations.iter().filter(|animation| animation.changes_content());
        Ok(relevant
            .filter_map(|animation| animation.remaining_ms)
            .filter(|&remaining| remaining <= ANIMATION_BUDGET)
            .max())
    }

    /// Takes in all that the page has done so far, which ends the handling of the input. Chrome holds commands back
    /// during a navigation, which is waited for in its own right.
    async fn flush_events(&self) {
        const FLUSH_LIMIT: Millis = 1_000;
        let tab = {
            let activity = self.page.activity();
            activity.tabs().next_back().filter(|_| activity.leaving(self.now()).is_none())
        };
        if let Some(tab) = tab {
            within(self.page.host, FLUSH_LIMIT, self.page.host.flush_events(tab)).await;
        }
        self.page.activity().step.sending = false;
    }
}

#[cfg(test)]
mod tests {
    use cuecast_protocol::RequestEffect;

    use super::*;
    use crate::host::{BrowserEvent, NewRequest};

    const TAB: TabId = TabId(1);

    fn plan(recorded: Option<&Effects>) -> Plan<'_> {
        Plan { recorded, handled_at: 0, paused_before: 0, wait: 10_000, quiet: None }
    }

    fn searching() -> Activity {
        let mut activity = Activity::for_tabs(&[TAB]);
        let url = "http://a.test/search";
        activity.apply(
            0,
            TAB,
            BrowserEvent::RequestStarted { id: "1".into(), request: NewRequest::get(url) },
        );
        activity
    }

    fn recorded_search(after_ms: u32) -> Effects {
        let request = RequestEffect {
            method: "GET".into(),
            path: "/search".into(),
            after_ms,
            finishes: true,
            headers_only: false,
            among_polls: false,
        };
        Effects { requests: vec![request], ..Effects::default() }
    }

    #[test]
    fn a_step_that_set_nothing_off_waits_for_nothing() {
        assert_eq!(plan(Some(&Effects::default())).pending_wait(&Activity::for_tabs(&[TAB]), 0), None);
    }

    #[test]
    fn a_recorded_request_gets_the_whole_wait_and_a_new_one_a_budget() {
        assert_eq!(plan(Some(&recorded_search(0))).pending_wait(&searching(), 0).unwrap().until, 10_000);
        assert_eq!(
            plan(Some(&Effects::default())).pending_wait(&searching(), 0).unwrap().until,
            NEW_REQUEST_BUDGET
        );
        assert_eq!(plan(Some(&Effects::default())).pending_wait(&searching(), NEW_REQUEST_BUDGET), None);
    }

    #[test]
    fn a_debounced_request_is_given_time_to_begin() {
        let pending_wait = plan(Some(&recorded_search(400))).pending_wait(&Activity::for_tabs(&[TAB]), 0);
        assert_eq!(
            pending_wait,
            Some(Wait { awaited: text!("awaited-request", request = "GET /search"), until: 900 })
        );
    }

    #[test]
    fn a_route_stands_for_a_recorded_page_load() {
        let recorded = Effects { navigates: true, ..Effects::default() };
        let mut activity = Activity::for_tabs(&[TAB]);
        assert_eq!(
            plan(Some(&recorded)).pending_wait(&activity, 0).unwrap().awaited.to_string(),
            "the URL to change"
        );
        activity.apply(5, TAB, BrowserEvent::Routed);
        assert_eq!(plan(Some(&recorded)).pending_wait(&activity, 5), None);
    }
}
