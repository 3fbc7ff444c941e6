//! Replays a stored case, step by step.

mod learning;
mod reporting;
mod results;

use std::collections::{BTreeMap, BTreeSet};

use cuecast_protocol::{
    Action, CaseJob, Effects, Failure, FailureKind, LoginPreparation, Secret, Slot, Step, Template, Verdict,
};
use futures::future::{OptionFuture, join};

use self::results::Results;
use crate::executor::{Judging, Mode, Recording, Replaying, Review, Trace, run_step};
use crate::host::{Host, Millis};
use crate::oracle::{Expectation, Oracle};
use crate::page::Session;

/// Where a case or a recording begins.
pub struct Start<'a> {
    pub base_url: &'a str,
    pub start_url: &'a str,
    pub incognito: bool,
    pub variables: &'a BTreeMap<String, String>,
    pub secrets: &'a [Secret],
    /// The steps to replay. A recording has none.
    pub steps: &'a [Step],
}

/// Opens the start URL in a fresh tab, and gives what that set off, whether or not it went well.
async fn open<H: Host>(
    session: &Session<'_, H>,
    start: Start<'_>,
    mode: Mode,
) -> (Effects, Result<(), Failure>) {
    session.values.borrow_mut().begin_case(
        start.variables.clone(),
        start.secrets.to_vec(),
        start.start_url,
        start.steps,
    );
    session.has_copied.set(false);
    session.base_url.replace(start.base_url.to_owned());
    session.judging.replace(Judging::new(Oracle::new(start.steps, &session.settings)));
    if let Err(failure) = session.prepare_window(start.incognito).await {
        return (Effects::default(), Err(failure));
    }
    session.begin_holding_for(start.steps).await;
    let effects = start.steps.first().map(|first| first.effects.opening()).unwrap_or_default();
    let opening = Step { effects, ..Action::Navigate { url: Template::new(start.start_url) }.into() };
    let (trace, result) = run_step(session, &opening, mode).await;
    (trace.effects, result)
}

/// [`open`] for a recording: what that set off has its outcome too.
pub async fn open_for_recording<H: Host>(
    session: &Session<'_, H>,
    start: Start<'_>,
) -> Result<Effects, Failure> {
    let (effects, opened) = open(session, start, Mode::Record(Recording::default())).await;
    let reviews = session.judging.borrow_mut().take_reviews();
    opened.map(|()| reviews.iter().fold(effects, |effects, review| review.added_to(effects)))
}

/// With no `slot`, its steps are not reported.
pub async fn replay_case<H: Host>(session: &Session<'_, H>, case: &CaseJob, slot: Option<Slot>) -> Verdict {
    let mut visited = BTreeSet::new();
    session.coverage.begin_case();
    let verdict = replay_steps(session, case, slot, &mut visited).await;
    if let Some(slot) = slot {
        session.report_footprint(slot, verdict == Verdict::Passed, visited).await;
    }
    verdict
}

async fn replay_steps<H: Host>(
    session: &Session<'_, H>,
    case: &CaseJob,
    slot: Option<Slot>,
    visited: &mut BTreeSet<String>,
) -> Verdict {
    let CaseJob { base_url, start_url, incognito, variables, secrets, steps, .. } = case;
    let start = Start { base_url, start_url, incognito: *incognito, variables, secrets, steps };
    let opening = Replaying::default().for_step(case, None, slot.is_some());
    let began_at = session.host.now();
    let (opening, opened) = open(session, start, Mode::Replay(Box::new(opening))).await;
    let results = Results::new(session, slot, steps, opening);
    let replayed = async {
        take_reviews(session, &results, None, began_at).await?;
        opened.map_err(|failure| (None, failure))?;
        visited.insert(session.last_url.borrow().clone());
        run_steps(session, case, slot.is_some(), &results, visited).await?;
        let (began_at, judged) = (session.host.now(), session.judge_again(drop).await);
        take_reviews(session, &results, None, began_at).await?;
        match judged {
            Ok(()) => Ok(()),
            Err(failure) => Err((None, session.root_cause(failure, began_at).await)),
        }
    };
    let replayed = replayed.await;
    results.send_withheld_repairs(None);
    match replayed {
        Ok(()) => {
            session.begin_holding_for(&[]).await;
            results.send_learnt();
            Verdict::Passed
        }
        Err((index, mut failure)) => {
            if index.is_none() && failure.kind == FailureKind::Regression {
                failure.opening = Some(Box::new(results.opening()));
            }
            Verdict::Failed {
                step: index.map(|index| index as u32),
                failure: session.redact_failure(failure),
            }
        }
    }
}

/// The index of the step that failed, unless it was the opening.
type StepFailure = (Option<usize>, Failure);

async fn run_steps<H: Host>(
    session: &Session<'_, H>,
    case: &CaseJob,
    is_reported: bool,
    results: &Results<'_, H>,
    visited: &mut BTreeSet<String>,
) -> Result<(), StepFailure> {
    let (mut replaying, mut last_report) = (Replaying::default(), None);
    for (index, step) in case.steps.iter().enumerate() {
        if step.disabled {
            OptionFuture::from(last_report.take()).await;
            replaying.skip(index, step);
            results.add_skipped(index);
            continue;
        }
        let began_at = session.host.now();
        session.answered_by.take();
        let mode = Mode::Replay(Box::new(replaying.clone().for_step(case, Some(index), is_reported)));
        let (_, (trace, result)) =
            join(OptionFuture::from(last_report.take()), run_step(session, step, mode)).await;
        visited.insert(session.last_url.borrow().clone());
        let review = take_reviews(session, results, Some(index), began_at).await?;
        let next_recorded = case.steps[index + 1..].iter().find(|next| !next.context.url.is_empty());
        replaying = after(replaying, step, &trace, next_recorded);
        let failure = result
            .and_then(|()| session.require_proof(index))
            .err()
            .map(|failure| session.redact_failure(failure));
        last_report = results.add(index, (trace, review), failure.clone(), began_at);
        if let Some(failure) = failure {
            OptionFuture::from(last_report).await;
            return Err((Some(index), failure));
        }
    }
    session.screenshots.hurry();
    OptionFuture::from(last_report).await;
    Ok(())
}

/// Gives the review of the step at `current`. Those of earlier steps revise their results, and may fail them.
async fn take_reviews<H: Host>(
    session: &Session<'_, H>,
    results: &Results<'_, H>,
    current: Option<usize>,
    began_at: Millis,
) -> Result<Option<Review>, StepFailure> {
    let mut reviews = session.judging.borrow_mut().take_reviews();
    let own = reviews.pop_if(|review| current.is_some() && review.index == current);
    for mut review in reviews {
        if let Some(failure) = review.failure.take() {
            review.failure = Some(session.root_cause(failure, began_at).await);
        }
        let failure = review.failure.clone().map(|failure| (review.index, failure));
        results.revise(review).await;
        failure.map_or(Ok(()), Err)?;
    }
    Ok(own)
}

impl Replaying {
    /// For the step at `index`, or for the opening. Only a case that is reported can learn, or be green.
    fn for_step(self, case: &CaseJob, index: Option<usize>, is_reported: bool) -> Self {
        let mut expected = Expectation::of_replay(&case.steps, index);
        expected.is_last &= is_reported;
        let rejected = case.rejected_repairs.iter().filter(|each| Some(each.step as usize) == index);
        Self {
            learns: is_reported && expected.recorded.is_none(),
            expected,
            rejected: rejected.cloned().collect(),
            ..self
        }
    }

    fn skip(&mut self, index: usize, step: &Step) {
        // A navigation's context is the page that it led to, which says nothing of the one it left.
        let is_navigation = matches!(step.action, Action::Navigate { .. });
        if step.effects.moves() || is_navigation {
            let left = if is_navigation { "" } else { &step.context.url };
            self.skipped_move.get_or_insert_with(|| (index, left.to_owned()));
        }
    }
}

/// If a step led elsewhere at recording and has not now, the page that it stayed on may hold a look-alike of the
/// next step's element.
fn after(before: Replaying, step: &Step, trace: &Trace, next: Option<&Step>) -> Replaying {
    let changed_page = step.effects.opens_tab
        || step.effects.closes_tab
        || next.is_some_and(|next| page_of(next) != page_of(step));
    let stayed = step.effects.moves() && changed_page && !trace.effects.moves();
    let left_behind = match &trace.acted_in {
        Some(acted_in) => stayed.then(|| acted_in.clone()),
        None => before.left_behind.filter(|_| !trace.effects.moves()),
    };
    Replaying {
        healed_before: before.healed_before || trace.repairs.iter().any(Option::is_some),
        left_behind,
        // A step that was added by hand has no recorded page to vouch for.
        skipped_move: before.skipped_move.filter(|_| step.context.url.is_empty()),
        ..Replaying::default()
    }
}

/// A step's URL without its query, and without its fragment unless that is a route.
fn page_of(step: &Step) -> (&str, Option<&str>) {
    let (address, fragment) = step.context.url.split_once('#').unwrap_or((&step.context.url, ""));
    let without_query = |part| str::split(part, '?').next().unwrap_or_default();
    (without_query(address), fragment.starts_with(['/', '!']).then(|| without_query(fragment)))
}

pub async fn prepare_login<H: Host>(
    session: &Session<'_, H>,
    preparation: Option<&LoginPreparation>,
) -> Result<(), Failure> {
    let Some(LoginPreparation { check, login }) = preparation else { return Ok(()) };
    let began_at = session.host.now();
    let is_app_saying_no = |verdict: &Verdict| matches!(verdict, Verdict::Failed { failure, .. } if !failure.kind.blames_the_runner());
    let verdict = match replay_case(session, check, None).await {
        Verdict::Passed => Verdict::Skipped { reason: "The browser was signed in already.".into() },
        verdict if is_app_saying_no(&verdict) => match replay_case(session, login, Some(Slot::Login)).await {
            Verdict::Passed => still_signed_out(replay_case(session, check, None).await),
            failed => failed,
        },
        Verdict::Failed { failure, .. } => Verdict::Failed { step: None, failure },
        skipped => skipped,
    };
    session.report_verdict(Slot::Login, verdict.clone(), began_at);
    match verdict {
        Verdict::Failed { failure, .. } => Err(failure),
        _ => Ok(()),
    }
}

fn still_signed_out(second_check: Verdict) -> Verdict {
    let Verdict::Failed { mut failure, .. } = second_check else { return second_check };
    if failure.kind != FailureKind::Stopped {
        failure.message =
            format!("The login case passed, but the browser is still not signed in. {}", failure.message);
    }
    Verdict::Failed { step: None, failure }
}
