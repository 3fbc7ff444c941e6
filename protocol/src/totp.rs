//! One-time codes from a seed, as an authenticator app makes them (RFC 6238).

use totp_rs::{Algorithm, Builder, Totp};
use url::Url;

/// A code with less time left may be out of date when the form is sent.
const LEAST_LIFE_MS: u64 = 5_000;
/// RFC 4226 asks for 16, but many apps give out 10. Less is something else, such as a code.
const LEAST_KEY_BYTES: usize = 10;
const PERIODS: std::ops::RangeInclusive<u64> = 10..=120;

/// Times are in milliseconds since 1970.
pub struct Seed(Totp);

impl Seed {
    /// A key in Base32, in any letter case and grouping, or an `otpauth://totp/` URI.
    pub fn parse(pasted: &str) -> Option<Self> {
        let (mut builder, mut key) = (Builder::new(), pasted.to_owned());
        // The library's reader of URIs refuses a key in lower case, and an issuer that differs from the label's.
        if let Ok(uri) = Url::parse(pasted.trim()) {
            let is_totp = uri.scheme() == "otpauth" && uri.host_str()?.eq_ignore_ascii_case("totp");
            key = is_totp.then(String::new)?;
            for (name, value) in uri.query_pairs() {
                match name.to_lowercase().as_str() {
                    "secret" => key = value.into_owned(),
                    "algorithm" => {
                        builder = builder.with_algorithm(Algorithm::try_from(value.to_uppercase()).ok()?)
                    }
                    "digits" => {
                        builder = builder.with_digits(value.parse().ok().filter(|it| (6..=8).contains(it))?)
                    }
                    "period" => {
                        builder =
                            builder.with_step_duration(value.parse().ok().filter(|it| PERIODS.contains(it))?)
                    }
                    _ => {}
                }
            }
        }
        key.retain(|each| !each.is_whitespace() && !"-=".contains(each));
        let key = totp_rs::Secret::try_from_base32(key.to_uppercase()).ok()?;
        (key.as_bytes().len() >= LEAST_KEY_BYTES).then(|| Self(builder.with_secret(key).build_noncompliant()))
    }

    pub fn code(&self, now: u64) -> String {
        self.0.generate(now / 1000).to_string()
    }

    /// The key alone, as a page that sets up an authenticator shows it.
    pub fn key(&self) -> String {
        self.0.secret().to_base32()
    }

    /// The first moment from `now` on whose code will last, and is not one of the `used`. An app accepts a code once.
    pub fn next_usable(&self, now: u64, used: &[String]) -> u64 {
        let next_period = self.0.next_step(now / 1000) * 1000;
        if next_period - now < LEAST_LIFE_MS || used.contains(&self.code(now)) { next_period } else { now }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The key of RFC 6238's examples.
    const KEY: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";

    #[test]
    fn a_seed_is_read_as_people_paste_it() {
        let lower = KEY.to_lowercase();
        for (pasted, code) in [
            (KEY.to_owned(), "081804"),
            (" gezd gnbv gy3t qojq\u{a0}gezd-gnbv-gy3t-qojq==\n".to_owned(), "081804"),
            (format!("otpauth://totp/商城:ann?secret={lower}&issuer=Shop"), "081804"),
            (format!("otpauth://totp/ann?digits=8&secret={KEY}&algorithm=sha1"), "07081804"),
            (
                format!("otpauth://totp/a?secret={KEY}GEZDGNBVGY3TQOJQGEZA%3D%3D&algorithm=SHA256&digits=8"),
                "68084774",
            ),
        ] {
            assert_eq!(Seed::parse(&pasted).unwrap().code(1_111_111_109_000), code, "{pasted}");
        }
    }

    #[test]
    fn anything_else_is_no_seed() {
        let with = |rest: &str| format!("otpauth://totp/a?secret={KEY}&{rest}");
        let counted = format!("otpauth://hotp/a?secret={KEY}");
        for pasted in [
            "",
            "234567",
            "fig-Harbour-12!",
            "otpauth://totp/a",
            &counted,
            &with("period=0"),
            &with("digits=20"),
        ] {
            assert!(Seed::parse(pasted).is_none(), "{pasted}");
        }
    }

    #[test]
    fn a_code_that_is_about_to_end_or_was_used_is_waited_out() {
        let seed = Seed::parse(KEY).unwrap();
        assert_eq!([25_000, 25_001, 30_000].map(|now| seed.next_usable(now, &[])), [25_000, 30_000, 30_000]);
        assert_eq!(seed.next_usable(2_000, &[seed.code(1_000)]), 30_000);
    }
}
