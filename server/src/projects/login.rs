//! Login preparation, as a plan or an environment keeps it.

use cuecast_protocol::{Action, CaseId, Step};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::actions::WrittenAction;
use crate::text::text;
use crate::{Error, Result, actions};

/// A signed-out browser waits all of this before the login case begins.
const CHECK_TIMEOUT_MS: u32 = 3000;

/// Open `path` and make `check`. If it fails, run the case, and check again.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Login {
    /// The case that signs in.
    pub case_id: CaseId,
    pub path: String,
    /// An `assert` or `assert_text` action, as an agent writes it, that holds only when signed in.
    #[schemars(with = "WrittenAction")]
    pub check: Value,
}

impl Login {
    /// Rewrites its path and each text of its check. Says whether that changed anything.
    pub fn rewrite(&mut self, rewrite: impl Fn(&str) -> String) -> bool {
        let before = (self.path.clone(), self.check.clone());
        self.path = rewrite(&self.path);
        let mut values = vec![&mut self.check];
        while let Some(value) = values.pop() {
            match value {
                Value::String(text) => *text = rewrite(text),
                Value::Object(fields) => values.extend(fields.values_mut()),
                _ => {}
            }
        }
        (&self.path, &self.check) != (&before.0, &before.1)
    }

    /// Also validates the path.
    pub fn check_step(&self) -> Result<Step> {
        actions::validate_url("login.path", &self.path)?;
        let step = actions::stored_step("login.check", &self.check)?;
        if !matches!(step.action, Action::Assert { .. }) {
            return Err(Error::invalid("login.check.action", text!("must-be-assertion")));
        }
        Ok(Step { timeout_ms: step.timeout_ms.or(Some(CHECK_TIMEOUT_MS)), ..step })
    }
}
