//! The `cuecast` binary. Each command has a module with its arguments and a `run`, in the folder of its domain.

mod agent;
mod client;
mod config;
mod demo;
mod logging;
mod os;
mod runner;
mod runs;
mod server;
mod terminal;
mod transfer;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::agent::{bridge, doctor, install};
use self::demo::shop;
use self::runner::extension;
use self::runs::{affected, map, run};
use self::server::{backup, init, reset_password, rotate_key, serve};
use self::transfer::playwright;

const API_TOKEN_HELP: &str = "The API token is CUECAST_TOKEN, or the one that `cuecast agent install` saved.";
const EXIT_CODE_HELP: &str =
    "Exits with 0 for a pass, 1 for a case that failed, and 3 if nothing was proved.";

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
    /// Write the database and the screenshots to one file, and the key to another, while the server runs
    Backup(backup::BackupArgs),
    /// Bring a backup back, into a new data folder or an empty database
    Restore(backup::RestoreArgs),
    /// Encrypt the secrets with a new key, while every server is stopped
    #[command(
        after_help = "The new key is CUECAST_NEW_SECRET_KEY. Without that, a key file gets a random one."
    )]
    RotateKey(rotate_key::Args),
    /// Start a Chrome that takes the server's jobs
    #[command(after_help = "Needs CUECAST_URL and CUECAST_RUNNER_TOKEN. CUECAST_CHROME chooses the browser.")]
    Runner(runner::Args),
    /// Write the unpacked extension, to load into your own Chrome
    #[command(after_help = "CUECAST_URL and CUECAST_RUNNER_TOKEN pair it with a server.")]
    Extension(extension::Args),
    /// Connect an AI coding agent
    #[command(subcommand)]
    Agent(install::Command),
    /// Serve the server's MCP tools on standard input and output
    #[command(after_help = API_TOKEN_HELP)]
    Mcp(bridge::Args),
    /// Check the agents, the server, the token and the runners
    #[command(after_help = API_TOKEN_HELP)]
    Doctor(doctor::Args),
    /// Run a case, a group or a plan, and wait for its result
    #[command(after_help = format!("{API_TOKEN_HELP}\n{EXIT_CODE_HELP}"))]
    Run(run::Args),
    /// Write a case as a Playwright test
    #[command(after_help = API_TOKEN_HELP)]
    Playwright(playwright::Args),
    /// Find the cases that a branch's changes touch, and run them
    #[command(after_help = EXIT_CODE_HELP)]
    Affected(affected::Args),
    /// Run all of a project's cases, noting the source that each reaches, for `affected`
    #[command(after_help = EXIT_CODE_HELP)]
    Map(runs::Args),
    /// Import Chrome DevTools Recorder files, Selenium IDE projects or an export
    #[command(after_help = "The API token needs the scope test:write.")]
    Import(transfer::ImportArgs),
    /// Write a project as JSON that suits git and imports again
    #[command(after_help = API_TOKEN_HELP)]
    Export(transfer::ExportArgs),
    /// Record and replay a case on a sample shop, with a throwaway server and runner
    Demo(demo::Args),
    /// Serve the sample shop alone
    Shop(shop::Args),
    /// Print the script that lets a shell complete commands and options
    Completions { shell: clap_complete::Shell },
}

#[tokio::main]
async fn main() -> ExitCode {
    let command = Command::parse();
    logging::start(match &command {
        Command::Serve(args) => args.log_format,
        _ => logging::Format::Text,
    });
    let outcome = match command {
        Command::Init(args) => init::run(args).await,
        Command::ResetPassword(args) => reset_password::run(args).await,
        Command::Serve(args) => serve::run(args).await,
        Command::Backup(args) => backup::back_up(args).await,
        Command::Restore(args) => backup::restore(args).await,
        Command::RotateKey(args) => rotate_key::run(args).await,
        Command::Runner(args) => runner::run(args).await,
        Command::Extension(args) => extension::run(args),
        Command::Agent(command) => install::run(command).await,
        Command::Mcp(args) => bridge::run(args).await,
        Command::Doctor(args) => doctor::run(args).await,
        Command::Run(args) => return runs::exit_code(run::run(args).await),
        Command::Playwright(args) => playwright::run(args).await,
        Command::Affected(args) => return runs::exit_code(affected::run(args).await),
        Command::Map(args) => return runs::exit_code(map::run(args).await),
        Command::Import(args) => transfer::import(args).await,
        Command::Export(args) => transfer::export(args).await,
        Command::Demo(args) => demo::run(args).await,
        Command::Shop(args) => shop::run(args).await,
        Command::Completions { shell } => print_completions(shell),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::errln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // The generator panics on an output that fails, such as a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "cuecast", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_command_has_arguments_that_clash() {
        <super::Command as clap::CommandFactory>::command().debug_assert();
    }
}
