//! Masks secrets in text that came from a page, before it leaves the runner.

use cuecast_protocol::{Effects, Failure, Text};

use super::Page;
use crate::host::Host;

const MAX_NOTE_CHARS: usize = 1_000;

impl<H: Host> Page<'_, H> {
    pub fn redact(&self, text: &str) -> String {
        self.values.borrow().mask(text)
    }

    pub fn redact_effects(&self, effects: &mut Effects) {
        self.redact_notes(effects.texts_mut());
    }

    pub fn redact_failure(&self, mut failure: Failure) -> Failure {
        self.redact_notes(failure.texts_mut());
        failure
    }

    pub fn redact_message(&self, mut message: Text) -> Text {
        self.redact_notes(message.texts_mut());
        message
    }

    /// Masked first and cut second, so that no part of a secret survives the cut.
    pub fn redact_notes<'t>(&self, texts: impl IntoIterator<Item = &'t mut String>) {
        for text in texts {
            *text = self.redact(text).chars().take(MAX_NOTE_CHARS).collect();
        }
    }
}
