//! What earlier commands mean for a later one: its variables, its window and its frame.

use std::collections::HashMap;

use cuecast_protocol::template::{Reference, is_name};
use cuecast_protocol::{Alternative, FrameChoice, Pick, Selectors, Target, Template};
use serde_json::Value;

use cuecast_protocol::credential::is_named;

/// A variable may be made of others, so a few commands could double one past any memory.
const MAX_STORED_BYTES: usize = 8192;
const MAX_FRAME_DEPTH: usize = 10;
/// The IDE records about eight.
const MAX_ALTERNATIVES: usize = 50;

#[derive(Clone, Default)]
pub(super) struct Context {
    /// What `store` has set. CueCast has no such step, so each value is written where it is used.
    pub constants: HashMap<String, Template>,
    /// The variables that hold a window's handle, each with how many windows lie beneath that one.
    handles: HashMap<String, u32>,
    window: u32,
    newest_window: u32,
    frames: Vec<FrameChoice>,
}

impl Context {
    /// An argument, trimmed and unescaped as Selenium does, with `${name}` as a value or a reference.
    pub fn interpolate(&self, argument: &str) -> Template {
        let unescaped = |text: &str| {
            Template::literal(&text.replace(r"\\", r"\").replace(r"\r", "\r").replace(r"\n", "\n"))
        };
        let (mut source, mut rest) = (String::new(), argument.trim());
        while let Some((before, name, after)) = next_variable(rest) {
            let value = match self.constants.get(name) {
                Some(value) if source.len() <= MAX_STORED_BYTES => value.clone(),
                None if name == "nbsp" => Template::new("\u{a0}"),
                _ if is_name(name) => Reference::Variable(name).into(),
                _ => Template::literal(&format!("${{{name}}}")),
            };
            source.extend([unescaped(before).source(), value.source()]);
            rest = after;
        }
        Template::new(source + unescaped(rest).source())
    }

    /// Gives the bytes that it stored.
    pub fn store(&mut self, name: &str, argument: &str) -> Option<usize> {
        let value =
            Some(self.interpolate(argument)).filter(|value| value.source().len() <= MAX_STORED_BYTES)?;
        let bytes = name.len() + value.source().len();
        self.constants.insert(name.to_owned(), value);
        Some(bytes)
    }

    /// Whether a variable in it is called like a password.
    pub fn names_a_password(argument: &str) -> bool {
        std::iter::successors(next_variable(argument), |(.., after)| next_variable(after))
            .any(|(_, name, _)| is_named(name))
    }

    /// `recorded` are the alternatives that the IDE offered. They are stale if `locator` has since been typed over.
    pub fn alternatives(&self, locator: &str, recorded: Option<&[Value]>) -> Option<Vec<Alternative>> {
        let recorded: Vec<_> = recorded
            .into_iter()
            .flatten()
            .take(MAX_ALTERNATIVES)
            .filter_map(|pair| pair[0].as_str())
            .collect();
        let others = recorded.iter().filter(|other| **other != locator && recorded.contains(&locator));
        let picks = std::iter::once(self.pick(locator)?).chain(others.filter_map(|other| self.pick(other)));
        Some(picks.map(|pick| Alternative(vec![pick])).collect())
    }

    pub fn target(&self, alternatives: Vec<Alternative>) -> Target {
        Target::Selectors(Selectors {
            opened_tabs: Some(self.window),
            frames: self.frames.clone(),
            alternatives,
        })
    }

    fn pick(&self, locator: &str) -> Option<Pick> {
        let locator = self.interpolate(locator).source().to_owned();
        if locator.starts_with("//") {
            return Some(Pick::Xpath(locator));
        }
        let (strategy, text) = locator.split_once('=').filter(|(_, text)| !text.is_empty())?;
        let pick = match strategy {
            "id" => Pick::Id,
            "name" => Pick::Name,
            "link" | "linkText" => Pick::LinkText,
            "partialLinkText" => Pick::PartialLinkText,
            "css" => Pick::Css,
            "xpath" => Pick::Xpath,
            _ => return None,
        };
        Some(pick(text.to_owned()))
    }

    pub fn select_frame(&mut self, locator: &str, recorded: Option<&[Value]>) -> Option<()> {
        match locator.trim().split_once('=') {
            Some(("relative", "top")) => self.frames.clear(),
            Some(("relative", "parent")) => drop(self.frames.pop()),
            Some(("index", path)) => {
                for index in path.split('\\') {
                    match index {
                        ".." => drop(self.frames.pop()),
                        _ => self.enter(FrameChoice::Index(index.parse().ok()?))?,
                    }
                }
            }
            _ => self.enter(FrameChoice::Element(self.alternatives(locator, recorded)?))?,
        }
        Some(())
    }

    fn enter(&mut self, frame: FrameChoice) -> Option<()> {
        (self.frames.len() < MAX_FRAME_DEPTH).then(|| self.frames.push(frame))
    }

    /// In the first window, with no other open and no frame chosen.
    pub fn is_at_top(&self) -> bool {
        self.newest_window == 0 && self.frames.is_empty()
    }

    pub fn has_handles(&self) -> bool {
        !self.handles.is_empty()
    }

    /// What another test has stored, with this one's constants in place of their names.
    pub fn resolve(&self, stored: &Template) -> Template {
        let mut room = MAX_STORED_BYTES;
        stored.substitute(|reference| {
            let Reference::Variable(name) = reference else { return None };
            let value = self.constants.get(name)?;
            room = room.checked_sub(value.source().len())?;
            Some(value.clone())
        })
    }

    pub fn is_in_frame(&self) -> bool {
        !self.frames.is_empty()
    }

    pub fn leave_frames(&mut self) {
        self.frames.clear();
    }

    pub fn store_handle(&mut self, name: &str) {
        self.handles.insert(name.to_owned(), self.window);
    }

    /// Any newer window than the current one must have closed by then.
    pub fn open_window(&mut self, handle: Option<&str>) {
        self.handles.retain(|_, depth| *depth <= self.window);
        self.newest_window = self.window + 1;
        self.handles.extend(handle.map(|name| (name.to_owned(), self.newest_window)));
    }

    pub fn select_window(&mut self, locator: &str) -> Option<()> {
        self.window = *self.handles.get(next_variable(locator.trim().strip_prefix("handle=")?)?.1)?;
        self.frames.clear();
        Some(())
    }

    /// The runner acts only in the newest tab.
    pub fn is_in_newest_window(&self) -> bool {
        self.window == self.newest_window
    }

    /// Only a window that the test opened, and the newest of those.
    pub fn close_window(&mut self) -> Option<()> {
        self.newest_window = self.window.checked_sub(1).filter(|_| self.is_in_newest_window())?;
        self.window = self.newest_window;
        self.frames.clear();
        Some(())
    }
}

/// The text before the first `${name}`, that name, and the text after it.
pub(super) fn next_variable(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once("${")?;
    let (name, after) = rest.split_once('}')?;
    Some((before, name, after))
}
