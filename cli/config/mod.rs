//! The configuration that commands read: the agents' files, and the repository's `.cuecast.toml`.
//!
//! The server and the API token come from the user alone: the environment, or what is saved in their agents' own configuration. A saved token
//! goes only to the server that it was saved with.

mod agents;
mod document;
mod file;
pub mod repository;

use anyhow::{Result, bail, ensure};
use cuecast_protocol::PlainSecret;
use cuecast_server::wire::Project;

pub use self::agents::Agent;
pub use self::file::UserFile;
use crate::client::connection::{API_TOKEN, Connection, URL, server_url, token_in_env};

#[derive(clap::Args)]
pub struct UrlArg {
    /// The server [default: the one that `cuecast agent install` saved]
    #[arg(long, env = URL, hide_env_values = true)]
    url: Option<String>,
}

#[derive(clap::Args)]
pub struct ProjectArgs {
    #[command(flatten)]
    pub url: UrlArg,
    /// The project's name or id [default: that in .cuecast.toml, or the token's only one]
    #[arg(long)]
    pub project: Option<String>,
}

impl ProjectArgs {
    pub fn choose(&self, projects: &[Project]) -> Result<Project> {
        let wanted = self.project.clone().or(repository::Settings::find()?.project);
        repository::choose(projects, wanted.as_deref()).cloned()
    }
}

impl UrlArg {
    pub fn server(&self) -> Result<String> {
        if let Some(url) = self.url.as_deref().filter(|url| !url.is_empty()) {
            return server_url(url);
        }
        let mut saved: Vec<_> = Agent::ALL.iter().filter_map(|agent| agent.saved().ok()?).collect();
        saved.dedup_by(|one, other| one.url == other.url);
        let [only] = &saved[..] else {
            ensure!(saved.is_empty(), "your agents name different servers. Choose one with --url or {URL}");
            bail!("no server is set. Pass --url, or set {URL}")
        };
        if let (Some(given), Some(own)) = (token_in_env()?, &only.token) {
            ensure!(
                given.expose() == own.expose(),
                "{API_TOKEN} is not the token saved for {}. Name its server with --url or {URL}",
                only.url
            );
        }
        Ok(only.url.clone())
    }

    pub fn connection(&self) -> Result<Connection> {
        let url = self.server()?;
        match token_in_env()?.or_else(|| saved_token(&url)) {
            Some(token) => Ok(Connection { url, token }),
            None => bail!("there is no API token for {url}. Set {API_TOKEN}, or run `cuecast agent install`"),
        }
    }
}

pub fn saved_token(url: &str) -> Option<PlainSecret> {
    let saved = Agent::ALL.iter().filter_map(|agent| agent.saved().ok()?);
    saved.filter(|saved| saved.url == url).find_map(|saved| saved.token)
}
