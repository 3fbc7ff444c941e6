//! Holds the app's requests after a repair, and answers each as the recording says.

use cuecast_protocol::{Failure, FailureKind, Step};

use super::Session;
use crate::host::{HeldRequest, Host, Millis};
use crate::oracle::{Change, Hold, Ignored, Reader, Ruling, can_prove};

/// The page reports a request, with the timers that led to it, a moment before or after the browser holds it.
const REPORT_PATIENCE: Millis = 100;

#[derive(Default)]
pub struct Holding {
    /// The case that is being replayed.
    steps: Vec<Step>,
    /// The last step that has begun its input.
    step: usize,
    hold: Option<Hold>,
}

impl<H: Host> Session<'_, H> {
    /// A hold that has stopped a request lasts until its page is gone, since the app may try again.
    pub async fn begin_holding_for(&self, steps: &[Step]) {
        let earlier = self.holding.replace(Holding { steps: steps.to_vec(), ..Holding::default() });
        if earlier.hold.is_some() {
            self.host.hold_requests(false).await.ok();
        }
    }

    pub fn can_prove(&self, step: usize) -> bool {
        let bypass = self.activity().observer.traffic.bypass;
        can_prove(&self.holding.borrow().steps, step, bypass)
    }

    /// `step` is about to send its input. `repair` has the noun for its new element.
    pub async fn hold_for(&self, step: usize, repair: Option<(&str, Change)>) -> Result<(), Failure> {
        let (was_on, is_on) = {
            let holding = &mut *self.holding.borrow_mut();
            let was_on = holding.hold.is_some();
            holding.step = step;
            holding.hold.take_if(|hold| !hold.covers(step));
            if let Some((noun, change)) = repair {
                holding.hold = holding.hold.take().or_else(|| Hold::new(&holding.steps, step, noun));
                holding.hold.iter_mut().for_each(|hold| hold.add_repair(step, change));
            }
            (was_on, holding.hold.is_some())
        };
        if was_on != is_on {
            self.host.hold_requests(is_on).await?;
        }
        Ok(())
    }

    pub fn is_holding_for(&self, step: usize) -> bool {
        self.holding.borrow().hold.as_ref().is_some_and(|hold| hold.covers(step))
    }

    /// How the held repairs stand once `step` is over. With no `step`, the case is.
    pub fn ruling(&self, step: Option<usize>) -> Option<Ruling> {
        self.holding.borrow().hold.as_ref()?.ruling(step)
    }

    /// Why a request was stopped.
    pub fn refusal(&self) -> Option<Failure> {
        Some(Failure::new(FailureKind::NotFound, self.holding.borrow().hold.as_ref()?.refusal.clone()?))
    }

    pub fn require_proof(&self, step: usize) -> Result<(), Failure> {
        let holding = self.holding.borrow();
        let unproved = holding.hold.as_ref().filter(|hold| hold.ruling(Some(step)) == Some(Ruling::Unproved));
        unproved.map_or(Ok(()), |hold| Err(Failure::new(FailureKind::NotFound, hold.lack_of_proof())))
    }

    /// Runs for as long as the session.
    pub async fn answer_held_requests(&self) {
        loop {
            let arrival = self.host.inbox().next_arrival();
            let requests = std::mem::take(&mut self.activity().held_requests);
            if requests.is_empty() {
                arrival.await;
            }
            for request in requests {
                let may_be_sent = request.is_redirect || self.may_send(&request).await;
                self.host.answer_held(&request, may_be_sent).await;
            }
        }
    }

    async fn may_send(&self, HeldRequest { process, id, request, .. }: &HeldRequest) -> bool {
        let deadline = self.host.now() + REPORT_PATIENCE;
        while self.activity().observer.traffic.exchange(id).is_none() && self.host.now() < deadline {
            self.next_event(deadline).await;
        }
        let reader = Reader {
            admits: &|url| self.policy.borrow().admit(url).is_ok(),
            redact: &|text| self.redact(text),
        };
        let held =
            self.activity().observer.held(process.tab, id, request, &Ignored::new(&self.settings), reader);
        let Holding { step, hold, .. } = &mut *self.holding.borrow_mut();
        hold.as_mut().zip(held).is_none_or(|(hold, held)| hold.admits(*step, &held))
    }
}
