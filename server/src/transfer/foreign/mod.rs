//! Other tools' recordings, turned into cases step by step. Whatever does not become a step gets a remark.

mod keys;
mod passwords;
pub(super) mod recorder;
pub(super) mod side;

use std::collections::BTreeSet;

use cuecast_protocol::{Action, Alternative, FrameChoice, Secret, Step, Target, Template};
use url::Url;

pub(super) use self::passwords::conceal;
use super::document::{CaseEntry, Document};
use super::reading::Incoming;
use super::report::{FileFormat, Item, Remark};
use crate::assets::addresses::path_under;
use crate::recordings::semantic::MAX_STEP_TIMEOUT_MS;
use crate::text::{Text, text};
use crate::{Error, Result};

const MAX_COMMAND_CHARS: usize = 60;
/// Puppeteer too types a text of up to this length key by key, and inserts a longer one at once.
const MAX_KEYED_CHARS: usize = 100;

/// What is known of an imported case besides its entry.
#[derive(Default)]
pub(super) struct Foreign {
    /// What its file knows it by.
    pub id: String,
    /// The path of its list of steps in the file.
    place: String,
    /// For each step, the place in that list which it came from, counted from 1.
    pub positions: Vec<usize>,
    pub remarks: Vec<Remark>,
    /// Those that its pages are known to be at.
    pub origins: BTreeSet<String>,
    typed: Vec<passwords::Typed>,
    /// The file's passwords that stand anywhere in it. Their names are not final.
    passwords: Vec<Secret>,
}

impl Foreign {
    /// Turns a place in the case into one in the file.
    pub fn place_of(&self, error: Error) -> Error {
        let Error::Invalid { field, problem } = error else { return error };
        let index =
            field.strip_prefix("steps[").and_then(|rest| rest.split(']').next()?.parse::<usize>().ok());
        match index.and_then(|index| self.positions.get(index)) {
            Some(position) => Error::invalid(format!("{}[{}]", self.place, position - 1), problem),
            None => Error::invalid(format!("{} ({field})", self.place), problem),
        }
    }
}

/// A case in the making.
#[derive(Default)]
struct Flow {
    foreign: Foreign,
    steps: Vec<Step>,
    /// The first address that it opens, if that comes before any step.
    start: Option<Template>,
    /// Of the page that it is on, as far as the file tells.
    origin: Option<String>,
    first_origin: Option<String>,
    /// Of the step in the file that is being read, counted from 1.
    position: usize,
    /// The wait of that step.
    timeout_ms: Option<u32>,
    is_disabled: bool,
}

impl Flow {
    fn new(id: String, place: String) -> Self {
        Self { foreign: Foreign { id, place, ..Foreign::default() }, ..Self::default() }
    }

    fn push(&mut self, action: Action) {
        self.steps.push(Step { timeout_ms: self.timeout_ms, disabled: self.is_disabled, ..action.into() });
        self.foreign.positions.push(self.position);
    }

    /// For the last step, when the next one types on where it stopped. The start of a password is no password.
    fn take_back_fill(&mut self) {
        if let Some(Step { action: Action::Fill { value, .. }, .. }) = self.steps.pop() {
            let parts = passwords::Typed::parts_of(&value, None, false, 0).len();
            self.foreign.typed.truncate(self.foreign.typed.len().saturating_sub(parts));
        }
        let position = self.foreign.positions.pop().filter(|position| *position != self.position);
        let remark =
            position.map(|at| Remark { position: Some(at), ..Remark::new(text!("import-typing-joined")) });
        self.foreign.remarks.extend(remark);
    }

    fn wait(&mut self, millis: Option<f64>) {
        let millis = millis.filter(|millis| *millis >= 1.0);
        self.timeout_ms = millis.map(|millis| (millis as u32).min(MAX_STEP_TIMEOUT_MS));
    }

    fn remark(&mut self, message: Text) {
        self.foreign.remarks.push(Remark { position: Some(self.position), ..Remark::new(message) });
    }

    /// `why` is the end of a message's key.
    fn leave_out(&mut self, command: &str, why: &str) {
        self.remark(text!(format!("import-left-out-{why}"), command = short(command)));
    }

    fn unsupported(&mut self, command: &str, details: &str) {
        self.push(Action::Unsupported { command: short(command), details: Template::literal(details) });
    }

    fn arrive_at(&mut self, url: &str) {
        let Some(origin) = web_origin(url).filter(|_| !self.is_disabled) else { return };
        self.foreign.origins.insert(origin.clone());
        self.first_origin.get_or_insert_with(|| origin.clone());
        self.origin = Some(origin);
    }

    /// `url` is whole, unless it begins with a variable.
    fn navigate(&mut self, command: &str, url: Template) {
        match Url::parse(url.source()) {
            Ok(mut parsed) if parsed.password().is_some() => {
                parsed.set_password(None).and(parsed.set_username("")).ok();
                self.arrive_at(parsed.as_str());
                return self.unsupported(command, parsed.as_str());
            }
            Ok(parsed) if !matches!(parsed.scheme(), "http" | "https") && self.steps.is_empty() => {
                return self.leave_out(command, "blank");
            }
            Ok(parsed) if !matches!(parsed.scheme(), "http" | "https") => {
                return self.unsupported(command, url.source());
            }
            _ => self.arrive_at(url.source()),
        }
        if self.steps.is_empty() && self.start.is_none() && !self.is_disabled {
            self.start = Some(url);
        } else {
            self.push(Action::Navigate { url });
        }
    }

    fn fill(&mut self, target: Target, value: Template, is_password: bool) {
        self.note_typed(&value, is_password || target.names_credential());
        let keys =
            value.source().chars().count() <= MAX_KEYED_CHARS && !value.source().contains(['\n', '\t']);
        self.push(Action::Fill { target, value, keys, held: None });
    }

    fn note_typed(&mut self, value: &Template, is_password: bool) {
        self.foreign.typed.extend(passwords::Typed::parts_of(
            value,
            self.origin.as_deref(),
            is_password,
            self.steps.len(),
        ));
    }

    /// `home` is where it starts if it opens no address first. `None` if it does nothing at all.
    fn finish(mut self, name: &str, home: Option<&str>) -> Result<Option<(CaseEntry, Foreign)>> {
        if self.steps.iter().all(|step| step.disabled) {
            // A case needs a step, and opening its page is all that this one does.
            let Some(url) = self.start.clone() else { return Ok(None) };
            self.steps.insert(0, Action::Navigate { url }.into());
            self.foreign.positions.insert(0, 1);
        }
        let home_origin = home.and_then(web_origin);
        let base_url = if self.start.is_some() {
            self.first_origin.or(home_origin)
        } else {
            home_origin.or(self.first_origin)
        };
        let base_url =
            base_url.ok_or_else(|| Error::invalid(&self.foreign.place, text!("import-no-address")))?;
        let relative = |url: &str| path_under(&base_url, url).unwrap_or_else(|| url.to_owned());
        for step in &mut self.steps {
            if let Action::Navigate { url } = &mut step.action {
                *url = Template::new(relative(url.source()));
            }
            for target in step.action.targets_mut() {
                if let Target::Selectors(selectors) = target
                    && let Some(FrameChoice::Url(url)) = selectors.frames.first_mut()
                {
                    *url = relative(url);
                }
            }
        }
        self.foreign.remarks.extend(self.start.is_none().then(|| Remark::new(text!("import-no-start"))));
        let start = self.start.unwrap_or_else(|| Template::literal(home.unwrap_or("/")));
        let (name, start_url) = (name.to_owned(), relative(start.source()));
        let entry = CaseEntry { name, start_url, base_url, steps: self.steps, ..CaseEntry::default() };
        Ok(Some((entry, self.foreign)))
    }
}

fn incoming(
    format: FileFormat,
    mut document: Document,
    cases: Vec<(CaseEntry, Foreign)>,
    skipped: Vec<Item>,
) -> Result<Incoming> {
    let foreign;
    (document.cases, foreign) = cases.into_iter().unzip();
    let mut incoming = Incoming { format, document, foreign, skipped };
    passwords::gather(&mut incoming).map(|()| incoming)
}

fn web_origin(url: &str) -> Option<String> {
    let origin = Url::parse(url).ok()?.origin().ascii_serialization();
    (origin.starts_with("http") && !origin.contains(['{', '*'])).then_some(origin)
}

/// A command's name is shown in the result, so nothing but a name gets through.
fn short(command: &str) -> String {
    command
        .chars()
        .take_while(|c| c.is_alphanumeric() || "_-.".contains(*c))
        .take(MAX_COMMAND_CHARS)
        .collect()
}

/// Keeps them all if none would be left. An element whose text is checked, captured or replaced, for one, must not be
/// found by that text.
fn without(mut alternatives: Vec<Alternative>, is_meant: impl Fn(&Alternative) -> bool) -> Vec<Alternative> {
    if !alternatives.iter().all(&is_meant) {
        alternatives.retain(|alternative| !is_meant(alternative));
    }
    alternatives
}
