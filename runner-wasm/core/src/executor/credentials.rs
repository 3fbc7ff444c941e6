//! Whether a value that a step types or expects is a secret, and may go to its frame.

use cuecast_protocol::template::Reference;
use cuecast_protocol::vocabulary::could_be_a_word;
use cuecast_protocol::{Template, credential};

use super::{Found, StepRun};
use crate::host::Host;
use crate::page::AttemptError;
use crate::page::probe::GetText;

impl<H: Host> StepRun<'_, H> {
    /// Says whether it is a secret. A recording makes one of it, and a replay tells the server of one in plain text.
    pub(super) async fn clear_value_for(
        &self,
        value: &Template,
        text: &str,
        found: &Found,
    ) -> Result<bool, AttemptError> {
        let (origin, values) = (&found.frame.origin, &self.page.values);
        values.borrow().check_destination(value, origin)?;
        let has_secret = value.references().any(|reference| matches!(reference, Reference::Secret(_)));
        let is_credential = found.field().is_some_and(|field| field.is_credential)
            || (value.references().next().is_none() && credential::is_url_with_one(text));
        let is_repeated =
            !has_secret && !is_credential && values.borrow_mut().is_secret_again(value.source());
        let is_marked = self.recording().is_some_and(|recording| recording.sensitive || is_repeated);
        if !has_secret && !is_credential && !is_marked {
            let words: Vec<_> =
                found.control.description.clone().texts_mut().into_iter().map(std::mem::take).collect();
            values.borrow_mut().vocabulary.note_typed(&[words.join(" ")], text);
            return Ok(false);
        }
        self.note_words_of(found, text).await?;
        let mut values = values.borrow_mut();
        values.begin_typing(value);
        if has_secret {
            return Ok(true);
        }
        if self.recording().is_some() {
            self.trace().notes.secret_value = Some(values.learn_secrets_in(value, origin));
        } else if value.references().next().is_none() && !text.trim().is_empty() {
            self.trace().notes.password_origin = Some(origin.clone());
        }
        values.mask_too(text);
        Ok(true)
    }

    /// A token that a case captures is masked from then on.
    pub(super) async fn mask_if_credential(
        &self,
        value: &str,
        found: Option<&Found>,
    ) -> Result<(), AttemptError> {
        let field = found.and_then(Found::field);
        let mut is_credential = field.is_some_and(|field| field.is_credential);
        if !is_credential && credential::looks_like_a_token(value) {
            let frame = match found {
                Some(found) => found.frame.clone(),
                None => self.page.top_frame().await?,
            };
            let text = self.page.probe(&frame.document, GetText).await?;
            is_credential = credential::shown_tokens(&text).into_iter().any(|range| text[range] == *value);
        }
        if is_credential {
            self.page.values.borrow_mut().mask_too(value);
        }
        Ok(())
    }

    /// A word that the page says before a secret is typed is no echo of it.
    async fn note_words_of(&self, found: &Found, secret: &str) -> Result<(), AttemptError> {
        if could_be_a_word(secret) {
            let text = self.page.probe(&found.frame.document, GetText).await?;
            self.page.values.borrow_mut().vocabulary.note(&text);
        }
        Ok(())
    }
}
