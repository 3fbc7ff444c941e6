//! Gathers what explains a failure, and finds the source of each exception that a report names.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use cuecast_protocol::footprint::SourceLine;
use cuecast_protocol::{
    Diagnostics, Failure, PageError, PageException, RequestOutcome, StepOutcome, Warning, WarningKind, text,
};
use futures::future::join;

use super::results::Results;
use crate::executor::Reporter;
use crate::host::{Host, Millis, within};
use crate::oracle::{Ignored, first_distinct};
use crate::page::{Exception, Page};
use crate::source_maps::{FrameSource, Stacks};

/// Of each list in a failure's diagnostics, and of an exception's callers.
const MAX_LISTED: usize = 5;
const MAX_FIELDS: usize = 10;
const SNAPSHOT_BYTES: usize = 2_000;
const SNAPSHOT_LIMIT: Millis = 3_000;

/// What a case keeps in order to explain a failure or a warning.
pub(super) struct Clues<'a, H> {
    stacks: Stacks<'a, H>,
    /// Each with the index of the step during which it was thrown, oldest first.
    exceptions: RefCell<Vec<(usize, Exception)>>,
    /// By the message of a warning.
    sources: RefCell<HashMap<String, String>>,
    /// By the index of a step that failed: the number of the last input before that.
    failed_inputs: RefCell<HashMap<Option<usize>, u32>>,
}

impl<'a, H: Host> Clues<'a, H> {
    pub fn new(page: &'a Page<'a, H>, reporter: &'a dyn Reporter) -> Self {
        let (exceptions, sources, failed_inputs) = Default::default();
        Self { stacks: Stacks::new(page, reporter), exceptions, sources, failed_inputs }
    }

    pub fn add_source(&self, warning: &mut Warning) {
        if warning.kind == WarningKind::Exception
            && let Some(source) = self.sources.borrow().get(&warning.message.to_string())
        {
            warning.message = text!("differs-exception-at", exception = &warning.message, source = source);
        }
    }

    fn exceptions_from(&self, first_step: usize) -> Vec<Exception> {
        let exceptions = self.exceptions.borrow();
        exceptions.iter().filter(|(index, _)| *index >= first_step).map(|(_, it)| it.clone()).collect()
    }
}

impl<H: Host> Results<'_, H> {
    /// While a secret is typed key by key, an error may quote any start of it, which no redactor would know.
    pub(super) fn keep_exceptions(&self, index: usize, spelt_secret: bool) {
        let thrown = std::mem::take(&mut self.page.activity().exceptions);
        let readable = thrown.into_iter().filter(|it| !spelt_secret && self.page.is_allowed(&it.origin));
        self.clues.exceptions.borrow_mut().extend(readable.map(|exception| (index, exception)));
    }

    fn keep_late_exceptions(&self) {
        let spelt_secret = self.page.activity().observer.hides_text;
        let last_step = self.latest.borrow().keys().next_back().copied();
        self.keep_exceptions(last_step.unwrap_or(0), spelt_secret);
    }

    fn may_diagnose(&self) -> bool {
        self.slot.is_some() && self.executor.check_permit().is_ok()
    }

    pub(super) fn failed_input(&self, index: Option<usize>) -> Option<u32> {
        self.clues.failed_inputs.borrow().get(&index).copied()
    }

    /// Adds its diagnostics to the failure of the step at `index` or of the opening, and to that step's result.
    pub(super) async fn diagnose(&self, index: Option<usize>, failure: &mut Failure) {
        if !self.may_diagnose() || failure.kind.blames_the_runner() || self.failed_input(index).is_some() {
            return;
        }
        self.clues.failed_inputs.borrow_mut().insert(index, self.page.inputs.get());
        let (snapshot, present_errors) = self.read_page().await;
        let (first_step, outcomes) = self.outcomes_around(index);
        let errors = outcomes.iter().flat_map(|outcome| outcome.errors.clone()).chain(present_errors);
        let (fields, notices): (Vec<_>, Vec<_>) = errors.partition(|error| error.field.is_some());
        let diagnostics = Diagnostics {
            exceptions: self.exceptions(first_step).await,
            failed_requests: failed_requests(&outcomes),
            error_notices: first_distinct(notices.into_iter().map(|notice| notice.message), MAX_LISTED),
            invalid_fields: first_distinct(fields, MAX_FIELDS),
            snapshot,
        };
        failure.diagnostics = (diagnostics != Diagnostics::default()).then(|| Box::new(diagnostics));
        if let Some(index) = index.filter(|_| failure.diagnostics.is_some()) {
            self.amend(index, |result| {
                result.failure.iter_mut().for_each(|own| own.diagnostics = failure.diagnostics.clone())
            });
        }
    }

    /// A snapshot, and the errors that the page shows now, whenever they came.
    async fn read_page(&self) -> (Vec<String>, Vec<PageError>) {
        let page = self.page;
        let spelt_secret = page.activity().observer.hides_text;
        if spelt_secret || !page.is_usable() {
            return Default::default();
        }
        let reading = join(page.brief_snapshot(SNAPSHOT_BYTES), page.look());
        let snapshot =
            within(page.host, SNAPSHOT_LIMIT, reading).await.and_then(|(snapshot, ())| snapshot.ok());
        let errors = page.activity().observer.screen.present_errors().to_vec();
        let errors = page.with_reader(|reader| errors.iter().map(|it| reader.mask_error(it)).collect());
        (snapshot.unwrap_or_default(), errors)
    }

    /// Those of the step and of the input before it, latest first, and the index of that input's step.
    fn outcomes_around(&self, index: Option<usize>) -> (usize, Vec<StepOutcome>) {
        let latest = self.latest.borrow();
        let outcome = |index: usize| Some((index, *latest.get(&index)?.observed.outcome.clone()?));
        let before = (0..index.unwrap_or(0)).rev().find_map(outcome);
        let (first_step, before) = match before {
            Some((index, outcome)) => (index, Some(outcome)),
            None => (0, self.opening().outcome.map(|outcome| *outcome)),
        };
        (first_step, index.and_then(outcome).map(|(_, own)| own).into_iter().chain(before).collect())
    }

    /// As an outcome and a warning have it.
    fn message_of(&self, exception: &Exception) -> String {
        self.page.with_reader(|reader| reader.mask_exception(&exception.text))
    }

    async fn exceptions(&self, first_step: usize) -> Vec<PageException> {
        self.keep_late_exceptions();
        let ignored = Ignored::new(&self.executor.settings);
        let was_recorded = |message: String| {
            let outcomes = self.steps.iter().flat_map(|step| &step.effects.outcome);
            outcomes.flat_map(|outcome| &outcome.exceptions).any(|recorded| *recorded == message)
        };
        let mut thrown = self.clues.exceptions_from(first_step);
        thrown.retain(|exception| !ignored.has_message(&exception.text));
        thrown.sort_by_cached_key(|it| (was_recorded(self.message_of(it)), !it.is_uncaught));
        // A framework may log the error that it throws.
        let mut seen = BTreeSet::new();
        thrown.retain(|it| seen.insert(it.text.trim_start_matches("Uncaught ").to_owned()));
        thrown.truncate(MAX_LISTED);
        self.clues.stacks.read_maps(&thrown).await;
        let described = thrown.iter().map(|exception| {
            let mut frames = self.clues.stacks.sources(exception).into_iter().map(|it| it.to_string());
            let (message, source) = (self.message_of(exception), frames.next());
            PageException { message, source, called_from: frames.take(MAX_LISTED).collect() }
        });
        first_distinct(described, MAX_LISTED)
    }

    /// Adds its source to each warning of an exception. This waits for the case's end, so that no step is delayed.
    pub(super) async fn locate_warnings(&self) {
        let of_opening = self.opening.borrow().1.iter().map(|it| (0, it.clone())).collect::<Vec<_>>();
        let mut warned = Vec::new();
        for (index, result) in self.latest.borrow().iter() {
            warned.extend(result.warnings.iter().map(|warning| (*index, warning.clone())));
        }
        warned.extend(of_opening);
        warned.retain(|(_, warning)| warning.kind == WarningKind::Exception);
        if warned.is_empty() || !self.may_diagnose() {
            return;
        }
        self.keep_late_exceptions();
        let mut thrown = self.clues.exceptions_from(0);
        thrown.retain(|it| {
            let message = self.message_of(it);
            warned.iter().any(|(_, warning)| warning.message.to_string() == message)
        });
        self.clues.stacks.read_maps(&thrown).await;
        for exception in &thrown {
            if let Some(source @ FrameSource::Mapped(_)) = self.clues.stacks.sources(exception).first() {
                self.clues
                    .sources
                    .borrow_mut()
                    .entry(self.message_of(exception))
                    .or_insert(source.to_string());
            }
        }
        warned.retain(|(_, warning)| self.clues.sources.borrow().contains_key(&warning.message.to_string()));
        BTreeSet::from_iter(warned.into_iter().map(|(index, _)| index))
            .into_iter()
            .for_each(|it| self.report(it));
    }

    /// An error that was logged was caught somewhere, so its callers may have run to their end.
    pub(super) async fn lines_that_threw(&self) -> BTreeSet<SourceLine> {
        self.keep_late_exceptions();
        let thrown = self.clues.exceptions_from(0);
        self.clues.stacks.read_maps(&thrown).await;
        let frames = thrown.iter().flat_map(|exception| {
            self.clues.stacks.sources(exception).into_iter().take(if exception.is_uncaught {
                usize::MAX
            } else {
                1
            })
        });
        frames.filter_map(|it| if let FrameSource::Mapped(line) = it { Some(line) } else { None }).collect()
    }
}

/// The steps' own come before polls and assets.
fn failed_requests(outcomes: &[StepOutcome]) -> Vec<RequestOutcome> {
    let failed = outcomes.iter().flat_map(|outcome| &outcome.requests).filter(|request| request.has_failed());
    let mut failed: Vec<_> =
        failed.map(|it| RequestOutcome { choices: Vec::new(), duration_ms: None, ..it.clone() }).collect();
    failed.sort_by_key(|request| !request.role.is_the_steps_own());
    first_distinct(failed, MAX_LISTED)
}
