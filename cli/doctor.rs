//! `cuecast doctor`: checks each link from an agent to a runner, and says which one is broken.

use anyhow::{Context, Result, bail, ensure};
use cuecast_protocol::runner::Takes;
use serde::Deserialize;

use crate::agent::Client;
use crate::api::{self, Api, Project};
use crate::connection::{Connection, UrlArg};
use crate::repository::{self, Settings};
use crate::version;

const NEEDED_SCOPES: [&str; 4] = ["test:read", "run:create", "run:read", "report:read"];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    url: UrlArg,
}

/// What the server says of a token.
#[derive(Deserialize)]
pub struct Grant {
    pub name: String,
    scopes: Vec<String>,
    expires_at: Option<String>,
    default_runner_id: Option<String>,
}

#[derive(Deserialize)]
struct Runner {
    id: String,
    name: String,
    online: bool,
    busy: bool,
    #[serde(default)]
    outdated: bool,
    takes: Takes,
    project_ids: Option<Vec<String>>,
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
    for client in Client::ALL.into_iter().filter(|client| client.is_present()) {
        match agent(client, url.as_deref().ok()).await {
            Ok(None) => {
                println!("-     agent    {client} is not connected. `cuecast agent install` does that")
            }
            outcome => {
                let outcome = outcome.map(|news| format!("{client}: {}", news.unwrap_or_default()));
                findings.note("agent", outcome.context(client));
            }
        }
    }
    let url = url?;
    if findings.note("server", api::public_text(&url, "/healthz").await.map(|_| url.clone())) {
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
async fn agent(client: Client, url: Option<&str>) -> Result<Option<String>> {
    let Some(saved) = client.saved()? else { return Ok(None) };
    ensure!(client.skill_path()?.is_file(), "it lacks the skill. Run `cuecast agent install`");
    client.check_switched_on()?;
    if let Some(token) = saved.token.filter(|_| url == Some(&saved.url))
        && api::public_text(&saved.url, "/healthz").await.is_ok()
    {
        let api = Api::new(Connection { url: saved.url.clone(), token })?;
        grant(&api).await.context("its saved token is refused")?;
    }
    Ok(Some(format!("has the skill, and the MCP server at {}", saved.url)))
}

async fn check_access(url: &UrlArg, findings: &mut Findings) {
    let granted = async {
        let api = Api::new(url.connection()?)?;
        anyhow::Ok((grant(&api).await?, api))
    };
    let (grant, api) = match granted.await {
        Ok(granted) => granted,
        Err(problem) => {
            findings.note("token", Err(problem));
            return;
        }
    };
    let expiry =
        grant.expires_at.as_ref().map_or("never expires".into(), |time| format!("expires at {time}"));
    findings.note("token", Ok(format!("\"{}\", which {expiry}", grant.name)));
    if !findings.note("scopes", grant.check_scopes().map(|()| grant.scopes.join(", "))) {
        return;
    }
    let (news, project) = match project(&api).await {
        Ok((names, id)) => (Ok(names), id),
        Err(problem) => (Err(problem), None),
    };
    findings.note("project", news);
    findings.note("runner", runners(&api, &grant, project.as_deref()).await);
}

/// The names of the projects in reach, or the name and id of the one that the repository chooses.
async fn project(api: &Api) -> Result<(String, Option<String>)> {
    let (wanted, projects) = (Settings::find()?.project, api.get::<Vec<Project>>("/projects").await?);
    if wanted.is_none() && projects.len() > 1 {
        let names: Vec<_> = projects.iter().map(|project| project.name.as_str()).collect();
        return Ok((format!("{}. {} can choose one", names.join(", "), repository::FILE), None));
    }
    let project = repository::choose(&projects, wanted.as_deref())?;
    Ok((project.name.clone(), Some(project.id.clone())))
}

pub async fn grant(api: &Api) -> Result<Grant> {
    api.get("/token").await
}

impl Grant {
    pub fn check_scopes(&self) -> Result<()> {
        let is_missing = |needed: &&str| !self.scopes.iter().any(|scope| scope == needed);
        let missing: Vec<_> = NEEDED_SCOPES.into_iter().filter(is_missing).collect();
        ensure!(
            missing.is_empty(),
            "the token lacks {}. Ask for one with the default scopes",
            missing.join(", ")
        );
        Ok(())
    }
}

/// The names of those that would take the token's jobs now.
pub async fn runners(api: &Api, grant: &Grant, project: Option<&str>) -> Result<String> {
    usable(&api.get::<Vec<Runner>>("/runners").await?, grant.default_runner_id.as_deref(), project)
}

fn usable(runners: &[Runner], default: Option<&str>, project: Option<&str>) -> Result<String> {
    let outdated: Vec<_> =
        runners.iter().filter(|runner| runner.outdated).map(|runner| &*runner.name).collect();
    let advice = format!(
        "These are outdated, and get no jobs: {}. Give each the extension or the cuecast of the server's release, \
         as Settings > Runners in the console explains",
        outdated.join(", ")
    );
    match takers(runners, default, project) {
        outcome if outdated.is_empty() => outcome,
        Ok(names) => Ok(format!("{names}. {advice}")),
        Err(problem) => bail!("{problem}. {advice}"),
    }
}

fn takers(runners: &[Runner], default: Option<&str>, project: Option<&str>) -> Result<String> {
    let mut left: Vec<_> = runners.iter().collect();
    let mut narrow = |holds: &dyn Fn(&Runner) -> bool, otherwise: &'static str| {
        left.retain(|runner| holds(runner));
        if left.is_empty() { bail!(otherwise) } else { Ok(()) }
    };
    narrow(
        &|runner| runner.online,
        "no runner is online in the token's organisation. Open Chrome with the extension, or start `cuecast runner`. \
         A closed Chrome or a sleeping computer is not woken",
    )?;
    narrow(
        &|runner| {
            project
                .zip(runner.project_ids.as_ref())
                .is_none_or(|(id, range)| range.iter().any(|each| each == id))
        },
        "the runners that are online are limited to other projects",
    )?;
    narrow(
        &|runner| default.is_none_or(|id| runner.id == id),
        "the token's default runner is not among those online. Start it, or give the token another",
    )?;
    narrow(
        &|runner| runner.takes == Takes::All || runner.takes == Takes::Own && default.is_some(),
        "the browsers that are online do not take this token's jobs. Let one take everyone's in its side panel, \
         or have its owner make a token with it as the default runner",
    )?;
    let names =
        left.iter().map(|runner| format!("{}{}", runner.name, if runner.busy { " (busy)" } else { "" }));
    Ok(names.collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runner(id: &str, online: bool, takes: Takes) -> Runner {
        Runner {
            id: id.into(),
            name: id.into(),
            online,
            busy: false,
            outdated: false,
            takes,
            project_ids: Some(vec!["shop".into()]),
        }
    }

    #[test]
    fn a_runner_counts_only_if_it_would_take_the_tokens_jobs() {
        let runners = [
            runner("asleep", false, Takes::All),
            runner("mine", true, Takes::Own),
            runner("ci", true, Takes::All),
        ];
        for (count, default, project, said) in [
            (1, None, None, "no runner is online"),
            (2, None, None, "do not take this token's jobs"),
            (2, Some("mine"), None, "mine"),
            (3, Some("asleep"), None, "default runner is not among"),
            (3, None, Some("blog"), "limited to other projects"),
        ] {
            let outcome =
                usable(&runners[..count], default, project).unwrap_or_else(|problem| problem.to_string());
            assert!(outcome.contains(said), "{outcome}");
        }
        assert_eq!(usable(&runners, None, Some("shop")).unwrap(), "ci");
    }

    #[test]
    fn an_outdated_runner_is_named_whether_or_not_another_would_take_the_jobs() {
        let runners =
            [Runner { outdated: true, ..runner("old", false, Takes::All) }, runner("ci", true, Takes::All)];
        let alone = usable(&runners[..1], None, None).unwrap_err().to_string();
        assert!(alone.contains("outdated, and get no jobs: old."), "{alone}");
        assert!(usable(&runners, None, None).unwrap().starts_with("ci. These are outdated"));
    }
}
