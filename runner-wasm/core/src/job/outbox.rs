//! Screenshots and results on their way to the server, so that no step waits for an upload.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use cuecast_protocol::footprint::{MappedFrames, SourceLines};
use cuecast_protocol::runner::{Outcome, Results};
use cuecast_protocol::{ScreenshotId, text};
use futures::channel::oneshot;
use futures::future::LocalBoxFuture;
use serde_json::json;

use super::client::LeaseClient;
use crate::executor::Reporter;
use crate::host::{Host, Millis, Signal, within};
use crate::page::RawScreenshot;

const MAX_BATCH: usize = 50;

/// Results are batched for this long, since each request takes processor time from the steps.
const BATCH_PAUSE: Millis = 250;

enum Message {
    Screenshot(RawScreenshot),
    File(ScreenshotId, Vec<u8>),
    Results(Vec<Outcome>),
    Frames(MappedFrames, oneshot::Sender<Option<SourceLines>>),
    Stop,
}

#[derive(Default)]
pub struct Outbox {
    messages: RefCell<VecDeque<Message>>,
    sending: Cell<bool>,
    is_awaited: Cell<bool>,
    change: Signal,
}

impl Reporter for Outbox {
    /// Queued before the batch of results that is still filling, since the result that names it will join that batch.
    fn upload(&self, screenshot: RawScreenshot) {
        let mut messages = self.messages.borrow_mut();
        let index = messages.len() - usize::from(matches!(messages.back(), Some(Message::Results(_))));
        messages.insert(index, Message::Screenshot(screenshot));
        self.change.raise();
    }

    fn upload_file(&self, id: ScreenshotId, contents: Vec<u8>) {
        self.messages.borrow_mut().push_back(Message::File(id, contents));
        self.change.raise();
    }

    fn source_lines(&self, frames: MappedFrames) -> LocalBoxFuture<'_, Option<SourceLines>> {
        let (sender, reply) = oneshot::channel();
        self.messages.borrow_mut().push_back(Message::Frames(frames, sender));
        self.change.raise();
        Box::pin(async { reply.await.ok().flatten() })
    }

    fn report(&self, outcome: Outcome) {
        let mut messages = self.messages.borrow_mut();
        match messages.back_mut() {
            Some(Message::Results(batch)) if batch.len() < MAX_BATCH => batch.push(outcome),
            _ => messages.push_back(Message::Results(vec![outcome])),
        }
        self.change.raise();
    }
}

impl Outbox {
    /// Must arrive before the stopped step's result, or the server would count that against the case.
    pub fn push_stop(&self) {
        self.messages.borrow_mut().push_back(Message::Stop);
        self.change.raise();
    }

    pub async fn emptied(&self) {
        self.is_awaited.set(true);
        self.change.raise();
        while self.sending.get() || !self.messages.borrow().is_empty() {
            self.change.raised().await;
        }
        self.is_awaited.set(false);
    }

    /// Sends messages in order, for ever.
    pub async fn deliver<H: Host>(&self, client: &LeaseClient<'_, H>) {
        let (host, mut next_batch_at) = (client.host, 0);
        loop {
            while self.is_gathering() && host.now() < next_batch_at {
                within(host, next_batch_at.saturating_sub(host.now()), self.change.raised()).await;
            }
            let message = self.messages.borrow_mut().pop_front();
            self.sending.set(message.is_some());
            match message {
                Some(Message::Screenshot(screenshot)) => upload(client, screenshot).await,
                Some(Message::File(id, contents)) => {
                    drop(client.upload(&format!("files/{id}"), &contents).await)
                }
                Some(Message::Results(results)) => {
                    next_batch_at = host.now() + BATCH_PAUSE;
                    if let Err(error) = client.send("results", &Results { results }).await {
                        client.permit.revoke(text!("stopped-unreported", cause = error));
                    }
                }
                Some(Message::Frames(frames, reply)) => {
                    drop(reply.send(client.post("source-lines", &frames).await.ok()))
                }
                Some(Message::Stop) => drop(client.send("stop", &json!({})).await),
                None => {
                    self.change.raise();
                    self.change.raised().await;
                }
            }
        }
    }

    fn is_gathering(&self) -> bool {
        let messages = self.messages.borrow();
        !self.is_awaited.get() && messages.len() == 1 && matches!(messages[0], Message::Results(_))
    }
}

/// A lost screenshot does not stop a run, and one that cannot be masked never leaves the browser.
async fn upload<H: Host>(client: &LeaseClient<'_, H>, screenshot: RawScreenshot) {
    let id = screenshot.id.clone();
    if let Ok(jpeg) = screenshot.masked(client.host).await {
        client.upload(&format!("pictures/{id}"), &jpeg).await.ok();
    }
}
