//! Whether a token can do what an agent needs: its scopes, and a runner that takes its jobs.

use anyhow::{Result, bail, ensure};
use cuecast_protocol::RunnerId;
use cuecast_protocol::runner::Takes;
use cuecast_server::wire::{ProjectId, Runner, Scope, Token};

use crate::client::Api;

const NEEDED_SCOPES: [Scope; 4] = [Scope::TestRead, Scope::RunCreate, Scope::RunRead, Scope::ReportRead];

pub async fn own_token(api: &Api) -> Result<Token> {
    api.get("/token").await
}

pub fn check_scopes(token: &Token) -> Result<()> {
    let missing: Vec<_> =
        NEEDED_SCOPES.into_iter().filter(|needed| !token.scopes.0.contains(needed)).collect();
    ensure!(missing.is_empty(), "the token lacks {}. Ask for one with the default scopes", listed(&missing));
    Ok(())
}

pub fn listed(scopes: &[Scope]) -> String {
    scopes.iter().map(Scope::to_string).collect::<Vec<_>>().join(", ")
}

/// The names of those that would take the token's jobs now.
pub async fn runners(api: &Api, token: &Token, project: Option<&ProjectId>) -> Result<String> {
    usable(&api.get::<Vec<Runner>>("/runners").await?, token.default_runner_id.as_ref(), project)
}

fn usable(runners: &[Runner], default: Option<&RunnerId>, project: Option<&ProjectId>) -> Result<String> {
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

fn takers(runners: &[Runner], default: Option<&RunnerId>, project: Option<&ProjectId>) -> Result<String> {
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
        &|runner| project.zip(runner.project_ids.as_ref()).is_none_or(|(id, range)| range.0.contains(id)),
        "the runners that are online are limited to other projects",
    )?;
    narrow(
        &|runner| default.is_none_or(|id| runner.id == *id),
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
        let runner = serde_json::json!({
            "id": id, "name": id, "online": online, "busy": false, "outdated": false, "takes": takes,
            "project_ids": ["shop"],
        });
        serde_json::from_value(runner).unwrap()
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
                usable(&runners[..count], default.map(Into::into).as_ref(), project.map(Into::into).as_ref())
                    .unwrap_or_else(|problem| problem.to_string());
            assert!(outcome.contains(said), "{outcome}");
        }
        assert_eq!(usable(&runners, None, Some(&"shop".into())).unwrap(), "ci");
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
