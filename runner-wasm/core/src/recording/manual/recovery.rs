//! The copy of a draft that outlasts the browser. It is on disk, so it has only what Save would put into the case: the
//! steps with their secrets taken out, and the screenshots that show none. The secrets are asked for again.

use std::collections::BTreeMap;

use cuecast_protocol::template::Reference;
use cuecast_protocol::{Action, PlainSecret};

use super::Draft;
use super::api::{MissingSecret, Problem};
use super::draft::Entry;
use super::saving::file_name;

impl Draft {
    /// It is paused, with no tab. Each field is named here or left at its default, so a new one stays off the disk.
    pub(super) fn without_secrets(&self) -> Self {
        let (values, mut steps) = self.finish();
        self.drop_revealing_screenshots(&values, &mut steps);
        let start_url = values.conceal(&self.start_url);
        let mut copy = Self::new(
            self.id.clone(),
            self.server.clone(),
            self.destination.clone(),
            self.base_url.clone(),
            start_url,
        );
        let entry = |(entry, step): (&Entry, _)| {
            let captured = entry.captured.as_deref().map(|text| values.mask(text));
            let outputs =
                entry.outputs.iter().map(|(name, text)| (name.clone(), values.mask(text))).collect();
            Entry { step, captured, outputs, ..entry.clone() }
        };
        copy.entries = self.entries.iter().zip(steps).map(entry).collect();
        copy.opening = self.masked_opening(&values);
        let url = self.last_page.as_ref().map(|(url, _)| url).filter(|url| values.mask(url) == **url);
        copy.last_page = Some((url.unwrap_or(&self.base_url).clone(), String::new()));
        copy.given = values.without_secrets();
        copy.has_lost_job_secrets = self.has_lost_job_secrets || self.given.has_job_secrets();
        copy.gestures = self.gestures.successor();
        (copy.allowed_origins, copy.incognito) = (self.allowed_origins.clone(), self.incognito);
        (copy.cursor, copy.paused) = (self.cursor, true);
        copy
    }

    /// The names under which its screenshots and files are stored.
    pub(super) fn blob_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for Entry { id, step, .. } in &self.entries {
            names.extend(step.screenshot.as_ref().map(|screenshot| screenshot.id.to_string()));
            if let Action::Upload { files, .. } = &step.action {
                names.extend((0..files.len()).map(|index| file_name(*id, index)));
            }
        }
        names
    }

    /// Those that the case needs, and whose values went with the browser.
    pub(super) fn missing_secrets(&self) -> Vec<MissingSecret> {
        let missing =
            self.given.learnt_secrets().into_iter().filter(|secret| secret.value.expose().is_empty());
        let with_its_use = |name: String| {
            let step = self.entries.iter().find(|entry| entry.step.uses_secret(&name)).map(|entry| entry.id);
            let is_in_start_url = self.start_url.references().any(|each| each == Reference::Secret(&name));
            (step.is_some() || is_in_start_url).then_some(MissingSecret { name, step })
        };
        missing.filter_map(|secret| with_its_use(secret.name)).collect()
    }

    pub(super) fn ensure_secrets(&self) -> Result<(), Problem> {
        if self.missing_secrets().is_empty() { Ok(()) } else { Err(Problem::SecretsMissing) }
    }

    pub(super) fn supply_secrets(&mut self, values: BTreeMap<String, PlainSecret>) {
        values.into_iter().for_each(|(name, value)| self.given.supply_secret(&name, value));
    }
}

#[cfg(test)]
mod tests {
    use cuecast_protocol::{Secret, Template};

    use super::*;
    use crate::recording::manual::draft::Secrecy;
    use crate::recording::manual::draft::tests::{draft_of, fill};
    use crate::recording::manual::saving::SaveRequest;

    const KEY: &str = "fig-Harbour-12";

    fn stored(draft: &Draft) -> String {
        serde_json::to_string(&draft.without_secrets()).unwrap()
    }

    fn recovered(draft: &Draft) -> Draft {
        Draft::from_stored(stored(draft).parse().unwrap()).unwrap()
    }

    #[test]
    fn no_secret_or_echo_is_stored_and_the_case_is_the_same_once_they_are_given_again() {
        let capture = Action::Capture { target: None, variable: "shown".into(), pattern: None };
        let mut draft = draft_of([fill("Ada"), fill("Ada"), fill(KEY), fill(&format!("was {KEY}")), capture]);
        draft.start_url = Template::new("/in?token=start-Token-31");
        draft.last_page = Some((format!("http://a.test/keys/{KEY}"), "document".into()));
        draft.entries[2].secrecy = Secrecy::Password;
        draft.entries[4].captured = Some(KEY.to_uppercase());
        draft.entries[4].step.context.title = format!("Key {KEY}");
        for (index, shown) in ["Sign in", KEY].into_iter().enumerate() {
            let screenshot = draft.entries[index].step.screenshot.as_mut().unwrap();
            screenshot.id = index.to_string().into();
            draft.shown.insert(screenshot.id.clone(), shown.into());
        }
        let text = stored(&draft).to_lowercase();
        assert!(!text.contains("harbour") && !text.contains("start-token"), "{text}");

        let mut again = recovered(&recovered(&draft));
        assert_eq!(again.blob_names(), ["0", "p", "p"]);
        let asked: Vec<_> = again.missing_secrets().into_iter().map(|each| (each.name, each.step)).collect();
        assert_eq!(asked, [("1".into(), None), ("2".into(), Some(3))]);
        assert_eq!(SaveRequest::of(&again, true).err(), Some(Problem::SecretsMissing));
        let typed = [("1", "start-Token-31"), ("2", KEY)];
        again.supply_secrets(typed.map(|(name, value)| (name.to_owned(), PlainSecret::new(value))).into());
        let saved = |draft: &Draft| serde_json::to_value(SaveRequest::of(draft, true).unwrap().body).unwrap();
        assert_eq!(saved(&again), saved(&draft));
        assert_eq!(again.gestures.fresh_id(), 6);
    }

    #[test]
    fn a_secret_whose_step_is_deleted_is_not_asked_for() {
        let mut draft = draft_of([fill(KEY), fill("Ada")]);
        draft.mark_secret(1);
        let mut again = recovered(&draft);
        again.delete(1).unwrap();
        assert!(again.ensure_secrets().is_ok() && !recovered(&again).has_lost_job_secrets);
    }

    #[test]
    fn a_secret_from_the_server_is_neither_stored_nor_asked_for() {
        let mut draft = draft_of([fill("{{secret:pin}}")]);
        let secret = Secret { name: "pin".into(), value: PlainSecret::new(KEY), origins: Vec::new() };
        draft.given.begin_case([("note".into(), format!("is {KEY}"))].into(), vec![secret], "/", &[]);
        assert!(!stored(&draft).contains(KEY));
        let again = recovered(&recovered(&draft));
        assert!(again.ensure_secrets().is_ok() && again.has_lost_job_secrets);
    }
}
