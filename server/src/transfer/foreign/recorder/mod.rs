//! Chrome DevTools Recorder's JSON, as `@puppeteer/replay` defines and replays it.

mod step;

use cuecast_protocol::{Action, CLOSE_TAB, Check, Pick, Template};
use serde_json::Value;

use self::step::{Lack, RecordedStep};
use super::{Flow, add_case, keys, parse_source};
use crate::cases::steps::MAX_STEPS;
use crate::text::text;
use crate::transfer::budget::Budget;
use crate::transfer::incoming::Incoming;
use crate::transfer::json;
use crate::transfer::reading::{Outline, at_most};
use crate::transfer::report::FileFormat;
use crate::{Error, Result};

/// A key's release, and typing that a later step completes, are steps only in the file.
const MAX_STEPS_IN_FILE: usize = 10 * MAX_STEPS;

/// What an earlier step needs to know of a later one.
struct Later {
    modifier: Option<&'static str>,
    is_release: bool,
}

struct Reader {
    flow: Flow,
    /// The modifier keys that are down.
    held: Vec<&'static str>,
}

pub(in crate::transfer) fn read(file: &Outline<'_>, mut budget: Budget) -> Result<Incoming> {
    let title = json::label("file.title", file.title, &mut budget)?;
    let timeout: Option<f64> =
        file.timeout.map(|it| json::hold("file.timeout", it, &mut budget)).transpose()?;
    let sources = json::items("file.steps", file.steps)?.take(MAX_STEPS_IN_FILE + 1);
    at_most("file.steps", sources.clone().count(), MAX_STEPS_IN_FILE)?;
    // Each pass over them parses them again, so that they are never all held.
    let steps = sources.enumerate().map(|(index, source)| {
        parse_source::<RecordedStep>(&format!("file.steps[{index}]"), source, &budget).map(|(step, _)| step)
    });
    let ahead = steps.clone().map(|step| step.map(Later::of)).collect::<Result<Vec<_>>>()?;

    let mut reader = Reader { flow: Flow::new(title.clone(), "file.steps".into()), held: Vec::new() };
    for (index, step) in steps.enumerate() {
        let step = step?;
        if step.elsewhere().is_some_and(|target| url::Url::parse(target).is_err()) {
            return Err(Error::invalid(format!("file.steps[{index}].target"), text!("import-bad-target")));
        }
        reader.flow.position = index + 1;
        reader.flow.wait(step.timeout.or(timeout));
        reader.step(&step, &ahead[index + 1..]).map_err(|field| {
            Error::invalid(format!("file.steps[{index}].{field}"), text!("must-be-filled"))
        })?;
        reader.flow.check_room(&budget)?;
    }
    let case = reader.flow.finish(&title, None)?;
    let (case, foreign) = case.ok_or_else(|| Error::invalid("file.steps", text!("import-nothing-to-do")))?;
    let mut incoming = Incoming::new(FileFormat::Recorder, budget);
    add_case(&mut incoming, case, foreign).map(|()| incoming)
}

impl Later {
    fn of(step: RecordedStep) -> Self {
        Self { modifier: step.key.as_deref().and_then(keys::modifier), is_release: step.kind == "keyUp" }
    }
}

impl Reader {
    fn step(&mut self, step: &RecordedStep, later: &[Later]) -> Result<(), Lack> {
        let (kind, main_origin) = (step.kind.as_str(), self.flow.origin.clone());
        step.elsewhere().into_iter().for_each(|url| self.flow.arrive_at(url));
        match kind {
            "navigate" if step.elsewhere().is_none() => {
                self.flow.navigate(kind, Template::literal(step.url.as_deref().ok_or("url")?));
            }
            "click" | "doubleClick" => self.click(step)?,
            "hover" => self.flow.push(Action::Hover { target: step.target(|_| false)? }),
            "change" => self.change(step)?,
            "keyDown" => self.key_down(step.key.as_deref().ok_or("key")?, later),
            "keyUp" => self.held.retain(|held| Some(*held) != step.key.as_deref().and_then(keys::modifier)),
            "scroll" => self.scroll(step)?,
            "waitForElement" => self.wait_for_element(step)?,
            "close" if step.elsewhere().is_some() => {
                self.flow.push(Action::Press { target: None, key: CLOSE_TAB.into() })
            }
            "close" if later.is_empty() => self.flow.leave_out(kind, "end"),
            "setViewport" => self.flow.leave_out(kind, "size"),
            "emulateNetworkConditions" if step.is_unthrottled() => self.flow.leave_out(kind, "idle"),
            _ => self.flow.unsupported(kind, &step.details()),
        }
        step.asserted_events
            .iter()
            .filter_map(|event| event.url.as_deref())
            .for_each(|url| self.flow.arrive_at(url));
        if step.elsewhere().is_some() {
            self.flow.origin = main_origin;
        }
        if !step.asserted_events.is_empty() && kind != "navigate" {
            self.assert_navigation(step);
        }
        Ok(())
    }

    /// Like Puppeteer, replay asks only that there is one: the recorded address may hold that day's ids.
    fn assert_navigation(&mut self, step: &RecordedStep) {
        let is_input = ["click", "doubleClick", "change", "keyDown", "keyUp"].contains(&step.kind.as_str());
        let is_in_page = step.elsewhere().is_none() && step.frame.is_empty();
        match self.flow.steps.last_mut().filter(|_| is_input && is_in_page) {
            Some(last) => (last.effects.navigates, last.must_move) = (true, true),
            None => self.flow.remark(text!("import-navigation-unchecked")),
        }
    }

    fn click(&mut self, step: &RecordedStep) -> Result<(), Lack> {
        let target = step.target(|_| false)?;
        match (step.kind.as_str(), step.button.as_deref().unwrap_or("primary"), &self.held[..]) {
            ("click", "primary", []) => self.flow.push(Action::Click { target }),
            ("click", "secondary", []) => self.flow.push(Action::RightClick { target }),
            ("doubleClick", "primary", []) => self.flow.push(Action::DoubleClick { target }),
            (kind, button, held) => {
                self.flow.unsupported(kind, &format!("{} {button} on {target}", held.join("+")))
            }
        }
        Ok(())
    }

    fn change(&mut self, step: &RecordedStep) -> Result<(), Lack> {
        // A text selector names the field by what it held when this step was recorded.
        let target =
            step.target(|alternative| alternative.0.iter().any(|pick| matches!(pick, Pick::Text(_))))?;
        let value = step.value.as_deref().ok_or("value")?;
        if value.starts_with(r"C:\fakepath\") {
            self.flow.unsupported(&step.kind, &format!("{value} in {target}"));
            return Ok(());
        }
        let is_completed = self.flow.steps.last().is_some_and(|last| {
            matches!(&last.action, Action::Fill { target: same, value: start, .. }
                if *same == target && !last.effects.navigates && value.starts_with(start.source()))
        });
        if is_completed {
            self.flow.take_back_fill();
        }
        self.flow.fill(target, Template::literal(value), false);
        Ok(())
    }

    fn key_down(&mut self, key: &str, later: &[Later]) {
        if let Some(modifier) = keys::modifier(key) {
            // Switching windows by a shortcut leaves a press whose release the page never saw.
            let next = later.iter().find(|step| step.modifier == Some(modifier));
            if next.is_some_and(|next| next.is_release) && !self.held.contains(&modifier) {
                self.held.push(modifier);
            }
            return;
        }
        match keys::from_puppeteer(key) {
            Some(key) => self.flow.push(Action::Press { target: None, key: keys::chord(&self.held, &key) }),
            None if keys::only_changes_typing(key) => self.flow.leave_out("keyDown", "typing"),
            None => self.flow.unsupported("keyDown", key),
        }
    }

    fn scroll(&mut self, step: &RecordedStep) -> Result<(), Lack> {
        let target = step.selectors.as_ref().map(|_| step.target(|_| false)).transpose()?;
        if target.is_none() && (step.elsewhere().is_some() || !step.frame.is_empty()) {
            self.flow.leave_out(&step.kind, "scrolling");
            return Ok(());
        }
        self.flow.push(Action::Scroll { target, top: step.y.unwrap_or_default() as u32 });
        if step.x.is_some_and(|x| x > 0.0) {
            self.flow.remark(text!("import-only-down"));
        }
        Ok(())
    }

    fn wait_for_element(&mut self, step: &RecordedStep) -> Result<(), Lack> {
        let Some(checks) = step.checks() else {
            let target = step.target(|_| false)?;
            if let Some(Value::String(value)) = step.properties.get("value").or(step.attributes.get("value"))
            {
                self.flow.note_typed(&Template::literal(value), target.names_credential());
            }
            self.flow.unsupported(&step.kind, &format!("{target} {}", step.details()));
            return Ok(());
        };
        for check in checks {
            let expected = match &check {
                Check::TextEquals(text) | Check::Value(text) => Some(text.clone()),
                _ => None,
            };
            let is_expected =
                |text: &mut String| expected.as_ref().is_some_and(|whole| whole.source().contains(&**text));
            let target = step.target(|each| each.is_worded() && each.clone().texts_mut().any(is_expected))?;
            if let Check::Value(value) = &check {
                self.flow.note_typed(value, target.names_credential());
            }
            self.flow.push(Action::Assert { target: Some(target), check });
        }
        Ok(())
    }
}
