//! Tells a credential by what it is called. The recorder, replay, the importers and the editor share this one list.

mod requests;
mod shown;
mod urls;

use std::ops::Range;

pub use self::requests::{header_credential, is_credential_header, mask_credential_fields};
pub use self::shown::{looks_like_a_token, shown_tokens};
pub use self::urls::{in_urls, is_url_with_one};
use crate::{ClueKind, MASK, Query, Selector, Target};

/// Each may end a longer word, as in `newpassword`.
#[rustfmt::skip]
const WORDS: [&str; 17] = [
    "password", "passwd", "pwd", "passphrase", "passcode", "apikey", "accesskey", "secretkey", "privatekey",
    "passwort", "kennwort", "contraseña", "wachtwoord", "hasło", "пароль", "şifre", "senha",
];
#[rustfmt::skip]
const PHRASES: [&str; 33] = [
    "pass word", "pass phrase", "mot de passe", "api key", "access key", "secret key", "private key", "license key",
    "licence key", "one time code", "verification code", "verify code", "security code", "card code",
    "card verification", "sms code", "auth code", "authentication code", "authenticator code", "recovery code",
    "backup code", "fa code", "factor code", "digit code", "reset code", "authenticator app", "app key",
    "encryption key", "signing key", "recovery key", "security answer", "authorization header", "credit card number",
];
/// For scripts that put no space between words.
#[rustfmt::skip]
const UNSPACED: [&str; 20] = [
    "密码", "密碼", "口令", "密钥", "秘钥", "密鑰", "私钥", "令牌", "验证码", "驗證碼", "校验码", "安全码", "动态码",
    "授权码", "信用卡号", "パスワード", "暗証番号", "認証コード", "비밀번호", "인증번호",
];
/// These have other meanings too, as in "Pass rate", so they count only at a name's end or before a [`FILLERS`] word.
const AMBIGUOUS: [&str; 11] =
    ["pass", "pw", "psw", "pin", "otp", "totp", "mfa", "cvv", "cvc", "token", "secret"];
#[rustfmt::skip]
const FILLERS: [&str; 17] = [
    "again", "box", "code", "confirm", "confirmation", "field", "for", "from", "here", "input", "new", "number", "old",
    "optional", "required", "to", "value",
];
/// After a credential's word, these name something else about it.
#[rustfmt::skip]
const ASPECTS: [&str; 38] = [
    "description", "email", "expiration", "expires", "expiry", "hint", "id", "label", "length", "name", "policy",
    "question", "reset", "title", "type", "url", "username", "名", "类型", "提示", "长度", "有效", "描述", "备注", "问题",
    "策略", "规则", "数", "次数", "错误次数", "过期", "最小", "最大", "最短", "最长", "强度", "复杂度", "桶",
];
/// A field that searches for credentials, counts them or names one holds none.
#[rustfmt::skip]
const ABOUT: [&str; 10] =
    ["search", "filter", "max", "per", "forgot", "name of", "name for", "name your", "搜索", "筛选"];
#[rustfmt::skip]
const USER_WORDS: [&str; 12] =
    ["user", "login", "account", "mail", "phone", "mobile", "用户", "账号", "帐号", "账户", "邮箱", "手机"];

/// Whether a label, an attribute, a selector or a prompt's question says that a credential is asked for.
pub fn is_named(text: &str) -> bool {
    // An identifier such as `token[name]` is read whole, and a sentence or a selector clause by clause.
    let is_identifier = !text.contains([' ', '=', '#']);
    let ends_clause = |c: char| !is_identifier && !c.is_alphanumeric() && !" _-".contains(c);
    text.split(ends_clause).map(spaced).any(|clause| {
        let says = |word: &&str| {
            clause.contains(&format!(" {word} ")) || (!word.is_ascii() && clause.contains(word))
        };
        !ABOUT.iter().any(says) && names_credential(&clause)
    })
}

/// Masks whatever looks like a credential, for text that is only ever shown.
pub fn mask(text: &str) -> String {
    let text = mask_ranges(text, urls::possible_ones(text));
    mask_ranges(&text, shown_tokens(&text))
}

fn mask_ranges(text: &str, ranges: Vec<Range<usize>>) -> String {
    crate::redact::splice(text, ranges.into_iter().map(|range| (range, MASK)))
}

/// Whether it says that a user's name is asked for.
pub fn names_user(text: &str) -> bool {
    let lower = text.to_lowercase();
    USER_WORDS.iter().any(|word| lower.contains(word)) && !is_named(text)
}

fn names_credential(clause: &str) -> bool {
    let after = |known: &'static str, [before, behind]: [&str; 2]| {
        let pattern = format!("{before}{known}{behind}");
        let ends: Vec<_> = clause.match_indices(&pattern).map(|(at, found)| at + found.len()).collect();
        ends.into_iter().map(|end| clause[end..].split_whitespace().next().unwrap_or_default())
    };
    let is_aspect = |next: &str| {
        ASPECTS.iter().any(|aspect| next == *aspect || (!aspect.is_ascii() && next.starts_with(aspect)))
    };
    let spaced = WORDS.into_iter().chain(PHRASES).flat_map(|known| after(known, ["", " "]));
    let unspaced = UNSPACED.into_iter().flat_map(|known| after(known, ["", ""]));
    // `accesstoken` is one, and `spin` is not.
    let mut ambiguous =
        AMBIGUOUS.into_iter().flat_map(|known| after(known, [if known.len() > 4 { "" } else { " " }, " "]));
    spaced.chain(unspaced).any(|next| !is_aspect(next))
        || ambiguous.any(|next| next.is_empty() || FILLERS.contains(&next) || next == "值")
}

/// Its words in lower case, with a space on both sides of each.
fn spaced(text: &str) -> String {
    let (mut spaced, mut last) = (String::from(" "), ' ');
    for letter in text.chars().map(|c| if c.is_alphabetic() { c } else { ' ' }) {
        let has_case = |c: char| c.is_lowercase() || c.is_uppercase();
        let begins_word =
            (letter.is_uppercase() && last.is_lowercase()) || has_case(letter) != has_case(last);
        if last != ' ' && (letter == ' ' || begins_word) {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase().filter(|c| *c != ' '));
        last = letter;
    }
    spaced + " "
}

impl Target {
    /// What a field is called, as far as its target tells.
    pub fn field_names(&self) -> Vec<String> {
        match self {
            Self::Locator(locator) => {
                let evidence = &locator.element;
                let clues = [ClueKind::Name, ClueKind::Id].into_iter().flat_map(|kind| evidence.all(kind));
                clues.chain([evidence.name.as_str()]).map(str::to_owned).collect()
            }
            Self::Query(Query { selector, .. }) => match selector {
                Selector::Ref(_) | Selector::Role { name: None, .. } => Vec::new(),
                Selector::Role { name: Some(text), .. }
                | Selector::Label(text)
                | Selector::Text(text)
                | Selector::Placeholder(text)
                | Selector::TestId(text)
                | Selector::Css(text) => vec![text.clone()],
            },
            Self::Selectors(selectors) => selectors.alternatives.iter().map(ToString::to_string).collect(),
        }
    }

    pub fn names_credential(&self) -> bool {
        matches!(self, Self::Locator(locator) if locator.element.all(ClueKind::Type).any(|it| it == "password"))
            || self.field_names().iter().any(|name| is_named(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passwords_keys_tokens_and_codes_are_known_by_label_attribute_selector_or_question() {
        let names = "#loginPwd|id=user_pass|aria=登录密码|input[type='password']|name=txtPIN2|#pw1|newpassword|\
            user[password]|API key|APIKey|apikey|Access token (optional)|accesstoken|Client secret|CVV|CVC2|\
            Card security code|One-time code|2FA code|smsCode|请输入短信验证码|访问令牌|API密钥|Token值|PassWord|\
            Enter your password to continue|Type the PIN for this card:|Mot de passe|Пароль|css=#token.form-control|\
            password_confirmation|确认密码：|查询密码|Two-factor code|Enter the 6-digit code we sent you|AppKey|\
            Signing key|Security answer|Password reset code|Enter the code from your authenticator app";
        for name in names.split('|') {
            assert!(is_named(name), "{name}");
        }
    }

    #[test]
    fn a_recorded_password_field_is_one_whatever_its_label() {
        let element = serde_json::json!({"tag": "input", "name": "Word", "clues": [["type", "password"]]});
        let target: Target =
            serde_json::from_value(serde_json::json!({"locator": {"element": element}})).unwrap();
        assert!(target.names_credential());
    }

    #[test]
    fn a_field_that_is_only_about_credentials_is_none() {
        let names = "#passenger|name=shipping|aria=Username|#spinner|passwordless|Secretary|Token name|Max tokens|\
            personal_access_token[name]|Search API key|Password hint|Access key ID|Pass rate|Pin count|Postal code|\
            密钥名称|密码有效期（天）|搜索令牌|令牌 ID|Token 名称|forgot_password_email|Keyword|Name your API key|\
            Type the name of the token to delete it|Cost per token|Password reset email subject|密码最小长度|密码有效天数|\
            令牌桶容量|css=#forgot-password input.email";
        for name in names.split('|') {
            assert!(!is_named(name), "{name}");
        }
    }
}
