//! A case as a Playwright test. Like replay, this is a reader of stored steps, and changes nothing.

mod checks;
mod downloads;
mod element;
mod identity;
mod js;
mod optional;
mod requests;
mod rows;
mod sections;
mod steps;
mod targets;
mod values;
mod varying;
mod writer;

use std::collections::BTreeMap;

use cuecast_protocol::{Action, CaseId, Template};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::writer::{Body, Writer};
use super::Transfer;
use crate::Result;
use crate::accounts::{Caller, Scope};
use crate::cases::Case;
use crate::cases::flows::{Flattening, Flows};
use crate::preparation::Setting;
use crate::projects::store::secret_names;

/// Leaves room for the ending in a file name of 255 bytes.
const MAX_STEM_CHARS: usize = 60;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlaywrightRequest {
    /// Its name or id. By default, the case's own.
    pub environment: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PlaywrightTest {
    pub file_name: String,
    /// TypeScript. It holds no secret.
    pub code: String,
    /// The environment variables that it reads.
    pub needs: Vec<String>,
    /// The steps that could not be written. While there are any, the test fails before it acts.
    pub unsupported: Vec<String>,
    /// The steps that were written with less than replay knows.
    pub cautions: Vec<String>,
}

impl Transfer {
    /// The test runs where, and signs in as, a run of the case in `environment` would.
    pub(crate) async fn playwright_test(
        &self,
        caller: &Caller,
        id: &CaseId,
        environment: Option<&str>,
    ) -> Result<PlaywrightTest> {
        let mut case = self.cases.case(caller, Scope::TestRead, id).await?;
        let project = self.projects.project(caller, Scope::TestRead, &case.project_id).await?;
        let own = case.environment_id.as_ref().map(|id| id.as_str());
        let mut setting = self.preparation.setting(caller, project, environment.or(own), None).await?;
        setting.base_url.take_if(|_| environment.is_none() && case.keeps_base_url);
        setting.login.take_if(|(login, _)| login.case_id == case.id || case.script.0.incognito);
        let variables = self.flatten_calls(&mut case, &mut setting).await?;
        write(&case, &setting, &variables)
    }

    /// Writes their flows' steps into the case and its login case. Gives the variables that they then have.
    async fn flatten_calls(
        &self,
        case: &mut Case,
        setting: &mut Setting,
    ) -> Result<BTreeMap<String, String>> {
        let (mut db, mut flows) = (self.db().reader().acquire().await?, Flows::default());
        let shared = match &setting.environment {
            Some(environment) => secret_names(&mut *db, environment.id.as_str()).await?,
            None => Vec::new(),
        };
        let variables = setting.options().variables;
        let mut cases = vec![case];
        cases.extend(setting.login.as_mut().map(|(_, case)| case));
        for case in &cases {
            flows.load(&mut db, &case.project_id, &case.script.0.steps).await?;
        }
        let mut flattening = Flattening::new(&flows, &shared, variables);
        for case in cases {
            case.script.0.steps = flattening.flatten(&case.script.0.steps, &case.row_table.0.columns)?;
        }
        Ok(flattening.variables)
    }
}

fn write(case: &Case, setting: &Setting, variables: &BTreeMap<String, String>) -> Result<PlaywrightTest> {
    let base_of = |case: &Case| setting.base_url.as_ref().unwrap_or(&case.script.0.base_url).clone();
    let base_url = base_of(case);
    let mut writer = Writer::new(&base_url, variables);
    writer.time_zone.clone_from(&setting.project.settings.0.time_zone);
    // Each test starts signed out, so the check comes only after the login.
    let mut login = match &setting.login {
        Some((login, case)) => {
            let check = [Action::Navigate { url: Template::new(&login.path) }.into(), login.check_step()?];
            let elsewhere = Some(base_of(case)).filter(|own| *own != base_url);
            let body = Body {
                prefix: "LOGIN_",
                elsewhere,
                constants: rows::first_row(&case.row_table.0),
                ..Body::default()
            };
            Some(writer.flow("Login step", body, &case.script.0, &check))
        }
        None => None,
    };
    let mut test = writer.flow("Step", rows::body(&case.row_table.0), &case.script.0, &[]);
    let handlers = writer.interruptions(&setting.project.settings.0.interruptions, &case.script.0.steps);
    login.as_mut().unwrap_or(&mut test).splice(..0, handlers);
    let code = writer.file(case, &setting.project.settings.0, login, test);
    let Writer { needs, unsupported, cautions, .. } = writer;
    Ok(PlaywrightTest { file_name: file_name(&case.name), code, needs, unsupported, cautions })
}

fn file_name(case_name: &str) -> String {
    let start = case_name.to_lowercase().chars().take(MAX_STEM_CHARS).collect::<String>();
    let words: Vec<_> =
        start.split(|each: char| !each.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!("{}.spec.ts", if words.is_empty() { "case".into() } else { words.join("-") })
}
