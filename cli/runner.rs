//! `cuecast runner`: a Chrome that takes a server's jobs.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::chrome::{self, Chrome, Profile};
use crate::{os, pairing};

#[derive(clap::Args)]
pub struct Args {
    /// Show no windows
    #[arg(long)]
    headless: bool,
    /// Keep cookies and storage in this folder. Without it, each job starts with none
    #[arg(long, value_name = "DIR")]
    profile: Option<PathBuf>,
    #[command(flatten)]
    name: pairing::NameArg,
}

pub async fn run(args: Args) -> Result<()> {
    let pairing = pairing::from_env(args.name)?;
    let program = chrome::find()?;
    ensure!(args.headless || chrome::has_display(), "there is no display for Chrome. Add --headless");
    pairing::check(&pairing).await?;

    let started =
        format!("Runner \"{}\" takes jobs from {}. Ctrl-C stops it.", pairing.name, pairing.server_url);
    let stop = os::stop_requested()?;
    let profile = Profile::prepare(args.profile.as_deref(), pairing)?;
    let mut chrome = Chrome::spawn(&program, profile, args.headless)?;
    let work = async {
        chrome.load_extension().await?;
        println!("{started}");
        Err(chrome.ended().await)
    };
    let outcome = tokio::select! {
        biased;
        () = stop => Ok(()),
        outcome = work => outcome,
    };
    chrome.close().await;
    outcome
}
