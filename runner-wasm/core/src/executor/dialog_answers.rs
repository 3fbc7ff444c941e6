//! Answers alerts, confirms and prompts the moment that they open, since each blocks its page.

use std::cell::RefCell;
use std::rc::Rc;

use cuecast_protocol::{DialogAnswer, DialogKind, Failure, FailureKind, Template, credential, text};

use crate::host::Host;
use crate::page::{Dialog, Page};
use crate::urls::is_blank;

/// How the current step wants its question answered.
#[derive(Default)]
pub struct DialogPlan {
    pub answer: Option<DialogAnswer>,
    /// What the first dialog must say.
    pub says: Option<Template>,
    /// The dialogs that the recording saw. If there were any, the answer is for no other kind.
    pub recorded: Vec<DialogKind>,
    pub is_recording: bool,
    /// The answer's text is to become a secret, whatever the question.
    pub sensitive: bool,
    /// While recording: the answer's text, once it has turned out to be a secret.
    pub secret_text: Option<Template>,
    /// At replay: the origin that asked for a credential, and was given plain text.
    pub password_origin: Option<String>,
    /// Why a question had to be dismissed against the plan.
    pub refusal: Option<Failure>,
}

impl DialogPlan {
    /// An alert asks nothing, and a page that asks before it is left is left unless the step says otherwise.
    fn take_answer_for(&mut self, kind: DialogKind) -> Option<DialogAnswer> {
        let is_meant = self.recorded.is_empty() || self.recorded.contains(&kind);
        self.answer.take_if(|answer| match kind {
            DialogKind::Alert => false,
            DialogKind::BeforeUnload => is_meant && !answer.accept,
            DialogKind::Confirm | DialogKind::Prompt => is_meant,
        })
    }
}

pub struct DialogAnswerer<'a, H> {
    page: Rc<Page<'a, H>>,
    pub plan: RefCell<DialogPlan>,
}

impl<'a, H: Host> DialogAnswerer<'a, H> {
    pub fn new(page: Rc<Page<'a, H>>) -> Self {
        Self { page, plan: RefCell::default() }
    }

    /// Never returns.
    pub async fn keep_answering(&self) {
        loop {
            let arrival = self.page.host.inbox().next_arrival();
            let dialogs = std::mem::take(&mut self.page.activity().unanswered_dialogs);
            for mut dialog in dialogs {
                let (accept, text) = self.choose_answer(&mut dialog).unwrap_or_else(|refusal| {
                    self.plan.borrow_mut().refusal = Some(refusal);
                    (false, None)
                });
                let tab = dialog.tab;
                if dialog.kind == DialogKind::Alert {
                    self.page.activity().observer.screen.note_alert(self.page.host.now(), &dialog.message);
                }
                self.page.activity().step.dialogs.push(dialog);
                self.page.host.answer_dialog(tab, accept, text.as_deref()).await.ok();
            }
            arrival.await;
        }
    }

    fn check_wording(&self, dialog: &Dialog) -> Result<(), Failure> {
        let says = self.plan.borrow_mut().says.take_if(|_| dialog.kind != DialogKind::BeforeUnload);
        let Some(expected) = says.map(|says| self.page.expand(&says)).transpose()? else { return Ok(()) };
        if dialog.message.split_whitespace().eq(expected.split_whitespace()) {
            return Ok(());
        }
        let message = text!("failed-dialog-wording", actual = dialog.shown(), expected = &expected);
        Err(Failure::new(FailureKind::Assertion, message).with_values(expected, dialog.shown()))
    }

    /// A question that has no answer is dismissed, which changes no data.
    fn choose_answer(&self, dialog: &mut Dialog) -> Result<(bool, Option<String>), Failure> {
        let url =
            if is_blank(&dialog.url) { self.page.last_url.borrow().clone() } else { dialog.url.clone() };
        let origin = self.page.admit(&url);
        if origin.is_err() {
            dialog.withhold();
        }
        self.check_wording(dialog)?;
        let Some(DialogAnswer { accept, text }) = self.plan.borrow_mut().take_answer_for(dialog.kind) else {
            return Ok((matches!(dialog.kind, DialogKind::Alert | DialogKind::BeforeUnload), None));
        };
        dialog.answered = true;
        let (origin, Some(text)) = (origin?, text) else { return Ok((accept, None)) };
        self.page.values.borrow().check_destination(&text, &origin)?;
        let typed = self.page.expand(&text)?;
        let (mut values, mut plan) = (self.page.values.borrow_mut(), self.plan.borrow_mut());
        values.vocabulary.note(&dialog.message);
        values.begin_typing(&text);
        if !typed.is_empty() && (plan.sensitive || credential::is_named(&dialog.message)) {
            if plan.is_recording {
                plan.secret_text = Some(values.learn_secrets_in(&text, &origin));
            } else if text.references().next().is_none() {
                plan.password_origin = Some(origin);
            }
            values.mask_too(&typed);
        }
        Ok((accept, Some(typed)))
    }
}
