//! Secrets at rest. Their owner is a case, an environment, or a recording that is not saved yet.

use cuecast_protocol::Secret;

use super::Projects;
use super::store::{self, SealedSecret, stop_awaiting};
use crate::Result;
use crate::accounts::Caller;
use crate::accounts::audit::AuditAction;
use crate::db::{Json, Reader, Tx};
use crate::ids::OrgId;

/// Begins the name of the secret that holds a column of a case's rows. No step can refer to such a name.
pub(crate) const COLUMN_PREFIX: &str = "column:";

pub(crate) fn column_of(secret: &str) -> Option<&str> {
    secret.strip_prefix(COLUMN_PREFIX)
}

impl Projects {
    pub(crate) async fn save_secrets(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        owner: &str,
        secrets: &[Secret],
    ) -> Result<()> {
        for Secret { name, origins, .. } in secrets {
            self.accounts
                .audit(tx, caller, AuditAction::SecretSet.of(owner, name).with_origins(origins))
                .await?;
        }
        self.seal_secrets(tx, &caller.org, owner, secrets).await
    }

    pub(crate) async fn delete_secrets(&self, tx: &mut Tx, caller: &Caller, owner: &str) -> Result<()> {
        for name in store::secret_names(&mut **tx, owner).await? {
            self.accounts.audit(tx, caller, AuditAction::SecretDeleted.of(owner, &name)).await?;
        }
        store::delete_secrets(tx, owner).await.map(drop)
    }

    /// Leaves no audit event, which suits a recording's secrets until it is saved.
    pub(crate) async fn seal_secrets(
        &self,
        tx: &mut Tx,
        org: &OrgId,
        owner: &str,
        secrets: &[Secret],
    ) -> Result<()> {
        for Secret { name, value, origins } in secrets {
            let sealed_value = self.vault().seal(&place(owner, name, origins), value)?;
            let sealed = SealedSecret { name: name.clone(), sealed_value, origins: Json(origins.clone()) };
            store::put_secret(tx, org, owner, &sealed).await?;
            stop_awaiting(tx, owner, name).await?;
        }
        Ok(())
    }

    /// The plain text is for a lease, or for sealing again under a new owner.
    pub(crate) async fn open_secrets(&self, db: impl Reader<'_>, owner: &str) -> Result<Vec<Secret>> {
        let mut secrets = store::secrets(db, owner).await?;
        secrets.retain(|secret| column_of(&secret.name).is_none());
        self.open_each(owner, secrets)
    }

    pub(crate) async fn open_secrets_and_columns(
        &self,
        db: impl Reader<'_>,
        owner: &str,
    ) -> Result<Vec<Secret>> {
        self.open_each(owner, store::secrets(db, owner).await?)
    }

    fn open_each(&self, owner: &str, secrets: Vec<SealedSecret>) -> Result<Vec<Secret>> {
        let open = |SealedSecret { name, sealed_value, origins: Json(origins) }| {
            let value = self.vault().unseal(&place(owner, &name, &origins), &sealed_value)?;
            Ok(Secret { name, value, origins })
        };
        secrets.into_iter().map(open).collect()
    }
}

/// Includes the origins, so that editing them in the database cannot send the secret elsewhere.
pub(crate) fn place(owner: &str, name: &str, origins: &[String]) -> String {
    format!("Secret {name} of {owner} for {}", origins.join(" "))
}
