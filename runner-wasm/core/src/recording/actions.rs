//! Which action a gesture is.

use cuecast_elements::FieldKind;
use cuecast_protocol::{Action, Target, Template};

use super::{Element, Gesture, GestureKind};
use crate::values::Values;

impl Gesture {
    /// `None` for typing that has changed nothing yet.
    pub fn action(
        &self,
        target_of: impl Fn(&Element) -> Target,
        values: &Values,
        is_top_frame: bool,
    ) -> Option<Action> {
        let target = target_of(&self.element);
        Some(match &self.kind {
            // An upload is the click that opened its chooser, until its files have been read.
            GestureKind::Click { .. } | GestureKind::Upload | GestureKind::Drag { to: None, .. } => {
                Action::Click { target }
            }
            GestureKind::DoubleClick => Action::DoubleClick { target },
            GestureKind::RightClick => Action::RightClick { target },
            GestureKind::Scroll { top } => {
                let is_page =
                    is_top_frame && matches!(self.element.subject.evidence.tag.as_str(), "html" | "body");
                Action::Scroll { target: (!is_page).then_some(target), top: *top }
            }
            GestureKind::Hover => Action::Hover { target },
            GestureKind::Toggle { checked: true } => Action::Check { target },
            GestureKind::Toggle { checked: false } => Action::Uncheck { target },
            GestureKind::Typing(typing) => {
                let (text, is_credential) = (typing.value()?, self.field()?.is_credential);
                let value =
                    if is_credential { Template::literal(&text) } else { values.generalise(&text, &[]) };
                Action::Fill {
                    target,
                    value,
                    // A code editor's input shows only what was just typed, which must not replace the rest.
                    keys: typing.by_keys
                        || self
                            .field()
                            .is_some_and(|field| field.is_code_editor && field.kind == FieldKind::TextArea),
                    held: typing.held().map(Template::literal),
                }
            }
            GestureKind::Key { chord } => self.key_press(chord.clone(), target),
            GestureKind::Choose { labels } => {
                Action::Select { target, option: values.generalise(labels.first()?, &[]) }
            }
            GestureKind::Drag { to: Some(to), .. } => {
                Action::Drag { target, to: target_of(&to.element), at: to.at }
            }
        })
    }

    /// Enter on a button or in a field acts on that element, so the step keeps it as its target.
    pub fn key_press(&self, key: String, target: Target) -> Action {
        let role = self.element.subject.evidence.role.as_str();
        let takes_keys =
            self.field().is_some() || matches!(role, "button" | "link" | "menuitem" | "tab" | "option");
        Action::Press { target: (self.element.is_sound && takes_keys).then_some(target), key }
    }
}
