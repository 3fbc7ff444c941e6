//! A step as statements: its action, and the waiting for what that set off at recording.

use cuecast_protocol::{
    Action, CLOSE_TAB, ClueKind, DialogKind, ElementKind, Evidence, MASK, RequestEffect, ScopeKind, Step,
    Target, UploadFile,
};

use super::js::{self, more_options, options};
use super::writer::{Gap, Writer};

/// Libraries that follow the pointer take a single jump for no drag.
const DRAG_STEPS: &str = "steps: 10";
/// The types of field whose value is not what the keys spell.
const PICKERS: [&str; 7] = ["date", "time", "datetime-local", "month", "week", "color", "range"];

impl Writer<'_> {
    pub fn step(&mut self, step: &Step) -> Result<(), Gap> {
        self.follow_imported_tabs(&step.action);
        let wait: Vec<_> = step.timeout_ms.iter().map(|ms| format!("timeout: {ms}")).collect();
        match &step.action {
            Action::Assert { target, check } => self.assertion(target.as_ref(), check, wait),
            Action::Request(request) => self.request(request, step.ignore_outcome, wait),
            // Its flow's steps follow it.
            Action::Call { .. } => {
                self.line(js::comment(&step.action.to_string()));
                Ok(())
            }
            Action::Capture { target, variable, pattern } => {
                self.capture(target.as_ref(), variable, pattern.as_deref())
            }
            // Playwright's keys reach the page, and never the browser around it.
            Action::Press { target: None, key } if key == CLOSE_TAB && !self.body.tabs.is_empty() => {
                self.line(format!("await {}.close();", self.page()));
                self.body.tabs.pop();
                Ok(())
            }
            _ => {
                self.body.last_input = self.body.lines.len();
                let calls = self.input(step, wait)?;
                self.act(step, calls);
                Ok(())
            }
        }
    }

    /// The calls that carry out the action, to be started together.
    fn input(&mut self, step: &Step, mut given: Vec<String>) -> Result<Vec<String>, Gap> {
        if let Some(call) = self.day_click(step)? {
            return Ok(vec![call]);
        }
        let page = self.page();
        let on = match (&step.action, step.action.targets().first()) {
            (Action::Scroll { .. }, Some(target)) => self.target(&without_own_text(target))?,
            (Action::Click { .. }, Some(target @ Target::Locator(locator))) => {
                let found = self.target(target)?;
                self.clickable(found, &locator.element)
            }
            (_, Some(target)) => self.target(target)?,
            (_, None) => String::new(),
        };
        self.await_field_of_code(step, &on);
        let (only, more) = (options(&given), more_options(&given));
        let mut with = |field: &str| {
            given.push(field.into());
            options(&given)
        };
        Ok(vec![match &step.action {
            Action::Navigate { url } => format!("{page}.goto({}{more})", self.address(url)),
            Action::Click { .. } if step.effects.closes_tab => {
                format!("{on}.click({})", with("noWaitAfter: true"))
            }
            Action::Click { .. } => format!("{on}.click({only})"),
            Action::DoubleClick { .. } => format!("{on}.dblclick({only})"),
            Action::RightClick { .. } => format!("{on}.click({})", with("button: 'right'")),
            Action::Hover { .. } => format!("{on}.hover({only})"),
            Action::Check { .. } => format!("{on}.check({only})"),
            Action::Uncheck { .. } => format!("{on}.uncheck({only})"),
            Action::Fill { target: Target::Selectors(_), value, .. } => {
                format!("{}({on}, {}{more})", self.helper("change"), self.text(value))
            }
            Action::Fill { target, value, keys, .. } if !*keys || is_picker(target) => {
                format!("{on}.fill({}{more})", self.text(value))
            }
            Action::Fill { value, .. } => {
                // Clearing presses Delete even in an empty field, where that can mean more, such as removing a tag.
                let emptying = if value.source().is_empty() { "clear" } else { "selectText" };
                self.line(format!("await {on}.{emptying}({only});"));
                format!("{on}.pressSequentially({})", self.text(value))
            }
            Action::Select { option, .. } => {
                format!("{on}.selectOption({{ label: {} }}{more})", self.text(option))
            }
            Action::Press { target: None, key } => format!("{page}.keyboard.press({})", js::string(key)),
            Action::Press { key, .. } => format!("{on}.press({}{more})", js::string(key)),
            Action::Scroll { target: None, top } => {
                format!("{page}.evaluate(() => window.scrollTo({{ top: {top} }}))")
            }
            Action::Scroll { top, .. } => {
                format!("{on}.evaluate((element) => element.scrollTo({{ top: {top} }}))")
            }
            Action::Drag { to, at, .. } => {
                let to = self.target(to)?;
                let position = at.map(|at| format!("targetPosition: {}, ", self.point_in(&to, at)));
                format!("{on}.dragTo({to}, {})", with(&(position.unwrap_or_default() + DRAG_STEPS)))
            }
            Action::Upload { target: Target::Locator(input), files } if input.element.tag == "input" => {
                format!("{on}.setInputFiles({}{more})", payloads(files))
            }
            Action::Upload { files, .. } => {
                let chosen = format!("(chooser) => chooser.setFiles({})", payloads(files));
                return Ok(vec![
                    format!("{page}.waitForEvent('filechooser').then({chosen})"),
                    format!("{on}.click({only})"),
                ]);
            }
            Action::Unsupported { details, .. } => return Err(format!("its arguments are `{details}`")),
            Action::Request(_) | Action::Call { .. } | Action::Assert { .. } | Action::Capture { .. } => {
                return Err("it sends no input".into());
            }
        }])
    }

    fn clickable(&mut self, found: String, evidence: &Evidence) -> String {
        if evidence.scopes.iter().any(|scope| scope.kind == ScopeKind::Popup) {
            let at_rest = self.helper("popupsAtRest");
            self.line(format!("await {at_rest}({});", self.page()));
            self.line(format!("await expect({found}).toHaveCount(1);"));
        }
        let mut classes = evidence.all(ClueKind::Class).chain(evidence.all(ClueKind::Container));
        if evidence.tag == "input"
            && evidence.role == "combobox"
            && classes.any(|class| class.contains("select"))
        {
            return format!("{}({found})", self.helper("selectBox"));
        }
        found
    }

    fn point_in(&mut self, element: &str, thousandths: [u16; 2]) -> String {
        let (name, [x, y]) = (self.new_name("box"), thousandths.map(|part| f64::from(part) / 1000.0));
        self.line(format!("const {name} = (await {element}.boundingBox())!;"));
        format!("{{ x: {name}.width * {x}, y: {name}.height * {y} }}")
    }

    /// The listening starts before the input, since what that sets off may be over when it returns.
    fn act(&mut self, step: &Step, calls: Vec<String>) {
        let (page, effects) = (self.page(), &step.effects);
        // A tab that is opened for a download never shows a page, and Playwright reports none.
        let downloads = effects.outcome.as_ref().is_some_and(|outcome| outcome.download);
        let only_downloads = effects.opens_tab && downloads && !effects.navigates;
        let awaited = if only_downloads {
            None
        } else if effects.opens_tab {
            Some(format!("{page}.waitForEvent('popup')"))
        } else if effects.closes_tab {
            self.body.tabs.pop().map(|tab| format!("{tab}.waitForEvent('close')"))
        } else if effects.navigates {
            let waits_itself = matches!(step.action, Action::Navigate { .. });
            (!waits_itself).then(|| format!("{page}.waitForEvent('load')"))
        } else {
            let last = effects.requests.iter().rfind(|request| request.finishes);
            last.map(|request| self.answer_to(request))
        };
        let all: Vec<_> = awaited.into_iter().chain(self.dialog_answer(step, &page)).chain(calls).collect();
        let together = match &all[..] {
            [only] => only.clone(),
            _ => format!("Promise.all([\n  {},\n])", all.join(",\n  ")),
        };
        if effects.opens_tab && !only_downloads {
            let tab = self.new_name("tab");
            self.line(format!("const [{tab}] = await {together};\nawait {tab}.waitForLoadState();"));
            self.body.tabs.push(tab);
        } else {
            self.line(format!("await {together};"));
        }
    }

    fn answer_to(&mut self, request: &RequestEffect) -> String {
        let varies = |segment: &str| ["*", "{{", MASK].iter().any(|mark| segment.contains(mark));
        let segments = request.path.split('/');
        let path: Vec<_> =
            segments.map(|each| if varies(each) { "[^/]+".into() } else { js::pattern_text(each) }).collect();
        let method = js::string(&request.method);
        format!("{}({}, {method}, /^{}$/)", self.helper("answered"), self.page(), path.join(r"\/"))
    }

    /// Playwright itself closes an alert that nothing listens for.
    fn dialog_answer(&mut self, step: &Step, page: &str) -> Option<String> {
        let answer = match (&step.dialog, &step.dialog_says) {
            (None, None) => return None,
            (Some(answer), _) if !answer.accept => "opened.dismiss()".to_owned(),
            (answer, _) => {
                let text = answer.as_ref().and_then(|answer| answer.text.as_ref());
                format!("opened.accept({})", text.map(|text| self.text(text)).unwrap_or_default())
            }
        };
        let opening = match &step.effects.dialogs[..] {
            [DialogKind::Alert, later @ ..] if later.iter().any(|kind| *kind != DialogKind::Alert) => {
                format!("{}({page})", self.helper("question"))
            }
            _ => format!("{page}.waitForEvent('dialog')"),
        };
        let handler = match &step.dialog_says {
            Some(says) => {
                format!("{{ expect(opened.message()).toBe({}); return {answer}; }}", self.text(says))
            }
            None => answer,
        };
        Some(format!("{opening}.then((opened) => {handler})"))
    }

    /// A step that has never been replayed has no effects, and says instead how many tabs are open.
    fn follow_imported_tabs(&mut self, action: &Action) {
        let Some(Target::Selectors(selectors)) = action.targets().first().copied() else { return };
        let Some(count) = selectors.opened_tabs.map(|count| count as usize) else { return };
        self.body.tabs.truncate(count);
        if count > self.body.tabs.len() {
            let tab = self.new_name("tab");
            self.line(format!(
                "await expect.poll(() => page.context().pages().length).toBeGreaterThan({count});"
            ));
            self.line(format!("const {tab} = page.context().pages()[{count}];"));
            self.body.tabs.push(tab);
        }
    }
}

fn is_picker(target: &Target) -> bool {
    let Target::Locator(locator) = target else { return false };
    locator.element.first(ClueKind::Type).is_some_and(|kind| PICKERS.contains(&kind))
}

/// Its text would find the element inside it that holds the text, which does not scroll.
fn without_own_text(target: &Target) -> Target {
    let mut target = target.clone();
    if let Target::Locator(locator) = &mut target
        && matches!(locator.element.kind, ElementKind::Text | ElementKind::Command)
    {
        locator.element.name.clear();
    }
    target
}

/// Playwright takes an empty type from the file's name.
fn payloads(files: &[UploadFile]) -> String {
    let payload = |file: &UploadFile| {
        let (name, contents) = (js::string(&file.name), js::string(&file.base64));
        format!("{{ name: {name}, mimeType: '', buffer: Buffer.from({contents}, 'base64') }}")
    };
    format!("[{}]", files.iter().map(payload).collect::<Vec<_>>().join(", "))
}
