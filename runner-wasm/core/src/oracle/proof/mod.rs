//! A repair is proved by what it does. From a healed step until the next write that the recording saw, the app's
//! requests are held, and a write is sent only if it is the recorded one.

use cuecast_protocol::{
    Action, Argument, Bypass, Effects, RequestOutcome, RequestRole, Scope, ScopeKind, Step, Target, Text,
    text,
};

use super::choices::{Choice, MAX_KEPT_CHOICES, is_same_field};
use super::wording::{any_among, words_of};

/// What the recording says of the steps from a healed one on.
pub struct RequestHold {
    healed: usize,
    /// The step that wrote next, or else the last whose outcome is known.
    last: usize,
    /// What a report calls those two steps.
    healed_number: Argument,
    last_number: Argument,
    writes: Vec<Awaited>,
    /// Every request of the case that is no write, or that a timer sends when it likes.
    background: Vec<RequestOutcome>,
    /// The reads that each step made itself, with its index.
    reads: Vec<(usize, RequestOutcome)>,
    /// The URL of the page that wrote.
    page: String,
    /// The steps whose new element has another name.
    renamed: Vec<usize>,
    /// What the element is called in a message, such as `button`.
    noun: Text,
    /// The step whose repair only the write can justify.
    on_trial: Option<usize>,
    /// That step has made a request that the recording saw, so it is following the recorded path.
    is_under_way: bool,
    pub refusal: Option<Text>,
}

struct Awaited {
    recorded: RequestOutcome,
    /// What tells apart the requests that were sent for it. A retry is the same one.
    sent: Vec<u64>,
}

/// A request that waits to be sent.
pub struct Held {
    pub outcome: RequestOutcome,
    /// As in `POST /tickets/7/close`, masked.
    pub shown: String,
    pub choices: Vec<Choice>,
    pub identity: u64,
    /// The URL of the document that made it.
    pub page: String,
    /// It began before the input had been handled.
    pub is_immediate: bool,
    /// It may be a report about the page, which the app does not depend on.
    pub may_be_analytics: bool,
}

/// How far a repair has gone from the recorded element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    SameName,
    Renamed,
    /// The repair stands only if the recorded write follows.
    OnTrial,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    Proved,
    /// Nothing spoke against the repairs.
    Unopposed,
    /// A repair that needs a proof has got none.
    Unproved,
    Refuted,
}

/// The last step whose requests are held after a repair of step `index`. `None` if that step has no recorded outcome.
fn horizon(steps: &[Step], index: usize) -> Option<usize> {
    let mut last = None;
    for (at, step) in steps.iter().enumerate().skip(index).filter(|(_, step)| acts(step)) {
        if step.effects.outcome.is_none() {
            break;
        }
        last = Some(at);
        if writes(step).next().is_some() {
            break;
        }
    }
    last
}

fn acts(step: &Step) -> bool {
    !step.disabled && step.action.sends_input()
}

fn requests_of(step: &Step) -> impl Iterator<Item = &RequestOutcome> {
    step.effects.outcome.iter().flat_map(|outcome| &outcome.requests)
}

fn writes(step: &Step) -> impl Iterator<Item = &RequestOutcome> {
    requests_of(step).filter(|request| request.role == RequestRole::Write)
}

/// Whether a write can show that a repair of step `index` does what the step did. `bypass` is the page's present one.
pub fn can_prove(steps: &[Step], index: usize, bypass: Option<Bypass>) -> bool {
    let Some(last) = horizon(steps, index).filter(|last| writes(&steps[*last]).next().is_some()) else {
        return false;
    };
    let bypass_of = |step: &Step| step.effects.outcome.as_ref().and_then(|outcome| outcome.bypass);
    // A new tab's first request is sent before the runner is told of the tab.
    let escapes =
        |step: &Step| step.effects.opens_tab || step.ignore_outcome || bypass_of(step) == Some(Bypass::Used);
    let step = &steps[index];
    matches!(step.action, Action::Click { .. } | Action::Press { .. })
        && !steps[index..=last].iter().any(escapes)
        && (bypass.is_none() || bypass_of(step).is_some())
        && (last == index || leads_on(step, &steps[index + 1..]))
}

/// A button that opens the page or dialog of the next step is proved with it. One that only sets a value for a later
/// write is not, since that write would look the same with another value.
fn leads_on(step: &Step, later: &[Step]) -> bool {
    let layer = |step: &Step| {
        let Target::Locator(locator) = step.action.targets().into_iter().next()? else { return None };
        locator
            .element
            .scopes
            .iter()
            .find(|scope| matches!(scope.kind, ScopeKind::Dialog | ScopeKind::Popup))
            .cloned()
    };
    let next = later.iter().find(|next| acts(next)).and_then(layer);
    let is_dialog =
        |layer: &Option<Scope>| layer.as_ref().is_some_and(|layer| layer.kind == ScopeKind::Dialog);
    let opens = next.is_some() && (layer(step).is_none() || (is_dialog(&next) && !is_dialog(&layer(step))));
    step.effects.moves() || opens
}

impl RequestHold {
    pub fn new(opening: &Effects, steps: &[Step], healed: usize, noun: Text) -> Option<Self> {
        let last = horizon(steps, healed)?;
        let outcomes = opening.outcome.iter().chain(steps.iter().flat_map(|step| &step.effects.outcome));
        let requests = outcomes.flat_map(|outcome| &outcome.requests);
        let own_reads = |at: usize| {
            let reads = requests_of(&steps[at])
                .filter(|each| matches!(each.role, RequestRole::Read | RequestRole::Page));
            reads.map(move |read| (at, read.clone()))
        };
        Some(Self {
            healed,
            last,
            healed_number: steps[healed].number(healed),
            last_number: steps[last].number(last),
            writes: writes(&steps[last])
                .map(|write| Awaited { recorded: write.clone(), sent: Vec::new() })
                .collect(),
            background: requests
                .filter(|each| each.role != RequestRole::Write || each.delayed)
                .cloned()
                .collect(),
            reads: (healed..=last).flat_map(own_reads).collect(),
            renamed: Vec::new(),
            page: steps[last].context.url.clone(),
            noun,
            on_trial: None,
            is_under_way: false,
            refusal: None,
        })
    }

    pub fn covers(&self, step: usize) -> bool {
        (self.healed..=self.last).contains(&step)
    }

    pub fn add_repair(&mut self, step: usize, change: Change) {
        self.renamed.extend((change != Change::SameName).then_some(step));
        if change == Change::OnTrial {
            (self.on_trial, self.is_under_way) = (Some(step), false);
        }
    }

    /// Whether `request`, made during `step`, may be sent.
    pub fn admits(&mut self, step: usize, request: &Held) -> bool {
        let Held { outcome, may_be_analytics, is_immediate, .. } = request;
        // Once the recorded write has been sent, a repair that its wording justified needs no more holding.
        let is_done =
            self.on_trial.is_none() && self.is_proved() && !is_immediate && outcome.method != "DELETE";
        if self.refusal.is_none() && (is_done || step > self.last) {
            return true;
        }
        let is_recorded_call = self.writes.iter().any(|each| self.is_same_call(&each.recorded, request));
        let is_write = is_recorded_call || (outcome.role == RequestRole::Write && !renews_session(outcome));
        if is_write && self.refusal.is_some() {
            return false;
        }
        if is_write && (self.take_as_recorded(step, request) || self.was_a_link(step, outcome)) {
            self.is_under_way = true;
            return true;
        }
        let is_known = |known: &&RequestOutcome| {
            known.is_same_call(outcome) && (known.role != RequestRole::Write || outcome.delayed)
        };
        if let Some(known) = self.background.iter().find(is_known).filter(|_| !is_recorded_call) {
            self.is_under_way |= known.role == RequestRole::Page;
            return true;
        }
        let is_suspect = is_write || self.may_be_the_action(step, outcome);
        // Analytics, and a timer's read, are no reason to fail, and not worth the risk of sending either.
        if is_suspect && !may_be_analytics && (is_write || !outcome.delayed) && self.refusal.is_none() {
            self.refusal = Some(self.explain(step, request));
        }
        !is_suspect && (outcome.role != RequestRole::Beacon || outcome.method == "GET")
    }

    fn reads_of(&self, step: usize) -> impl Iterator<Item = &RequestOutcome> {
        self.reads.iter().filter(move |(at, _)| *at == step).map(|(_, read)| read)
    }

    /// Frameworks turn links that change data, such as "Log out", into forms that post to the same path.
    fn was_a_link(&self, step: usize, write: &RequestOutcome) -> bool {
        let names_action = !write.path.trim_end_matches('/').ends_with('*');
        let is_same_path = |read: &RequestOutcome| read.method == "GET" && read.path == write.path;
        write.method == "POST"
            && names_action
            && !self.renamed.contains(&step)
            && self.reads_of(step).next().is_some_and(is_same_path)
    }

    /// A link or a `GET` may change data too. So a button on trial may not begin with one that is new, and no healed
    /// one may ask for `/tickets/7/purge` where the recording asked for `/tickets/7/close`.
    fn may_be_the_action(&self, step: usize, request: &RequestOutcome) -> bool {
        let record_of = |each: &'_ RequestOutcome| {
            let (record, _) = each.path.trim_end_matches('/').rsplit_once('/')?;
            record.ends_with('*').then(|| record.to_owned())
        };
        let stands_for =
            |read: &RequestOutcome| record_of(read).is_some() && record_of(read) == record_of(request);
        let replaces_read = step == self.healed && !request.delayed && self.reads_of(step).any(stands_for);
        let is_first_move = !self.is_under_way && request.role.is_the_steps_own() && !renews_session(request);
        is_first_move && (self.on_trial == Some(step) || replaces_read)
    }

    /// An id without digits is recognised by being in its page's URL. A changed API version is accepted only if no
    /// repair is on trial.
    fn is_same_call(&self, recorded: &RequestOutcome, Held { outcome: sent, page, .. }: &Held) -> bool {
        let is_in =
            |url: &str, segment: &str| url.split(['/', '?', '&', '=', '#']).any(|part| part == segment);
        let is_version =
            |segment: &str| segment.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
        let is_alike = |(old, new): (&str, &str)| {
            old == new
                || (is_in(&self.page, old)
                    && is_in(page, new)
                    && !is_in(page, old)
                    && !is_in(&self.page, new)
                    && !page.ends_with(&sent.path))
                || (self.on_trial.is_none() && is_version(old) && is_version(new))
        };
        let (old, new) = (recorded.path.split('/'), sent.path.split('/'));
        (&recorded.method, &recorded.operation) == (&sent.method, &sent.operation)
            && old.clone().count() == new.clone().count()
            && old.zip(new).all(is_alike)
    }

    fn take_as_recorded(&mut self, step: usize, request: &Held) -> bool {
        let fits = |Awaited { recorded, sent }: &Awaited| {
            let has_room = sent.len() <= recorded.more.into() || sent.contains(&request.identity);
            self.is_same_call(recorded, request)
                && (step == self.last || recorded.delayed)
                && other_choice(recorded, request).is_none()
                && (self.on_trial.is_none() || (has_room && has_same_fields(recorded, request)))
        };
        let Some(index) = self.writes.iter().position(fits) else { return false };
        let sent = &mut self.writes[index].sent;
        sent.extend((!sent.contains(&request.identity)).then_some(request.identity));
        true
    }

    /// A write that a timer sent may come in any step, so it is needed only where there is no other.
    fn is_proved(&self) -> bool {
        let is_sent = |each: &Awaited| !each.sent.is_empty();
        self.writes.iter().any(is_sent)
            && self.writes.iter().all(|each| is_sent(each) || each.recorded.delayed)
    }

    fn explain(&self, step: usize, request: &Held) -> Text {
        let shown = &request.shown;
        let same_call = self.writes.iter().find(|each| self.is_same_call(&each.recorded, request));
        let difference = match same_call.or(self.writes.first()) {
            Some(Awaited { recorded, .. }) if step != self.last => {
                text!(
                    "proof-too-early",
                    request = shown,
                    recorded = recorded,
                    step = self.last_number.clone()
                )
            }
            Some(Awaited { recorded, sent }) if same_call.is_some() => {
                match other_choice(recorded, request) {
                    Some(Choice { name, value }) => {
                        text!("proof-other-choice", request = shown, choice = format!("{name}={value}"))
                    }
                    None if sent.is_empty() => text!("proof-other-fields", request = shown),
                    None => text!("proof-more-records", request = shown),
                }
            }
            Some(Awaited { recorded, .. }) => {
                text!(
                    "proof-other-request",
                    request = shown,
                    recorded = shortened(recorded, &request.outcome)
                )
            }
            None => text!("proof-no-write", request = shown),
        };
        match step == self.on_trial.unwrap_or(self.healed) {
            true => text!("proof-refuted", noun = &self.noun, request = difference),
            false => text!("proof-refuted-later", step = self.healed_number.clone(), request = difference),
        }
    }

    /// How the repairs stand once `step` is over. With no `step`, the case is.
    pub fn ruling(&self, step: Option<usize>) -> Option<Ruling> {
        Some(match () {
            () if self.refusal.is_some() => Ruling::Refuted,
            () if step.is_some_and(|step| step < self.last) => return None,
            () if self.is_proved() => Ruling::Proved,
            () if self.on_trial.is_some() => Ruling::Unproved,
            () => Ruling::Unopposed,
        })
    }

    pub fn lack_of_proof(&self) -> Text {
        let awaited = self.writes.iter().filter(|each| each.sent.is_empty()).map(|each| &each.recorded);
        text!("proof-missing", noun = &self.noun, requests = Text::join("join-and", awaited))
    }
}

/// A deciding field that said something else at recording.
fn other_choice<'r>(recorded: &RequestOutcome, request: &'r Held) -> Option<&'r Choice> {
    request.choices.iter().filter(|choice| !choice.value.is_empty()).find(|choice| {
        let (digest, bare) =
            (choice.digest(), Choice { name: choice.name.clone(), value: String::new() }.digest());
        !recorded.choices.contains(&digest)
            && recorded.choices.iter().any(|each| is_same_field(*each, digest) && *each != bare)
    })
}

/// It lacks no recorded field, and has no new one that decides anything.
fn has_same_fields(recorded: &RequestOutcome, request: &Held) -> bool {
    let digests: Vec<_> = request.choices.iter().map(Choice::digest).collect();
    let is_among = |digest: u32, all: &[u32]| all.iter().any(|each| is_same_field(*each, digest));
    let mut deciding = request
        .choices
        .iter()
        .take(MAX_KEPT_CHOICES)
        .filter(|choice| !matches!(&*choice.value, "" | "false"));
    (recorded.more > 0 || recorded.choices.iter().all(|choice| is_among(*choice, &digests)))
        && deciding.all(|choice| is_among(choice.digest(), &recorded.choices))
}

/// An app asks for a new access token whenever its last has run out.
fn renews_session(request: &RequestOutcome) -> bool {
    let words = words_of(&request.path);
    request.method == "POST"
        && words.last().is_some_and(|last| last == "token")
        && any_among(&words, "oauth auth connect openid")
}

/// `…/close`, where only the end of the path differs.
fn shortened(recorded: &RequestOutcome, sent: &RequestOutcome) -> String {
    match recorded.path.rsplit_once('/').zip(sent.path.rsplit_once('/')) {
        Some(((start, end), (other, other_end)))
            if recorded.method == sent.method && start == other && end != other_end && !start.is_empty() =>
        {
            format!("…/{end}")
        }
        _ => recorded.to_string(),
    }
}

#[cfg(test)]
mod tests;
