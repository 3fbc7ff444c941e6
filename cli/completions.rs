//! `cuecast completions`: the script that lets a shell complete commands and options.

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<()> {
    // The generator panics on an output that fails, such as a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Command::command(), "cuecast", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
