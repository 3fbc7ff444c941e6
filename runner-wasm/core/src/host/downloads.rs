//! The files that a job's tabs download.

use super::{BrowserResult, Millis};

/// Longest delay between a tab announcing a download and the browser asking where to save it.
const ANNOUNCEMENT_LIFE: Millis = 5_000;
/// Chrome cuts a long data URL short.
const COMPARED_URL_BYTES: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DownloadId(pub u32);

#[derive(Clone, Debug, PartialEq)]
pub struct Download {
    pub id: DownloadId,
    /// As the page named it, without the number that the browser adds to a name in use.
    pub name: String,
    /// After redirects.
    pub url: String,
    pub state: DownloadState,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DownloadState {
    Unfinished,
    /// With Chrome's name for the cause.
    Failed(String),
    Complete {
        bytes: u64,
    },
}

/// Knows only what the job's own tabs have downloaded.
pub trait Downloads {
    async fn newest_download(&self) -> BrowserResult<Option<Download>>;
    async fn read_download(&self, id: DownloadId) -> BrowserResult<Vec<u8>>;
    /// Stops, deletes and forgets them all. Closing the job's tabs does so too.
    async fn discard_downloads(&self);
}

/// How a tab shows that it is downloading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Announcer {
    Debugger,
    /// A new tab gave up its navigation. Its download may begin before the debugger is attached.
    Navigation,
}

/// Tells the job's downloads from those of the browser's user. Chrome does not say which tab a download came from, so
/// one is the job's only if a tab of the job has just announced its URL. Each announcement is good for one download.
#[derive(Default)]
pub struct Announcements(Vec<Announcement>);

struct Announcement {
    url: String,
    at: Millis,
    /// `None` once both have announced it.
    by: Option<Announcer>,
    is_claimed: bool,
}

impl Announcements {
    pub fn add(&mut self, now: Millis, url: &str, by: Announcer) {
        self.0.retain(|each| now < each.at + ANNOUNCEMENT_LIFE);
        let url = compared(url);
        match self.0.iter_mut().find(|each| each.url == url && each.by.is_some_and(|other| other != by)) {
            Some(same) => same.by = None,
            None => {
                self.0.push(Announcement { url: url.to_owned(), at: now, by: Some(by), is_claimed: false })
            }
        }
    }

    /// Whether a download from `url` is the job's.
    pub fn claim(&mut self, now: Millis, url: &str) -> bool {
        let mut open = self.0.iter_mut().filter(|each| !each.is_claimed && now < each.at + ANNOUNCEMENT_LIFE);
        open.find(|each| each.url == compared(url)).map(|each| each.is_claimed = true).is_some()
    }
}

fn compared(url: &str) -> &str {
    if url.starts_with("data:") { &url[..url.floor_char_boundary(COMPARED_URL_BYTES)] } else { url }
}

#[cfg(test)]
mod tests {
    use super::*;

    const URL: &str = "https://app.test/export";

    #[test]
    fn only_a_download_that_was_just_announced_is_the_jobs() {
        let mut announcements = Announcements::default();
        announcements.add(0, URL, Announcer::Debugger);
        assert!(!announcements.claim(1, "https://app.test/export?mine"));
        assert!(!announcements.claim(ANNOUNCEMENT_LIFE, URL));
    }

    #[test]
    fn a_download_that_is_announced_in_both_ways_does_not_take_the_users_next_one() {
        let mut announcements = Announcements::default();
        for at in [0, 10] {
            announcements.add(at, URL, Announcer::Debugger);
            assert!(announcements.claim(at, URL));
            announcements.add(at, URL, Announcer::Navigation);
            assert!(!announcements.claim(at, URL));
        }
    }
}
