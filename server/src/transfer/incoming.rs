//! What has been read of a file, whichever tool wrote it.

use std::collections::BTreeSet;

use cuecast_protocol::{Action, Effects, FrameChoice, Step, Target, Template};
use url::Url;

use super::budget::Budget;
use super::document::{CaseEntry, Document};
use super::foreign::Foreign;
use super::json::Shape;
use super::packed::PackedSteps;
use super::report::{FileFormat, Item};
use crate::Result;
use crate::projects::urls::{is_loopback, start_of};

/// Its entry, its id and its place in the maps of a merge.
const CASE_BYTES: usize = 400;
const ORIGIN_BYTES: usize = 100;
/// As much of a name or a command as the result can show.
const SHOWN_BYTES: usize = 800;

pub(super) struct Incoming {
    pub format: FileFormat,
    /// Its cases lack their steps and openings.
    pub document: Document,
    /// For each case.
    pub steps: Vec<PackedSteps>,
    /// For each case of another tool's file. Their passwords are still in their steps.
    pub foreign: Vec<Foreign>,
    pub skipped: Vec<Item>,
    /// The origins other than loopback that the file allows, or is known to lead to.
    pub origins: BTreeSet<String>,
    pub budget: Budget,
}

impl Incoming {
    pub fn new(format: FileFormat, budget: Budget) -> Self {
        Self {
            format,
            document: Document::empty(),
            steps: Vec::new(),
            foreign: Vec::new(),
            skipped: Vec::new(),
            origins: BTreeSet::new(),
            budget,
        }
    }

    /// `case` has no steps of its own. `step` makes each of them, and may ask the budget for room to do so.
    pub fn add_case<T>(
        &mut self,
        case: CaseEntry,
        sources: impl Iterator<Item = T>,
        mut step: impl FnMut(usize, T, &Budget) -> Result<Step>,
    ) -> Result<()> {
        self.budget.hold(CASE_BYTES + 2 * Shape::of(&serde_json::to_vec(&case)?).typed_bytes())?;
        self.list(&case.name)?;
        let mut packed = PackedSteps::default();
        for (index, source) in sources.enumerate() {
            let step = step(index, source, &self.budget)?;
            self.budget.hold(packed.push(&step)?)?;
            if let Action::Unsupported { command, .. } = &step.action {
                self.list(command)?;
            }
            if !case.deleted && !step.disabled {
                addresses_of(&step.action).into_iter().try_for_each(|url| self.add_origin(url))?;
            }
        }
        if !case.deleted {
            [&case.base_url, &case.start_url].into_iter().try_for_each(|url| self.add_origin(url))?;
        }
        packed.shrink();
        self.steps.push(packed);
        self.document.cases.push(case);
        Ok(())
    }

    /// Of the last case that was added.
    pub fn add_opening(&mut self, opening: &Effects) -> Result<()> {
        self.steps.last_mut().map_or(Ok(()), |packed| self.budget.hold(packed.set_opening(opening)?))
    }

    pub fn add_origin(&mut self, url: &str) -> Result<()> {
        let Some(url) = Url::parse(start_of(url)).ok().filter(|url| !is_loopback(url)) else { return Ok(()) };
        let origin = url.origin().ascii_serialization();
        let is_fixed = origin.starts_with("http") && Template::new(&origin).references().next().is_none();
        if is_fixed && !self.origins.contains(&origin) {
            self.budget.hold(ORIGIN_BYTES + origin.len())?;
            self.budget.list(origin.len())?;
            self.origins.insert(origin);
        }
        Ok(())
    }

    /// Makes room for a line of the result that names something.
    pub fn list(&mut self, name: &str) -> Result<()> {
        self.budget.list(name.len().min(SHOWN_BYTES))
    }
}

fn addresses_of(action: &Action) -> Vec<&str> {
    if let Some(url) = action.destination() {
        return vec![url.source()];
    }
    let frames = action.targets().into_iter().flat_map(|target| match target {
        Target::Selectors(selectors) => &selectors.frames[..],
        _ => &[],
    });
    frames
        .filter_map(|frame| if let FrameChoice::Url(url) = frame { Some(url.as_str()) } else { None })
        .collect()
}
