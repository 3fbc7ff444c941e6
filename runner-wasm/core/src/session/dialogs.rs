//! Answers alerts, confirms and prompts the moment that they open, since each blocks its page.

use cuecast_protocol::{DialogAnswer, Failure};

use super::Session;
use super::activity::Dialog;
use crate::address::origin_of;
use crate::host::{DialogKind, Host};

/// How the current step wants its dialog answered.
#[derive(Default)]
pub struct DialogPlan {
    pub answer: Option<DialogAnswer>,
    /// Why a dialog had to be dismissed against the plan.
    pub refusal: Option<Failure>,
}

impl<H: Host> Session<'_, H> {
    /// Runs for as long as the session.
    pub async fn answer_dialogs(&self) {
        loop {
            let arrival = self.host.inbox().next_arrival();
            let dialogs = std::mem::take(&mut self.activity().unanswered_dialogs);
            for dialog in dialogs {
                let (accept, text) = self.choose_answer(&dialog).unwrap_or_else(|refusal| {
                    self.dialog_plan.borrow_mut().refusal = Some(refusal);
                    (false, None)
                });
                let tab = dialog.tab;
                self.activity().step.dialogs.push(dialog);
                self.host.answer_dialog(tab, accept, text.as_deref()).await.ok();
            }
            arrival.await;
        }
    }

    /// Only the step's first dialog gets its answer. Any other question is dismissed, which changes no data.
    fn choose_answer(&self, dialog: &Dialog) -> Result<(bool, Option<String>), Failure> {
        let planned = self.dialog_plan.borrow_mut().answer.take();
        let Some(DialogAnswer { accept, text }) = planned else {
            return Ok((matches!(dialog.kind, DialogKind::Alert | DialogKind::BeforeUnload), None));
        };
        let origin = match origin_of(&dialog.url) {
            Some(origin) => self.policy.borrow().admit(&origin)?,
            None => self.policy.borrow().admit(&self.last_url.borrow())?,
        };
        let Some(text) = text else { return Ok((accept, None)) };
        self.values.borrow().check_destination(&text, &origin)?;
        Ok((accept, Some(self.expand(&text)?)))
    }
}
