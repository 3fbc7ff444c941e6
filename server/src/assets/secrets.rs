//! Secrets at rest. Their owner is a case, or a recording that is not saved yet.

use cuecast_protocol::Secret;

use super::store::{self, SealedSecret};
use crate::db::{Json, Reader, Tx};
use crate::ids::OrgId;
use crate::{Result, Server};

impl Server {
    pub(crate) async fn save_secrets(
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
        }
        Ok(())
    }

    /// The plain text is for a lease, or for sealing again under a new owner.
    pub(crate) async fn open_secrets(&self, db: impl Reader<'_>, owner: &str) -> Result<Vec<Secret>> {
        let open = |SealedSecret { name, sealed_value, origins: Json(origins) }| {
            let value = self.vault().unseal(&place(owner, &name, &origins), &sealed_value)?;
            Ok(Secret { name, value, origins })
        };
        store::secrets(db, owner).await?.into_iter().map(open).collect()
    }
}

/// Includes the origins, so that editing them in the database cannot send the secret elsewhere.
fn place(owner: &str, name: &str, origins: &[String]) -> String {
    format!("Secret {name} of {owner} for {}", origins.join(" "))
}
