//! `cuecast init`: an organisation, its owner, a project and their first tokens.

use std::io::IsTerminal;

use anyhow::{Context, Result, ensure};
use cuecast_server::Server;
use secrecy::SecretString;

use crate::serve::Storage;

const PASSWORD: &str = "CUECAST_PASSWORD";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    storage: Storage,
    /// The owner's email address
    #[arg(long)]
    email: String,
    /// The first project's name
    #[arg(long, value_name = "NAME")]
    project: String,
    /// Print {project_id, api_token, runner_token} as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> Result<()> {
    let password = password("the owner's password")?;
    let server = Server::open(args.storage.into()).await?;
    let setup = server.init(&args.email, &password, &args.project).await?;
    if args.json {
        println!("{}", serde_json::to_string(&setup)?);
    } else {
        println!("Created the project \"{}\", owned by {}.\n", args.project, args.email);
        println!("  Project id    {}", setup.project_id);
        println!("  API token     {}", setup.api_token.expose());
        println!("  Runner token  {}\n", setup.runner_token.expose());
        println!("The tokens are shown only now. Next, start `cuecast serve`, and then `cuecast runner`.");
    }
    Ok(())
}

/// `what` completes "Enter ...".
pub fn password(what: &str) -> Result<SecretString> {
    if let Ok(password) = std::env::var(PASSWORD) {
        return Ok(password.into());
    }
    ensure!(std::io::stdin().is_terminal(), "set {PASSWORD} to {what}, or run this in a terminal");
    let ask = |prompt: &str| rpassword::prompt_password(prompt).context("cannot read the password");
    let password = ask(&format!("Enter {what}: "))?;
    ensure!(password == ask("The same again: ")?, "the passwords differ. Nothing was changed");
    Ok(password.into())
}
