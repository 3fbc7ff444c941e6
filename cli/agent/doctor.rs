//! `cuecast doctor`: checks each link from an agent to a runner, and says which one is broken.

use anyhow::{Context, Result, ensure};
use cuecast_server::wire::{Project, ProjectId};

use super::access::{check_scopes, listed, own_token, runners};
use crate::client::connection::Connection;
use crate::client::{self, Api, version};
use crate::config::repository::{self, Settings};
use crate::config::{Agent, UrlArg};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    url: UrlArg,
}

#[derive(Default)]
struct Findings {
    failed: Vec<&'static str>,
}

impl Findings {
    /// Prints the outcome, and returns whether it was good.
    fn note(&mut self, subject: &'static str, outcome: Result<String>) -> bool {
        match &outcome {
            Ok(news) => println!("ok    {subject:<8} {news}"),
            Err(problem) => {
                println!("FAIL  {subject:<8} {problem:#}");
                self.failed.push(subject);
            }
        }
        outcome.is_ok()
    }
}

pub async fn run(args: Args) -> Result<()> {
    let mut findings = Findings::default();
    let url = args.url.server();
    for agent in Agent::ALL.into_iter().filter(|agent| agent.is_present()) {
        match check_agent(agent, url.as_deref().ok()).await {
            Ok(None) => {
                println!("-     agent    {agent} is not connected. `cuecast agent install` does that")
            }
            outcome => {
                let outcome = outcome.map(|news| format!("{agent}: {}", news.unwrap_or_default()));
                findings.note("agent", outcome.context(agent));
            }
        }
    }
    let url = url?;
    if findings.note("server", client::public_text(&url, "/healthz").await.map(|_| url.clone())) {
        if let Err(mismatch) = version::check(&url).await {
            findings.note("version", Err(mismatch));
        }
        check_access(&args.url, &mut findings).await;
    }
    findings.failed.dedup();
    ensure!(findings.failed.is_empty(), "these checks failed: {}", findings.failed.join(", "));
    Ok(())
}

/// An agent's own entry may be out of date, though the token that this command uses is good.
async fn check_agent(agent: Agent, url: Option<&str>) -> Result<Option<String>> {
    let Some(saved) = agent.saved()? else { return Ok(None) };
    ensure!(agent.skill_path()?.is_file(), "it lacks the skill. Run `cuecast agent install`");
    agent.check_switched_on()?;
    if let Some(token) = saved.token.filter(|_| url == Some(&saved.url))
        && client::public_text(&saved.url, "/healthz").await.is_ok()
    {
        let api = Api::new(Connection { url: saved.url.clone(), token })?;
        own_token(&api).await.context("its saved token is refused")?;
    }
    Ok(Some(format!("has the skill, and the MCP server at {}", saved.url)))
}

async fn check_access(url: &UrlArg, findings: &mut Findings) {
    let granted = async {
        let api = Api::new(url.connection()?)?;
        anyhow::Ok((own_token(&api).await?, api))
    };
    let (token, api) = match granted.await {
        Ok(granted) => granted,
        Err(problem) => {
            findings.note("token", Err(problem));
            return;
        }
    };
    let expiry =
        token.expires_at.as_ref().map_or("never expires".into(), |time| format!("expires at {time}"));
    findings.note("token", Ok(format!("\"{}\", which {expiry}", token.name)));
    if !findings.note("scopes", check_scopes(&token).map(|()| listed(&token.scopes.0))) {
        return;
    }
    let (news, project) = match project(&api).await {
        Ok((names, id)) => (Ok(names), id),
        Err(problem) => (Err(problem), None),
    };
    findings.note("project", news);
    findings.note("runner", runners(&api, &token, project.as_ref()).await);
}

/// The names of the projects in reach, or the name and id of the one that the repository chooses.
async fn project(api: &Api) -> Result<(String, Option<ProjectId>)> {
    let (wanted, projects) = (Settings::find()?.project, api.get::<Vec<Project>>("/projects").await?);
    if wanted.is_none() && projects.len() > 1 {
        let names: Vec<_> = projects.iter().map(|project| project.name.as_str()).collect();
        return Ok((format!("{}. {} can choose one", names.join(", "), repository::FILE), None));
    }
    let project = repository::choose(&projects, wanted.as_deref())?;
    Ok((project.name.clone(), Some(project.id.clone())))
}
