//! Running some of a project's cases from the command line, and telling by the exit code how it went.

use std::collections::BTreeMap;
use std::pin::pin;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::api::{Api, Project};
use crate::connection::UrlArg;
use crate::os;
use crate::repository::{self, Settings};
use crate::terminal::{counted, say};

const MAX_CASES_IN_A_RUN: usize = 500;
const POLL_SECONDS: u32 = 20;
/// A run outlives a restart of the server, so a few looks at it may fail.
const FAILED_POLLS: u32 = 10;
const POLL_PAUSE: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
#[group(id = "suite")]
pub struct Args {
    #[command(flatten)]
    url: UrlArg,
    /// The project's name or id [default: that in .cuecast.toml, or the only one]
    #[arg(long)]
    project: Option<String>,
    /// The environment to run in [default: that in .cuecast.toml, or each case's own]
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    /// Where the app runs [default: that in .cuecast.toml, or the environment's]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The runner's id, where several could take the run
    #[arg(long, value_name = "ID")]
    runner: Option<String>,
    /// The limit of each run [default: 3600]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
}

/// A later one outweighs an earlier one.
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
    match outcome.inspect_err(|error| eprintln!("error: {error:#}")) {
        Ok(Outcome::Passed) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::FAILURE,
        Ok(Outcome::Error) | Err(_) => ExitCode::from(3),
    }
}

pub struct Suite {
    pub api: Api,
    pub project: Project,
    options: Value,
}

#[derive(Serialize)]
pub struct Run {
    /// `None` if it did not start.
    pub run_id: Option<String>,
    /// The server's report, or else only a `status` and a `reason`.
    pub report: Value,
}

#[derive(Deserialize)]
struct Started {
    id: String,
    status: String,
}

impl Suite {
    pub async fn open(args: Args) -> Result<Self> {
        let settings = Settings::find()?;
        let api = Api::new(args.url.connection()?)?;
        let projects: Vec<Project> = api.get("/projects").await?;
        let project = repository::choose(&projects, args.project.or(settings.project).as_deref())?.clone();
        // The file's address belongs to the file's environment.
        let base_url = args.base_url.or(settings.base_url.filter(|_| args.env.is_none()));
        let options = json!({
            "environment": args.env.or(settings.environment),
            "base_url": base_url,
            "runner_id": args.runner,
            "timeout_seconds": args.timeout,
        });
        Ok(Self { api, project, options })
    }

    /// Runs the cases with the further `option`, in as few runs as they allow. Ctrl-C cancels it.
    pub async fn run(&self, case_ids: &[&str], option: (&str, Value)) -> Result<Vec<Run>> {
        let groups = self.by_setting(case_ids).await?;
        let mut stop = pin!(os::stop_requested()?);
        let mut runs = Vec::new();
        for case_ids in groups.iter().flat_map(|group| group.chunks(MAX_CASES_IN_A_RUN)) {
            let started = match self.start(case_ids, option.clone()).await {
                Ok(started) => started,
                Err(refusal) => {
                    runs.push(Run::unfinished(None, &refusal));
                    continue;
                }
            };
            let id = started.id.clone();
            eprintln!("Running {} as {id}", counted(case_ids.len(), "case"));
            let report = tokio::select! {
                report = self.follow(started) => report,
                () = &mut stop => {
                    self.api.post::<Value>(&format!("/runs/{id}/cancel"), &json!({})).await?;
                    bail!("{id} was cancelled. What its steps did is not undone");
                }
            };
            runs.push(match report {
                Ok(report) => Run { run_id: Some(id), report },
                Err(error) => Run::unfinished(Some(id), &error),
            });
        }
        Ok(runs)
    }

    /// A run has one environment, whose prepared login an incognito case cannot share.
    async fn by_setting<'a>(&self, case_ids: &[&'a str]) -> Result<Vec<Vec<&'a str>>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for id in case_ids {
            let case: Value = self.api.get(&format!("/cases/{id}")).await?;
            let own_url = (case["keeps_base_url"] == true).then(|| case["base_url"].to_string());
            let place =
                self.options["environment"].is_null().then(|| (case["environment_id"].to_string(), own_url));
            groups.entry((place, case["incognito"] == true)).or_default().push(*id);
        }
        Ok(groups.into_values().collect())
    }

    async fn start(&self, case_ids: &[&str], (name, value): (&str, Value)) -> Result<Started> {
        let mut options = self.options.clone();
        options[name] = value;
        // With no key it could join another caller's like run, and then cancel that.
        options["idempotency_key"] = format!("{:032x}", rand::random::<u128>()).into();
        let body = json!({"case_ids": case_ids, "options": options});
        self.api.post(&format!("/projects/{}/runs", self.project.id), &body).await
    }

    /// Waits for the run to end, and returns its report.
    async fn follow(&self, mut run: Started) -> Result<Value> {
        let mut failures = 0;
        while matches!(run.status.as_str(), "queued" | "running") {
            match self.api.get(&format!("/runs/{}?wait_seconds={POLL_SECONDS}", run.id)).await {
                Ok(now) => (run, failures) = (now, 0),
                Err(error) if failures == FAILED_POLLS => {
                    return Err(error.context("the run may still be going"));
                }
                Err(_) => {
                    failures += 1;
                    tokio::time::sleep(POLL_PAUSE).await;
                }
            }
        }
        self.api.get(&format!("/runs/{}/report", run.id)).await
    }
}

impl Run {
    fn unfinished(run_id: Option<String>, why: &anyhow::Error) -> Self {
        Self { run_id, report: json!({"status": "error", "reason": format!("{why:#}")}) }
    }

    pub fn outcome(&self) -> Outcome {
        match self.report["status"].as_str() {
            Some("passed") => Outcome::Passed,
            Some("failed") => Outcome::Failed,
            _ => Outcome::Error,
        }
    }

    pub fn print(&self) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let report = &self.report;
        println!();
        let login = Some(&report["login"]).filter(|login| login["status"] == "failed");
        for case in login.into_iter().chain(report["cases"].as_array().into_iter().flatten()) {
            let healed =
                case["healed"].as_u64().map(|count| format!(" ({})", counted(count as usize, "repair")));
            say!("  {:<9} {}{}", text(&case["status"]), text(&case["name"]), healed.unwrap_or_default());
            if let Some(reason) = case["reason"].as_str() {
                say!("            {reason}");
            }
        }
        if self.outcome() != Outcome::Passed {
            say!("The run ended as {}. {}", text(&report["status"]), text(&report["reason"]));
        }
        if let Some(url) = report["url"].as_str() {
            say!("Report: {url}");
        }
    }
}

pub fn worst(runs: &[Run]) -> Outcome {
    runs.iter().map(Run::outcome).max().unwrap_or(Outcome::Passed)
}
