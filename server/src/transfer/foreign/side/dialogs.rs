//! Selenium answers a dialog with commands of its own, and CueCast with the step that raises it.

use cuecast_protocol::{Action, DialogAnswer, DialogKind, Template};

use super::{Command, Context, Reader};
use crate::transfer::foreign::bytes_of;
use cuecast_protocol::credential::is_named;

/// How far ahead of its dialog an answer may be chosen.
const MAX_COMMANDS_AHEAD: usize = 100;

/// The dialog that a command answers, and whether it accepts it.
fn answered_by(command: &str) -> Option<(DialogKind, bool)> {
    Some(match command {
        "acceptAlert" => (DialogKind::Alert, true),
        "acceptConfirmation" | "webdriverChooseOkOnVisibleConfirmation" | "chooseOkOnNextConfirmation" => {
            (DialogKind::Confirm, true)
        }
        "dismissConfirmation"
        | "webdriverChooseCancelOnVisibleConfirmation"
        | "chooseCancelOnNextConfirmation" => (DialogKind::Confirm, false),
        "answerPrompt" | "webdriverAnswerOnVisiblePrompt" | "answerOnNextPrompt" => {
            (DialogKind::Prompt, true)
        }
        "dismissPrompt" | "webdriverChooseCancelOnVisiblePrompt" | "chooseCancelOnNextPrompt" => {
            (DialogKind::Prompt, false)
        }
        _ => return None,
    })
}

/// It comes before the step that raises the dialog, where the others follow that step.
fn chooses_ahead(command: &Command) -> bool {
    command.name().contains("OnNext")
}

fn is_about_a_question(command: &Command) -> bool {
    !command.is_disabled() && ["Confirmation", "Prompt"].iter().any(|kind| command.name().ends_with(kind))
}

impl Reader<'_> {
    /// `None` for any other command, and for an answer whose step the file does not tell.
    pub(super) fn answer(&mut self, command: &Command, later: &[Command]) -> Option<()> {
        let (kind, accept) = answered_by(command.name())?;
        let text = (kind == DialogKind::Prompt && accept).then(|| self.context.interpolate(command.target()));
        let next = later.iter().take(MAX_COMMANDS_AHEAD).find(|each| is_about_a_question(each));
        let asked = if chooses_ahead(command) {
            next.map(Command::target)
        } else {
            self.flow.steps.last().and_then(|last| last.dialog_says.as_ref()).map(Template::source)
        };
        let is_password = asked.is_some_and(is_named) || Context::names_a_password(command.target());
        text.iter().for_each(|text| self.flow.note_typed(text, is_password));
        let answer = DialogAnswer { accept, text };
        if !chooses_ahead(command) {
            return self.expect_dialog(kind, None, Some(answer));
        }
        next.filter(|next| !chooses_ahead(next) && !self.flow.is_disabled)?;
        self.chosen_answer = Some(answer);
        self.flow.leave_out(command.name(), "answer");
        Some(())
    }

    /// A step has one dialog. Unless a command answers it, it is dismissed.
    pub(super) fn expect_dialog(
        &mut self,
        kind: DialogKind,
        says: Option<Template>,
        answer: Option<DialogAnswer>,
    ) -> Option<()> {
        self.flow.bytes += bytes_of(&(&says, &answer, &self.chosen_answer));
        let (position, is_disabled) = (self.flow.steps.len(), self.flow.is_disabled);
        let step = self.flow.steps.last_mut().filter(|last| !is_disabled && !last.disabled)?;
        let raises_none = matches!(
            step.action,
            Action::Assert { .. } | Action::Capture { .. } | Action::Call { .. } | Action::Unsupported { .. }
        );
        let is_second = self.answered_step == Some(position)
            || step.effects.dialogs.iter().any(|earlier| *earlier != kind)
            || (says.is_some() && step.dialog_says.is_some());
        if raises_none || is_second {
            return None;
        }
        self.answered_step = answer.is_some().then_some(position);
        step.effects.dialogs = vec![kind];
        step.dialog_says = says.or(step.dialog_says.take());
        let chosen = self.chosen_answer.take_if(|_| kind != DialogKind::Alert);
        step.dialog =
            answer.or(chosen).or(Some(DialogAnswer { accept: kind == DialogKind::Alert, text: None }));
        Some(())
    }
}
