//! The clipboard is the runner's own user's, so a step may paste only what an earlier step of its case has copied.

use cuecast_protocol::text;

use super::{StepRun, keys};
use crate::host::{Host, Input};
use crate::page::probe::{FrameState, GetFrameState};
use crate::page::{AttemptError, Frame};

/// Control and Meta, and Shift, in [`crate::host::Key::modifiers`].
const COMMAND: u8 = 2 | 4;
const SHIFT: u8 = 8;

#[derive(Debug, PartialEq)]
enum Use {
    Copy,
    Paste,
}

fn use_of(inputs: &[Input]) -> Option<Use> {
    inputs.iter().find_map(|input| {
        let Input::KeyDown(key) = input else { return None };
        let (command, shift) = (key.modifiers & COMMAND != 0, key.modifiers & SHIFT != 0);
        match key.code.as_str() {
            "KeyV" if command => Some(Use::Paste),
            "Insert" if shift => Some(Use::Paste),
            // Meta copies only on a Mac, and Control only elsewhere, but so do their pastes.
            "KeyC" | "KeyX" | "Insert" if command && !shift => Some(Use::Copy),
            _ => None,
        }
    })
}

pub fn is_paste(chord: &str) -> bool {
    keys::chord(chord).is_ok_and(|inputs| use_of(&inputs) == Some(Use::Paste))
}

impl<H: Host> StepRun<'_, H> {
    /// Call it just before the keys are sent to `frame`.
    pub(super) async fn guard_clipboard(&self, frame: &Frame, inputs: &[Input]) -> Result<(), AttemptError> {
        let has_copied = &self.executor.has_copied;
        match use_of(inputs) {
            Some(Use::Paste) if !has_copied.get() => Err(AttemptError::invalid(text!("failed-blind-paste"))),
            Some(Use::Copy) => {
                let FrameState { has_selection, .. } =
                    self.page.probe(&frame.document, GetFrameState).await?;
                has_copied.set(has_copied.get() || has_selection);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_chord_that_pastes_is_known() {
        assert!(
            ["Control+v", "Ctrl+V", "Cmd+v", "Control+Shift+v", "Shift+Insert"].into_iter().all(is_paste)
        );
        assert!(!["v", "Shift+v", "Control+c", "Insert"].into_iter().any(is_paste));
    }
}
