//! `cuecast backup` and `cuecast restore`.

use std::fs::{self, File};
use std::io::{BufReader, BufWriter};
use std::path::{self, Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use cuecast_server::{BackedUp, Config, Key, Restored};
use tempfile::NamedTempFile;

use super::Storage;
use crate::os;
use crate::terminal::counted;

#[derive(clap::Args)]
pub struct BackupArgs {
    /// The zip file to write. It must not exist yet
    file: PathBuf,
    #[command(flatten)]
    storage: Storage,
    /// Write no FILE.key beside it. Restoring then needs your own copy of the key
    #[arg(long)]
    without_key: bool,
}

#[derive(clap::Args)]
pub struct RestoreArgs {
    /// A file that `cuecast backup` wrote. Its key is looked for in FILE.key
    file: PathBuf,
    #[command(flatten)]
    storage: Storage,
}

pub async fn back_up(args: BackupArgs) -> Result<()> {
    let name = args.file.display();
    ensure!(!args.file.exists(), "{name} exists already. Name a new file");
    let unwritable = || format!("cannot write {name}");
    // Only its owner can read it, and it takes the name only once it is whole.
    let folder = path::absolute(&args.file).with_context(unwritable)?.with_file_name("");
    let mut draft = NamedTempFile::with_prefix_in(".cuecast-backup-", folder).with_context(unwritable)?;
    let config = Config::from(args.storage);
    let BackedUp { screenshots, missing_screenshots, key } = tokio::select! {
        made = cuecast_server::back_up(&config, !args.without_key, BufWriter::new(&mut draft)) => made?,
        () = os::stop_requested()? => anyhow::bail!("stopped, and nothing was written"),
    };
    draft.as_file().sync_all().with_context(unwritable)?;
    let key_file = key_beside(&args.file);
    // First, so that there is never a backup that cannot be restored.
    if let Some(key) = &key {
        set_aside_other_key(&key_file, key)?;
        cuecast_server::write_key(&key_file, key)?;
    }
    draft.persist_noclobber(&args.file).with_context(unwritable)?;

    println!("Wrote {name}, with the database and {}.", counted(screenshots, "screenshot"));
    if key.is_some() {
        println!("Wrote its key to {}. Restoring needs both.", key_file.display());
        println!("Store them apart: whoever has both can read every secret.");
    } else {
        println!(
            "It does not hold the key, and cannot be restored without it. Keep a copy of the key elsewhere."
        );
    }
    if missing_screenshots > 0 {
        eprintln!("warning: the screenshot store has lost {}", counted(missing_screenshots, "screenshot"));
    }
    Ok(())
}

pub async fn restore(args: RestoreArgs) -> Result<()> {
    let file = File::open(&args.file).with_context(|| format!("cannot read {}", args.file.display()))?;
    let Restored { made_at, screenshots, missing_screenshots, ended_jobs } =
        cuecast_server::restore(args.storage.into(), BufReader::new(file), &key_beside(&args.file)).await?;
    println!("Restored the database as of {made_at}, and {}.", counted(screenshots, "screenshot"));
    if missing_screenshots > 0 {
        eprintln!("warning: the backup lacks {}", counted(missing_screenshots, "screenshot"));
    }
    if ended_jobs > 0 {
        println!("Marked {} as lost, so that nothing runs twice.", counted(ended_jobs, "unfinished job"));
    }
    println!("Tokens, members and passwords are as they were then. Repeat any revocation made since.");
    Ok(())
}

/// A job that moves each backup away leaves its key file behind. After a rotation, only that file opens those backups.
fn set_aside_other_key(file: &Path, key: &Key) -> Result<()> {
    if fs::read(file).is_ok_and(|there| there != key) {
        let aside =
            file.with_added_extension(format!("until-{}", SystemTime::UNIX_EPOCH.elapsed()?.as_secs()));
        fs::rename(file, &aside).with_context(|| format!("cannot move {}", file.display()))?;
        println!("The key of earlier backups is now {}.", aside.display());
    }
    Ok(())
}

fn key_beside(backup: &Path) -> PathBuf {
    backup.with_added_extension("key")
}
