//! Finding a case, a group or a plan by its id or its name. A name is never guessed at.

use std::fmt;

use anyhow::{Result, anyhow, bail};
use cuecast_server::wire::{Group, GroupId, Paging, Plan, Project};
use regex_lite::Regex;
use serde::Deserialize;

use super::retry::RetryingApi;

const MAX_LISTED: usize = 10;
const MAX_SUGGESTED: usize = 5;
/// No name is longer, and the server refuses a longer search.
const MAX_NAME_BYTES: usize = 800;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Kind {
    Case,
    Group,
    Plan,
}

#[derive(Clone, Debug)]
pub struct Runnable {
    pub kind: Kind,
    pub id: String,
    name: String,
    /// The names of the groups around it and its own, as in `Shop / Cart / Pay`.
    path: String,
}

/// What a case, a group and a plan have in common.
#[derive(Deserialize)]
struct Owned {
    name: String,
    project_id: String,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Case, Self::Group, Self::Plan];
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Case => "case",
            Self::Group => "group",
            Self::Plan => "plan",
        })
    }
}

impl fmt::Display for Runnable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the {} \"{}\"", self.kind, self.path)
    }
}

/// It and its project's id, if `wanted` is written as an id of one of the `kinds`.
pub async fn by_id(api: &RetryingApi, kinds: &[Kind], wanted: &str) -> Result<Option<(Runnable, String)>> {
    let id = Regex::new("^([a-z]+)_[0-9a-f]{24}$")?.captures(wanted);
    let Some(&kind) = id.and_then(|id| kinds.iter().find(|kind| kind.to_string() == id[1])) else {
        return Ok(None);
    };
    let Owned { name, project_id } = api.get(&format!("/{kind}s/{wanted}")).await?;
    Ok(Some((Runnable { kind, id: wanted.into(), path: name.clone(), name }, project_id)))
}

pub async fn by_name(api: &RetryingApi, project: &Project, kinds: &[Kind], wanted: &str) -> Result<Runnable> {
    let last_part = wanted.rsplit(" / ").next().filter(|part| part.len() <= MAX_NAME_BYTES);
    if let Some(runnable) = only(runnables(api, project, kinds, last_part).await?, wanted)? {
        return Ok(runnable);
    }
    let nouns = kinds.iter().map(Kind::to_string).collect::<Vec<_>>().join(" or ");
    let advice = suggestions(runnables(api, project, kinds, None).await?, wanted);
    Err(anyhow!("the project \"{}\" has no {nouns} named \"{wanted}\". {advice}", project.name))
}

/// `search` spares reading every case.
async fn runnables(
    api: &RetryingApi,
    project: &Project,
    kinds: &[Kind],
    search: Option<&str>,
) -> Result<Vec<Runnable>> {
    let paging = |cursor| Paging { cursor };
    let groups: Vec<Group> = api.list(&format!("/projects/{}/groups", project.id), paging).await?;
    let runnable = |kind, id: &str, name: &str, parent: Option<&GroupId>| Runnable {
        kind,
        id: id.into(),
        name: name.into(),
        path: path_of(name, parent, &groups),
    };
    let mut runnables = Vec::new();
    for &kind in kinds {
        match kind {
            Kind::Case => {
                let cases = api.cases(&project.id, search).await?;
                runnables.extend(
                    cases.iter().map(|it| runnable(kind, it.id.as_str(), &it.name, it.group_id.as_ref())),
                );
            }
            Kind::Group => {
                runnables.extend(
                    groups.iter().map(|it| runnable(kind, it.id.as_str(), &it.name, it.parent_id.as_ref())),
                );
            }
            Kind::Plan => {
                let plans: Vec<Plan> = api.list(&format!("/projects/{}/plans", project.id), paging).await?;
                runnables.extend(plans.iter().map(|it| runnable(kind, it.id.as_str(), &it.name, None)));
            }
        }
    }
    Ok(runnables)
}

fn path_of(name: &str, parent: Option<&GroupId>, groups: &[Group]) -> String {
    let find = |id: Option<&GroupId>| groups.iter().find(|group| Some(&group.id) == id);
    let ancestors = std::iter::successors(find(parent), |group| find(group.parent_id.as_ref()));
    ancestors.take(groups.len()).fold(name.to_owned(), |path, group| format!("{} / {path}", group.name))
}

fn only(mut runnables: Vec<Runnable>, wanted: &str) -> Result<Option<Runnable>> {
    runnables.retain(|runnable| runnable.name == wanted || runnable.path == wanted);
    if runnables.len() > 1 {
        bail!("\"{wanted}\" is ambiguous. Give the id of one of these: {}", listed(&runnables, MAX_LISTED));
    }
    Ok(runnables.pop())
}

fn suggestions(mut runnables: Vec<Runnable>, wanted: &str) -> String {
    if runnables.is_empty() {
        return "It has none at all".into();
    }
    let wanted = wanted.to_lowercase();
    runnables.sort_by_cached_key(|runnable| {
        let distance = |text: &String| strsim::damerau_levenshtein(&text.to_lowercase(), &wanted);
        (
            !runnable.path.to_lowercase().contains(&wanted),
            distance(&runnable.name).min(distance(&runnable.path)),
        )
    });
    runnables.truncate(MAX_SUGGESTED);
    format!("The closest: {}", listed(&runnables, MAX_SUGGESTED))
}

fn listed(runnables: &[Runnable], most: usize) -> String {
    let shown = runnables.iter().take(most).map(|runnable| format!("{runnable} ({})", runnable.id));
    let rest = (runnables.len() > most).then(|| format!("and {} more", runnables.len() - most));
    shown.chain(rest).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shop() -> Vec<Runnable> {
        [
            (Kind::Case, "Cart / Pay"),
            (Kind::Case, "Admin / Pay"),
            (Kind::Group, "Cart"),
            (Kind::Plan, "Nightly run"),
        ]
        .map(|(kind, path)| {
            let name = path.rsplit(" / ").next().unwrap().into();
            Runnable { kind, id: format!("id of {path}"), name, path: path.into() }
        })
        .into()
    }

    #[test]
    fn a_shared_name_is_refused_with_its_bearers_and_a_path_tells_them_apart() {
        let refusal = only(shop(), "Pay").unwrap_err().to_string();
        assert!(refusal.contains("(id of Cart / Pay), the case \"Admin / Pay\""), "{refusal}");
        assert_eq!(only(shop(), "Admin / Pay").unwrap().unwrap().id, "id of Admin / Pay");
        assert_eq!(only(shop(), "Cart").unwrap().unwrap().kind, Kind::Group);
    }

    #[test]
    fn a_near_miss_is_suggested_and_never_taken() {
        for wanted in ["nightly run", "Night", "Nihgtly run"] {
            assert!(only(shop(), wanted).unwrap().is_none());
            assert!(suggestions(shop(), wanted).starts_with("The closest: the plan"), "{wanted}");
        }
    }
}
