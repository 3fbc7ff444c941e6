//! Sends input under guard, and learns where it landed. This is what makes a step act at most once.

use cuecast_elements::{Control, Handle};
use cuecast_protocol::{Failure, FailureKind, Text, text};
use futures::future::join_all;

use super::{ElementId, InputState, StepRun};
use crate::host::{BrowserError, Document, Host, Input, Landing, ProbeEvent, within};
use crate::page::probe::{ArmGuard, Arming, DisarmGuard, FieldReply, Gesture, Request, Watch};
use crate::page::{AttemptError, Frame, SIDE_FRAME_LIMIT};

/// The frames whose guards are armed: the target's, and every other that the input might stray into.
pub struct Armed {
    frame: Frame,
    others: Vec<Document>,
    /// The field that has the focus in the target's frame.
    pub editing: Option<Handle>,
}

#[derive(Default)]
pub struct Landings {
    pub arrived: usize,
    pub clicked: usize,
    /// Where the guard cancelled input.
    pub cancelled: Option<Option<ElementId>>,
}

impl<H: Host> StepRun<'_, H> {
    /// Arms, sends and disarms. It asks for another attempt only if the guard cancelled all of the input.
    pub(super) async fn deliver(
        &self,
        frame: &Frame,
        control: Option<&Control>,
        gesture: Gesture,
        inputs: &[Input],
    ) -> Result<Landings, AttemptError> {
        let armed = self.arm(frame, control, gesture).await?;
        let sent = self.send(frame, inputs).await;
        self.disarm(&armed).await;
        sent?;
        self.judge(frame).await
    }

    /// With no `control`, the input may land anywhere in `frame`.
    pub(super) async fn arm(
        &self,
        frame: &Frame,
        control: Option<&Control>,
        gesture: Gesture,
    ) -> Result<Armed, AttemptError> {
        let page = self.page;
        let mut others = page.allowed_documents(&page.top_frame().await?).await?;
        others.extract_if(.., |each| *each == frame.document).next().ok_or_else(AttemptError::replaced)?;
        let closed =
            || ArmGuard { gesture, accept: Some(&[]), avoid: &[], guarded_texts: &[], number_all: false };
        self.tell_all(&others, closed).await;

        let accept: Option<Vec<_>> = control.map(|control| accepted(control, gesture));
        let (avoid, guarded_texts) =
            control.map_or((&[][..], &[][..]), |control| (&control.avoid, &control.guarded_texts));
        if self.recording().is_some() {
            page.probe(&frame.document, Watch { on: true }).await?;
        }
        // If the recorded navigation does not happen, the next step must recognise every element that was already here.
        let number_all = self.step.effects.moves();
        let request = ArmGuard { gesture, accept: accept.as_deref(), avoid, guarded_texts, number_all };
        let Arming { newest, editing } = page.probe(&frame.document, request).await?;
        self.trace().acted_in = Some((frame.document.clone(), newest));
        Ok(Armed { frame: frame.clone(), others, editing })
    }

    pub(super) async fn disarm(&self, armed: &Armed) {
        // The reply comes after the guard's reports, so these are all in the inbox by then.
        self.page.probe(&armed.frame.document, DisarmGuard).await.ok();
        self.tell_all(&armed.others, || DisarmGuard).await;
        if self.recording().is_some() {
            self.page.probe(&armed.frame.document, Watch { on: false }).await.ok();
        }
    }

    async fn tell_all<R: Request>(&self, documents: &[Document], request: impl Fn() -> R) {
        let calls = documents.iter().map(|document| self.page.probe(document, request()));
        if !documents.is_empty() {
            within(self.page.host, SIDE_FRAME_LIMIT, join_all(calls)).await;
        }
    }

    /// A tab that goes away under the input is no error: the guard's reports say whether it arrived first.
    pub(super) async fn send(&self, frame: &Frame, inputs: &[Input]) -> Result<(), Failure> {
        self.begin_input().await?;
        self.mark_sent();
        let sending = self.page.host.send_input(frame.document.tab, inputs);
        match self.page.unless_stuck(&frame.document, sending).await {
            Ok(()) | Err(BrowserError::Gone) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// For input that reached the page, and did not do what the step means.
    pub(super) fn miscarried(&self, kind: FailureKind, message: Text) -> Failure {
        self.trace().input = InputState::Miscarried;
        Failure::new(kind, message)
    }

    fn mark_sent(&self) {
        let input = &mut self.trace().input;
        if *input == InputState::Unsent {
            *input = InputState::Sent;
        }
    }

    /// Takes in the guards' reports so far.
    pub(super) fn take_landings(&self) -> Landings {
        let mut landings = Landings::default();
        let events = std::mem::take(&mut self.page.activity().step.probe_events);
        for (document, event) in events {
            match event {
                ProbeEvent::Guard { landing: Landing::Arrived, .. } => landings.arrived += 1,
                ProbeEvent::Guard { landing: Landing::Clicked, .. } => landings.clicked += 1,
                ProbeEvent::Guard { landing: Landing::Cancelled, handle } => {
                    landings.cancelled = Some(handle.map(|handle| (document, handle)));
                }
                ProbeEvent::Input { .. } => self.trace().notes.seen.push(event),
                ProbeEvent::DownloadRequested => {}
            }
        }
        landings
    }

    pub(super) async fn judge(&self, frame: &Frame) -> Result<Landings, AttemptError> {
        let landings = self.take_landings();
        if landings.arrived > 0 {
            self.trace().input = InputState::Arrived;
        }
        let Some(stray) = &landings.cancelled else {
            let unknown = text!("failed-input-unreported");
            return if landings.arrived > 0 {
                Ok(landings)
            } else {
                Err(Failure::new(FailureKind::OutcomeUnknown, unknown).into())
            };
        };
        let stray = self.name_of(frame, stray.as_ref()).await;
        if landings.arrived > 0 {
            let message = text!("failed-input-strayed", element = stray);
            return Err(self.miscarried(FailureKind::NotActionable, message).into());
        }
        self.trace().input = InputState::Unsent;
        Err(AttemptError::not_actionable(text!("found-input-strayed", element = stray)))
    }

    async fn name_of(&self, frame: &Frame, element: Option<&ElementId>) -> Text {
        if let Some((_, handle)) = element.filter(|(document, _)| *document == frame.document)
            && let Ok(control) = self.page.inspect(frame, *handle).await
        {
            return control.description;
        }
        text!("another-element")
    }

    /// Has the probe set a field for which there is no trusted input. False if the field refuses the value.
    pub(super) async fn set_by_script(
        &self,
        frame: &Frame,
        request: impl Request<Reply = FieldReply>,
    ) -> Result<bool, AttemptError> {
        self.begin_input().await?;
        self.mark_sent();
        let reply = self.page.probe(&frame.document, request).await.map_err(|error| match error {
            BrowserError::Gone => Failure::new(FailureKind::OutcomeUnknown, text!("failed-page-left")),
            error => error.into(),
        })?;
        self.trace().input = if reply == FieldReply::Done { InputState::Arrived } else { InputState::Unsent };
        if reply == FieldReply::Changed {
            Err(AttemptError::replaced())
        } else {
            Ok(reply == FieldReply::Done)
        }
    }
}

/// Keys go to the field alone. A pointer may also land on the labels and widget that operate it.
fn accepted(control: &Control, gesture: Gesture) -> Vec<Handle> {
    let field = control.field.as_ref().map(|field| field.handle);
    match gesture {
        Gesture::Keys => vec![field.unwrap_or(control.handle)],
        _ => control.surfaces.iter().copied().chain(field).collect(),
    }
}
