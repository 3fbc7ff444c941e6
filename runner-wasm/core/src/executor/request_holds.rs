//! Holds the app's requests after a repair, and answers each as the recording says.

use std::cell::RefCell;
use std::rc::Rc;

use cuecast_protocol::{Effects, Failure, FailureKind, Settings, Step, Text};

use crate::host::{HeldRequest, Host, Millis};
use crate::oracle::{Change, Ignored, RequestHold, Ruling, can_prove};
use crate::page::Page;

/// The page reports a request, with the timers that led to it, a moment before or after the browser holds it.
const REPORT_PATIENCE: Millis = 100;

#[derive(Default)]
struct State {
    /// The case that is being replayed.
    opening: Effects,
    steps: Vec<Step>,
    /// The last step that has begun its input.
    step: usize,
    hold: Option<RequestHold>,
}

pub struct RequestHolds<'a, H> {
    page: Rc<Page<'a, H>>,
    ignored: Ignored,
    state: RefCell<State>,
}

impl<'a, H: Host> RequestHolds<'a, H> {
    pub(super) fn new(page: Rc<Page<'a, H>>, settings: &Settings) -> Self {
        Self { page, ignored: Ignored::new(settings), state: RefCell::default() }
    }

    /// A hold that has stopped a request lasts until its page is gone, since the app may try again.
    pub async fn begin_case(&self, opening: &Effects, steps: &[Step]) {
        let earlier =
            self.state.replace(State { opening: opening.clone(), steps: steps.to_vec(), ..State::default() });
        if earlier.hold.is_some() {
            self.page.host.hold_requests(false).await.ok();
        }
    }

    pub fn can_prove(&self, step: usize) -> bool {
        let bypass = self.page.activity().observer.traffic.bypass;
        can_prove(&self.state.borrow().steps, step, bypass)
    }

    /// `step` is about to send its input. `repair` has the noun for its new element.
    pub async fn hold_for(&self, step: usize, repair: Option<(Text, Change)>) -> Result<(), Failure> {
        let (was_on, is_on) = {
            let state = &mut *self.state.borrow_mut();
            let was_on = state.hold.is_some();
            state.step = step;
            state.hold.take_if(|hold| !hold.covers(step));
            if let Some((noun, change)) = repair {
                state.hold =
                    state.hold.take().or_else(|| RequestHold::new(&state.opening, &state.steps, step, noun));
                state.hold.iter_mut().for_each(|hold| hold.add_repair(step, change));
            }
            (was_on, state.hold.is_some())
        };
        if was_on != is_on {
            self.page.host.hold_requests(is_on).await?;
        }
        Ok(())
    }

    pub fn is_holding_for(&self, step: usize) -> bool {
        self.state.borrow().hold.as_ref().is_some_and(|hold| hold.covers(step))
    }

    /// How the held repairs stand once `step` is over. With no `step`, the case is.
    pub fn ruling(&self, step: Option<usize>) -> Option<Ruling> {
        self.state.borrow().hold.as_ref()?.ruling(step)
    }

    /// Why a request was stopped.
    pub fn refusal(&self) -> Option<Failure> {
        Some(Failure::new(FailureKind::NotFound, self.state.borrow().hold.as_ref()?.refusal.clone()?))
    }

    pub fn require_proof(&self, step: usize) -> Result<(), Failure> {
        let state = self.state.borrow();
        let unproved = state.hold.as_ref().filter(|hold| hold.ruling(Some(step)) == Some(Ruling::Unproved));
        unproved.map_or(Ok(()), |hold| Err(Failure::new(FailureKind::NotFound, hold.lack_of_proof())))
    }

    /// Never returns.
    pub(super) async fn keep_answering(&self) {
        loop {
            let arrival = self.page.host.inbox().next_arrival();
            let requests = std::mem::take(&mut self.page.activity().held_requests);
            if requests.is_empty() {
                arrival.await;
            }
            for request in requests {
                let may_be_sent = request.is_redirect || self.may_send(&request).await;
                self.page.host.answer_held(&request, may_be_sent).await;
            }
        }
    }

    async fn may_send(&self, HeldRequest { process, id, request, .. }: &HeldRequest) -> bool {
        let deadline = self.page.host.now() + REPORT_PATIENCE;
        while self.page.activity().observer.traffic.exchange(id).is_none() && self.page.host.now() < deadline
        {
            self.page.tabs.next_event(deadline).await;
        }
        let held = self.page.with_reader(|reader| {
            self.page.activity().observer.held(process.tab, id, request, &self.ignored, reader)
        });
        let State { step, hold, .. } = &mut *self.state.borrow_mut();
        hold.as_mut().zip(held).is_none_or(|(hold, held)| hold.admits(*step, &held))
    }
}
