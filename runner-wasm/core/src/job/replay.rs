//! Replays a stored case, step by step.

use std::collections::{BTreeMap, BTreeSet};

use cuecast_protocol::{
    Action, CaseJob, Effects, Failure, FailureKind, LoginPreparation, Secret, Slot, Step, Template, Verdict,
};
use futures::future::{OptionFuture, join};

use crate::executor::{Mode, Replaying, Trace, run_step};
use crate::host::Host;
use crate::session::Session;

/// Where a case or a recording begins.
pub struct Start<'a> {
    pub base_url: &'a str,
    pub start_url: &'a str,
    pub incognito: bool,
    pub variables: &'a BTreeMap<String, String>,
    pub secrets: &'a [Secret],
    /// What opening it set off at recording.
    pub recorded: Effects,
}

/// Opens the start URL in a fresh tab, and gives what that set off.
pub async fn open<H: Host>(
    session: &Session<'_, H>,
    start: Start<'_>,
    mode: Mode,
) -> Result<Effects, Failure> {
    session.values.borrow_mut().begin_case(start.variables.clone(), start.secrets.to_vec());
    session.base_url.replace(start.base_url.to_owned());
    session.prepare_window(start.incognito).await?;
    let opening =
        Step { effects: start.recorded, ..Action::Navigate { url: Template::new(start.start_url) }.into() };
    let (trace, result) = run_step(session, &opening, mode).await;
    result.map(|()| trace.effects)
}

/// With no `slot`, its steps are not reported.
pub async fn replay_case<H: Host>(session: &Session<'_, H>, case: &CaseJob, slot: Option<Slot>) -> Verdict {
    let mut visited = BTreeSet::new();
    session.mapper.begin_case();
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
    let requests = case.steps.first().map(|first| first.effects.opening_requests.clone()).unwrap_or_default();
    let CaseJob { base_url, start_url, incognito, variables, secrets, .. } = case;
    let start = Start {
        base_url,
        start_url,
        incognito: *incognito,
        variables,
        secrets,
        recorded: Effects { requests, ..Effects::default() },
    };
    if let Err(failure) = open(session, start, Mode::Replay(Replaying::default())).await {
        return Verdict::Failed { step: None, failure: session.redact_failure(failure) };
    }
    visited.insert(session.last_url.borrow().clone());
    let (mut replaying, mut learnt) = (Replaying::default(), Vec::new());
    let mut last_report = None;
    for (index, step) in case.steps.iter().enumerate() {
        if step.disabled {
            OptionFuture::from(last_report.take()).await;
            if step.effects.moves() || matches!(step.action, Action::Navigate { .. }) {
                // A navigation's context is the page that it led to, which says nothing of the one it left.
                let left =
                    if matches!(step.action, Action::Navigate { .. }) { "" } else { &step.context.url };
                replaying.skipped_move.get_or_insert_with(|| (index, left.to_owned()));
            }
            slot.into_iter().for_each(|slot| session.report_skipped_step(slot, index));
            continue;
        }
        let began_at = session.host.now();
        session.answered_by.take();
        replaying.rejected =
            case.rejected_repairs.iter().filter(|each| each.step as usize == index).cloned().collect();
        let running = run_step(session, step, Mode::Replay(replaying.clone()));
        let (_, (mut trace, result)) = join(OptionFuture::from(last_report.take()), running).await;
        visited.insert(session.last_url.borrow().clone());
        let next_recorded = case.steps[index + 1..].iter().find(|next| !next.context.url.is_empty());
        replaying = after(replaying, step, &trace, next_recorded);
        let failure = result.err().map(|failure| session.redact_failure(failure));
        if let Some(slot) = slot {
            learnt.extend(session.learn(slot, index, step, &mut trace));
            last_report = Some(session.report_step(slot, index, trace, failure.clone(), began_at));
        }
        if let Some(failure) = failure {
            OptionFuture::from(last_report).await;
            return Verdict::Failed { step: Some(index as u32), failure };
        }
    }
    session.camera.hurry();
    OptionFuture::from(last_report).await;
    slot.into_iter().for_each(|slot| session.report_learnt(slot, std::mem::take(&mut learnt)));
    Verdict::Passed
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
        rejected: Vec::new(),
    }
}

/// A step's address without its query, and without its fragment unless that is a route.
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
