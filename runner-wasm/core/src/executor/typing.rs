//! Filling text fields and pressing keys.

use cuecast_elements::{Field, FieldKind, Purpose};
use cuecast_protocol::template::Reference;
use cuecast_protocol::{Failure, FailureKind, MASK, Target, Template, text};

use super::code_editor::shows_code;
use super::find::Lookup;
use super::{Found, StepRun, keys};
use crate::host::{Host, Input};
use crate::page::probe::{FieldReply, FocusField, FrameState, Gesture, GetFrameState, GetValue};
use crate::page::{AttemptError, Frame, unless_gone};

const FILLABLE: [FieldKind; 4] =
    [FieldKind::Line, FieldKind::TextArea, FieldKind::RichText, FieldKind::Picker];

/// What a fill puts into its field.
struct Entry {
    text: String,
    is_secret: bool,
    by_keys: bool,
}

impl Entry {
    fn is_held_as(&self, actual: &str, expected: &str, found: &Found) -> bool {
        let is_code_editor = found.field().is_some_and(|field| field.is_code_editor);
        is_same_text(actual, expected) || (is_code_editor && shows_code(actual, &self.text, self.by_keys))
    }
}

impl<H: Host> StepRun<'_, H> {
    pub(super) async fn fill(
        &self,
        target: &Target,
        value: &Template,
        by_keys: bool,
        held: Option<&Template>,
    ) -> Result<(), Failure> {
        let text = self.page.expand(value)?.replace("\r\n", "\n");
        self.page.activity().observer.traffic.note_typed(&text);
        let lookup = self.lookup(target, 0)?;
        let attempt = async || {
            let found = self.find_operable(&lookup).await?;
            let field = found.field_of(&FILLABLE).ok_or_else(|| found.unfit(text!("wanted-text-field")))?;
            let entry = Entry {
                text: text.clone(),
                is_secret: self.clear_value_for(value, &text, &found).await?,
                by_keys,
            };
            let spot = self.aim_enabled(&found).await?;
            self.note(&lookup, &found, Purpose::Itself).await?;
            let needs_old_value = self.recording().is_some() || by_keys || text.is_empty();
            let old_value = if needs_old_value { self.value_of(&found).await? } else { None };
            self.enter(&found, field, &entry, old_value.as_deref()).await?;
            self.log(text!("log-filled", element = &found.control.description));
            Ok((found, entry, spot, old_value))
        };
        let (found, entry, spot, old_value) = self.until(target, attempt).await?;
        self.settle().await?;
        match self.recording() {
            Some(_) => self.note_held(&lookup, &found, &entry, old_value).await?,
            None => self.read_back(&lookup, &found, &entry, value, held).await?,
        }
        self.show(spot.rect);
        Ok(())
    }

    async fn enter(
        &self,
        found: &Found,
        field: &Field,
        entry: &Entry,
        old_value: Option<&str>,
    ) -> Result<(), AttemptError> {
        if field.kind == FieldKind::Picker {
            return self.set_picker(found, field, &entry.text).await;
        }
        if field.kind == FieldKind::Line && entry.text.contains('\n') {
            return Err(found.unfit(text!("wanted-multiline-field")));
        }
        // The focus comes first, since some fields are read-only until they have it.
        self.focus(found, true, entry.is_secret).await?;
        if field.read_only {
            return Err(AttemptError::not_actionable(text!("found-read-only")));
        }
        if field.is_code_editor && !entry.by_keys {
            return self.replace_code(found, field, &entry.text).await;
        }
        if field.kind == FieldKind::RichText {
            // Editors learn of the selection from an event that comes with the next frame.
            self.next_frame(found).await;
        }
        // Backspace in an empty field can mean more, such as removing the last tag.
        let has_selection = !(field.is_code_editor && field.kind == FieldKind::TextArea);
        let must_erase = (entry.by_keys || entry.text.is_empty())
            && has_selection
            && old_value.is_none_or(|old| !old.is_empty());
        let mut strokes: Vec<_> =
            must_erase.then(|| keys::chord("Backspace").expect("Backspace is a key")).into_iter().collect();
        if entry.by_keys {
            strokes.extend(entry.text.chars().map(keys::typing));
        } else if !entry.text.is_empty() {
            strokes.push(vec![Input::InsertText(entry.text.clone())]);
        }
        if entry.is_secret && entry.by_keys {
            self.trace().spelt_secret = true;
            let mut activity = self.page.activity();
            activity.requests.hide_urls_in_this_step();
            activity.observer.hides_text = true;
        }
        self.type_strokes(found, field, &strokes).await
    }

    pub(super) async fn type_strokes(
        &self,
        found: &Found,
        field: &Field,
        strokes: &[Vec<Input>],
    ) -> Result<(), AttemptError> {
        if strokes.is_empty() {
            return Ok(());
        }
        let armed = self.arm(&found.frame, Some(&found.control), Gesture::Keys).await?;
        let all_sent = self.send_while_focused(found, field, strokes).await;
        self.disarm(&armed).await;
        let landed = self.judge(&found.frame).await;
        if all_sent? || landed.is_err() {
            return landed.map(drop);
        }
        let message = text!("failed-focus-left", element = &found.control.description);
        Err(self.miscarried(FailureKind::NotActionable, message).into())
    }

    /// A new document, or a frame that is not allowed, would have no guard to cancel the rest.
    async fn send_while_focused(
        &self,
        found: &Found,
        field: &Field,
        strokes: &[Vec<Input>],
    ) -> Result<bool, Failure> {
        for (index, stroke) in strokes.iter().enumerate() {
            let is_focused = |place: FrameState| place.has_focus && place.focused == Some(field.handle);
            if index > 0 && !self.page.probe(&found.frame.document, GetFrameState).await.is_ok_and(is_focused)
            {
                return Ok(false);
            }
            self.send(&found.frame, stroke).await?;
        }
        Ok(true)
    }

    async fn focus(&self, found: &Found, select_all: bool, secret: bool) -> Result<(), AttemptError> {
        let Found { frame, control } = found;
        let handle = control.field.as_ref().map_or(control.handle, |field| field.handle);
        self.begin_input().await?;
        let request = FocusField { handle, guarded_texts: &control.guarded_texts, select_all, secret };
        match self.page.probe(&frame.document, request).await? {
            FieldReply::Done => Ok(()),
            FieldReply::Refused => Err(AttemptError::not_actionable(text!("found-unfocusable"))),
            FieldReply::Changed => Err(AttemptError::replaced()),
        }
    }

    pub(super) async fn value_of(&self, found: &Found) -> Result<Option<String>, AttemptError> {
        Ok(self.read(&found.frame, Some(found.control.handle)).await?.value)
    }

    /// Reads an input or a text area that is still there, without describing the whole page.
    async fn plain_value_of(&self, found: &Found) -> Option<String> {
        let handle = found
            .field_of(&[FieldKind::Line, FieldKind::TextArea])
            .filter(|field| !field.is_code_editor)?
            .handle;
        self.page.probe(&found.frame.document, GetValue { handle }).await.ok()?
    }

    /// `None` if the field has left the page, as when the last digit of a code submits it.
    async fn value_left_in(&self, lookup: &Lookup<'_>, found: &Found) -> Result<Option<String>, Failure> {
        let mut value = self.value_of(found).await;
        if matches!(value, Err(AttemptError::Retry(_)))
            && let Some(redrawn) = self.find_again(lookup, found).await?
        {
            value = self.value_of(&redrawn).await;
        }
        Ok(unless_gone(value)?.flatten())
    }

    async fn note_held(
        &self,
        lookup: &Lookup<'_>,
        found: &Found,
        entry: &Entry,
        old_value: Option<String>,
    ) -> Result<(), Failure> {
        let Some(held) = self
            .value_left_in(lookup, found)
            .await?
            .filter(|held| !entry.is_held_as(held, &entry.text, found))
        else {
            return Ok(());
        };
        // A field may consume the text and empty itself, as one for tags does. That is accepted if the text was typed
        // by keys.
        let is_unchanged = old_value.as_ref() == Some(&held) && letters_of(&held) != letters_of(&entry.text);
        if is_unchanged && !entry.by_keys {
            let message = text!("failed-text-dropped", element = &found.control.description);
            return Err(self.miscarried(FailureKind::NotActionable, message));
        }
        let mut values = self.page.values.borrow_mut();
        // A secret that the field has reformatted is as secret as before.
        let held = if self.step.typed().is_some_and(|typed| typed.seeds().next().is_some()) {
            values.mask_too(&held);
            Template::literal(MASK)
        } else if entry.is_secret && !held.is_empty() {
            values.learn_secret(&held, &found.frame.origin)
        } else {
            Template::literal(&held)
        };
        self.trace().notes.held = Some(held);
        Ok(())
    }

    async fn read_back(
        &self,
        lookup: &Lookup<'_>,
        found: &Found,
        entry: &Entry,
        value: &Template,
        held: Option<&Template>,
    ) -> Result<(), Failure> {
        // A recorded value that came from variables says nothing of this run's, except that the field may reformat it.
        let varies = value.references().any(|reference| !matches!(reference, Reference::Secret(_)))
            || value.seeds().next().is_some();
        let expected =
            held.filter(|_| !varies).map_or(Ok(entry.text.clone()), |held| self.page.expand(held))?;
        let fits = |actual: &str| {
            entry.is_held_as(actual, &expected, found)
                || (varies && held.is_some() && letters_of(actual) == letters_of(&expected))
                || (actual.is_empty() && held.is_some_and(|held| held.source().is_empty()))
        };
        if self.plain_value_of(found).await.is_some_and(|actual| fits(&actual)) {
            return Ok(());
        }
        let show = |text: &str| {
            if entry.is_secret && !text.is_empty() { MASK.to_owned() } else { self.excerpt(text) }
        };
        let attempt = async || match self.value_left_in(lookup, found).await? {
            Some(actual) if !fits(&actual) => {
                let finding = if entry.is_secret {
                    text!("found-other-value")
                } else {
                    text!("found-value", actual = show(&actual))
                };
                let failure = Failure::new(FailureKind::Assertion, finding);
                Err(AttemptError::Retry(failure.with_values(show(&expected), show(&actual))))
            }
            _ => Ok(()),
        };
        self.until(text!("awaited-value", target = lookup.written, value = show(&expected)), attempt).await
    }

    pub(super) async fn press(&self, target: Option<&Target>, chord: &str) -> Result<(), Failure> {
        let inputs = keys::chord(chord).map_err(|name| {
            let message = text!("failed-bad-key", name = name);
            Failure::new(FailureKind::InvalidStep, message)
        })?;
        match target {
            Some(target) => self.press_in(target, &inputs).await?,
            None => {
                let attempt = async || {
                    let frame = self.focused_frame().await?;
                    self.note_frame(&frame).await?;
                    self.guard_clipboard(&frame, &inputs).await?;
                    self.order_screenshot(None);
                    self.deliver(&frame, None, Gesture::Keys, &inputs).await
                };
                self.until(text!("the-page"), attempt).await?;
            }
        }
        self.log(text!("log-pressed", key = chord));
        self.settle().await
    }

    async fn press_in(&self, target: &Target, inputs: &[Input]) -> Result<(), Failure> {
        let lookup = self.lookup(target, 0)?;
        let attempt = async || {
            let found = self.find_operable(&lookup).await?;
            let is_credential = found.field().is_some_and(|field| field.is_credential);
            if self.recording().is_some() && is_credential && keys::types_a_character(inputs) {
                return Err(AttemptError::invalid(text!("failed-credential-keys")));
            }
            self.aim_and_show(&found).await?;
            self.note(&lookup, &found, Purpose::Itself).await?;
            self.focus(&found, false, false).await?;
            self.guard_clipboard(&found.frame, inputs).await?;
            self.deliver(&found.frame, Some(&found.control), Gesture::Keys, inputs).await
        };
        self.until(target, attempt).await.map(drop)
    }

    /// Keys go wherever the focus is, so that frame must be an allowed one.
    async fn focused_frame(&self) -> Result<Frame, AttemptError> {
        let mut frame = self.page.top_frame().await?;
        loop {
            let FrameState { focused, .. } = self.page.probe(&frame.document, GetFrameState).await?;
            match self
                .page
                .children(&frame)
                .await?
                .into_iter()
                .find(|child| Some(child.element.handle) == focused)
            {
                Some(child) => frame = child.frame?,
                None => return Ok(frame),
            }
        }
    }
}

/// Editors turn spaces into no-break ones and add line breaks of their own.
fn is_same_text(one: &str, other: &str) -> bool {
    one.split_whitespace().eq(other.split_whitespace())
}

fn letters_of(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
