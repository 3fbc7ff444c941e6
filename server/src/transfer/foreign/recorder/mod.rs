//! Chrome DevTools Recorder's JSON, as `@puppeteer/replay` defines and replays it.

mod step;

use cuecast_protocol::{Action, CLOSE_TAB, Check, Pick, Template};
use serde::Deserialize;
use serde_json::Value;

use self::step::{Lack, RecordedStep};
use super::{Flow, incoming, keys};
use crate::assets::steps::MAX_STEPS;
use crate::text::text;
use crate::transfer::document::Document;
use crate::transfer::reading::{Incoming, at_most};
use crate::transfer::report::FileFormat;
use crate::{Error, Result};

/// A key's release, and typing that a later step completes, are steps only in the file.
const MAX_STEPS_IN_FILE: usize = 10 * MAX_STEPS;

#[derive(Deserialize)]
pub(in crate::transfer) struct Recording {
    title: String,
    timeout: Option<f64>,
    steps: Vec<RecordedStep>,
}

struct Reader {
    flow: Flow,
    /// The modifier keys that are down.
    held: Vec<&'static str>,
}

pub(in crate::transfer) fn read(recording: Recording) -> Result<Incoming> {
    at_most("file.steps", recording.steps.len(), MAX_STEPS_IN_FILE)?;
    let mut reader =
        Reader { flow: Flow::new(recording.title.clone(), "file.steps".into()), held: Vec::new() };
    for (index, step) in recording.steps.iter().enumerate() {
        if step.elsewhere().is_some_and(|target| url::Url::parse(target).is_err()) {
            return Err(Error::invalid(format!("file.steps[{index}].target"), text!("import-bad-target")));
        }
        reader.flow.position = index + 1;
        reader.flow.wait(step.timeout.or(recording.timeout));
        reader.step(step, &recording.steps[index + 1..]).map_err(|field| {
            Error::invalid(format!("file.steps[{index}].{field}"), text!("must-be-filled"))
        })?;
    }
    let case = reader.flow.finish(&recording.title, None)?;
    let case = case.ok_or_else(|| Error::invalid("file.steps", text!("import-nothing-to-do")))?;
    incoming(FileFormat::Recorder, Document::empty(), vec![case], Vec::new())
}

impl Reader {
    fn step(&mut self, step: &RecordedStep, later: &[RecordedStep]) -> Result<(), Lack> {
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
            Some(last) => (last.effects.navigates, last.effects.must_move) = (true, true),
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

    fn key_down(&mut self, key: &str, later: &[RecordedStep]) {
        if let Some(modifier) = keys::modifier(key) {
            // Switching windows by a shortcut leaves a press whose release the page never saw.
            let mut own =
                later.iter().filter(|step| step.key.as_deref().and_then(keys::modifier) == Some(modifier));
            if own.next().is_some_and(|next| next.kind == "keyUp") && !self.held.contains(&modifier) {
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
