//! Tells from a page's Content Security Policy whether its content script may compile wasm. Trying it and failing
//! would raise a violation that the page, and its report endpoint, can see.

/// `header` may hold several policies, and each must allow it.
pub fn forbids_wasm(header: &str) -> bool {
    header.to_ascii_lowercase().split([',', '\n']).any(|policy| {
        let directive =
            |name: &str| policy.split(';').find(|each| each.split_whitespace().next() == Some(name));
        let allows =
            |sources: &str| sources.contains("'wasm-unsafe-eval'") || sources.contains("'unsafe-eval'");
        directive("script-src").or_else(|| directive("default-src")).is_some_and(|sources| !allows(sources))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_limit_on_scripts_without_an_exception_forbids_wasm() {
        assert!(forbids_wasm("default-src 'self'"));
        assert!(forbids_wasm("default-src * 'unsafe-eval'; Script-Src 'self'"));
        assert!(forbids_wasm("script-src 'wasm-unsafe-eval', default-src 'none'"));
        assert!(!forbids_wasm("default-src 'none'; script-src 'self' 'wasm-unsafe-eval'"));
        assert!(!forbids_wasm("frame-ancestors 'none'; script-src-attr 'none'"));
    }
}
