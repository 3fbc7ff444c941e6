//! Calls the probe in a frame. Each request is a type of its own, which names the type of its reply.

mod replies;
mod requests;

use cuecast_elements::{Answer, Ask, Control, Handle, ListFilter, Question};
use cuecast_protocol::{Host as Answerer, MASK, Selector, text};
use serde_json::json;

pub use self::replies::*;
pub use self::requests::*;
use super::{AttemptError, Frame, Page};
use crate::host::{BrowserError, BrowserResult, Document, Host};

impl<H: Host> Page<'_, H> {
    pub async fn probe<R: Request>(&self, document: &Document, request: R) -> BrowserResult<R::Reply> {
        let message = json!({ "operation": R::OPERATION, "arguments": request });
        let reply = self.unless_stuck(document, self.host.call_probe(document, message)).await?;
        serde_json::from_value(reply).map_err(|_| BrowserError::Failed(text!("browser-bad-probe-reply")))
    }

    /// Tries the part of the page that bears on the question, and then the whole.
    pub async fn ask(&self, frame: &Frame, question: Question) -> Result<Answer, AttemptError> {
        let ask = self.with_secrets(question);
        match self.ask_about(frame, &ask, ask.question.list_filter()).await? {
            Answer::NeedsWholePage => self.ask_about(frame, &ask, None).await,
            answer => Ok(answer),
        }
    }

    /// Answers in the frame where it can, and here otherwise.
    async fn ask_about(
        &self,
        frame: &Frame,
        ask: &Ask,
        filter: Option<ListFilter<'_>>,
    ) -> Result<Answer, AttemptError> {
        let css = match &ask.question {
            Question::Search { selector: Selector::Css(css), .. } => Some(css.as_str()),
            _ => None,
        };
        let request = Describe { ask: self.question_for_frame(frame, ask), css, filter };
        let (answerer, answer) = match self.probe(&frame.document, request).await? {
            Described::Answer(json) => (
                Answerer::ContentScript,
                serde_json::from_str(&json).unwrap_or(Answer::Unreadable("bad answer".into())),
            ),
            Described::Description(description) => {
                (Answerer::Worker, cuecast_elements::answer(&description, ask))
            }
            Described::BadSelector => {
                return Err(AttemptError::invalid(text!(
                    "failed-bad-selector",
                    kind = "CSS",
                    selector = css.unwrap_or_default()
                )));
            }
        };
        self.answered_by.set(Some(answerer));
        Ok(answer)
    }

    /// The question as JSON, if the frame's own wasm may answer it.
    fn question_for_frame(&self, frame: &Frame, Ask { question, secrets }: &Ask) -> Option<String> {
        let Question::Content(question) = question else { return None };
        // A frame's process is never told another origin's secret, not even to mask it.
        let may_answer =
            self.values.borrow().all_belong_to(&frame.origin) && self.tabs.allows_wasm(&frame.origin);
        may_answer.then(|| {
            serde_json::to_string(&Ask { question, secrets: secrets.clone() }).expect("questions serialise")
        })
    }

    pub fn with_secrets(&self, question: Question) -> Ask {
        let values = self.values.borrow();
        // A mask in evidence may stand for a secret that this run takes for an ordinary word.
        let has_mask = matches!(&question, Question::Locate { evidence, .. }
            if evidence.clone().texts_mut().iter().any(|text| text.contains(MASK)));
        Ask { question, secrets: if has_mask { values.all_secrets() } else { values.plain_secrets() } }
    }

    pub async fn inspect(&self, frame: &Frame, handle: Handle) -> Result<Control, AttemptError> {
        match self.ask(frame, Question::Inspect { handle }).await? {
            Answer::Control(control) => Ok(*control),
            other => Err(other.into()),
        }
    }
}
