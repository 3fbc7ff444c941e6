//! Which page of this run a clean-up step belongs on, when the steps before it have not led there.
//!
//! Its recorded URL may name the record that the recording made, so it is never opened as it is unless it names none.

use cuecast_protocol::{
    Action, CaseJob, Failure, FailureKind, PageUrl, RequestOutcome, RequestRole, ScopeKind, Section, Step,
    Target, Template, Text, text,
};

use super::history::{Arrival, History, is_navigation, is_page_step};
use crate::oracle::may_name_record;
use crate::urls;

/// The URL to open before the clean-up step at `index`.
pub(super) fn page_for(case: &CaseJob, history: &History, index: usize) -> Result<String, Failure> {
    let steps = up_to_first_write(&case.steps[index..]);
    let is_named = steps.iter().any(|step| names_record(step));
    let is_harmless = steps.iter().all(|step| !step.action.sends_input());
    if let Some(url) = reached_page(case, history, index) {
        return refuse_unnamed(case, &url, &steps).map(|()| url);
    }
    let recorded = &case.steps[index].context.url;
    let url = match recorded.is_empty() {
        true => Some(urls::resolve(&case.base_url, &case.start_url)),
        false => under_this_base(case, history, recorded).filter(|url| !has_ids(url)),
    };
    let is_visited = |url: &String| match recorded.is_empty() {
        true => history.visited.len() <= 1 && !case.steps[..index].iter().any(leaves_page),
        false => history.visited.contains(url),
    };
    url.filter(|url| is_named || is_harmless || is_visited(url))
        .ok_or_else(|| refusal(text!("cleanup-page-not-reached")))
}

/// "The last row" is the case's own record only if the case got as far as making it.
pub(super) fn refuse_order(step: &Step) -> Result<(), Failure> {
    let goes_by_order = |target: &&Target| matches!(target, Target::Query(query) if query.goes_by_order());
    match step.action.sends_input() && step.action.targets().iter().any(goes_by_order) && !names_record(step)
    {
        true => Err(refusal(text!("cleanup-goes-by-order"))),
        false => Ok(()),
    }
}

/// For a step that is about to act on `url`, in a tab that the case's own steps have not led there.
pub(super) fn refuse_unnamed_write(case: &CaseJob, url: &str, index: usize) -> Result<(), Failure> {
    let mut steps = vec![&case.steps[index]];
    let earlier = case.steps[Section::cleanup_start(&case.steps)..index].iter().rev();
    for step in earlier.filter(|step| !step.disabled && is_page_step(step)) {
        if writes(step).next().is_some() {
            break;
        }
        steps.push(step);
        if is_navigation(step) {
            break;
        }
    }
    refuse_unnamed(case, url, &steps)
}

/// A page that shows one record at a time under one URL may open on another. `steps` lead up to one write.
fn refuse_unnamed(case: &CaseJob, url: &str, steps: &[&Step]) -> Result<(), Failure> {
    let is_named = is_of_one_record(url) || steps.iter().any(|step| names_record(step));
    let is_in_doubt = |step: &&Step| writes(step).any(may_name_record) && !saves_the_cases_form(case, step);
    match !is_named && steps.iter().any(is_in_doubt) {
        true => Err(refusal(text!("cleanup-unnamed-record"))),
        false => Ok(()),
    }
}

/// It saves a form that the case's own steps saved just as its page opened, as when a setting is put back.
fn saves_the_cases_form(case: &CaseJob, step: &Step) -> bool {
    let own = &case.steps[..Section::cleanup_start(&case.steps)];
    let on_page = || own.iter().filter(|each| !each.disabled && each.context.url == step.context.url);
    let is_edit = |each: &Step| {
        matches!(
            each.action,
            Action::Fill { .. } | Action::Select { .. } | Action::Check { .. } | Action::Uncheck { .. }
        )
    };
    let first_other = on_page().find(|each| each.action.sends_input() && !is_edit(each));
    first_other.is_some_and(|saving| {
        let is_repeated = |write: &RequestOutcome| {
            writes(saving).any(|first| first.is_same_call(write) && first.choices == write.choices)
        };
        on_page().any(is_edit)
            && saving.action.targets() == step.action.targets()
            && writes(step).all(is_repeated)
    })
}

fn refusal(message: Text) -> Failure {
    Failure::new(FailureKind::Navigation, message)
}

/// Where this run was for the last step that was recorded on the same page.
fn reached_page(case: &CaseJob, history: &History, index: usize) -> Option<String> {
    let recorded = &case.steps[index].context.url;
    let recorded_page = PageUrl::parse(recorded)?;
    let mut arrivals =
        history.arrivals.iter().rev().filter(|(at, _)| case.steps[**at].context.url == *recorded);
    let (_, arrival) = arrivals.find(|(at, Arrival { url, is_confirmed })| {
        let is_alike = PageUrl::parse(url).is_some_and(|page| page.is_same_page_in_any_run(&recorded_page));
        // A step that looked for one of the case's own values and failed may have been on another record.
        *is_confirmed || (is_alike && !(has_ids(url) && has_references(&case.steps[**at])))
    })?;
    Some(arrival.url.clone())
}

/// The recording may have had another base URL, which shows in the pages that both have been on.
fn under_this_base(case: &CaseJob, history: &History, recorded: &str) -> Option<String> {
    let recorded_bases = history.arrivals.iter().filter_map(|(at, arrival)| {
        case.steps[*at].context.url.strip_suffix(arrival.url.strip_prefix(case.base_url.as_str())?)
    });
    let mut paths = recorded_bases.chain([case.base_url.as_str()]).map(|base| urls::relative(base, recorded));
    paths.find(|path| *path != recorded).map(|path| urls::resolve(&case.base_url, path))
}

/// The page steps that depend on the page of the first.
fn up_to_first_write(steps: &[Step]) -> Vec<&Step> {
    let page_steps = steps.iter().filter(|step| !step.disabled && is_page_step(step));
    let mut found: Vec<_> = page_steps.take_while(|step| !is_navigation(step)).collect();
    if let Some(first) = found.iter().position(|step| writes(step).next().is_some()) {
        found.truncate(first + 1);
    }
    found
}

pub(super) fn writes(step: &Step) -> impl Iterator<Item = &RequestOutcome> {
    let requests = step.effects.outcome.iter().flat_map(|outcome| &outcome.requests);
    requests.filter(|request| request.role == RequestRole::Write)
}

fn leaves_page(step: &Step) -> bool {
    !step.disabled && (is_navigation(step) || step.effects.moves())
}

/// Its path has an id, or a parameter is called one. Any other query may only choose a tab or a page of a list.
fn is_of_one_record(url: &str) -> bool {
    let is_id = |parameter: &str| {
        let name = parameter.split('=').next().unwrap_or_default();
        ["id", "uuid", "pk", "no"].contains(&name)
            || ["Id", "ID", "_id", "No", "_no"].iter().any(|end| name.ends_with(end))
    };
    PageUrl::parse(url).is_some_and(|page| page.without_ids().contains(&"*") || page.parameters().any(is_id))
}

/// A query may hold an id too.
fn has_ids(url: &str) -> bool {
    PageUrl::parse(url)
        .is_none_or(|page| page.without_ids().contains(&"*") || page.parameters().next().is_some())
}

fn has_references(step: &Step) -> bool {
    step.templates().iter().flat_map(Template::references).any(|reference| reference.secret().is_none())
}

/// It holds one of the case's values, or finds its element by the text of a row.
fn names_record(step: &Step) -> bool {
    let is_in_record = |target: &&Target| match target {
        Target::Locator(locator) => locator.element.scopes.iter().any(|scope| {
            matches!(scope.kind, ScopeKind::Row | ScopeKind::Item | ScopeKind::Card) && !scope.key.is_empty()
        }),
        Target::Query(query) => query.levels().iter().any(|level| level.has_text.is_some()),
        Target::Selectors(_) => false,
    };
    has_references(step) || step.action.targets().iter().any(is_in_record)
}
