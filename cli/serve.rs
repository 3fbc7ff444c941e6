//! `cuecast serve`: the server.

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use cuecast_server::{Bucket, Config, KEY_VARIABLE, Server, console_url};
use tokio::net::TcpListener;
use url::Url;

use crate::{extension, os};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    storage: Storage,
    /// The address and port. Port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7420")]
    listen: String,
    /// The address that people use, such as https://cuecast.example.com, if a proxy is in front
    #[arg(long, value_name = "URL", env = "CUECAST_PUBLIC_URL", value_parser = public_url)]
    public_url: Option<Url>,
}

#[derive(clap::Args)]
pub struct Storage {
    /// The folder for the database, pictures and keys
    #[arg(long, value_name = "DIR", env = "CUECAST_DATA", default_value = "cuecast-data")]
    data: PathBuf,
    /// A database to use instead of the SQLite file in that folder, such as postgres://USER:PASSWORD@HOST/DATABASE
    #[arg(long, value_name = "URL", env = "CUECAST_DATABASE_URL", hide_env_values = true)]
    database_url: Option<String>,
    /// A bucket to keep pictures in instead of that folder, as s3://BUCKET/PREFIX. AWS_* variables say how to reach it
    #[arg(long, value_name = "URL", env = "CUECAST_PICTURES_URL", hide_env_values = true)]
    pictures_url: Option<String>,
}

impl From<Storage> for Config {
    fn from(storage: Storage) -> Self {
        Self {
            data_dir: storage.data,
            database_url: storage.database_url,
            pictures: storage.pictures_url.map(|url| Bucket { url, settings: aws_variables() }),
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

pub async fn run(args: Args) -> Result<()> {
    os::allow_many_connections();
    let (listener, url) = listen(&args.listen).await?;
    let console = console_url(&args.public_url.clone().map_or_else(|| url.parse(), Ok)?);
    let server = Server::open(Config { public_url: args.public_url, ..args.storage.into() }).await?;
    let stop = os::stop_requested()?;
    println!("CueCast is listening on {url}");
    match server.set_up_link(&console).await? {
        Some(link) => println!("To create the owner's account, open this link. It works once.\n  {link}"),
        None => println!("The console is at {console}"),
    }
    server.serve(listener, stop).await?;
    Ok(())
}

fn public_url(text: &str) -> Result<Url, &'static str> {
    let is_origin = |url: &Url| url.as_str() == format!("{}/", url.origin().ascii_serialization());
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && is_origin(url));
    url.ok_or("give an http or https address with no path")
}

/// Also returns the URL of the address that was really bound.
pub async fn listen(address: &str) -> Result<(TcpListener, String)> {
    let listener = TcpListener::bind(address).await.map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!("{address} is in use. Stop what listens there, or change --listen"),
        _ => anyhow!("cannot listen on {address}: {error}. --listen takes an address like 127.0.0.1:7420"),
    })?;
    let url = format!("http://{}", listener.local_addr()?);
    Ok((listener, url))
}
