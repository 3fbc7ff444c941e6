//! Which runner may take a new job. A claim applies the same rules when one asks for it.

use cuecast_protocol::RunnerId;
use cuecast_protocol::runner::Takes;

use super::store::runners::Runner;
use super::{Queue, store};
use crate::accounts::Caller;
use crate::db::Tx;
use crate::ids::ProjectId;
use crate::text::text;
use crate::{Error, Result};

const MAX_LISTED: usize = 20;

/// Where a job is to go.
pub(crate) struct Route {
    pub project: ProjectId,
    pub runner: Option<RunnerId>,
    /// Names a reserved runner, in place of `runner`.
    pub reservation: Option<String>,
    pub on_loopback: bool,
}

impl Runner {
    fn serves(&self, job: &Route) -> bool {
        self.project_ids.as_ref().is_none_or(|range| range.0.contains(&job.project))
    }

    fn is_able(&self, job: &Route, caller: &Caller) -> bool {
        self.online && self.serves(job) && self.accepts(caller)
    }

    fn belongs_to(&self, caller: &Caller) -> bool {
        self.owner_id.as_ref() == Some(&caller.user)
    }

    /// Whether it would take a job of the caller's that names it.
    pub(crate) fn accepts(&self, caller: &Caller) -> bool {
        self.takes == Takes::All || self.takes == Takes::Own && self.belongs_to(caller)
    }
}

/// The runner to pin the job to, or `None` if any may take it.
fn choose(runners: &[Runner], job: &Route, caller: &Caller) -> Result<Option<RunnerId>> {
    let is_able = |runner: &&Runner| runner.is_able(job, caller);
    let able: Vec<_> = runners.iter().filter(is_able).collect();
    let wanted = job.runner.as_ref().or(caller.default_runner.as_ref());
    if let Some(runner) = runners.iter().find(|runner| runner.outdated && Some(&runner.id) == wanted) {
        return Err(outdated(&[runner]));
    }
    if able.is_empty() {
        return Err(none_able(runners, job, caller));
    }
    let Some(wanted) = wanted else {
        return own_browser(&able, caller).map_or_else(|| unnamed(&able, job, caller), |own| Ok(Some(own)));
    };
    let problem = match runners.iter().find(|runner| runner.id == *wanted) {
        None => "unknown",
        Some(runner) if !runner.serves(job) => "elsewhere",
        Some(runner) if !runner.online => "offline",
        Some(runner) if runner.takes == Takes::None => "closed",
        Some(runner) if !runner.accepts(caller) => "private",
        Some(runner) => return Ok(Some(runner.id.clone())),
    };
    let who = if job.runner.is_some() { "named" } else { "default" };
    Err(Error::Conflict(text!("runner-unable", who = who, problem = problem, able = listed(&able))))
}

fn none_able(runners: &[Runner], job: &Route, caller: &Caller) -> Error {
    let lacks_only_update = |runner: &&Runner| {
        runner.outdated && runner.connected && runner.serves(job) && runner.accepts(caller)
    };
    match &runners.iter().filter(lacks_only_update).collect::<Vec<_>>()[..] {
        [] => Error::Conflict(text!("runner-none-online")),
        runners => outdated(runners),
    }
}

fn outdated(runners: &[&Runner]) -> Error {
    Error::Conflict(text!("runner-outdated", count = runners.len(), runners = listed(runners)))
}

/// It need not be online yet: its browser may still be starting, and the sweeper ends the job if that never comes.
fn reserved(runner: Option<Runner>, job: &Route) -> Result<RunnerId> {
    let problem = match runner {
        Some(runner) if runner.outdated => return Err(outdated(&[&runner])),
        Some(runner) if runner.serves(job) => return Ok(runner.id),
        Some(_) => "its runner's token is limited to other projects",
        None => "no runner of this organisation has it. Check that both tokens are of one organisation",
    };
    Err(Error::invalid("reservation", problem))
}

impl Queue {
    /// A few runners decide where a job goes. Only a refusal, which lists the others, needs them all.
    pub(crate) async fn route(&self, tx: &mut Tx, caller: &Caller, job: &Route) -> Result<Option<RunnerId>> {
        if let Some(reservation) = &job.reservation {
            let runner = store::runners::reserved(&mut **tx, &caller.org, reservation, self.now()).await?;
            return reserved(runner, job).map(Some);
        }
        let few = store::runners::deciding(&mut **tx, caller, job, self.now()).await?;
        if let Ok(pinned) = choose(&few, job, caller) {
            return Ok(pinned);
        }
        choose(&store::runners::all(&mut **tx, &caller.org, self.now()).await?, job, caller)
    }

    /// For work that only makes sense in front of the caller's eyes.
    pub(crate) async fn own_browser(&self, caller: &Caller) -> Result<RunnerId> {
        let runners = store::runners::all(self.db().reader(), &caller.org, self.now()).await?;
        // An outdated one is chosen too, so that routing refuses it with the reason.
        let connected: Vec<_> = runners.iter().filter(|runner| runner.connected).collect();
        own_browser(&connected, caller).ok_or_else(|| Error::Conflict(text!("hand-needs-own-browser")))
    }
}

/// The browser that a person is asking from, or else their only one.
fn own_browser(able: &[&Runner], caller: &Caller) -> Option<RunnerId> {
    let session = caller.session.as_ref()?;
    let own: Vec<_> = able.iter().filter(|runner| runner.belongs_to(caller)).collect();
    let this_one = own.iter().find(|runner| runner.session_hash.as_ref() == Some(session));
    this_one.or(own.first().filter(|_| own.len() == 1)).map(|runner| runner.id.clone())
}

/// Admins make tokens for colleagues and for CI, so a token's job never strays into its maker's browser.
fn unnamed(able: &[&Runner], job: &Route, caller: &Caller) -> Result<Option<RunnerId>> {
    let is_open = |runner: &&&Runner| runner.takes == Takes::All || caller.session.is_some();
    let problem = match able.iter().filter(is_open).collect::<Vec<_>>()[..] {
        [] => "runner-only-by-name",
        _ if !job.on_loopback => return Ok(None),
        // Pinned, so that a runner on another machine cannot come online and take it.
        [only] => return Ok(Some(only.id.clone())),
        _ => "runner-ambiguous",
    };
    Err(Error::Conflict(text!(problem, able = listed(able))))
}

fn listed(runners: &[&Runner]) -> String {
    let listed = runners.iter().take(MAX_LISTED).map(|runner| format!("{} ({})", runner.id, runner.name));
    listed.collect::<Vec<_>>().join(", ")
}
