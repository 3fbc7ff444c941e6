//! Turns a step that types a recorded code into one that types a new one in each run.

use cuecast_protocol::template::Reference;
use cuecast_protocol::totp::Seed;
use cuecast_protocol::{CaseId, PlainSecret, Step, Template};

use super::overtaken;
use crate::accounts::Caller;
use crate::cases::Cases;
use crate::cases::credentials::{origin_of, unused_numbers};
use crate::cases::secrets::{Owner, SecretDraft};
use crate::text::text;
use crate::{Error, Result};

/// The name of the secret that is all that a step types.
pub(crate) fn typed_secret(step: &Step) -> Option<&str> {
    let typed = step.typed()?;
    match typed.references().next()? {
        secret @ Reference::Secret(name) if Template::from(secret) == *typed => Some(name),
        _ => None,
    }
}

impl Cases {
    /// The seed becomes a new secret, for the origin that the code was typed on. `number` counts from 1.
    pub(crate) async fn type_one_time_code(
        &self,
        caller: &Caller,
        id: &CaseId,
        revision: u32,
        number: usize,
        seed: PlainSecret,
    ) -> Result<()> {
        let case = self.editable_case(caller, id).await?;
        self.ensure_unedited_since(&case, revision).await?;
        Seed::parse(seed.expose()).ok_or_else(|| Error::invalid("seed", text!("must-be-seed")))?;
        let (mut content, owner) = (case.content(), Owner::Case(id.clone()));
        let lacks_step = || Error::NotFound(text!("case-lacks-step"));
        let step = content.script.0.steps.get_mut(number.wrapping_sub(1)).ok_or_else(lacks_step)?;
        let code = typed_secret(step).ok_or_else(lacks_step)?;
        let code = self.list_secrets(caller, &owner).await?.into_iter().find(|secret| secret.name == code);
        let origin =
            code.and_then(|code| code.origins.into_iter().next()).or_else(|| origin_of(&step.context.url));

        let mut tx = self.db().begin().await?;
        let name = unused_numbers(&mut tx, &case).await?.next().unwrap_or_default();
        tx.commit().await?;
        self.set_secret(caller, &owner, &name, SecretDraft { value: seed, origin }).await?;
        step.retype(Reference::Code(&name).into());
        self.save_revision(caller, &case, content, None).await?.map(drop).ok_or_else(|| overtaken(revision))
    }
}
