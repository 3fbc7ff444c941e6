//! `cuecast agent install`: gives the user's AI coding agents the MCP server and the skill.

mod client;
pub mod document;
mod file;

use std::io::IsTerminal;

use anyhow::{Context, Result, ensure};
use cuecast_protocol::PlainSecret;

pub use self::client::Client;
use self::file::UserFile;
use crate::api::{self, Api};
use crate::connection::{self, Connection, TOKEN, UrlArg};
use crate::doctor;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add the MCP server and the skill to Codex, Claude Code or Cursor
    #[command(after_help = "The API token comes from CUECAST_TOKEN, or a prompt.")]
    Install(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// The agents to set up [default: each one that this user has]
    #[arg(value_name = "CLIENT")]
    clients: Vec<Client>,
    #[command(flatten)]
    url: UrlArg,
    /// Save no token: the agent reads CUECAST_TOKEN each time that it starts
    #[arg(long)]
    token_from_env: bool,
}

pub async fn run(Command::Install(args): Command) -> Result<()> {
    let url = args.url.server()?;
    let clients = chosen(args.clients)?;
    let configured = |token: Option<&PlainSecret>| -> Result<Vec<UserFile>> {
        let files =
            clients.iter().map(|client| client.configured(&url, token.filter(|_| !args.token_from_env)));
        files.collect::<Result<_>>().context("nothing was changed")
    };
    // A trial, so that the token is asked for only if it can be saved.
    configured(Some(&PlainSecret::new("trial")))?;
    let skill = api::public_text(&url, cuecast_server::SKILL_PATH).await?;

    let token = token(&url)?;
    let api = Api::new(Connection { url: url.clone(), token: token.clone() })?;
    let grant = doctor::grant(&api).await.context("nothing was changed")?;
    grant.check_scopes().context("nothing was changed")?;

    // Read again, since a running agent may have written its file during the prompt.
    for (client, file) in clients.iter().zip(configured(Some(&token))?) {
        println!("{client}");
        println!("  MCP server  {}", file.save()?);
        println!("  Skill       {}", UserFile::read(client.skill_path()?)?.replaced(&skill).save()?);
        if let Err(problem) = client.check_switched_on() {
            println!("  It will see no tools: {problem:#}");
        }
    }
    println!("\nConnected to {url} with the token \"{}\".", grant.name);
    if let Err(problem) = doctor::runners(&api, &grant, None).await {
        println!("Nothing can run yet: {problem:#}.");
    }
    if args.token_from_env {
        println!("Set {TOKEN} wherever the agent starts.");
    }
    println!("Restart the agent and open a new chat: it sees the tools only then.");
    Ok(())
}

fn chosen(named: Vec<Client>) -> Result<Vec<Client>> {
    let is_wanted =
        |client: &Client| if named.is_empty() { client.is_present() } else { named.contains(client) };
    let clients: Vec<_> = Client::ALL.into_iter().filter(is_wanted).collect();
    ensure!(!clients.is_empty(), "found no agent in your home folder. Name one: codex, claude or cursor");
    Ok(clients)
}

fn token(url: &str) -> Result<PlainSecret> {
    if let Some(token) = connection::token_in_env()? {
        return Ok(token);
    }
    let saved = connection::saved_token(url);
    if !std::io::stdin().is_terminal() {
        return saved.with_context(|| {
            format!(
                "there is no API token for {url}. Set {TOKEN}, or run this in a terminal to be asked for it"
            )
        });
    }
    let hint = if saved.is_some() { "Enter keeps the saved one" } else { "it is not shown" };
    let typed = rpassword::prompt_password(format!("API token for {url} ({hint}): "));
    let typed = typed.context("cannot read the token")?;
    saved.filter(|_| typed.trim().is_empty()).map_or_else(|| connection::checked_token(&typed), Ok)
}
