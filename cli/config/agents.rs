//! Where each agent keeps its user-level configuration and skills, and what its entry for an MCP server looks like.

use std::path::PathBuf;
use std::{env, fmt};

use anyhow::{Context, Result, ensure};
use cuecast_protocol::PlainSecret;

use super::document::{Document, Json, Toml};
use super::file::UserFile;
use crate::client::connection::{self, API_TOKEN};

const NAME: &str = "cuecast";
const AUTHORIZATION: &str = "Authorization";

/// An earlier entry's ways to start a program or to find a token, which a client refuses beside ours, or prefers.
const CONFLICTING_KEYS: [&str; 8] =
    ["command", "args", "cwd", "env", "env_vars", "envFile", "bearer_token", TOKEN_VARIABLE];
const TOKEN_VARIABLE: &str = "bearer_token_env_var";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Agent {
    Codex,
    Claude,
    Cursor,
}

/// A client's entry for CueCast.
pub struct Saved {
    pub url: String,
    /// `None` where the entry refers to a variable.
    pub token: Option<PlainSecret>,
}

impl Agent {
    pub const ALL: [Self; 3] = [Self::Codex, Self::Claude, Self::Cursor];

    pub fn is_present(self) -> bool {
        [self.folder(), self.config_path()].iter().flatten().any(|path| path.exists())
    }

    pub fn skill_path(self) -> Result<PathBuf> {
        let folder = if self == Self::Codex { home()?.join(".agents") } else { self.folder()? };
        Ok(folder.join("skills/cuecast-regression/SKILL.md"))
    }

    pub fn saved(self) -> Result<Option<Saved>> {
        let document = self.parse(&UserFile::read(self.config_path()?)?)?;
        let (servers, headers) = self.keys();
        let Some(url) = document.get(&[servers, NAME, "url"]) else { return Ok(None) };
        let header = document.get(&[servers, NAME, headers, AUTHORIZATION]);
        let token = header.and_then(|header| connection::checked_token(header.strip_prefix("Bearer ")?).ok());
        Ok(Some(Saved { url: connection::server_url(&url)?, token }))
    }

    /// Installing keeps that choice of the user's, under which the agent sees no tools.
    pub fn check_switched_on(self) -> Result<()> {
        if self != Self::Codex {
            return Ok(());
        }
        let file = UserFile::read(self.config_path()?)?;
        let is_off = Toml::parse(&file.text)?.flag(&[self.keys().0, NAME, "enabled"]) == Some(false);
        ensure!(!is_off, "its entry is switched off. Remove `enabled = false` from it in {file}");
        Ok(())
    }

    /// The configuration with our entry in it, not yet saved. With no token, the entry refers to the variable.
    pub fn configured(self, url: &str, token: Option<&PlainSecret>) -> Result<UserFile> {
        let file = UserFile::read(self.config_path()?)?;
        file.check_writable()?;
        ensure!(
            token.is_none() || !file.could_be_committed(),
            "{file} is in a git repository, where a token must not be. Have git ignore it, or pass --token-from-env"
        );
        let mut document = self.parse(&file)?;
        self.add_entry(&mut *document, url, token).with_context(|| format!("cannot add to {file}"))?;
        Ok(file.replaced(&document.text()))
    }

    fn add_entry(self, document: &mut dyn Document, url: &str, token: Option<&PlainSecret>) -> Result<()> {
        let (servers, headers) = self.keys();
        let credential = match (token, self) {
            (Some(token), _) => Some(token.expose().to_owned()),
            (None, Self::Codex) => None,
            (None, Self::Claude) => Some(format!("${{{API_TOKEN}}}")),
            (None, Self::Cursor) => Some(format!("${{env:{API_TOKEN}}}")),
        };
        let is_kept = |key: &str| credential.is_none() && key == TOKEN_VARIABLE;
        document.remove(&[servers, NAME], &|key| CONFLICTING_KEYS.contains(&key) && !is_kept(key));
        for table in [headers, "env_http_headers"] {
            let is_ours = |key: &str| credential.is_some() && table == headers && key == AUTHORIZATION;
            document.remove(&[servers, NAME, table], &|key| {
                key.eq_ignore_ascii_case(AUTHORIZATION) && !is_ours(key)
            });
        }
        if self == Self::Claude {
            document.set(&[servers, NAME], "type", "http")?;
        } else {
            document.remove(&[servers, NAME], &|key| key == "type");
        }
        document.set(&[servers, NAME], "url", &format!("{url}/mcp"))?;
        match credential {
            Some(credential) => {
                document.set(&[servers, NAME, headers], AUTHORIZATION, &format!("Bearer {credential}"))
            }
            None => document.set(&[servers, NAME], TOKEN_VARIABLE, API_TOKEN),
        }
    }

    fn parse(self, file: &UserFile) -> Result<Box<dyn Document>> {
        let document = self.parse_text(&file.text);
        document.with_context(|| format!("cannot read {file}"))
    }

    fn parse_text(self, text: &str) -> Result<Box<dyn Document>> {
        Ok(if self == Self::Codex { Box::new(Toml::parse(text)?) } else { Box::new(Json::parse(text)?) })
    }

    /// The names of the table of servers, and of a server's table of headers.
    fn keys(self) -> (&'static str, &'static str) {
        if self == Self::Codex { ("mcp_servers", "http_headers") } else { ("mcpServers", "headers") }
    }

    fn folder(self) -> Result<PathBuf> {
        match self {
            Self::Codex => folder_in("CODEX_HOME").map_or_else(|| Ok(home()?.join(".codex")), Ok),
            Self::Claude => folder_in("CLAUDE_CONFIG_DIR").map_or_else(|| Ok(home()?.join(".claude")), Ok),
            Self::Cursor => Ok(home()?.join(".cursor")),
        }
    }

    fn config_path(self) -> Result<PathBuf> {
        Ok(match self {
            Self::Codex => self.folder()?.join("config.toml"),
            Self::Claude => folder_in("CLAUDE_CONFIG_DIR").map_or_else(home, Ok)?.join(".claude.json"),
            Self::Cursor => self.folder()?.join("mcp.json"),
        })
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Codex => "Codex",
            Self::Claude => "Claude Code",
            Self::Cursor => "Cursor",
        })
    }
}

fn home() -> Result<PathBuf> {
    env::home_dir().context("cannot find your home folder. Set HOME")
}

fn folder_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENTRY: &str = "[mcp_servers.cuecast]\nurl = \"http://qa.test/mcp\"\nhttp_headers = { Authorization = \"Bearer new\" }\n";

    fn edit(agent: Agent, text: &str, token: Option<&str>) -> Result<String> {
        let mut document = agent.parse_text(text)?;
        agent.add_entry(&mut *document, "http://qa.test", token.map(PlainSecret::new).as_ref())?;
        Ok(document.text())
    }

    /// Also checks that the result parses, holds the token, and is left alone by a second install.
    fn installed(agent: Agent, text: &str) -> String {
        let once = edit(agent, text, Some("new")).unwrap();
        assert_eq!(edit(agent, &once, Some("new")).unwrap(), once);
        let (servers, headers) = agent.keys();
        let header = agent.parse_text(&once).unwrap().get(&[servers, NAME, headers, AUTHORIZATION]);
        assert_eq!(header.as_deref(), Some("Bearer new"), "{once}");
        once
    }

    #[test]
    fn a_new_toml_entry_goes_after_all_that_the_user_wrote() {
        assert_eq!(installed(Agent::Codex, ""), ENTRY);
        for text in [
            "# only a comment\n",
            "model = 'o'  # 模型\n# effort = 'high'\n",
            "[mcp_servers.docs]\ncommand = \"docs\"\n\n[tui]\n# theme = \"dark\"\n",
            "mcp_servers.docs.command = \"docs\"\n",
        ] {
            assert_eq!(installed(Agent::Codex, text), format!("{text}\n{ENTRY}"));
        }
        assert!(installed(Agent::Codex, "a = 1\n# no line end").starts_with("a = 1\n# no line end\n"));
    }

    #[test]
    fn every_way_to_write_a_toml_table_is_understood() {
        for text in [
            "mcp_servers = { docs = { command = \"docs\" } }\n",
            "[mcp_servers]\ncuecast = { url = \"old\" }\ndocs.command = \"docs\"\n",
            "[mcp_servers]\ncuecast.url = \"old\"\ndocs.command = \"docs\"\n",
            "[mcp_servers.\"cuecast\".http_headers]\nauthorization = \"old\"\n[mcp_servers.docs]\ncommand = \"docs\"\n",
        ] {
            let text = installed(Agent::Codex, text);
            let kept = Toml::parse(&text).unwrap().get(&["mcp_servers", "docs", "command"]);
            assert!(kept.as_deref() == Some("docs") && !text.contains("old"), "{text}");
        }
    }

    #[test]
    fn an_earlier_entry_keeps_the_users_choices_and_loses_its_rival_credentials() {
        let text = "[mcp_servers.cuecast]\n# ours\nurl = 'old' # staging\nbearer_token_env_var = 'OLD'\ntool_timeout_sec = 90\n";
        assert_eq!(
            installed(Agent::Codex, text),
            "[mcp_servers.cuecast]\n# ours\nurl = \"http://qa.test/mcp\" # staging\ntool_timeout_sec = 90\n\
             http_headers = { Authorization = \"Bearer new\" }\n"
        );
        let text = r#"{"mcpServers": {"cuecast": {"type": "stdio", "command": "old", "env": {"T": "old"}, "timeout": 9}}}"#;
        let text = installed(Agent::Claude, text);
        assert!(
            !text.contains("old") && text.contains(r#""timeout": 9"#) && text.contains(r#""type": "http""#)
        );
    }

    #[test]
    fn json_keeps_its_comments_order_and_numbers() {
        let text = "// mine\n{\n\t\"z\": 12345678901234567890.10, /* big */\n\t\"mcpServers\": {\n\t\t\"docs\": {}, // 文档\n\t},\n}\n";
        let edited = installed(Agent::Cursor, text);
        assert!(edited.starts_with(&text[..text.find("\t},").unwrap()]), "{edited}");
        for text in ["", "\n", "{}", "// nothing yet\n"] {
            installed(Agent::Claude, text);
        }
    }

    #[test]
    fn a_reference_replaces_a_saved_token() {
        let references =
            ["bearer_token_env_var = \"CUECAST_TOKEN\"", "${CUECAST_TOKEN}", "${env:CUECAST_TOKEN}"];
        for (agent, reference) in Agent::ALL.into_iter().zip(references) {
            let text = edit(agent, &installed(agent, ""), None).unwrap();
            assert!(text.contains(reference) && !text.contains("Bearer new"), "{text}");
        }
    }

    #[test]
    fn a_file_of_another_shape_is_refused_without_being_quoted() {
        for (agent, text) in [
            (Agent::Codex, "key = \"hunter2"),
            (Agent::Codex, "mcp_servers = \"hunter2\""),
            (Agent::Codex, "[[mcp_servers]]\nkey = \"hunter2\""),
            (Agent::Cursor, "{\"key\": \"hunter2\" \"a\": 1}"),
            (Agent::Cursor, "{\"key\": hunter2}"),
            (Agent::Cursor, "[\"hunter2\"]"),
            (Agent::Claude, "{\"mcpServers\": [\"hunter2\"]}"),
            (Agent::Claude, "{\"mcpServers\": {}, \"mcpServers\": {\"hunter2\": {}}}"),
        ] {
            let refusal = format!("{:#}", edit(agent, text, Some("new")).unwrap_err());
            assert!(!refusal.contains("hunter2") && !refusal.contains('\n'), "{refusal}");
        }
    }
}
