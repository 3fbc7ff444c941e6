//! What English and Chinese words say about a message, a path or a field's name. Words are only ever one sign among
//! others, such as a role, a style or a code.

const FAILURE_WORDS: &str = "error errors exception fail failed failure fails invalid incorrect wrong denied forbidden \
    unauthorized unauthorised unable cannot can't couldn't timeout unavailable insufficient expired \
    required unsuccessful oops";
const FAILURE_PHRASES: &str = "could not|can not|timed out|not allowed|not found|not saved|not be saved|not permitted|\
    already exists|out of stock|try again|失败|失敗|错误|錯誤|出错|有误|异常|異常|无法|不能|不可|不足|不存在|已存在|不正确|\
    不合法|不允许|不成功|未成功|未登录|非法|无效|无权|没有权限|被拒绝|超时|过期|繁忙|必填|重试|稍后再试";
/// Phrases that sound negative but may be part of a success message.
const CAUTIONS: &str = "cannot be undone|can't be undone|无法撤销|无法恢复|不可撤销|不可恢复|不能恢复";
const SUCCESS_WORDS: &str = "ok success successful successfully succeeded saved done created added updated deleted removed sent completed";
const SUCCESS_PHRASES: [&str; 9] =
    ["成功", "完成", "已保存", "已提交", "已发送", "已删除", "已添加", "已更新", "已创建"];
const CRASH_PHRASES: [&str; 9] = [
    "exception",
    "internal",
    "server error",
    "unexpected",
    "异常",
    "系统错误",
    "系统繁忙",
    "内部错误",
    "服务器错误",
];
/// Before a word for failure, these say that there was none.
const NONE_WORDS: [&str; 4] = ["0", "no", "without", "zero"];
const NONE_PHRASES: [&str; 2] = ["没有", "无"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Success,
    Failure,
    /// It says both, as a success that quotes a name may, or neither.
    Neutral,
}

pub fn tone(text: &str) -> Tone {
    let text = without_quotes(&text.to_lowercase().replace('’', "'"));
    let text = CAUTIONS.split('|').fold(text, |text, caution| text.replace(caution, ""));
    let words: Vec<_> = text
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '\'')
        .filter(|word| !word.is_empty())
        .collect();
    let before = |index: usize| index.checked_sub(1).map_or("", |index| words[index]);
    let has_word = |list: &str, counts: &dyn Fn(usize) -> bool| {
        words.iter().enumerate().any(|(index, word)| is_among(word, list) && counts(index))
    };
    let is_counted_as_none =
        |index| NONE_WORDS.contains(&before(index)) || words.get(index + 1) == Some(&"0");
    let fails = has_word(FAILURE_WORDS, &|index| !is_counted_as_none(index))
        || FAILURE_PHRASES
            .split('|')
            .any(|phrase| text.match_indices(phrase).any(|found| !is_none_of(&text, found)));
    let succeeds = has_word(SUCCESS_WORDS, &|index| !["not", "be"].contains(&before(index)))
        || SUCCESS_PHRASES
            .iter()
            .any(|phrase| text.match_indices(phrase).any(|(at, _)| !text[..at].ends_with(['不', '未'])));
    match (succeeds, fails) {
        (true, false) => Tone::Success,
        (false, true) => Tone::Failure,
        _ => Tone::Neutral,
    }
}

/// It blames the server, where a refusal blames the input.
pub fn tells_of_a_crash(text: &str) -> bool {
    let text = text.to_lowercase();
    CRASH_PHRASES.iter().any(|phrase| text.contains(phrase))
}

/// As in "0 条失败", "失败：0" and "无异常".
fn is_none_of(text: &str, (at, phrase): (usize, &str)) -> bool {
    let before = text[..at].trim_end_matches([' ', '条', '个', '项', '行']);
    let after = text[at + phrase.len()..].trim_start_matches([' ', ':', '：']);
    let is_zero = |rest: Option<&str>, next: fn(&str) -> Option<char>| {
        rest.is_some_and(|rest| !next(rest).is_some_and(|c| c.is_ascii_digit()))
    };
    NONE_PHRASES.iter().any(|none| before.ends_with(none))
        || is_zero(before.strip_suffix('0'), |rest| rest.chars().next_back())
        || is_zero(after.strip_prefix('0'), |rest| rest.chars().next())
}

/// What stands in quotes is a record's name.
fn without_quotes(text: &str) -> String {
    text.split(['"', '“', '”', '「', '」']).step_by(2).collect::<Vec<_>>().join(" ")
}

/// Whether two messages differ at most in their numbers, ids and quoted names.
pub fn reads_alike(one: &str, other: &str) -> bool {
    let stem = |text: &str| -> String {
        let text = without_quotes(&text.to_lowercase());
        let runs = text.split_inclusive(|c: char| !c.is_ascii_alphanumeric());
        runs.map(|run| match run.contains(|c: char| c.is_ascii_digit()) {
            true => run.trim_start_matches(|c: char| c.is_ascii_alphanumeric()),
            false => run,
        })
        .flat_map(str::chars)
        .filter(|c| c.is_alphabetic())
        .collect()
    };
    stem(one) == stem(other)
}

/// The lower-case words of a name such as `errCode`, `el-message--error` or `/user/list`.
pub fn words_of(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut follows_lower_case = false;
    for letter in name.chars() {
        if !letter.is_alphanumeric() || (letter.is_uppercase() && follows_lower_case) {
            words.push(String::new());
        }
        follows_lower_case = letter.is_lowercase();
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.extend(letter.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// `list` has spaces between its words.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|each| each == word)
}

pub fn any_among(words: &[String], list: &str) -> bool {
    words.iter().any(|word| is_among(word, list))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_read_with_its_negations() {
        for (text, expected) in [
            ("保存失败", Tone::Failure),
            ("保存不成功", Tone::Failure),
            ("10 条失败", Tone::Failure),
            ("The order could not be saved.", Tone::Failure),
            ("已保存，0 条失败", Tone::Success),
            ("导入完成，失败：0", Tone::Success),
            ("Saved with no errors", Tone::Success),
            ("The group “Failed payments” was added.", Tone::Success),
            ("Archived. This cannot be undone.", Tone::Neutral),
            ("已拒绝该申请", Tone::Neutral),
            ("检查无异常", Tone::Neutral),
            ("Terror of the seas", Tone::Neutral),
        ] {
            assert_eq!(tone(text), expected, "{text}");
        }
    }

    #[test]
    fn numbers_ids_and_quoted_names_do_not_make_another_message() {
        assert!(reads_alike("Order 17 for “Ana” is in, as u1abc.", "Order 2041 for “Bo” is in, as uf00d."));
        assert!(reads_alike("订单17已创建", "订单A2041已创建"));
        assert!(!reads_alike("保存成功", "已保存"));
    }

    #[test]
    fn a_name_is_split_at_capitals_and_punctuation() {
        assert_eq!(
            words_of("MuiAlert-filledError ERR_CODE"),
            ["mui", "alert", "filled", "error", "err", "code"]
        );
    }
}
