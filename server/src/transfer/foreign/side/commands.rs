//! The commands that act, or that set the scene for later ones.

use cuecast_protocol::template::is_name;
use cuecast_protocol::{Action, Alternative, CLOSE_TAB, MASK, Pick, Settings, Target, Template};
use serde_json::json;
use url::Url;

use super::{Command, Context, Reader};
use crate::text::text;
use cuecast_protocol::credential::is_named;

impl Reader<'_> {
    pub(super) fn command(&mut self, command: &Command, later: &[Command]) {
        let (name, count_before) = (command.name(), self.flow.steps.len());
        let context_before = self.flow.is_disabled.then(|| self.context.clone());
        let usual_ms = f64::from(Settings::default().step_timeout_ms);
        self.flow.wait((self.paused_ms > 0.0).then_some(self.paused_ms + usual_ms));
        let converted = match name {
            "" => Some(()),
            _ if ["assert", "verify", "waitFor"].iter().any(|start| name.starts_with(start)) => {
                self.check(command)
            }
            _ => self.act(command, later),
        };
        if converted.is_none() {
            self.unsupported(command);
        }
        if self.flow.steps.len() > count_before && !self.flow.is_disabled {
            self.paused_ms = 0.0;
        }
        if command.opens_window {
            self.context.open_window(command.window_handle_name.as_deref());
            if let Some(step) = self.flow.steps.iter_mut().skip(count_before).next_back() {
                step.effects.opens_tab = true;
            }
        }
        if let Some(context) = context_before {
            self.context = context;
        }
    }

    fn unsupported(&mut self, command: &Command) {
        let value = self.context.interpolate(command.value());
        // Its value is a variable's name for a script or a `store`, and what is typed or expected otherwise.
        let sets_variable =
            ["execute", "store", "forEach"].iter().any(|start| command.name().starts_with(start));
        if sets_variable {
            self.context.constants.remove(command.value());
        }
        let is_typed = !sets_variable && !command.name().starts_with("waitFor");
        let recorded = json!(command.targets).to_string();
        let is_password = is_typed
            && !command.value().is_empty()
            && (is_named(command.target())
                || is_named(&recorded)
                || Context::names_a_password(command.value()));
        self.flow.note_typed(&value, is_password);
        // A script such as `return "…"` is a usual way to put a password in a variable.
        let is_script = ["executeScript", "executeAsyncScript", "storeJson"].contains(&command.name());
        let target = if is_script && is_named(command.value()) { MASK } else { command.target() };
        // A short password would not be found among keys or other text.
        let details = [target, if is_password { MASK } else { command.value() }]
            .into_iter()
            .filter(|part| !part.is_empty());
        self.flow.unsupported(command.name(), &details.collect::<Vec<_>>().join("\n"));
    }

    /// `None` if it has no equivalent.
    fn act(&mut self, command: &Command, later: &[Command]) -> Option<()> {
        let name = command.name();
        match name {
            "open" => self.open(command),
            "click" if self.is_on_chosen_option(command) => self.flow.leave_out(name, "option"),
            "click" => self.flow.push(Action::Click { target: self.element(command)? }),
            "doubleClick" => self.flow.push(Action::DoubleClick { target: self.element(command)? }),
            "clickAt" | "doubleClickAt" => {
                let target = self.element(command)?;
                self.flow.push(if name == "clickAt" {
                    Action::Click { target }
                } else {
                    Action::DoubleClick { target }
                });
                self.flow.remark(text!("import-no-offset"));
            }
            "mouseOver" => self.flow.push(Action::Hover { target: self.element(command)? }),
            "check" => self.flow.push(Action::Check { target: self.element(command)? }),
            "uncheck" => self.flow.push(Action::Uncheck { target: self.element(command)? }),
            "dragAndDropToObject" => {
                let to = self
                    .context
                    .target(self.context.alternatives(command.value(), command.values.as_deref())?);
                self.flow.push(Action::Drag { target: self.element(command)?, to, at: None });
            }
            "type" | "sendKeys" | "editContent" => self.type_text(command)?,
            "select" => self.select(command)?,
            "store" => {
                // A disabled command works on a copy of the context.
                self.flow.bytes += 2 * self.context.store(command.value(), command.target())?;
                self.flow.leave_out(name, "constant");
            }
            "storeText" | "storeValue" if is_name(command.value()) => {
                let (target, variable) = (Some(self.read_element(command)?), command.value().to_owned());
                self.context.constants.remove(&variable);
                self.flow.push(Action::Capture { target, variable, pattern: None });
            }
            "selectFrame" => self.context.select_frame(command.target(), command.targets.as_deref())?,
            "storeWindowHandle" => self.context.store_handle(command.target()),
            "selectWindow" => {
                self.context.select_window(command.target())?;
                if !self.context.is_in_newest_window() {
                    self.flow.remark(text!("import-older-window"));
                }
            }
            "close" if later.is_empty() && self.calls.len() == 1 => {
                self.closes_at_end = true;
                self.flow.leave_out(name, "end");
            }
            "close" => {
                self.context.close_window()?;
                self.flow.push(Action::Press { target: None, key: CLOSE_TAB.into() });
            }
            "pause" => {
                let millis =
                    [command.target(), command.value()].iter().find_map(|it| it.trim().parse::<u32>().ok());
                self.paused_ms += f64::from(millis.filter(|_| !self.flow.is_disabled).unwrap_or_default());
                self.flow.leave_out(name, "pause");
            }
            "setWindowSize" => self.flow.leave_out(name, "size"),
            "echo" | "debugger" | "setSpeed" | "mouseOut" => self.flow.leave_out(name, "idle"),
            "runScript" => self.scroll(command.target())?,
            _ => self.answer(command, later)?,
        }
        Some(())
    }

    pub(super) fn element(&self, command: &Command) -> Option<Target> {
        Some(self.context.target(self.context.alternatives(command.target(), command.targets.as_deref())?))
    }

    /// For an element whose text is checked or captured, and so must not be found by the text that it once had.
    pub(super) fn read_element(&self, command: &Command) -> Option<Target> {
        let mut alternatives = self.context.alternatives(command.target(), command.targets.as_deref())?;
        let others: Vec<_> = alternatives.drain(1..).filter(|other| !other.is_worded()).collect();
        Some(self.context.target([alternatives, others].concat()))
    }

    fn open(&mut self, command: &Command) {
        let address = self.context.interpolate(command.target());
        // Resolving would escape a reference's braces, so only what comes before the first is resolved.
        let (fixed, rest) =
            address.source().split_at(address.source().find("{{").unwrap_or(address.source().len()));
        let home = self.project.url.as_deref().and_then(|url| Url::parse(url).ok());
        let resolved = home.filter(|_| !fixed.contains("://") && (!fixed.is_empty() || rest.is_empty()));
        let resolved = resolved.and_then(|home| home.join(fixed).ok());
        let url = resolved.map_or_else(|| address.clone(), |url| Template::new(format!("{url}{rest}")));
        self.context.leave_frames();
        self.flow.navigate(command.name(), url);
    }

    fn select(&mut self, command: &Command) -> Option<()> {
        let (target, option) = (self.element(command)?, self.context.interpolate(command.value()));
        match option.source().split_once('=') {
            None => self.flow.push(Action::Select { target, option }),
            Some(("label", label)) => {
                let option = Template::new(label.trim_start_matches("mostly-equals:"));
                self.flow.push(Action::Select { target, option });
            }
            // An imported fill gives a select its value.
            Some(("value", value)) => {
                self.flow.push(Action::Fill { target, value: Template::new(value), keys: false, held: None });
            }
            Some(_) => return None,
        }
        Some(())
    }

    /// Firefox reports a click on the option after each choice in a select.
    fn is_on_chosen_option(&self, command: &Command) -> bool {
        let names_option = |Alternative(picks): &Alternative| match &picks[..] {
            [Pick::Css(path) | Pick::Xpath(path)] => {
                path.split(['>', '/', ' ']).any(|part| part.split([':', '[']).next() == Some("option"))
            }
            _ => false,
        };
        let alternatives = self.context.alternatives(command.target(), command.targets.as_deref());
        self.flow.steps.last().is_some_and(|last| matches!(last.action, Action::Select { .. }))
            && alternatives.is_some_and(|all| all.iter().any(names_option))
    }

    /// The IDE records a scroll as a script, in just this form.
    fn scroll(&mut self, script: &str) -> Option<()> {
        let top = script.strip_prefix("window.scrollTo(0,")?.strip_suffix(')')?.parse::<f64>().ok()?;
        if self.context.is_in_frame() {
            self.flow.leave_out("runScript", "scrolling");
        } else {
            self.flow.push(Action::Scroll { target: None, top: top as u32 });
            self.flow.remark(text!("import-script-scrolls"));
        }
        Some(())
    }
}
