//! The `cuecast` binary. Each command has a module with its arguments and a `run`.

mod chrome;
mod demo;
mod extension;
mod http;
mod init;
mod logging;
mod mcp;
mod os;
mod pairing;
mod reset_password;
mod runner;
mod serve;
mod shop;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cuecast", version, about)]
enum Command {
    /// Create an organisation, its owner and a project, and print their tokens
    #[command(after_help = "The owner's password comes from CUECAST_PASSWORD, or a prompt.")]
    Init(init::Args),
    /// Give a user a new password, and end their sessions
    #[command(after_help = "The new password comes from CUECAST_PASSWORD, or a prompt.")]
    ResetPassword(reset_password::Args),
    /// Run the server
    Serve(serve::Args),
    /// Start a Chrome that takes the server's jobs
    #[command(after_help = "Needs CUECAST_URL and CUECAST_RUNNER_TOKEN. CUECAST_CHROME chooses the browser.")]
    Runner(runner::Args),
    /// Write the unpacked extension, to load into your own Chrome
    #[command(after_help = "CUECAST_URL and CUECAST_RUNNER_TOKEN pair it with a server.")]
    Extension(extension::Args),
    /// Record and replay a case on a sample shop, with a throwaway server and runner
    Demo(demo::Args),
    /// Serve the sample shop alone
    Shop(shop::Args),
}

#[tokio::main]
async fn main() -> ExitCode {
    let command = Command::parse();
    logging::start();
    let outcome = match command {
        Command::Init(args) => init::run(args).await,
        Command::ResetPassword(args) => reset_password::run(args).await,
        Command::Serve(args) => serve::run(args).await,
        Command::Runner(args) => runner::run(args).await,
        Command::Extension(args) => extension::run(args),
        Command::Demo(args) => demo::run(args).await,
        Command::Shop(args) => shop::run(args).await,
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
