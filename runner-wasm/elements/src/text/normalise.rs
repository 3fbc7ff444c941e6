//! Removes the differences between texts that a reader would not notice.

/// Trims a text, and turns each run of white space into one space.
pub fn collapse(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Folds case, spacing and full-width forms, and drops soft hyphens, zero-width characters and icon glyphs.
/// Chinese, Japanese and Korean lose their spaces altogether: libraries set `提交` as `提 交`.
pub fn normalise(text: &str) -> String {
    let mut normal = String::with_capacity(text.len());
    let mut after_space = false;
    for character in text.chars().filter(|&character| !is_unread(character)).map(plain_form) {
        if character.is_whitespace() {
            after_space = true;
            continue;
        }
        let previous = normal.chars().next_back();
        if after_space && !is_cjk(character) && previous.is_some_and(|previous| !is_cjk(previous)) {
            normal.push(' ');
        }
        after_space = false;
        normal.extend(character.to_lowercase());
    }
    normal
}

/// A character that a reader does not see as text.
pub fn is_unread(character: char) -> bool {
    matches!(character,
        '\u{ad}' // soft hyphen
        | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' // zero width
        | '\u{fe00}'..='\u{fe0f}' // variation selectors
        | '\u{e000}'..='\u{f8ff}' | '\u{f0000}'.. // private use, where icon fonts live
    )
}

fn plain_form(character: char) -> char {
    const FULL_WIDTH_OFFSET: u32 = '！' as u32 - '!' as u32;
    match character {
        '！'..='～' => char::from_u32(u32::from(character) - FULL_WIDTH_OFFSET).unwrap_or(character),
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        _ => character,
    }
}

fn is_cjk(character: char) -> bool {
    matches!(character,
        '\u{2e80}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}'
    )
}

/// At most `limit` characters of a text, and an ellipsis if it had more.
pub fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}

/// The words of an identifier such as `user[newPassword2]`, in lower case.
pub fn words(identifier: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    for character in identifier.chars() {
        if character.is_ascii_alphabetic() {
            let is_hump = previous.is_ascii_lowercase() && character.is_ascii_uppercase();
            match words.last_mut() {
                Some(word) if previous.is_ascii_alphabetic() && !is_hump => {
                    word.push(character.to_ascii_lowercase())
                }
                _ => words.push(character.to_ascii_lowercase().into()),
            }
        }
        previous = character;
    }
    words
}
