//! `cuecast agent install`: gives the user's AI coding agents the MCP server and the skill.

use std::io::IsTerminal;

use anyhow::{Context, Result, ensure};
use cuecast_protocol::PlainSecret;

use super::access;
use crate::client::connection::{self, API_TOKEN, Connection};
use crate::client::{self, Api};
use crate::config::{self, Agent, UrlArg, UserFile};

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
    agents: Vec<Agent>,
    #[command(flatten)]
    url: UrlArg,
    /// Save no token: the agent reads CUECAST_TOKEN each time that it starts
    #[arg(long)]
    token_from_env: bool,
}

pub async fn run(Command::Install(args): Command) -> Result<()> {
    let url = args.url.server()?;
    let agents = chosen(args.agents)?;
    let configured = |token: Option<&PlainSecret>| -> Result<Vec<UserFile>> {
        let files = agents.iter().map(|agent| agent.configured(&url, token.filter(|_| !args.token_from_env)));
        files.collect::<Result<_>>().context("nothing was changed")
    };
    // A trial, so that the token is asked for only if it can be saved.
    configured(Some(&PlainSecret::new("trial")))?;
    let skill = client::public_text(&url, cuecast_server::SKILL_PATH).await?;

    let token = token(&url)?;
    let api = Api::new(Connection { url: url.clone(), token: token.clone() })?;
    let described = access::own_token(&api).await.context("nothing was changed")?;
    access::check_scopes(&described).context("nothing was changed")?;

    // Read again, since a running agent may have written its file during the prompt.
    for (agent, file) in agents.iter().zip(configured(Some(&token))?) {
        println!("{agent}");
        println!("  MCP server  {}", file.save()?);
        println!("  Skill       {}", UserFile::read(agent.skill_path()?)?.replaced(&skill).save()?);
        if let Err(problem) = agent.check_switched_on() {
            println!("  It will see no tools: {problem:#}");
        }
    }
    println!("\nConnected to {url} with the token \"{}\".", described.name);
    if let Err(problem) = access::runners(&api, &described, None).await {
        println!("Nothing can run yet: {problem:#}.");
    }
    if args.token_from_env {
        println!("Set {API_TOKEN} wherever the agent starts.");
    }
    println!("Restart the agent and open a new chat: it sees the tools only then.");
    Ok(())
}

fn chosen(named: Vec<Agent>) -> Result<Vec<Agent>> {
    let is_wanted = |agent: &Agent| if named.is_empty() { agent.is_present() } else { named.contains(agent) };
    let agents: Vec<_> = Agent::ALL.into_iter().filter(is_wanted).collect();
    ensure!(!agents.is_empty(), "found no agent in your home folder. Name one: codex, claude or cursor");
    Ok(agents)
}

fn token(url: &str) -> Result<PlainSecret> {
    if let Some(token) = connection::token_in_env()? {
        return Ok(token);
    }
    let saved = config::saved_token(url);
    if !std::io::stdin().is_terminal() {
        return saved.with_context(|| {
            format!(
                "there is no API token for {url}. Set {API_TOKEN}, or run this in a terminal to be asked for it"
            )
        });
    }
    let hint = if saved.is_some() { "Enter keeps the saved one" } else { "it is not shown" };
    let typed = rpassword::prompt_password(format!("API token for {url} ({hint}): "));
    let typed = typed.context("cannot read the token")?;
    saved.filter(|_| typed.trim().is_empty()).map_or_else(|| connection::checked_token(&typed), Ok)
}
