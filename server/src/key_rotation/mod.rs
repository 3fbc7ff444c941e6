//! Replacing the key. One transaction changes all that depends on it, and the new key is on the disk before that commits.

mod store;

use std::path::PathBuf;

use secrecy::SecretString;
use serde_json::Value;
use sqlx::{AnyConnection, Connection};

use crate::config::Config;
use crate::db::Copier;
use crate::key::store::{Installation, installation};
use crate::key::{KEY_FILE, KEY_VARIABLE, NEXT_KEY_FILE, decode, open_vault};
use crate::vault::{Key, Vault};
use crate::{Clock, Error, Result, SystemClock, projects, recordings};

/// The environment variable that holds the key to change to.
pub const NEW_KEY_VARIABLE: &str = "CUECAST_NEW_SECRET_KEY";

pub struct Rotated {
    /// Where the old key file is now, for earlier backups. `None` if the key is in the environment.
    pub retired_file: Option<PathBuf>,
}

struct Rotation {
    old: Vault,
    new: Vault,
}

/// Without `new_key` it makes one.
pub async fn rotate_key(config: &Config, new_key: Option<&SecretString>) -> Result<Rotated> {
    let new_key = match (new_key, &config.key) {
        (Some(key), _) => decode(key, NEW_KEY_VARIABLE)?,
        (None, None) => rand::random(),
        // A key that was only printed would be lost with the terminal, and every secret with it.
        (None, Some(_)) => {
            return Err(Error::Storage(format!(
                "The key is in {KEY_VARIABLE}, so give the new one in {NEW_KEY_VARIABLE}. Make it with \
                 `openssl rand -base64 32`, and store it safely first."
            )));
        }
    };
    let mut database = Copier::open_existing(&config.data_dir, config.database_url.as_deref()).await?;
    let rotated = rotate_in(&mut database, config, &new_key).await;
    // Only now may a server start.
    let _ = database.close().await;
    rotated
}

async fn rotate_in(database: &mut Copier, config: &Config, new_key: &Key) -> Result<Rotated> {
    if !database.exclude_servers().await? {
        return Err(Error::Storage(
            "A server is using this database, and nothing was changed. Stop every server, and try again."
                .into(),
        ));
    }
    let unused = || Error::Storage("This database holds no CueCast.".into());
    let before = installation(&mut database.connection).await?.ok_or_else(unused)?;
    if before.has_key(new_key) {
        return Err(Error::Storage(format!("{NEW_KEY_VARIABLE} is this database's key already.")));
    }
    let old_key = config.key_of(&before)?;
    database.migrate().await?;

    let mut tx = database.connection.begin().await?;
    let old = open_vault(&mut *tx, &old_key).await?;
    let rotation = Rotation { new: old.successor(new_key), old };
    rotation.reseal_secrets(&mut tx).await?;
    rotation.reseal_recordings(&mut tx).await?;
    rotation.rekey_imports(&mut tx).await?;
    let after = Installation::new(before.server_id, new_key)?;
    store::change_key(&mut tx, &after.key_check, &rotation.new.sealed_former_keys()?).await?;

    let retired_file = config.key.is_none().then(|| stage_files(config, &old_key, new_key)).transpose()?;
    tx.commit().await?;
    if retired_file.is_some() {
        config.key_of(&after)?;
    }
    Ok(Rotated { retired_file })
}

/// Returns the copy of the old key.
fn stage_files(config: &Config, old: &Key, new: &Key) -> Result<PathBuf> {
    let next = config.data_dir.join(NEXT_KEY_FILE);
    // One that is still there is from a rotation that never committed.
    let _ = std::fs::remove_file(&next);
    crate::key::write(&next, new)?;
    // Root may rotate the key of a server that runs as another user.
    #[cfg(unix)]
    std::fs::metadata(config.data_dir.join(KEY_FILE))
        .and_then(|old| {
            std::os::unix::fs::chown(&next, Some(std::os::unix::fs::MetadataExt::uid(&old)), None)
        })
        .map_err(|error| crate::key::unwritable(&next, error))?;
    let now = SystemClock.now().to_string().replace(':', "");
    let retired = config.data_dir.join(format!("{KEY_FILE}.until-{now}"));
    crate::key::write(&retired, old).map(|()| retired)
}

impl Rotation {
    /// What the old key cannot open is of no use to anyone, and must not stand in the way of replacing a leaked key.
    fn reseal(&self, place: &str, sealed: &mut String) -> Result<()> {
        match self.old.unseal::<Value>(place, sealed) {
            Ok(value) => *sealed = self.new.seal(place, &value)?,
            Err(error) => tracing::warn!("{error} It is left as it was."),
        }
        Ok(())
    }

    async fn reseal_secrets(&self, db: &mut AnyConnection) -> Result<()> {
        for mut secret in store::secrets(&mut *db).await? {
            let place = projects::secrets::place(&secret.owner_id, &secret.name, &secret.origins.0);
            self.reseal(&place, &mut secret.sealed_value)?;
            store::update_secret(db, &secret).await?;
        }
        Ok(())
    }

    async fn reseal_recordings(&self, db: &mut AnyConnection) -> Result<()> {
        for store::RecordingRow { id, sealed_opening } in store::recordings(&mut *db).await? {
            if let Some(mut sealed) = sealed_opening {
                self.reseal(&recordings::place("Opening", &id, 0), &mut sealed)?;
                store::update_opening(db, &id, &sealed).await?;
            }
            for mut step in store::steps(&mut *db, &id).await? {
                self.reseal(&recordings::place("Step", &id, step.position), &mut step.sealed_step)?;
                store::update_step(db, &id, &step).await?;
            }
            for mut row in store::commands(&mut *db, &id).await? {
                for (what, sealed) in
                    [("Command", &mut row.sealed_command), ("Answer", &mut row.sealed_answer)]
                {
                    if let Some(sealed) = sealed {
                        self.reseal(&recordings::place(what, &id, row.sequence), sealed)?;
                    }
                }
                row.fingerprint = row.fingerprint.map(|old| self.new.rekey(&old)).transpose()?;
                store::update_command(db, &id, &row).await?;
            }
        }
        Ok(())
    }

    async fn rekey_imports(&self, db: &mut AnyConnection) -> Result<()> {
        for mut import in store::imports(&mut *db).await? {
            import.digest = self.new.rekey(&import.digest)?;
            store::update_import(db, &import).await?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::db::Schema;

    #[tokio::test]
    async fn no_sealed_column_is_left_out() {
        let versions: Vec<_> = sqlx::migrate!().iter().map(|migration| migration.version as u32).collect();
        let tables = Schema::after(&versions).await.unwrap().unwrap().tables;
        let columns = tables.iter().flat_map(|table| table.column_names());
        let sealed: Vec<_> = columns.filter(|name| name.starts_with("sealed_")).collect();
        let is_updated = |name: &&str| include_str!("store.rs").contains(&format!("{name} = $"));
        assert!(!sealed.is_empty() && sealed.iter().all(is_updated), "{sealed:?}");
    }
}
