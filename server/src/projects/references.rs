//! Which `{{names}}` steps may use besides those that they capture.

use cuecast_protocol::Step;
use cuecast_protocol::template::Reference;

use super::{Environment, store};
use crate::Result;
use crate::db::Tx;

#[derive(Clone, Default)]
pub(crate) struct Given {
    pub variables: Vec<String>,
    pub secrets: Vec<String>,
}

impl Given {
    /// What a case or a recording has of its own, and what these environments add.
    pub async fn to(tx: &mut Tx, owner: &str, environments: &[Environment]) -> Result<Self> {
        let mut given = Self { secrets: store::secret_names(&mut **tx, owner).await?, ..Self::default() };
        for environment in environments {
            given.variables.extend(environment.variables.0.keys().cloned());
            given.secrets.extend(store::secret_names(&mut **tx, environment.id.as_str()).await?);
        }
        Ok(given)
    }

    pub fn and(mut self, variables: Vec<String>) -> Self {
        self.variables.extend(variables);
        self
    }

    /// The first reference that nothing defines, with its step's index.
    pub fn first_unknown<'a>(&self, steps: impl IntoIterator<Item = &'a Step>) -> Option<(usize, String)> {
        Step::first_unknown_reference(steps, |reference| match reference {
            Reference::Secret(name) | Reference::Code(name) => self.secrets.iter().any(|given| given == name),
            Reference::Variable(name) => self.variables.iter().any(|given| given == name),
            Reference::Generated(_) => false,
        })
    }
}
