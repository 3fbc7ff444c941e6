//! Running some of a project's cases from the command line, and telling by the exit code how it went.

pub mod affected;
mod junit;
mod local;
pub mod map;
mod progress;
mod reports;
mod results;
pub mod run;
mod running;

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use cuecast_protocol::CaseId;
use cuecast_server::wire::{CaseSetting, Project, RunRequest, Selection};
use serde::Serialize;

pub use self::reports::Reports;
pub use self::results::{Run, worst};
pub use self::running::Submission;
use crate::client::retry::RetryingApi;
use crate::config::ProjectArgs;
use crate::config::repository::{self, Settings};
use crate::terminal::{counted, errln};

const MAX_CASES_IN_A_RUN: usize = 500;
const DEFAULT_PATIENCE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
#[group(id = "suite")]
pub struct Args {
    #[command(flatten)]
    server: ProjectArgs,
    /// The environment to run in [default: that in .cuecast.toml, or each case's own]
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    /// Where the app runs [default: that in .cuecast.toml, or the environment's]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The runner's id, where several could take the run
    #[arg(long, value_name = "ID")]
    runner: Option<String>,
    /// Run in a headless Chrome on this machine, which takes no other work. Needs CUECAST_RUNNER_TOKEN
    #[arg(long, conflicts_with = "runner")]
    local: bool,
    /// The limit of each run [default: 3600, or 600 for `run` of a case]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
    /// Fail a step that only a repair would carry out
    #[arg(long)]
    no_healing: bool,
    /// How long to keep trying a server that does not answer [default: 60, once it has answered]
    #[arg(long, value_name = "SECONDS")]
    patience: Option<u32>,
    /// Give a link to the report that needs no signing in, to whoever reads the log or the report files
    #[arg(long)]
    share: bool,
    #[command(flatten)]
    pub files: reports::Files,
}

/// Ordered by severity: the worst of several is the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    /// Nothing was learnt about the app.
    Error,
    Failed,
}

/// Any error is the infrastructure's, since a case that fails is a result.
pub fn exit_code(outcome: Result<Outcome>) -> ExitCode {
    match outcome.inspect_err(|error| errln!("error: {error:#}")) {
        Ok(Outcome::Passed) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::FAILURE,
        Ok(Outcome::Error) | Err(_) => ExitCode::from(3),
    }
}

pub struct Suite {
    pub api: RetryingApi,
    pub project: Project,
    options: RunRequest,
    local: Option<local::LocalRunner>,
    share: bool,
}

impl Args {
    pub fn api(&self) -> Result<RetryingApi> {
        let patience = self.patience.map(|seconds| Duration::from_secs(seconds.into()));
        let api = RetryingApi::new(self.server.url.connection()?, patience.unwrap_or(DEFAULT_PATIENCE))?;
        Ok(if patience.is_some() { api.expecting_server() } else { api })
    }
}

impl Suite {
    /// `owning_project` is known when the user gave the id of what to run.
    pub async fn open(args: Args, api: RetryingApi, owning_project: Option<&str>) -> Result<Self> {
        let settings = Settings::find()?;
        let local = args.local.then(|| local::LocalRunner::new(api.url())).transpose()?;
        let projects: Vec<Project> = api.get("/projects").await?;
        let named = args.server.project.or(settings.project);
        let project = repository::choose(&projects, named.as_deref().or(owning_project))?.clone();
        ensure!(
            owning_project.is_none_or(|owning_project| owning_project == project.id.as_str()),
            "that id is not of the project {:?}. Name its own with --project",
            project.name
        );
        // The file's base URL belongs to the file's environment.
        let base_url = args.base_url.or(settings.base_url.filter(|_| args.env.is_none()));
        let options = RunRequest {
            environment: args.env.or(settings.environment),
            base_url,
            runner_id: args.runner.map(Into::into),
            timeout_seconds: args.timeout,
            healing: args.no_healing.then_some(false),
            ..RunRequest::default()
        };
        Ok(Self { api, project, options, local, share: args.share })
    }

    /// Runs the cases in as few runs as they allow.
    pub async fn run_cases(&self, case_ids: &[CaseId], reports: &mut Reports) -> Result<()> {
        let groups = self.by_setting(case_ids).await?;
        let submissions =
            groups.iter().flat_map(|group| group.chunks(MAX_CASES_IN_A_RUN)).map(|case_ids| Submission {
                title: counted(case_ids.len(), "case"),
                route: format!("/projects/{}/runs", self.project.id),
                case_ids: Some(case_ids.to_vec()),
            });
        self.run(submissions.collect(), reports).await
    }

    /// A run has one environment, whose prepared login an incognito case cannot share.
    async fn by_setting(&self, case_ids: &[CaseId]) -> Result<Vec<Vec<CaseId>>> {
        let route = format!("/projects/{}/cases/settings", self.project.id);
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for case_ids in case_ids.chunks(MAX_CASES_IN_A_RUN) {
            for case in
                self.api.post::<Vec<CaseSetting>>(&route, &Selection { case_ids: case_ids.to_vec() }).await?
            {
                let place =
                    self.options.environment.is_none().then_some((case.environment_id, case.kept_base_url));
                groups.entry((place, case.incognito)).or_default().push(case.id);
            }
        }
        Ok(groups.into_values().collect())
    }
}
