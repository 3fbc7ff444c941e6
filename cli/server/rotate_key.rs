//! `cuecast rotate-key`: a new key for the same data.

use anyhow::Result;
use cuecast_server::{Config, KEY_VARIABLE, NEW_KEY_VARIABLE, Rotated};

use super::Storage;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    storage: Storage,
}

pub async fn run(args: Args) -> Result<()> {
    let new_key = std::env::var(NEW_KEY_VARIABLE).ok().filter(|key| !key.is_empty()).map(Into::into);
    let config = Config::from(args.storage);
    let Rotated { retired_file } = cuecast_server::rotate_key(&config, new_key.as_ref()).await?;
    println!("Every secret is now encrypted with the new key. Shared report links no longer work.");
    match retired_file {
        Some(old) => {
            println!(
                "The new key is secret.key in {}. Any other server needs a copy.",
                config.data_dir.display()
            );
            println!("The old one is {}. Delete it once no earlier backup needs it.", old.display());
        }
        None => {
            println!("Put the new key in {KEY_VARIABLE} on every server. Earlier backups need the old one.")
        }
    }
    Ok(())
}
