//! Turns input into the fake page's events, each of which must pass a guard with the rules of `probe/guard.js`.

use std::cell::RefMut;
use std::collections::VecDeque;

use cuecast_elements::aria::Names;
use cuecast_elements::dom::{Flag, Node};
use cuecast_elements::{GuardedText, Handle};
use serde::Deserialize;

use super::page::{FakePage, Task};
use crate::host::{BrowserEvent, Button, Input, Key, Landing, Point, ProbeEvent};

/// What becomes of one call of `send_input`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InputFault {
    /// The browser takes the input and the page never gets it, as under one of Chrome's own dialogs.
    Swallowed,
    /// The page gets it, and the guard's reports are lost.
    Unreported,
    /// The same, and the call ends as if the page had gone.
    Gone,
    /// The same, and the call is never answered.
    Unresponsive,
}

#[derive(Default)]
pub(super) struct InputState {
    pub guard: Option<Guard>,
    /// The next text replaces what the focused field holds.
    pub is_all_selected: bool,
    pub before_input: VecDeque<Task>,
    pub fault: Option<InputFault>,
    hovered: Option<Handle>,
    pressed: Vec<Handle>,
    key: String,
    is_default_prevented: bool,
}

#[derive(Clone, Deserialize)]
pub(super) struct Guard {
    gesture: String,
    accept: Option<Vec<Handle>>,
    avoid: Vec<Handle>,
    guarded_texts: Vec<GuardedText>,
    /// The last report.
    #[serde(skip)]
    landing: Option<Landing>,
}

impl Guard {
    fn accepts(&self, path: &[Handle]) -> bool {
        let Some(accept) = &self.accept else { return true };
        let nearest = path.iter().find(|each| accept.contains(each) || self.avoid.contains(each));
        nearest.is_some_and(|each| accept.contains(each))
    }
}

impl FakePage {
    /// Runs after the runner has aimed and armed the guard, just before the input. Each call is for one more input.
    pub fn before_input(&self, task: impl FnOnce(&Self) + 'static) {
        self.input().before_input.push_back(Box::new(task));
    }

    pub fn fail_next_input(&self, fault: InputFault) {
        self.input().fault = Some(fault);
    }

    /// In a `keydown` listener: `KeyboardEvent.key`.
    pub fn key(&self) -> String {
        self.input().key.clone()
    }

    pub fn prevent_default(&self) {
        self.input().is_default_prevented = true;
    }

    pub(super) fn input(&self) -> RefMut<'_, InputState> {
        RefMut::map(self.loaded.borrow_mut(), |loaded| &mut loaded.input)
    }

    pub(super) fn take_input(&self, input: &Input) {
        match input {
            Input::MouseMove { at, .. } => self.move_to(*at),
            Input::MouseDown { at, button, .. } => self.press(*at, *button),
            Input::MouseUp { at, button, count } => self.release(*at, *button, *count),
            Input::KeyDown(key) => self.press_key(key),
            Input::KeyUp(_) => {}
            Input::InsertText(text) => self.edit(|value| value.push_str(text)),
            Input::Drag { .. } => unreachable!("the fake page starts no HTML drag"),
        }
    }

    fn move_to(&self, at: Point) {
        let path = self.tree().hit(at);
        if self.input().hovered.replace(path[0]) != Some(path[0]) {
            self.dispatch("pointerover", &path);
        }
        self.dispatch("pointermove", &path);
    }

    fn press(&self, at: Point, button: Button) {
        let path = self.tree().hit(at);
        self.input().pressed = path.clone();
        if self.dispatch("pointerdown", &path) {
            let field = self.closest(&path, "input, textarea, select, button");
            self.tree_mut().focused = field;
        }
        if button == Button::Right {
            self.dispatch("contextmenu", &path);
        }
    }

    /// The click goes to the nearest element that holds both the press and the release.
    fn release(&self, at: Point, button: Button, count: u8) {
        let pressed = std::mem::take(&mut self.input().pressed);
        let mut path = self.tree().hit(at);
        self.dispatch("pointerup", &path);
        path.retain(|each| pressed.contains(each));
        let is_still_there = pressed.first().is_some_and(|first| self.tree().node(*first).is_some());
        if button != Button::Left || !is_still_there || self.closest(&path, "[disabled]").is_some() {
            return;
        }
        if self.dispatch("click", &path) {
            self.activate(&path);
        }
        if count == 2 {
            self.dispatch("dblclick", &path);
        }
    }

    /// Follows a link, or toggles a checkbox.
    fn activate(&self, path: &[Handle]) {
        let Some(element) = self.closest(path, "a[href], label, input") else { return };
        let tree = self.tree();
        let Some(node) = tree.node(element) else { return };
        let node = Names::new(tree.dom()).labelled_by(node).unwrap_or(node);
        let (handle, href) = (node.handle(), node.attribute("href").map(str::to_owned));
        let checks = match node.input_type() {
            "checkbox" => Some(!node.has(Flag::Checked)),
            kind => (kind == "radio").then_some(true),
        };
        drop(tree);
        href.filter(|href| !href.starts_with('#')).into_iter().for_each(|href| self.go_to(&href));
        if let Some(checks) = checks {
            self.tree_mut().set_attribute(handle, "checked", checks.then_some(""));
            self.announce_change(handle);
        }
    }

    pub(super) fn announce_change(&self, field: Handle) {
        let path = self.tree().path(field);
        ["input", "change"].into_iter().for_each(|event| self.call_listeners(event, &path));
    }

    fn press_key(&self, key: &Key) {
        self.input().key = key.key.clone();
        if !self.dispatch("keydown", &self.focused_path()) {
            return;
        }
        match key.key.as_str() {
            "Backspace" => {
                self.edit(|value| value.truncate(value.floor_char_boundary(value.len().max(1) - 1)))
            }
            _ if key.text.contains(|letter: char| !letter.is_control()) => {
                self.edit(|value| value.push_str(&key.text))
            }
            _ => {}
        }
    }

    fn edit(&self, change: impl FnOnce(&mut String)) {
        let path = self.focused_path();
        let field = self.closest(&path, "input, textarea, [contenteditable]");
        let (true, Some(field)) = (self.dispatch("beforeinput", &path), field) else { return };
        let is_replaced = std::mem::take(&mut self.input().is_all_selected);
        let mut value = if is_replaced { String::new() } else { self.tree().value(field) };
        change(&mut value);
        self.tree_mut().set_value(field, &value);
        self.call_listeners("input", &path);
    }

    fn focused_path(&self) -> Vec<Handle> {
        let tree = self.tree();
        tree.path(
            tree.focused.filter(|each| tree.node(*each).is_some()).unwrap_or_else(|| tree.first("body")),
        )
    }

    fn closest(&self, path: &[Handle], css: &str) -> Option<Handle> {
        let matches = self.tree().select(css);
        path.iter().copied().find(|each| matches.contains(each))
    }

    /// Whether the event's default action follows.
    fn dispatch(&self, event: &str, path: &[Handle]) -> bool {
        let guard = self.input().guard.clone();
        if guard.is_some_and(|guard| !self.admits(&guard, event, path)) {
            return false;
        }
        self.input().is_default_prevented = false;
        self.call_listeners(event, path);
        !self.input().is_default_prevented
    }

    fn admits(&self, guard: &Guard, event: &str, path: &[Handle]) -> bool {
        let opens = match (guard.gesture.as_str(), event) {
            ("click" | "drag", "pointerdown") | ("hover", "pointermove") | ("keys", "keydown") => true,
            ("keys", "beforeinput") => guard.landing != Some(Landing::Arrived),
            ("click" | "drag", "pointerup" | "click" | "dblclick" | "contextmenu") => false,
            _ => return true,
        };
        match guard.landing {
            Some(Landing::Cancelled) => false,
            landing if opens => {
                let is_right =
                    guard.accepts(path) && (landing.is_some() || self.texts_hold(&guard.guarded_texts));
                self.report(if is_right { Landing::Arrived } else { Landing::Cancelled }, path);
                is_right
            }
            Some(Landing::Arrived) if guard.gesture == "click" && !guard.accepts(path) => {
                guard.accept.iter().flatten().any(|each| self.tree().path(*each).contains(&path[0]))
            }
            Some(Landing::Arrived)
                if guard.gesture == "click" && matches!(event, "click" | "contextmenu") =>
            {
                self.report(Landing::Clicked, path);
                true
            }
            _ => true,
        }
    }

    fn report(&self, landing: Landing, path: &[Handle]) {
        self.input().guard.iter_mut().for_each(|guard| guard.landing = Some(landing));
        if self.input().fault.is_none() {
            let report = ProbeEvent::Guard { landing, handle: path.first().copied() };
            self.emit(BrowserEvent::Probe(self.document(), report));
        }
    }

    pub(super) fn texts_hold(&self, texts: &[GuardedText]) -> bool {
        texts
            .iter()
            .all(|text| self.tree().node(text.handle).map(Node::own_text_hash) == Some(text.text_hash))
    }
}
