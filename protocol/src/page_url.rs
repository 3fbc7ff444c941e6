//! What makes two URLs the same page.
//!
//! A page is a URL's origin, its path, and the route that a client-side router keeps in its fragment (`#/orders` or
//! `#!/orders`). The query, an anchor such as `#top` and a trailing slash are not part of it.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use url::Url;

#[derive(Clone, Debug)]
pub struct PageUrl(Url);

impl PageUrl {
    pub fn parse(url: &str) -> Option<Self> {
        Url::parse(url).ok().map(Self)
    }

    /// For two URLs of one run, or of one recording.
    pub fn is_same_page(&self, other: &Self) -> bool {
        self.has_same_path(other) && self.route().unwrap_or_default() == other.route().unwrap_or_default()
    }

    /// For URLs of different runs, where the ids differ and either may lie under a longer base URL.
    pub fn is_same_page_in_any_run(&self, other: &Self) -> bool {
        // A base URL lengthens only the path.
        if self.route().is_some() && other.route().is_some() && self.pattern() != other.pattern() {
            return false;
        }
        let (one, other) = (self.without_ids(), other.without_ids());
        one.is_empty() == other.is_empty() && (one.ends_with(&other) || other.ends_with(&one))
    }

    /// For a URL that someone wrote, where a query or a fragment counts only if they gave one.
    pub fn matches(&self, written: &Self) -> bool {
        let (url, wanted) = (&self.0, &written.0);
        self.has_same_path(written)
            && wanted.query().is_none_or(|_| url.query_pairs().eq(wanted.query_pairs()))
            && wanted.fragment().is_none_or(|wanted| {
                url.fragment().is_some_and(|found| found == wanted || without_query(found) == wanted)
            })
    }

    /// The segments of the path, and then those of the route.
    pub fn segments(&self) -> impl DoubleEndedIterator<Item = &str> {
        split(self.0.path()).chain(split(self.route().unwrap_or_default()))
    }

    /// [`Self::segments`], with `*` for each that could be an id.
    pub fn without_ids(&self) -> Vec<&str> {
        self.segments().map(star_if_id).collect()
    }

    /// The segments that the app names the page by: those of the route if there is one, or else those of the path.
    pub fn app_segments(&self) -> impl DoubleEndedIterator<Item = &str> {
        split(self.route().unwrap_or(self.0.path()))
    }

    /// [`Self::app_segments`] as a path without ids, such as `/orders/*`.
    pub fn pattern(&self) -> String {
        format!("/{}", self.app_segments().map(star_if_id).collect::<Vec<_>>().join("/"))
    }

    /// Each `name=value` of the query, and of a query in the fragment.
    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        let of_fragment = self.0.fragment().and_then(|fragment| Some(fragment.split_once('?')?.1));
        self.0.query().into_iter().chain(of_fragment).flat_map(|query| query.split('&'))
    }

    fn has_same_path(&self, other: &Self) -> bool {
        let (one, other) = (&self.0, &other.0);
        (one.scheme(), one.host(), one.port()) == (other.scheme(), other.host(), other.port())
            && one.path().trim_end_matches('/') == other.path().trim_end_matches('/')
    }

    fn route(&self) -> Option<&str> {
        let fragment = self.0.fragment().filter(|fragment| fragment.starts_with(['/', '!']))?;
        Some(without_query(fragment).trim_start_matches('!').trim_matches('/'))
    }
}

/// Everything before the query or the fragment.
pub fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or_default()
}

fn split(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

/// The digits of an escape are no id, and nor is the number in `step2`.
fn star_if_id(segment: &str) -> &str {
    let decoded = Cow::<[u8]>::from(percent_decode_str(segment));
    let digits = decoded.iter().filter(|byte| byte.is_ascii_digit()).count();
    let is_numbered_word =
        digits <= 2 && decoded.iter().position(u8::is_ascii_digit).is_some_and(|at| at >= 3);
    if digits > 0 && !is_numbered_word { "*" } else { segment }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(url: &str) -> PageUrl {
        Url::parse("http://a").and_then(|base| base.join(url)).map(PageUrl).unwrap()
    }

    #[test]
    fn both_comparisons_agree_on_what_is_part_of_a_page() {
        for (one, other, same) in [
            ("/orders", "/orders/", true),
            ("/orders?page=1", "/orders?page=2#top", true),
            ("/", "/#/", true),
            ("/#/orders", "/#!/orders/?x", true),
            ("/订单", "/%E8%AE%A2%E5%8D%95", true),
            ("/#/users", "/#/orders", false),
            ("/#!/archive/orders", "/#!/orders", false),
            ("/", "/orders", false),
            ("/orders", "/orders/12", false),
            ("/step1", "/step2", false),
            ("/apply/page-1.html", "/apply/page-2.html", false),
            ("/订单", "/用户", false),
        ] {
            assert_eq!(page(one).is_same_page(&page(other)), same, "{one} and {other}");
            assert_eq!(page(one).is_same_page_in_any_run(&page(other)), same, "{one} and {other}");
        }
    }

    #[test]
    fn only_between_runs_may_the_ids_and_the_base_url_differ() {
        for (one, other) in [
            ("/orders/12?tab=1", "https://b/cn/orders/977"),
            ("/#/orders/12", "/#/orders/13?x"),
            ("/orders/A-17", "/orders/B-4"),
            ("/orders", "http://a:81/orders"),
        ] {
            assert!(page(one).is_same_page_in_any_run(&page(other)), "{one} and {other}");
            assert!(!page(one).is_same_page(&page(other)), "{one} and {other}");
        }
    }

    #[test]
    fn a_pattern_has_a_star_only_where_runs_may_differ() {
        for (url, pattern) in [
            ("/orders/A-17/?x=1", "/orders/*"),
            ("/app/#!/orders/12?x", "/orders/*"),
            ("/reset/aB3x9Qw7Lm2%3D", "/reset/*"),
            ("/app/#/", "/"),
            ("/apply/page-1.html#top", "/apply/page-1.html"),
            ("/订单", "/%E8%AE%A2%E5%8D%95"),
        ] {
            assert_eq!(page(url).pattern(), pattern);
        }
    }

    #[test]
    fn a_written_url_need_not_give_the_query_or_the_fragment() {
        let matches = |written| page("/%E8%AE%A2%E5%8D%95/?page=2#/top?x").matches(&page(written));
        assert!(matches("/订单") && matches("/订单?page=2") && matches("http://a/订单#/top"));
        assert!(!matches("/") && !matches("/订单?page=3") && !matches("/订单#/end"));
        assert!(page("about:blank").matches(&page("about:blank")));
    }
}
