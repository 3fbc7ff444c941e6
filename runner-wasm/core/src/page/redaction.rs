//! Masks secrets in text that came from a page, before it leaves the runner.

use cuecast_protocol::credential::shown_tokens;
use cuecast_protocol::{Effects, Failure, MASK, StepResult, Text};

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
        failure.messages_mut().into_iter().for_each(mask_shown_tokens);
        self.redact_notes(failure.texts_mut());
        failure
    }

    pub fn redact_message(&self, mut message: Text) -> Text {
        mask_shown_tokens(&mut message);
        self.redact_notes(message.texts_mut());
        message
    }

    pub fn redact_result(&self, result: &mut StepResult) {
        result.messages_mut().into_iter().for_each(mask_shown_tokens);
        self.redact_notes(result.texts_mut());
    }

    /// Masked first and cut second, so that no part of a secret survives the cut.
    fn redact_notes<'t>(&self, texts: impl IntoIterator<Item = &'t mut String>) {
        for text in texts {
            *text = self.redact(text).chars().take(MAX_NOTE_CHARS).collect();
        }
    }
}

/// A token is known by a mention before it, which may be in another argument, as a button's name is beside its row's.
fn mask_shown_tokens(message: &mut Text) {
    let mut texts = message.texts_mut();
    // Twice, since the order of arguments is each language's own.
    let whole = texts.iter().map(|text| format!("{text} ")).collect::<String>().repeat(2);
    for token in shown_tokens(&whole) {
        texts.iter_mut().for_each(|text| **text = text.replace(&whole[token.clone()], MASK));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_masked_where_another_argument_mentions_one() {
        const HEX: &str = "9f8a77c2e1b04d55aa019f8a77c2e1b04d55aa01";
        for (name, row) in [("Revoke token", MASK), ("Open order", HEX)] {
            let mut message = Text::join("join-comma", [Text::from(HEX), Text::from(name)]);
            mask_shown_tokens(&mut message);
            assert_eq!(message.to_string(), format!("{row}, {name}"));
        }
    }
}
