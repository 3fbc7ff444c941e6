//! `type`, `sendKeys` and `editContent`, whose text may hold keys such as `${KEY_ENTER}`.

use cuecast_protocol::{Action, Target, Template};

use super::context::next_variable;
use super::{Command, Context, Reader};
use crate::cases::steps::MAX_STEPS;
use crate::text::text;
use crate::transfer::foreign::{MAX_SOURCE_BYTES, bytes_of, keys};

const KEY_START: &str = "${KEY_";
const MAX_JOINED_BYTES: usize = 8192;
const MAX_MODIFIERS: usize = 8;

impl Reader<'_> {
    /// Text and then keys. `None` for text after a key, which could go to any field, and for a file or markup.
    pub(super) fn type_text(&mut self, command: &Command) -> Option<()> {
        let (target, written) = (self.element(command)?, command.value().trim());
        let (text, pressed) = written.split_at(written.find(KEY_START).unwrap_or(written.len()));
        // Each key is a step, with its own copy of the target.
        let chords = chords(pressed)
            .filter(|all| all.len() < 2 || all.len() * bytes_of(&target) <= MAX_SOURCE_BYTES)?;
        if text.starts_with(r"C:\fakepath\") || (command.name() == "editContent" && text.contains('<')) {
            return None;
        }
        let (value, is_password) = (self.context.interpolate(text), Context::names_a_password(text));
        if command.name() != "sendKeys" {
            self.flow.fill(target.clone(), value, is_password);
        } else if !text.is_empty() {
            let value = self.after_what_it_holds(&target, value);
            self.flow.fill(target.clone(), value, is_password);
        }
        chords
            .into_iter()
            .for_each(|key| self.flow.push(Action::Press { target: Some(target.clone()), key }));
        Some(())
    }

    /// `sendKeys` adds to a field's text, and a fill replaces it.
    fn after_what_it_holds(&mut self, target: &Target, more: Template) -> Template {
        let last = self
            .flow
            .steps
            .last()
            .filter(|last| !last.disabled && !self.flow.is_disabled && last.dialog.is_none());
        match last.map(|last| &last.action) {
            Some(Action::Fill { target: same, value, .. })
                if same == target && value.source().len() <= MAX_JOINED_BYTES =>
            {
                let whole = Template::new([value.source(), more.source()].concat());
                self.flow.take_back_fill();
                whole
            }
            _ => {
                self.flow.remark(text!("import-replaces-text"));
                more
            }
        }
    }
}

/// A modifier stays down to the end of the command, or until `${KEY_NULL}`.
fn chords(mut rest: &str) -> Option<Vec<String>> {
    let (mut held, mut chords) = (Vec::new(), Vec::new());
    while let Some(letter) = rest.chars().next() {
        if chords.len() > MAX_STEPS || held.len() > MAX_MODIFIERS {
            return None;
        }
        let Some(("", name, after)) = next_variable(rest) else {
            held.iter().find(|modifier| **modifier != "Shift")?;
            chords.push(keys::chord(&held, &letter.to_string()));
            rest = &rest[letter.len_utf8()..];
            continue;
        };
        match name.strip_prefix("KEY_")? {
            "NULL" => held.clear(),
            name => match keys::from_selenium(name)? {
                key if keys::modifier(key).is_some() => held.push(key),
                key => chords.push(keys::chord(&held, key)),
            },
        }
        rest = after;
    }
    Some(chords)
}
