//! Listing, setting and deleting the secrets of a case or an environment.

use cuecast_protocol::template::is_name;
use cuecast_protocol::{CaseId, PlainSecret, Secret};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Cases;
use super::credentials::origin_of;
use crate::accounts::audit::AuditAction;
use crate::accounts::{Caller, Role, Scope};
use crate::db::Tx;
use crate::ids::{EnvironmentId, ProjectId};
use crate::projects::store::{self, awaited_names, stop_awaiting};
use crate::projects::urls::{checked_origin, checked_origins};
use crate::text::text;
use crate::{Error, Result};

const MAX_VALUE_BYTES: usize = 64 << 10;

pub(crate) enum Owner {
    Case(CaseId),
    Environment(EnvironmentId),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SecretDraft {
    #[schemars(with = "String", extend("format" = "password"))]
    pub value: PlainSecret,
    /// Where a new secret may be typed. By default, the origin of its owner's base URL.
    pub origin: Option<String>,
}

/// All that can be read of a secret.
#[derive(Serialize, JsonSchema)]
pub(crate) struct SecretLabel {
    pub name: String,
    pub origins: Vec<String>,
}

impl Owner {
    fn id(&self) -> &str {
        match self {
            Self::Case(id) => id.as_str(),
            Self::Environment(id) => id.as_str(),
        }
    }

    /// A job gets a case's secrets and an environment's together, so no name may be on both sides.
    pub(crate) async fn check_name(&self, tx: &mut Tx, project: &ProjectId, name: &str) -> Result<()> {
        if !is_name(name) {
            return Err(Error::invalid("name", text!("must-be-plain-name")));
        }
        let kind = match self {
            Self::Environment(_) if name.bytes().all(|byte| byte.is_ascii_digit()) => {
                return Err(Error::invalid("name", text!("must-not-be-number")));
            }
            Self::Environment(_) => "case",
            Self::Case(_) => "environment",
        };
        let rival = store::secret_holder(tx, project, kind, name).await?;
        rival.map_or(Ok(()), |rival| {
            Err(Error::Conflict(text!("secret-name-taken", kind = kind, name = rival)))
        })
    }
}

impl Cases {
    pub(crate) async fn list_secrets(&self, caller: &Caller, owner: &Owner) -> Result<Vec<SecretLabel>> {
        self.secret_owner(caller, Scope::TestRead, owner).await?;
        let sealed = store::secrets(self.db().reader(), owner.id()).await?;
        Ok(sealed
            .into_iter()
            .map(|secret| SecretLabel { name: secret.name, origins: secret.origins.0 })
            .collect())
    }

    /// The names of those that an imported export refers to, and that have no value yet.
    pub(crate) async fn awaited_secrets(&self, caller: &Caller, owner: &Owner) -> Result<Vec<String>> {
        self.secret_owner(caller, Scope::TestRead, owner).await?;
        awaited_names(self.db().reader(), owner.id()).await
    }

    /// A secret that is replaced keeps its origins.
    pub(crate) async fn set_secret(
        &self,
        caller: &Caller,
        owner: &Owner,
        name: &str,
        draft: SecretDraft,
    ) -> Result<()> {
        let (project, base_url) = self.secret_owner(caller, Scope::TestWrite, owner).await?;
        check_value(&draft.value)?;
        let origin = draft.origin.map(|origin| checked_origin("origin", &origin)).transpose()?;
        let mut tx = self.db().begin().await?;
        owner.check_name(&mut tx, &project, name).await?;
        let old =
            self.projects.open_secrets(&mut *tx, owner.id()).await?.into_iter().find(|old| old.name == name);
        // A file may name any origins, and only an admin may give a secret several.
        let awaited = stop_awaiting(&mut tx, owner.id(), name).await?.filter(|origins| !origins.is_empty());
        let awaited =
            awaited.filter(|_| origin.is_none() && caller.authorise(Role::Admin, Some(&project)).is_ok());
        let origins = match (old, origin) {
            (Some(old), Some(origin)) if !old.origins.contains(&origin) => {
                return Err(Error::invalid("origin", text!("secret-lacks-origin")));
            }
            (Some(old), _) => old.origins,
            (None, _) if awaited.is_some() => awaited.unwrap_or_default(),
            (None, origin) => {
                let own = || origin_of(&base_url?);
                vec![origin.or_else(own).ok_or_else(|| Error::invalid("origin", text!("origin-required")))?]
            }
        };
        let secret = Secret { name: name.to_owned(), value: draft.value, origins };
        self.projects.save_secrets(&mut tx, caller, owner.id(), &[secret]).await?;
        Ok(tx.commit().await?)
    }

    pub(crate) async fn set_secret_origins(
        &self,
        caller: &Caller,
        owner: &Owner,
        name: &str,
        origins: &[String],
    ) -> Result<()> {
        let (project, _) = self.secret_owner(caller, Scope::TestWrite, owner).await?;
        caller.authorise(Role::Admin, Some(&project))?;
        let origins = checked_origins(origins)?;
        let mut tx = self.db().begin().await?;
        let all = self.projects.open_secrets_and_columns(&mut *tx, owner.id()).await?;
        let old = all.into_iter().find(|old| old.name == name);
        let secret = Secret { origins, ..old.ok_or_else(|| Error::unknown("secret"))? };
        let change = AuditAction::SecretOriginsSet.of(owner.id(), name).with_origins(&secret.origins);
        self.accounts.audit(&mut tx, caller, change).await?;
        self.projects.seal_secrets(&mut tx, &caller.org, owner.id(), &[secret]).await?;
        Ok(tx.commit().await?)
    }

    pub(crate) async fn delete_secret(&self, caller: &Caller, owner: &Owner, name: &str) -> Result<()> {
        self.secret_owner(caller, Scope::TestWrite, owner).await?;
        let mut tx = self.db().begin().await?;
        if !store::delete_secret(&mut tx, owner.id(), name).await? {
            return Err(Error::unknown("secret"));
        }
        self.accounts.audit(&mut tx, caller, AuditAction::SecretDeleted.of(owner.id(), name)).await?;
        Ok(tx.commit().await?)
    }

    /// The owner's project and base URL.
    async fn secret_owner(
        &self,
        caller: &Caller,
        scope: Scope,
        owner: &Owner,
    ) -> Result<(ProjectId, Option<String>)> {
        match owner {
            Owner::Case(id) => {
                self.case(caller, scope, id).await.map(|it| (it.project_id, Some(it.script.0.base_url)))
            }
            Owner::Environment(id) => {
                self.projects.environment(caller, scope, id).await.map(|it| (it.project_id, it.base_url))
            }
        }
    }
}

pub(crate) fn check_value(value: &PlainSecret) -> Result<()> {
    if !(1..=MAX_VALUE_BYTES).contains(&value.expose().len()) {
        return Err(Error::invalid("value", text!("must-be-some-bytes", most = MAX_VALUE_BYTES)));
    }
    Ok(())
}
