//! Other tools' recordings, turned into cases step by step. Whatever does not become a step gets a remark.

mod keys;
mod passwords;
pub(super) mod recorder;
pub(super) mod side;

use std::collections::BTreeSet;

use cuecast_protocol::{
    Action, Alternative, FrameChoice, MAX_STEP_TIMEOUT_MS, Rules, Secret, Step, Target, Template,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use url::Url;

pub(super) use self::passwords::{SEARCH_BYTES_PER_BYTE, conceal, gather as gather_passwords};
use super::budget::Budget;
use super::document::CaseEntry;
use super::incoming::Incoming;
use super::json::{self, RawValue, Shape};
use super::report::Remark;
use crate::actions;
use crate::cases::steps::MAX_STEPS;
use crate::projects::urls::{path_under, start_of};
use crate::text::{Text, text};
use crate::{Error, Result};

const MAX_COMMAND_CHARS: usize = 60;
/// Of one step or command in a file. Converting one makes several copies, and none that a tool records comes close.
const MAX_SOURCE_BYTES: usize = 1 << 20;
const MAX_SOURCE_VALUES: usize = 2000;
const REMARK_BYTES: usize = 400;
const ORIGIN_BYTES: usize = 100;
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
    origins: BTreeSet<String>,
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
    /// An estimate of the memory that it takes.
    bytes: usize,
}

impl Flow {
    fn new(id: String, place: String) -> Self {
        Self { foreign: Foreign { id, place, ..Foreign::default() }, ..Self::default() }
    }

    fn push(&mut self, action: Action) {
        self.bytes += size_of::<Step>() + bytes_of(&action);
        self.steps.push(Step { timeout_ms: self.timeout_ms, disabled: self.is_disabled, ..action.into() });
        self.foreign.positions.push(self.position);
    }

    /// After each step or command of the file, since a few of those can come to a great deal.
    fn check_room(&self, budget: &Budget) -> Result<()> {
        if self.steps.len() > MAX_STEPS {
            return Err(Error::invalid(&self.foreign.place, text!("import-step-count", most = MAX_STEPS)));
        }
        budget.fits(self.bytes + REMARK_BYTES * self.foreign.remarks.len())
    }

    /// For the last step, when the next one types on where it stopped. The start of a password is no password.
    fn take_back_fill(&mut self) {
        if let Some(Step { action, .. }) = &self.steps.pop()
            && let Action::Fill { value, .. } = action
        {
            let parts = passwords::Typed::parts_of(value, None, false, 0).len();
            let typed = self.foreign.typed.drain(self.foreign.typed.len().saturating_sub(parts)..);
            let freed = size_of::<Step>() + bytes_of(action) + typed.map(|it| it.bytes()).sum::<usize>();
            self.bytes = self.bytes.saturating_sub(freed);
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
        if self.foreign.origins.insert(origin.clone()) {
            self.bytes += ORIGIN_BYTES + origin.len();
        }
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
        let parts = passwords::Typed::parts_of(value, self.origin.as_deref(), is_password, self.steps.len());
        self.bytes += parts.iter().map(passwords::Typed::bytes).sum::<usize>();
        self.foreign.typed.extend(parts);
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

/// What another tool recorded is held to the rules for what people write.
fn add_case(incoming: &mut Incoming, mut case: CaseEntry, mut foreign: Foreign) -> Result<()> {
    check_case(&case).map_err(|error| foreign.place_of(error))?;
    passwords::note_urls(&case, &mut foreign, &mut incoming.budget)?;
    std::mem::take(&mut foreign.origins).iter().try_for_each(|origin| incoming.add_origin(origin))?;
    foreign.remarks.iter().try_for_each(|_| incoming.list(""))?;
    foreign.remarks.shrink_to_fit();
    let own = size_of::<Foreign>() + foreign.id.len() + size_of_val(&foreign.positions[..]);
    incoming.budget.hold(own + REMARK_BYTES * foreign.remarks.len())?;
    incoming.foreign.push(foreign);
    let steps = std::mem::take(&mut case.steps);
    incoming.add_case(case, steps.into_iter(), |_, step, _| Ok(step))
}

fn check_case(case: &CaseEntry) -> Result<()> {
    actions::validate_url("start_url", &case.start_url)?;
    if case.steps.len() > MAX_STEPS {
        return Err(Error::invalid("steps", text!("import-step-count", most = MAX_STEPS)));
    }
    let mut steps = case.steps.iter().enumerate();
    steps.try_for_each(|(index, step)| {
        step.validate(Rules::Written).map_err(|invalid| actions::refusal(&format!("steps[{index}]"), invalid))
    })
}

/// One step or command of a file, with the memory that it takes.
fn parse_source<T: DeserializeOwned>(place: &str, text: &RawValue, budget: &Budget) -> Result<(T, usize)> {
    let (source, shape) = json::parse(place, text.get(), budget)?;
    if shape.text > MAX_SOURCE_BYTES || shape.values > MAX_SOURCE_VALUES {
        let problem =
            text!("import-step-too-large", most = MAX_SOURCE_BYTES >> 20, values = MAX_SOURCE_VALUES);
        return Err(Error::invalid(place, problem));
    }
    Ok((source, shape.tree_bytes()))
}

fn bytes_of(value: &impl Serialize) -> usize {
    Shape::of(&serde_json::to_vec(value).unwrap_or_default()).typed_bytes()
}

fn web_origin(url: &str) -> Option<String> {
    let origin = Url::parse(start_of(url)).ok()?.origin().ascii_serialization();
    (origin.starts_with("http") && !origin.contains(['{', '*'])).then_some(origin)
}

/// A command's name is shown in the result, so nothing but a name gets through.
pub(super) fn short(command: &str) -> String {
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
