//! `cuecast runner`: a Chrome that takes a server's jobs.

pub mod chrome;
pub mod extension;
mod identity;
pub mod pairing;

use std::path::{Path, PathBuf};
use std::pin::pin;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cuecast_protocol::runner::Pairing;

use self::chrome::{Chrome, Profile};
use self::identity::Identity;
use crate::client::version;
use crate::os;

/// A Chrome that dies sooner than this would most likely die again.
const SETTLING_TIME: Duration = Duration::from_secs(10);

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
    let identity = identity(args.profile.as_deref(), &pairing)?;
    let pairing = Pairing { device_id: identity.as_ref().map(|it| it.device_id.clone()), ..pairing };
    pairing::check(&pairing).await?;

    let server_url = pairing.server_url.clone();
    let started = format!("Runner \"{}\" takes jobs from {server_url}. Ctrl-C stops it.", pairing.name);
    let mut stop = pin!(os::stop_requested()?);
    let mut profile = Profile::prepare(args.profile.as_deref(), pairing.clone())?;
    loop {
        let mut chrome = Chrome::spawn(&program, profile, args.headless)?;
        let mut loaded_at = None;
        let work = async {
            if let Err(refusal) = chrome.check_certificate(&server_url).await {
                eprintln!("warning: {refusal}. The runner will keep trying");
            }
            chrome.load_extension().await?;
            loaded_at = Some(Instant::now());
            println!("{started}");
            tokio::select! {
                ending = chrome.ended() => Err(ending),
                refusal = pairing::watch(&pairing) => refusal.map(|never| match never {}),
                never = version::watch(&server_url) => match never {},
            }
        };
        let outcome = tokio::select! {
            biased;
            () = &mut stop => Ok(()),
            outcome = work => outcome,
        };
        let had_settled = loaded_at.is_some_and(|at| at.elapsed() >= SETTLING_TIME);
        let death = chrome.death().filter(|_| outcome.is_err() && had_settled);
        profile = chrome.close().await;
        let Some(status) = death else { return outcome };
        eprintln!("warning: Chrome died ({status}). Starting it again");
    }
}

fn identity(profile: Option<&Path>, pairing: &Pairing) -> Result<Option<Identity>> {
    if let Some(dir) = profile {
        return Identity::in_profile(dir)
            .with_context(|| format!("cannot use {} as a profile", dir.display()));
    }
    // A container may have nowhere to write, and is then still of use.
    let warn = |error: &anyhow::Error| {
        eprintln!(
            "warning: {error:#}, so this runner gets a new id at each start. Set XDG_STATE_HOME to a folder"
        );
    };
    Ok(Identity::of(pairing).inspect_err(warn).ok())
}
