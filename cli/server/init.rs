//! `cuecast init`: an organisation, its owner, a project and their first tokens.

use anyhow::Result;
use cuecast_server::Server;

use super::{Storage, password};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    storage: Storage,
    /// The owner's email address
    #[arg(long)]
    email: String,
    /// The first project's name
    #[arg(long, value_name = "NAME")]
    project: String,
    /// Print {project_id, api_token, runner_token} as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> Result<()> {
    let password = password("the owner's password")?;
    let server = Server::open(args.storage.into()).await?;
    let setup = server.init(&args.email, &password, &args.project).await?;
    if args.json {
        println!("{}", serde_json::to_string(&setup)?);
    } else {
        println!("Created the project \"{}\", owned by {}.\n", args.project, args.email);
        println!("  Project id    {}", setup.project_id);
        println!("  API token     {}", setup.api_token.expose());
        println!("  Runner token  {}\n", setup.runner_token.expose());
        println!("The tokens are shown only now. Next, start `cuecast serve`, and then `cuecast runner`.");
    }
    Ok(())
}
