//! What a run's logins have come to, where its cases have several environments.

use std::collections::BTreeMap;

use cuecast_protocol::template::Reference;
use cuecast_protocol::{CaseJob, Step, Template, Text};

use crate::urls::origin_of;

#[derive(Default)]
pub(super) struct Logins {
    /// Why the cases of a setting are skipped.
    pub failed: BTreeMap<u32, Text>,
    /// Who last signed in on each origin.
    accounts: BTreeMap<Option<String>, Vec<String>>,
}

impl Logins {
    /// Then a check that the browser is signed in would pass for the wrong user.
    pub fn is_anothers_session(&self, login: &CaseJob) -> bool {
        self.accounts.get(&origin_of(&login.base_url)).is_some_and(|last| *last != account_of(login))
    }

    pub fn note_signed_in(&mut self, login: &CaseJob) {
        self.accounts.insert(origin_of(&login.base_url), account_of(login));
    }
}

/// The login case, and the values that its steps use.
fn account_of(login: &CaseJob) -> Vec<String> {
    let value_of = |reference: Reference<'_>| match reference {
        Reference::Variable(name) => login.variables.get(name).cloned(),
        _ => {
            let secret = login.secrets.iter().find(|it| reference.secret() == Some(it.name.as_str()));
            secret.map(|secret| secret.value.expose().to_owned())
        }
    };
    let templates: Vec<_> = login.steps.iter().flat_map(Step::templates).collect();
    let values = templates.iter().flat_map(Template::references).filter_map(value_of);
    [login.case_id.to_string()].into_iter().chain(values).collect()
}

#[cfg(test)]
mod tests {
    use cuecast_protocol::Action;

    use super::*;

    fn login(base_url: &str, user: &str, other: &str) -> CaseJob {
        CaseJob {
            case_id: "login".into(),
            base_url: base_url.into(),
            start_url: String::new(),
            incognito: false,
            opening: Default::default(),
            steps: vec![Action::Navigate { url: Template::new("/as/{{user}}") }.into()],
            variables: [("user", user), ("other", other)]
                .map(|(name, text)| (name.into(), text.into()))
                .into(),
            secrets: Vec::new(),
            rejected_repairs: Vec::new(),
            rows: Vec::new(),
            setting: 0,
            signed_in_check: None,
        }
    }

    #[test]
    fn a_session_is_anothers_only_if_another_user_signed_in_on_that_origin() {
        let mut logins = Logins::default();
        logins.note_signed_in(&login("https://a.test", "admin", "1"));
        assert!(logins.is_anothers_session(&login("https://a.test/shop", "viewer", "1")));
        assert!(!logins.is_anothers_session(&login("https://a.test", "admin", "2")));
        assert!(!logins.is_anothers_session(&login("https://b.test", "viewer", "1")));
    }
}
