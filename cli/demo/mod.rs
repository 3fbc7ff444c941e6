//! `cuecast demo`: a throwaway server and runner record a case on the sample shop, and replay it.

mod agent;
mod flow;
mod mcp;
pub mod shop;

use std::future::pending;

use anyhow::{Context, Result, anyhow, ensure};
use cuecast_protocol::runner::Pairing;
use cuecast_server::{Config, Server, Setup, console_url};

use crate::os;
use crate::runner::chrome::{self, Chrome, Profile};
use crate::runner::extension;
use crate::server::serve;

const ANY_LOOPBACK_PORT: &str = "127.0.0.1:0";
const OWNER: &str = "demo@example.test";

#[derive(clap::Args)]
pub struct Args {
    /// End after the replay, with exit status 0 only if it passed
    #[arg(long)]
    exit: bool,
    /// Show no windows, even where there is a display
    #[arg(long)]
    headless: bool,
    /// The server's address and port. Port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = ANY_LOOPBACK_PORT)]
    listen: String,
}

struct Demo {
    server_url: String,
    shop_url: String,
    setup: Setup,
    password: String,
}

pub async fn run(args: Args) -> Result<()> {
    let program = chrome::find()?;
    let stop = os::stop_requested()?;
    let data = os::private_temp_dir("cuecast-demo-").context("cannot make a data folder")?;
    let demo = Demo::start(
        &args.listen,
        Config { data_dir: data.path().into(), extension: extension::FILES, ..Config::default() },
    )
    .await?;

    let profile = Profile::prepare(None, demo.pairing())?;
    let mut chrome = Chrome::spawn(&program, profile, args.headless || !chrome::has_display())?;
    let work = async {
        chrome.load_extension().await?;
        println!("Runner  {}", program.display());
        tokio::select! {
            error = chrome.ended() => Err(error),
            outcome = demo.show(args.exit) => outcome,
        }
    };
    let outcome = tokio::select! {
        biased;
        () = stop => if args.exit { Err(anyhow!("stopped before the replay ended")) } else { Ok(()) },
        outcome = work => outcome,
    };
    chrome.close().await;
    outcome
}

impl Demo {
    /// The server and the shop run until the process ends.
    async fn start(address: &str, config: Config) -> Result<Self> {
        let (listener, server_url) = serve::listen(address).await?;
        let server = Server::open(config).await?;
        let password = format!("{:016x}", rand::random::<u64>());
        let setup = server.init(OWNER, &password.as_str().into(), "Sample shop").await?;
        tokio::spawn(async move { server.serve(listener, pending()).await });
        println!("Server  {server_url}");

        let (listener, shop_url) = serve::listen(ANY_LOOPBACK_PORT).await?;
        tokio::spawn(axum::serve(listener, shop::router()).into_future());
        println!("Shop    {shop_url} (username {}, password {})", shop::USERNAME, shop::PASSWORD);
        Ok(Self { server_url, shop_url, setup, password })
    }

    fn pairing(&self) -> Pairing {
        Pairing {
            server_url: self.server_url.clone(),
            runner_token: self.setup.runner_token.clone(),
            name: "Demo".into(),
            throwaway_profile: true,
            device_id: None,
            reserved: false,
            by_sign_in: false,
        }
    }

    async fn show(&self, exit: bool) -> Result<()> {
        let mcp = mcp::Client::connect(&self.server_url, self.setup.api_token.expose()).await?;
        agent::wait_for_runner(&mcp).await?;
        let start_url = format!("{}/login", self.shop_url);
        let case_id = agent::record(&mcp, self.setup.project_id.as_str(), &start_url).await?;
        let passed = agent::replay(&mcp, &case_id).await?;
        if exit {
            println!("That link ends with the demo. Leave out --exit to open it.");
            ensure!(passed, "the replay did not pass");
            return Ok(());
        }
        println!("\nThe console is at {}", console_url(&self.server_url.parse()?));
        println!("  Email    {OWNER}");
        println!("  Password {}", self.password);
        self.print_how_to_connect(&case_id);
        pending().await
    }

    fn print_how_to_connect(&self, case_id: &str) {
        println!("\nTo let your own agent record and replay, give it this MCP server (Streamable HTTP):");
        println!("  URL      {}/mcp", self.server_url);
        println!("  Header   Authorization: Bearer {}", self.setup.api_token.expose());
        println!("  Project  {}", self.setup.project_id);
        println!("  Case     {case_id}");
        println!("\nCtrl-C ends the demo and removes its data.");
    }
}
