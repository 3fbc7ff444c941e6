//! Finds the tokens that a page shows as text, such as a new API token. Nobody typed them, so they are known by their look.

use std::ops::Range;

const LEAST_CHARS: usize = 20;
const LEAST_CHANGES: usize = 4;
/// How far after a mention, or after another token of the same list, a token may stand.
const REACH_WORDS: usize = 60;
#[rustfmt::skip]
const MENTIONS: [&str; 12] = [
    "token", "secret", "api key", "api-key", "api_key", "apikey", "access key", "accesskey", "令牌", "密钥", "秘钥", "密鑰",
];

/// How often a run of letters and digits changes its kind of character. An order number such as `SO20270107` does so
/// once, and random text every other character. The small letters after a capital are the same word.
pub(super) fn changes_in(value: &str) -> usize {
    let changes = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && (pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()))
    };
    value.as_bytes().windows(2).filter(changes).count()
}

pub(super) fn is_random(value: &str) -> bool {
    changes_in(value) >= LEAST_CHANGES
}

/// An id may look like this too, so it is a token only where the page speaks of one.
pub fn looks_like_a_token(word: &str) -> bool {
    word.len() >= LEAST_CHARS && is_random(word) && !word.starts_with('/')
}

pub fn shown_tokens(text: &str) -> Vec<Range<usize>> {
    let is_of_word = |c: char| c.is_ascii_alphanumeric() || "_-+/=.".contains(c);
    let (mut tokens, mut searched) = (Vec::<Range<usize>>::new(), 0);
    let mut words_since_mention = usize::MAX;
    for word in text.split(|c| !is_of_word(c)).map(|word| word.trim_matches('.')) {
        if !looks_like_a_token(word) {
            continue;
        }
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let between = text[searched..start].to_lowercase();
        let mention = MENTIONS.iter().filter_map(|mention| between.rfind(mention)).max();
        let words = between[mention.unwrap_or(0)..].split_whitespace().count();
        words_since_mention = mention.map_or(words_since_mention.saturating_add(words), |_| words);
        searched = start + word.len();
        if words_since_mention <= REACH_WORDS {
            tokens.push(start..searched);
            words_since_mention = 0;
        }
    }
    tokens
}

#[cfg(test)]
mod tests {
    use crate::MASK;
    use crate::credential::mask;

    const HEX: &str = "9f8a77c2e1b04d55aa019f8a77c2e1b04d55aa01";

    #[test]
    fn random_text_is_a_token_after_a_mention_of_one() {
        let list = format!("Tokens\n{}", "* ann 7 January 2027, 10:00\n".repeat(30));
        for text in [
            "Your new token has been generated. Copy it now.\n*",
            "访问令牌：*。",
            "The API key is *.",
            &list,
        ] {
            for token in
                [HEX, "sk-live-93hfQ83hf02Kd7", "JBSWY3DPEHPK3PXP2A7Q", "eyJhbGciOiJub25lIn0.e30.c3RhcnQ"]
            {
                assert_eq!(mask(&text.replace('*', token)), text.replace('*', MASK));
            }
        }
    }

    #[test]
    fn an_id_or_an_order_number_is_left_alone() {
        let far = format!("API tokens {}commit {HEX}", "and so on ".repeat(30));
        let path = format!("GET /api/tokens/{HEX}");
        for text in
            [&far, &path, &format!("Order {HEX}"), "Token order SO20270107000000012345 OrderManagementList2"]
        {
            assert_eq!(mask(text), text);
        }
    }
}
