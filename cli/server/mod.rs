//! The commands that open a server's data themselves: serving it, setting it up, and maintaining it.

pub mod backup;
pub mod init;
pub mod reset_password;
pub mod rotate_key;
pub mod serve;

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use cuecast_server::{Bucket, Config, KEY_VARIABLE};
use secrecy::SecretString;

use crate::runner::extension;

const PASSWORD: &str = "CUECAST_PASSWORD";

#[derive(clap::Args)]
struct Storage {
    /// The folder for the database, screenshots and keys
    #[arg(long, value_name = "DIR", env = "CUECAST_DATA", default_value = "cuecast-data")]
    data: PathBuf,
    /// A database to use instead of the SQLite file in that folder, such as postgres://USER:PASSWORD@HOST/DATABASE
    #[arg(long, value_name = "URL", env = "CUECAST_DATABASE_URL", hide_env_values = true)]
    database_url: Option<String>,
    /// A bucket to keep screenshots in instead of that folder, as s3://BUCKET/PREFIX. AWS_* variables say how to reach it
    #[arg(long, value_name = "URL", env = "CUECAST_PICTURES_URL", hide_env_values = true)]
    pictures_url: Option<String>,
}

impl From<Storage> for Config {
    fn from(storage: Storage) -> Self {
        Self {
            data_dir: storage.data,
            database_url: storage.database_url,
            screenshots: storage.pictures_url.map(|url| Bucket { url, settings: aws_variables() }),
            key: std::env::var(KEY_VARIABLE).ok().filter(|key| !key.is_empty()).map(Into::into),
            extension: extension::FILES,
            ..Self::default()
        }
    }
}

fn aws_variables() -> Vec<(String, String)> {
    let variables =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    variables.filter(|(name, _)| name.starts_with("AWS_")).collect()
}

/// `what` completes "Enter ...".
fn password(what: &str) -> Result<SecretString> {
    if let Ok(password) = std::env::var(PASSWORD) {
        return Ok(password.into());
    }
    ensure!(std::io::stdin().is_terminal(), "set {PASSWORD} to {what}, or run this in a terminal");
    let ask = |prompt: &str| rpassword::prompt_password(prompt).context("cannot read the password");
    let password = ask(&format!("Enter {what}: "))?;
    ensure!(password == ask("The same again: ")?, "the passwords differ. Nothing was changed");
    Ok(password.into())
}
