//! `assert`, `verify` and `waitFor` commands. All become assertions, which wait, and end the case if they fail.

use cuecast_protocol::{Action, Check, DialogKind, Target, Template};

use super::{Command, Context, Reader};
use crate::text::text;

impl Reader<'_> {
    /// `None` if it has no equivalent.
    pub(super) fn check(&mut self, command: &Command) -> Option<()> {
        let name = command.name();
        let subject = ["assert", "verify", "waitFor"].iter().find_map(|start| name.strip_prefix(start))?;
        let [first, expected] = [command.target(), command.value()].map(|it| self.context.interpolate(it));
        if name.starts_with("waitForElement") {
            self.flow.wait(expected.source().parse().ok());
        }
        let (target, check) = match subject {
            "" => (Some(self.captured_element(command.target())?), Check::TextEquals(expected)),
            "Alert" => return self.expect_dialog(DialogKind::Alert, Some(first), None),
            "Confirmation" => return self.expect_dialog(DialogKind::Confirm, Some(first), None),
            "Prompt" => return self.expect_dialog(DialogKind::Prompt, Some(first), None),
            "Title" => (None, Check::Title(first)),
            "Text" => (Some(self.read_element(command)?), Check::TextEquals(expected)),
            "NotText" if expected.source().is_empty() => {
                (Some(self.read_element(command)?), Check::TextMatches(Template::new(r"\S")))
            }
            "NotText" => (Some(self.read_element(command)?), Check::TextLacks(expected)),
            "Value" | "SelectedLabel" => (Some(self.read_element(command)?), Check::Value(expected)),
            "Checked" | "NotChecked" => (Some(self.element(command)?), Check::Checked(subject == "Checked")),
            "Editable" | "ElementEditable" => (Some(self.element(command)?), Check::Enabled(true)),
            "NotEditable" | "ElementNotEditable" => (Some(self.element(command)?), Check::Enabled(false)),
            "ElementPresent" | "ElementVisible" => (Some(self.element(command)?), Check::Visible),
            // Once the element has gone, its other selectors may well find what took its place.
            "ElementNotPresent" | "ElementNotVisible" => {
                (Some(self.context.target(self.context.alternatives(command.target(), None)?)), Check::Hidden)
            }
            _ => return None,
        };
        match (&check, &target) {
            (Check::Value(value), Some(target)) => {
                self.flow.note_typed(
                    value,
                    target.names_credential() || Context::names_a_password(command.value()),
                );
            }
            (Check::TextLacks(_), _) => self.flow.remark(text!("import-stricter-text")),
            (Check::Enabled(_), _) => self.flow.remark(text!("import-only-enabled")),
            _ => {}
        }
        self.flow.push(Action::Assert { target, check });
        Some(())
    }

    /// A variable can be checked on the element that it was captured from, while nothing has acted since.
    fn captured_element(&self, name: &str) -> Option<Target> {
        let enabled = self.flow.steps.iter().rev().filter(|step| !step.disabled);
        let mut reading =
            enabled.take_while(|step| matches!(step.action, Action::Assert { .. } | Action::Capture { .. }));
        let captured = reading.find_map(|step| match &step.action {
            Action::Capture { target, variable, .. } if variable == name => target.clone(),
            _ => None,
        });
        captured.filter(|_| !self.context.constants.contains_key(name))
    }
}
