//! The URLs and messages that a project ignores.

use cuecast_protocol::Settings;
use percent_encoding::percent_decode_str;

#[derive(Default)]
pub struct Ignored {
    urls: Vec<String>,
    messages: Vec<String>,
}

impl Ignored {
    pub fn new(settings: &Settings) -> Self {
        let messages = settings.ignored_messages.iter().map(|pattern| pattern.to_lowercase()).collect();
        Self { urls: settings.ignored_addresses.iter().map(|pattern| decoded(pattern)).collect(), messages }
    }

    pub fn has_url(&self, url: &str) -> bool {
        self.urls.iter().any(|pattern| holds(&decoded(url), pattern))
    }

    pub fn has_message(&self, message: &str) -> bool {
        self.messages.iter().any(|pattern| holds(&message.to_lowercase(), pattern))
    }
}

/// Chrome shows `/订单` in its address bar, and copies it with escapes.
fn decoded(url: &str) -> String {
    percent_decode_str(url).decode_utf8_lossy().into_owned()
}

/// `*` stands for any text.
fn holds(text: &str, pattern: &str) -> bool {
    pattern.split('*').try_fold(text, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_any_part_with_stars_for_gaps() {
        let ignored = Ignored::new(&Settings {
            ignored_addresses: vec!["/api/*/tips".into(), "/消息".into()],
            ignored_messages: vec!["Licence expires in * days".into()],
            ..Settings::default()
        });
        assert!(
            ignored.has_url("http://a.test/api/v2/tips?x=1") && !ignored.has_url("http://a.test/tips/api/")
        );
        assert!(ignored.has_url("http://a.test/%E6%B6%88%E6%81%AF"));
        assert!(
            ignored.has_message("Your LICENCE expires in 3 days.") && !ignored.has_message("Licence expired")
        );
    }
}
