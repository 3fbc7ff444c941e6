//! Which runners exist, and which of them are there now.

use std::sync::Arc;
use std::time::Duration;

use cuecast_protocol::RunnerId;
use cuecast_protocol::runner::{AskStanding, Check, Pair, Paired, Register, Registered, Standing, Takes};

use super::Queue;
use super::store::runners as store;
use super::store::runners::Runner;
use crate::accounts::audit::AuditAction;
use crate::accounts::{Caller, Need, Role, RunnerCaller, Scope};
use crate::context::Context;
use crate::db::wakeups::Topic;
use crate::db::{Tx, commit};
use crate::error::checked_name;
use crate::ids::{OrgId, derived_id};
use crate::status::Ending;
use crate::{Error, Result, Timestamp};

/// How long a runner counts as online between one request and the next.
pub(super) const ONLINE_GRACE: Duration = Duration::from_secs(5);
/// How long an outdated runner counts as connected. It registers again 15 s after each refusal.
const REFUSED_GRACE: Duration = Duration::from_secs(30);
const DROPPED_GRACE: Duration = Duration::from_secs(1);

const REVOKED: &str = "An admin revoked this runner.";

/// A runner's open poll. Dropped before [`Self::answered`], it means that the connection broke.
pub(super) struct Presence {
    context: Arc<Context>,
    runner: Option<RunnerId>,
    promised: Timestamp,
    is_stored: bool,
}

pub(super) fn unregistered() -> Error {
    Error::NotFound("This runner is not registered. Register again.".into())
}

/// A device gets the same id even after the server has forgotten it.
fn id_of(org: &OrgId, device: &Register) -> RunnerId {
    derived_id("runner", &format!("{org} {}", device.device_id))
}

fn checked_device(device: Register) -> Result<Register> {
    checked_name("device_id", &device.device_id)?;
    checked_name("version", &device.version)?;
    let ephemeral = device.ephemeral || device.reserved;
    Ok(Register { name: checked_name("name", &device.name)?, ephemeral, ..device })
}

impl Queue {
    /// An outdated runner is stored before it is refused, so that lists and refused runs can name it.
    pub(crate) async fn register_runner(
        &self,
        caller: &RunnerCaller,
        device: Register,
    ) -> Result<Registered> {
        let refusal = caller.check_protocol(device.protocol).err();
        let grace = match refusal {
            None => ONLINE_GRACE,
            Some(Error::RunnerOutdated(_)) => REFUSED_GRACE,
            Some(too_new) => return Err(too_new),
        };
        let device = checked_device(device)?;
        let mut tx = self.db().begin_for(&device.device_id).await?;
        let online_until = self.now() + grace;
        let runner_id = match caller.owner {
            Some(_) => store::refresh_browser(&mut tx, caller, &device, online_until).await?,
            None => {
                store::upsert(&mut tx, caller, &id_of(&caller.org, &device), &device, online_until).await?
            }
        };
        let runner_id = runner_id.ok_or_else(|| Error::Unauthenticated(REVOKED.into()))?;
        let standing = store::standing(&mut *tx, caller, &runner_id).await?;
        tx.commit().await?;
        let standing = standing.ok_or_else(unregistered)?;
        refusal.map_or_else(|| Ok(Registered { runner_id, server_id: self.id().to_owned(), standing }), Err)
    }

    /// The token was good, or there would be no `caller`.
    pub(crate) async fn check_runner(&self, caller: &RunnerCaller, check: &Check) -> Result<()> {
        match &check.device_id {
            Some(device) if store::is_revoked(self.db().reader(), &caller.org, device).await? => {
                Err(Error::Forbidden(REVOKED.into()))
            }
            _ => Ok(()),
        }
    }

    pub(crate) async fn pair_runner(&self, pair: Pair) -> Result<Paired> {
        let queue = self;
        let enrol = async move |tx: &mut Tx, browser: &RunnerCaller, email: &str, device| {
            queue.enrol_browser(tx, browser, email, device).await
        };
        self.accounts.pair_browser(pair, enrol).await
    }

    /// Makes a newly paired browser a runner, named for its owner. False if it was revoked.
    pub(crate) async fn enrol_browser(
        &self,
        tx: &mut Tx,
        caller: &RunnerCaller,
        email: &str,
        device: Register,
    ) -> Result<bool> {
        caller.check_protocol(device.protocol)?;
        let device = checked_device(device)?;
        let name = format!("{email} · {}", device.name);
        let device = Register { name, ephemeral: false, reserved: false, ..device };
        Ok(store::upsert(tx, caller, &id_of(&caller.org, &device), &device, self.now() + ONLINE_GRACE)
            .await?
            .is_some())
    }

    pub(crate) async fn runner_standing(&self, caller: &RunnerCaller, ask: &AskStanding) -> Result<Standing> {
        if let Some(takes) = ask.takes {
            if takes == Takes::Own && caller.owner.is_none() {
                return Err(Error::invalid(
                    "takes",
                    "a runner with a token has no owner. Choose all or none",
                ));
            }
            commit!(self.db(), |tx| store::set_takes(tx, caller, &ask.runner_id, takes))?;
            self.wakeups().announce(Topic::Runner(ask.runner_id.clone()).into());
        }
        store::standing(self.db().reader(), caller, &ask.runner_id).await?.ok_or_else(unregistered)
    }

    /// Those that serve a project which the caller reaches, naming no other project.
    pub(crate) async fn list_runners(&self, caller: &Caller) -> Result<Vec<Runner>> {
        caller.authorise(Scope::RunRead, None)?;
        let mut runners = store::all(self.db().reader(), &caller.org, self.now()).await?;
        for range in runners.iter_mut().filter_map(|runner| runner.project_ids.as_mut()) {
            range.0.retain(|project| caller.authorise(Scope::RunRead, Some(project)).is_ok());
        }
        runners.retain(|runner| runner.project_ids.as_ref().is_none_or(|range| !range.0.is_empty()));
        Ok(runners)
    }

    pub(crate) async fn runner(
        &self,
        caller: &Caller,
        need: impl Into<Need>,
        id: &RunnerId,
    ) -> Result<Runner> {
        caller.authorise(need, None)?;
        let runners = store::all(self.db().reader(), &caller.org, self.now()).await?;
        runners.into_iter().find(|runner| runner.id == *id).ok_or_else(|| Error::unknown("runner"))
    }

    pub(crate) async fn rename_runner(&self, caller: &Caller, id: &RunnerId, name: &str) -> Result<Runner> {
        let runner = self.runner(caller, Role::Admin, id).await?;
        let name = checked_name("name", name)?;
        commit!(self.db(), |tx| store::rename(tx, id, &name))?;
        Ok(Runner { name, ..runner })
    }

    /// Also cancels the job that it holds, and takes its lease away.
    pub(crate) async fn revoke_runner(&self, caller: &Caller, id: &RunnerId) -> Result<()> {
        let runner = self.runner(caller, Role::Admin, id).await?;
        let mut tx = self.db().begin().await?;
        store::revoke(&mut tx, id, self.now()).await?;
        self.accounts.audit(&mut tx, caller, AuditAction::RunnerRevoked.of(id, &runner.name)).await?;
        let held = super::store::leased_to(&mut *tx, id).await?;
        for job in &held {
            self.stop_job(&mut tx, &job.id, Ending::RunnerRevoked { by: caller.name.clone() }).await?;
            super::store::withdraw_lease(&mut tx, &job.id).await?;
            tx.announce(Topic::Task(job.task_id.clone()));
        }
        tx.announce(Topic::Runner(id.clone()));
        Ok(tx.commit().await?)
    }

    pub(super) fn presence(&self, runner: &RunnerId, wait: Duration) -> Presence {
        let promised = self.now() + wait + ONLINE_GRACE;
        Presence { context: self.context.clone(), runner: Some(runner.clone()), promised, is_stored: false }
    }
}

impl Presence {
    /// Only a runner that has to wait needs this: one that holds a lease is online by that.
    pub async fn store(&mut self, tx: &mut Tx, caller: &RunnerCaller) -> Result<()> {
        if let (Some(runner), false) = (&self.runner, std::mem::replace(&mut self.is_stored, true)) {
            store::set_online_until(tx, caller, runner, self.promised).await?;
        }
        Ok(())
    }

    pub fn is_stored(&self) -> bool {
        self.is_stored
    }

    pub fn answered(mut self) {
        self.runner = None;
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        let Some(runner) = self.runner.take().filter(|_| self.is_stored) else { return };
        let (context, promised) = (self.context.clone(), self.promised);
        let until = context.now() + DROPPED_GRACE;
        // If this fails, the runner merely looks online until its poll would have ended.
        tokio::spawn(async move {
            commit!(context.db(), for runner, |tx| store::cut_online_short(tx, &runner, promised, until))
        });
    }
}
