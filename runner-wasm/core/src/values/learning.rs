//! Makes secrets of the credentials that a recording meets.

use std::ops::Range;

use cuecast_protocol::template::Reference;
use cuecast_protocol::{PlainSecret, Secret, Template, credential};

use super::Values;
use crate::urls;

impl Values {
    /// Whether it holds any that came with a job, and that a recording therefore does not save.
    pub fn has_job_secrets(&self) -> bool {
        !self.other_secrets.is_empty()
            || self.secrets.iter().any(|secret| !self.learnt.contains(&secret.name))
    }

    pub fn learnt_secrets(&self) -> Vec<Secret> {
        self.secrets.iter().filter(|secret| self.learnt.contains(&secret.name)).cloned().collect()
    }

    /// Makes `plain` a secret for `origin`, and returns the template that stands for it.
    pub fn learn_secret(&mut self, plain: &str, origin: &str) -> Template {
        let is_same = |secret: &&Secret| {
            secret.value.expose() == plain && secret.origins.iter().any(|each| each == origin)
        };
        if let Some(known) = self.secrets.iter().find(is_same) {
            return Reference::Secret(&known.name).into();
        }
        let is_free = |name: &String| self.secrets.iter().all(|secret| secret.name != *name);
        let name =
            (1..).map(|number: usize| number.to_string()).find(is_free).expect("the numbers never run out");
        let reference = Reference::Secret(&name).into();
        self.learnt.insert(name.clone());
        self.ordinary.extend(self.vocabulary.has(plain).then(|| name.clone()));
        self.secrets.push(Secret { name, value: PlainSecret::new(plain), origins: vec![origin.to_owned()] });
        self.refresh_scrubber();
        reference
    }

    /// The parts between references become the secrets, so that a generated password stays a fresh one.
    pub fn learn_secrets_in(&mut self, template: &Template, origin: &str) -> Template {
        template.map_text(
            |part| if part.is_empty() { Template::default() } else { self.learn_secret(part, origin) },
        )
    }

    /// Makes secrets of the credentials in a URL that a step opens or expects.
    pub fn learn_secrets_in_url(&mut self, url: &Template, base_url: &str) -> Template {
        let origin = urls::origin_of(&urls::resolve(base_url, url.source())).unwrap_or_default();
        url.map_text(|text| {
            let learn = |range: Range<usize>| {
                (range.clone(), self.learn_secret(&text[range], &origin).source().to_owned())
            };
            Template::spliced(text, credential::in_urls(text).into_iter().map(learn))
        })
    }

    /// Takes over the secrets that the server made of the start URL's credentials, since a manual recording saves its
    /// own.
    pub fn adopt_secrets_in(&mut self, start_url: &Template) {
        let secrets = self.secrets_in(std::slice::from_ref(start_url));
        self.learnt.extend(secrets.into_iter().map(|secret| secret.name));
    }
}
