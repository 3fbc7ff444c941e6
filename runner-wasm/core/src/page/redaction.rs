//! Masks secrets in text that came from a page, before it leaves the runner.

use cuecast_protocol::{Effects, Failure};

use super::Page;
use crate::host::Host;

const MAX_NOTE_CHARS: usize = 1_000;

impl<H: Host> Page<'_, H> {
    pub fn redact(&self, text: &str) -> String {
        self.values.borrow().mask(text)
    }

    pub fn redact_effects(&self, effects: &mut Effects) {
        effects.texts_mut().for_each(|text| *text = self.redact_note(text));
    }

    pub fn redact_failure(&self, mut failure: Failure) -> Failure {
        let candidates = failure
            .candidates
            .iter_mut()
            .flat_map(|each| std::iter::once(&mut each.description).chain(&mut each.rejected));
        for text in
            candidates.chain([&mut failure.message]).chain(&mut failure.expected).chain(&mut failure.actual)
        {
            *text = self.redact_note(text);
        }
        failure
    }

    /// Masked first and cut second, so that no part of a secret survives the cut.
    pub fn redact_note(&self, text: &str) -> String {
        self.redact(text).chars().take(MAX_NOTE_CHARS).collect()
    }
}
