//! `cuecast reset-password`: a way back in, for whoever holds the data folder.

use anyhow::{Result, ensure};
use cuecast_server::{Config, Server};

use super::{Storage, password};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    storage: Storage,
    /// The user's email address
    #[arg(long)]
    email: String,
}

pub async fn run(args: Args) -> Result<()> {
    let config = Config::from(args.storage);
    ensure!(
        config.data_dir.is_dir() || config.database_url.is_some(),
        "there is no data folder at {}. Name it with --data",
        config.data_dir.display()
    );
    let password = password("the new password")?;
    Server::open(config).await?.reset_password(&args.email, &password).await?;
    println!("{} has a new password, and is signed out everywhere.", args.email);
    Ok(())
}
