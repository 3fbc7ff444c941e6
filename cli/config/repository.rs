//! `.cuecast.toml`: which project a repository is tested by, and where its app runs.
//!
//! Whoever can commit wrote it, so it holds no token and cannot name a server to send one to.

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use cuecast_server::wire::Project;
use regex_lite::Regex;

use super::document::Toml;

pub const FILE: &str = ".cuecast.toml";

#[derive(Debug, Default, PartialEq)]
pub struct Settings {
    /// A name or an id.
    pub project: Option<String>,
    pub environment: Option<String>,
    pub base_url: Option<String>,
}

impl Settings {
    /// From the nearest file, between the current folder and the top of its repository.
    pub fn find() -> Result<Self> {
        for folder in env::current_dir()?.ancestors() {
            let path = folder.join(FILE);
            if path.is_file() {
                return Self::read(&path).with_context(|| format!("cannot use {}", path.display()));
            }
            if folder.join(".git").exists() {
                break;
            }
        }
        Ok(Self::default())
    }

    fn read(path: &Path) -> Result<Self> {
        Self::parse(&fs::read_to_string(path)?)
    }

    fn parse(text: &str) -> Result<Self> {
        const HOLDS_TOKEN: &str =
            "it holds a token. Remove it, and have the token rotated if the file was ever shared";
        ensure!(!Regex::new(r"cuecast_[a-z]+_[\w-]{43}")?.is_match(text), HOLDS_TOKEN);
        let mut settings = Self::default();
        for (key, value) in Toml::parse(text)?.0.iter() {
            let setting = match key {
                "project" => &mut settings.project,
                "environment" => &mut settings.environment,
                "base_url" => &mut settings.base_url,
                "server" | "server_url" | "url" => {
                    bail!("a repository cannot choose the server that gets your token. Remove {key}")
                }
                _ if key.to_lowercase().contains("token") => bail!(HOLDS_TOKEN),
                _ => bail!("{key:?} is not a setting. There are project, environment and base_url"),
            };
            *setting =
                Some(value.as_str().with_context(|| format!("{key} must be text in quotes"))?.to_owned());
        }
        Ok(settings)
    }
}

/// The project with that id or name, or else the only one.
pub fn choose<'a>(projects: &'a [Project], wanted: Option<&str>) -> Result<&'a Project> {
    let fits = |project: &&Project| {
        wanted.is_none_or(|wanted| project.id.as_str() == wanted || project.name == wanted)
    };
    let problem = match (&projects.iter().filter(fits).collect::<Vec<_>>()[..], wanted) {
        ([only], _) => return Ok(only),
        ([], Some(wanted)) => format!("the token reaches no project {wanted:?}"),
        ([], None) => bail!("the token reaches no project"),
        _ => "several projects fit".to_owned(),
    };
    let known: Vec<_> = projects.iter().map(|project| format!("{} ({})", project.name, project.id)).collect();
    bail!(
        "{problem}. Set project in {FILE}, or --project where the command has it, to one of: {}",
        known.join(", ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_saved_on_windows_is_read() {
        let settings = Settings::parse("\u{feff}# 商城\r\nproject = '商城'\r\n").unwrap();
        assert_eq!(settings, Settings { project: Some("商城".into()), ..Settings::default() });
    }

    #[test]
    fn a_token_is_refused_wherever_it_stands_and_is_not_repeated() {
        let token = format!("cuecast_api_{}", "x".repeat(43));
        for text in [format!("# {token}"), format!("project = '{token}'"), token, "API_Token = 'xxx'".into()]
        {
            let refusal = Settings::parse(&text).unwrap_err().to_string();
            assert!(refusal.contains("holds a token") && !refusal.contains("xxx"), "{refusal}");
        }
    }

    #[test]
    fn a_server_or_a_mistyped_setting_is_refused() {
        for (text, reason) in [
            ("server = 'http://other.test'", "cannot choose the server"),
            ("projet = 'Shop'", "is not a setting"),
            ("project = 7", "must be text"),
            ("\nproject = ", "line 2"),
        ] {
            assert!(Settings::parse(text).unwrap_err().to_string().contains(reason), "{text}");
        }
    }

    #[test]
    fn a_project_is_never_guessed_among_several() {
        let projects = [("1", "Shop"), ("2", "Blog"), ("3", "Blog")];
        let projects = projects.map(|(id, name)| {
            serde_json::from_value::<Project>(serde_json::json!({"id": id, "name": name, "settings": {}}))
                .unwrap()
        });
        let chosen = |wanted| choose(&projects, wanted).ok().map(|project| project.id.as_str());
        assert_eq!([Some("Shop"), Some("3")].map(chosen), [Some("1"), Some("3")]);
        assert_eq!([None, Some("Blog"), Some("Wiki")].map(chosen), [None; 3]);
        assert_eq!(choose(&projects[..1], None).unwrap().id.as_str(), "1");
    }
}
