//! The `cuecast` binary. Each command has a module with its arguments and a `run`.

mod chrome;
mod extension;
mod http;
mod logging;
mod os;
mod pairing;
mod runner;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cuecast", version, about)]
enum Command {
    /// Start a Chrome that takes the server's jobs
    #[command(after_help = "Needs CUECAST_URL and CUECAST_RUNNER_TOKEN. CUECAST_CHROME chooses the browser.")]
    Runner(runner::Args),
    /// Write the unpacked extension, to load into your own Chrome
    #[command(after_help = "CUECAST_URL and CUECAST_RUNNER_TOKEN pair it with a server.")]
    Extension(extension::Args),
}

#[tokio::main]
async fn main() -> ExitCode {
    let command = Command::parse();
    logging::start();
    let outcome = match command {
        Command::Runner(args) => runner::run(args).await,
        Command::Extension(args) => extension::run(args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
