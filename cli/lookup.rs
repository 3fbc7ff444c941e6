//! Finding a case, a group or a plan by its id or its name. A name is never guessed at.

use std::fmt;

use anyhow::{Result, anyhow, bail};
use regex_lite::Regex;
use serde::Deserialize;

use crate::api::Project;
use crate::suite::Link;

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
pub struct Thing {
    pub kind: Kind,
    pub id: String,
    name: String,
    /// The names of the groups around it and its own, as in `Shop / Cart / Pay`.
    path: String,
}

#[derive(Deserialize)]
struct Listed {
    id: String,
    name: String,
    #[serde(alias = "group_id")]
    parent_id: Option<String>,
}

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

impl fmt::Display for Thing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the {} \"{}\"", self.kind, self.path)
    }
}

/// The thing and its project's id, if `wanted` is written as an id of one of the `kinds`.
pub async fn by_id(api: &Link, kinds: &[Kind], wanted: &str) -> Result<Option<(Thing, String)>> {
    let id = Regex::new("^([a-z]+)_[0-9a-f]{24}$")?.captures(wanted);
    let Some(&kind) = id.and_then(|id| kinds.iter().find(|kind| kind.to_string() == id[1])) else {
        return Ok(None);
    };
    let Owned { name, project_id } = api.get(&format!("/{kind}s/{wanted}")).await?;
    Ok(Some((Thing { kind, id: wanted.into(), path: name.clone(), name }, project_id)))
}

pub async fn by_name(api: &Link, project: &Project, kinds: &[Kind], wanted: &str) -> Result<Thing> {
    let last_part = wanted.rsplit(" / ").next().filter(|part| part.len() <= MAX_NAME_BYTES);
    if let Some(thing) = only(things(api, project, kinds, last_part).await?, wanted)? {
        return Ok(thing);
    }
    let nouns = kinds.iter().map(Kind::to_string).collect::<Vec<_>>().join(" or ");
    let advice = suggestions(things(api, project, kinds, None).await?, wanted);
    Err(anyhow!("the project \"{}\" has no {nouns} named \"{wanted}\". {advice}", project.name))
}

/// `search` spares reading every case.
async fn things(api: &Link, project: &Project, kinds: &[Kind], search: Option<&str>) -> Result<Vec<Thing>> {
    let route = |kind: Kind| format!("/projects/{}/{kind}s", project.id);
    let groups: Vec<Listed> = api.list(&route(Kind::Group), None).await?;
    let mut things = Vec::new();
    for &kind in kinds {
        let listed = match kind {
            Kind::Case => &api.list(&route(kind), search.map(|text| ("search", text))).await?,
            Kind::Group => &groups,
            Kind::Plan => &api.list(&route(kind), None).await?,
        };
        things.extend(listed.iter().map(|each| Thing {
            kind,
            id: each.id.clone(),
            name: each.name.clone(),
            path: path_of(each, &groups),
        }));
    }
    Ok(things)
}

fn path_of(listed: &Listed, groups: &[Listed]) -> String {
    let lineage = std::iter::successors(Some(listed), |each| {
        groups.iter().find(|group| each.parent_id.as_ref() == Some(&group.id))
    });
    let mut names: Vec<_> = lineage.take(groups.len() + 1).map(|each| each.name.as_str()).collect();
    names.reverse();
    names.join(" / ")
}

fn only(mut things: Vec<Thing>, wanted: &str) -> Result<Option<Thing>> {
    things.retain(|thing| thing.name == wanted || thing.path == wanted);
    if things.len() > 1 {
        bail!("\"{wanted}\" is ambiguous. Give the id of one of these: {}", listed(&things, MAX_LISTED));
    }
    Ok(things.pop())
}

fn suggestions(mut things: Vec<Thing>, wanted: &str) -> String {
    if things.is_empty() {
        return "It has none at all".into();
    }
    let wanted = wanted.to_lowercase();
    things.sort_by_cached_key(|thing| {
        let distance = |text: &String| strsim::damerau_levenshtein(&text.to_lowercase(), &wanted);
        (!thing.path.to_lowercase().contains(&wanted), distance(&thing.name).min(distance(&thing.path)))
    });
    things.truncate(MAX_SUGGESTED);
    format!("The closest: {}", listed(&things, MAX_SUGGESTED))
}

fn listed(things: &[Thing], most: usize) -> String {
    let shown = things.iter().take(most).map(|thing| format!("{thing} ({})", thing.id));
    let rest = (things.len() > most).then(|| format!("and {} more", things.len() - most));
    shown.chain(rest).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shop() -> Vec<Thing> {
        [
            (Kind::Case, "Cart / Pay"),
            (Kind::Case, "Admin / Pay"),
            (Kind::Group, "Cart"),
            (Kind::Plan, "Nightly run"),
        ]
        .map(|(kind, path)| {
            let name = path.rsplit(" / ").next().unwrap().into();
            Thing { kind, id: format!("id of {path}"), name, path: path.into() }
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
