//! Whether a page is blank, an error page or a sign-in page.

use cuecast_protocol::{PageKind, PageUrl};
use serde::Deserialize;

use super::wording::{any_among, is_among, words_of};

const ERROR_STATUSES: &str = "400 401 403 404 500 502 503 504";
const ERROR_PATHS: &str = "error notfound forbidden unauthorized servererror";
/// How the heading of an error page begins.
const ERROR_HEADINGS: &str = "server error|internal server error|application error|unexpected application error|\
    not found|page not found|forbidden|access denied|bad gateway|service unavailable|gateway timeout|gateway time-out|\
    whitelabel error page|fatal error|parse error|traceback|页面不存在|页面未找到|页面找不到|找不到页面|你访问的页面不存在|\
    您访问的页面不存在|服务器错误|服务器内部错误|服务器出错了|系统繁忙|页面出错了|出错了";
/// These may go on in any way.
const ERROR_SENTENCES: &str =
    "something went wrong|an error occurred|an error has occurred|an unexpected error";
const APOLOGIES: [&str; 5] = ["oops", "sorry", "http", "抱歉", "对不起"];
const SIGN_IN_PATHS: &str = "login signin logon sso";
const SIGN_IN_PHRASES: [&str; 7] = ["login", "signin", "logon", "登录", "登陆", "登入", "登錄"];

/// A footer or a banner may outlive the app.
const MOST_TEXTS_OF_A_SHELL: u32 = 3;

/// A page as a whole, as the probe saw it. Its counts stop at a few.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct PageFacts {
    pub url: String,
    pub title: String,
    /// The first few.
    pub headings: Vec<String>,
    pub first_text: String,
    pub texts: u32,
    /// Controls, images and frames.
    pub objects: u32,
    /// A child of the body that is meant for an app, or that held something earlier, holds nothing.
    pub has_empty_root: bool,
    pub has_empty_main: bool,
    pub password_fields: u32,
    /// Those near a password field.
    pub buttons: Vec<String>,
}

impl PageFacts {
    pub fn kind(&self) -> Option<PageKind> {
        let is_shell = self.has_empty_root && self.texts <= MOST_TEXTS_OF_A_SHELL;
        if self.is_error_page() {
            Some(PageKind::Error)
        } else if self.is_sign_in() {
            Some(PageKind::SignIn)
        } else {
            (self.has_empty_main || self.objects == 0 && (self.texts == 0 || is_shell))
                .then_some(PageKind::Blank)
        }
    }

    /// The last segment of the path, or of a router's fragment.
    fn last_segment(&self) -> String {
        let Some(page) = PageUrl::parse(&self.url) else { return String::new() };
        let mut segments = page.app_segments().rev();
        let (last, parent) = (segments.next().unwrap_or_default(), segments.next().unwrap_or("error"));
        // `/orders/404` is a record.
        let is_an_id = last.parse::<u32>().is_ok() && !is_among(parent, "error errors exception");
        if is_an_id { String::new() } else { last.split('.').next().unwrap_or_default().to_owned() }
    }

    fn is_error_page(&self) -> bool {
        let segment = words_of(&self.last_segment()).concat();
        let is_bare_status = |text: &String| is_among(text.trim(), ERROR_STATUSES);
        is_among(&segment, ERROR_STATUSES)
            || is_among(&segment, ERROR_PATHS)
            || self.headings.iter().take(1).chain([&self.title]).any(is_bare_status)
            || self
                .headings
                .iter()
                .chain([&self.title, &self.first_text])
                .any(|text| announces_an_error(text))
    }

    fn is_sign_in(&self) -> bool {
        let says_so = |text: &String| {
            let text = text.to_lowercase().replace([' ', '-'], "");
            // "登录日志" and "Login history" are pages of an app.
            SIGN_IN_PHRASES
                .iter()
                .any(|phrase| text.ends_with(phrase) || text.starts_with(&format!("{phrase}to")))
        };
        let segment = words_of(&self.last_segment());
        is_among(&segment.concat(), SIGN_IN_PATHS)
            || self.password_fields == 1
                && (any_among(&segment, SIGN_IN_PATHS)
                    || self.headings.iter().chain(&self.buttons).any(says_so))
    }
}

fn announces_an_error(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    let is_lead = |c: char| !c.is_alphabetic();
    let rest = APOLOGIES
        .iter()
        .fold(heading.as_str(), |rest, word| rest.trim_start_matches(is_lead).trim_start_matches(word));
    let rest = rest.trim_start_matches(is_lead);
    // "Forbidden words" and "Server error log" are pages of an app.
    let stands_alone = |after: &str| !after.trim_start().starts_with(char::is_alphabetic);
    ERROR_HEADINGS.split('|').any(|phrase| rest.strip_prefix(phrase).is_some_and(stands_alone))
        || ERROR_SENTENCES.split('|').any(|phrase| rest.starts_with(phrase))
}

#[cfg(test)]
mod tests {
    use super::PageKind::*;
    use super::*;

    fn page(path: &str, heading: &str) -> PageFacts {
        let (url, headings) = (format!("http://a.test{path}"), vec![heading.into()]);
        PageFacts { url, headings, texts: 9, objects: 9, ..PageFacts::default() }
    }

    #[test]
    fn an_error_page_is_known_by_its_url_or_its_heading() {
        for (path, heading, expected) in [
            ("/#/exception/500", "", Some(Error)),
            ("/404.html", "", Some(Error)),
            ("/orders", "500 – Internal Server Error", Some(Error)),
            ("/orders", "Oops! Something went wrong.", Some(Error)),
            ("/orders", "抱歉，服务器出错了", Some(Error)),
            ("/orders", "403", Some(Error)),
            ("/orders/404", "Order 404", None),
            ("/errors", "Server error log", None),
            ("/words", "Forbidden words", None),
            ("/orders", "500 orders", None),
        ] {
            assert_eq!(page(path, heading).kind(), expected, "{path} {heading}");
        }
    }

    #[test]
    fn a_password_field_alone_makes_no_sign_in_page() {
        let with_password = |path, heading| PageFacts { password_fields: 1, ..page(path, heading) }.kind();
        assert_eq!(with_password("/", "用户登录"), Some(SignIn));
        assert_eq!(page("/users/sign_in?next=/", "").kind(), Some(SignIn));
        assert_eq!(with_password("/users/7", "Edit user"), None);
        assert_eq!(page("/login-history", "登录日志").kind(), None);
    }

    #[test]
    fn a_page_is_blank_when_its_app_has_gone_though_a_footer_stays() {
        let footer = PageFacts { texts: 1, ..PageFacts::default() };
        assert_eq!(footer.kind(), None);
        assert_eq!(PageFacts { has_empty_root: true, ..footer }.kind(), Some(Blank));
        assert_eq!(PageFacts { has_empty_root: true, ..page("/", "Orders") }.kind(), None);
    }
}
