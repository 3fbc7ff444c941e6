//! Filling a code editor, which keeps its text itself and draws only the lines in view.

use cuecast_elements::Field;
use cuecast_protocol::text;

use super::{Found, StepRun, keys};
use crate::host::{Host, Millis};
use crate::page::AttemptError;
use crate::page::probe::Paste;

const PASTE_PATIENCE: Millis = 3_000;
const PAUSE: Millis = 20;

impl<H: Host> StepRun<'_, H> {
    /// Typed text would be indented and have its brackets closed, so it is pasted over a selection of everything.
    /// Trusted input could paste only from the user's own clipboard.
    pub(super) async fn replace_code(
        &self,
        found: &Found,
        field: &Field,
        text: &str,
    ) -> Result<(), AttemptError> {
        let select_all = if self.page.host.is_mac() { "Meta+a" } else { "Control+a" };
        let chords = [select_all].into_iter().chain(text.is_empty().then_some("Backspace"));
        let strokes: Vec<_> = chords.map(|chord| keys::chord(chord).expect("these are keys")).collect();
        self.type_strokes(found, field, &strokes).await?;
        if text.is_empty() {
            return Ok(());
        }
        self.next_frame(found).await;
        if !self.set_by_script(&found.frame, Paste { handle: field.handle, text }).await? {
            return Err(AttemptError::invalid(text!(
                "failed-text-refused",
                element = &found.control.description
            )));
        }
        // An editor may take its time over a paste. The step's own check says if it never shows.
        let deadline = self.now() + PASTE_PATIENCE;
        while self.now() < deadline
            && self
                .value_of(found)
                .await
                .is_ok_and(|drawn| !shows_code(&drawn.unwrap_or_default(), text, false))
        {
            self.page.host.sleep(PAUSE).await;
        }
        Ok(())
    }
}

/// Whether the lines that an editor draws are of `text`. It wraps long ones, and adds to what is typed by keys.
pub fn shows_code(drawn: &str, text: &str, by_keys: bool) -> bool {
    let read = |text: &str| -> String {
        text.chars()
            .filter(|each| if by_keys { each.is_alphanumeric() } else { !each.is_whitespace() })
            .collect()
    };
    let (drawn, text) = (read(drawn), read(text));
    // The view follows the caret to the end.
    let is_part_in_view = !drawn.is_empty() && text.ends_with(&drawn);
    drawn == text || is_part_in_view || (by_keys && drawn.contains(&text))
}
