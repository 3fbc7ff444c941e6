//! Which of the things that a page shows are error notices, invalid fields or other notices.

use cuecast_elements::Handle;
use serde::Deserialize;

use super::wording::{Tone, any_among, tone, words_of};

const NOTICE_MARKS: &str = "message messages messagelist msg toast toastify notification notice notify alert snackbar \
    flash banner callout feedback help swal2 layer";
/// `ico2` is layui's cross.
const ERROR_MARKS: &str = "error errors errorlist errornote err invalid fail failed failure ico2";
/// These also mark a button that deletes and a negative amount, so they count only on a notice.
const DANGER_MARKS: &str = "danger destructive negative critical red";
const SUCCESS_MARKS: &str = "success positive green";
/// A record's state, or something to press, whatever its colour.
const DATA_MARKS: &str = "tag badge chip pill dot btn button step steps timeline statistic";
const PASSING_MARKS: &str = "loading spin spinner progress tooltip popper popover dropdown";
/// A class such as `error-boundary` or `no-errors` reports none.
const DENYING_MARKS: &str = "boundary no without";

/// A piece of text that may be a notice, or a field that may be invalid, as the probe saw it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Candidate {
    pub handle: Handle,
    pub text: String,
    /// Its classes, roles and attributes that state a kind, with those of its wrappers and icons.
    pub marks: Vec<String>,
    /// Those of its text, its background and its icons, as red, green and blue.
    pub colours: Vec<[u8; 3]>,
    /// It is in a live region, which a screen reader announces.
    pub is_live: bool,
    /// It floats over the page.
    pub floats: bool,
    /// It is in a row of a table, or is a link or a button.
    pub is_data: bool,
    pub is_button: bool,
    /// It is in one of several items of a list.
    pub is_repeated: bool,
    /// It is in a dialog with several buttons.
    pub asks: bool,
    /// The one field that it is, holds or stands beside.
    pub field: Option<Field>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Field {
    pub handle: Handle,
    pub label: String,
    /// By `aria-invalid`, or by the browser's own validation.
    pub is_invalid: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Other,
}

impl Candidate {
    /// An alert dialog has the role, and nothing but its words for a severity.
    pub fn alert(handle: Handle, text: &str) -> Self {
        Self { handle, text: text.to_owned(), is_live: true, floats: true, ..Self::default() }
    }

    /// `None` if it is no notice at all.
    pub fn severity(&self) -> Option<Severity> {
        if self.field.as_ref().is_some_and(|field| field.is_invalid) {
            return Some(Severity::Error);
        }
        // A utility class such as `invalid:text-red-500` says how it would look.
        let marks = self.marks.iter().filter(|mark| !mark.contains(':')).map(|mark| words_of(mark));
        let words: Vec<_> = marks.filter(|words| !any_among(words, DENYING_MARKS)).flatten().collect();
        let has = |list| any_among(&words, list);
        // A "Delete" button has the colour and the marks of an error, and its toolbar may float.
        if self.is_button && !self.is_live && !has(NOTICE_MARKS) {
            return None;
        }
        let is_data = ((self.is_data || self.is_repeated && !has(NOTICE_MARKS)) && self.field.is_none()
            || has(DATA_MARKS))
            && !self.is_live
            && !self.floats;
        if is_data || has(PASSING_MARKS) && !has(ERROR_MARKS) || self.text.is_empty() && self.field.is_none()
        {
            return None;
        }
        let (tone, is_red) = (tone(&self.text), self.colours.iter().any(is_red));
        let is_announced = self.is_live || self.floats && has(NOTICE_MARKS);
        let is_success = has(SUCCESS_MARKS);
        let is_error = match tone {
            _ if has(ERROR_MARKS) && !is_success => true,
            _ if is_success || self.asks || self.text.is_empty() => false,
            _ if has(DANGER_MARKS) && (self.is_live || has(NOTICE_MARKS)) => true,
            Tone::Failure => is_announced || is_red,
            Tone::Neutral => is_announced && is_red,
            Tone::Success => false,
        };
        let is_notice = match tone {
            _ if self.asks || self.text.is_empty() || self.field.is_some() => false,
            Tone::Success => is_announced || has(NOTICE_MARKS),
            _ => is_announced && self.floats || is_success && has(NOTICE_MARKS),
        };
        if is_error { Some(Severity::Error) } else { is_notice.then_some(Severity::Other) }
    }
}

/// From a pale pink ground to a dark red text, and no orange.
fn is_red(&[red, green, blue]: &[u8; 3]) -> bool {
    let [red, green, blue] = [red, green, blue].map(i32::from);
    let lead = red - green.max(blue);
    lead >= 12 && red >= 95 && (green - blue).abs() * 2 < lead
}

#[cfg(test)]
mod tests {
    use super::Severity::*;
    use super::*;

    /// `traits` are marks, and these words: live, floats, row, pressable, asks, crimson.
    fn severity(traits: &str, text: &str) -> Option<Severity> {
        let marks: Vec<_> = traits.split(' ').map(str::to_owned).collect();
        let has = |word: &str| marks.iter().any(|mark| mark == word);
        let colours = if has("crimson") { vec![[220, 20, 60]] } else { vec![[250, 173, 20], [0, 0, 0]] };
        let (is_live, floats, is_data, asks) = (has("live"), has("floats"), has("row"), has("asks"));
        Candidate {
            text: text.into(),
            colours,
            is_live,
            floats,
            is_data,
            is_button: has("pressable"),
            asks,
            marks,
            ..Candidate::default()
        }
        .severity()
    }

    #[test]
    fn a_notice_is_an_error_by_its_role_state_and_severity() {
        for (traits, text, expected) in [
            ("floats ant-message-error", "请联系管理员", Some(Error)),
            ("live MuiAlert-filledError", "Ask your manager", Some(Error)),
            ("alert alert-danger", "Ask your manager", Some(Error)),
            ("floats row pressable toast-error", "Ask your manager", Some(Error)),
            ("errornote", "Please correct the field below.", Some(Error)),
            ("live crimson", "Ask your manager", Some(Error)),
            ("live", "保存失败", Some(Error)),
            ("crimson", "保存失败", Some(Error)),
            ("floats el-message--success", "3 failed logins were cleared", Some(Other)),
            ("live floats", "已保存，0 条失败", Some(Other)),
            ("live floats crimson", "保存成功", Some(Other)),
            ("messagelist success", "Welcome", Some(Other)),
        ] {
            assert_eq!(severity(traits, text), expected, "{traits}: {text}");
        }
    }

    #[test]
    fn data_questions_and_words_alone_are_no_error() {
        for (traits, text) in [
            ("chat-message", "The build failed again"),
            ("row status-failed", "Failed"),
            ("ant-tag ant-tag-error", "支付失败"),
            ("text-danger crimson", "-88.50"),
            ("live floats asks el-message-box__message crimson", "This cannot be undone."),
            ("floats row pressable MuiButton-colorError crimson", "Delete"),
            ("error-boundary", "Orders"),
            ("invalid:text-red-500", "Name"),
            ("floats ant-message-loading", "加载中"),
            ("live", "12 results"),
        ] {
            assert_eq!(severity(traits, text), None, "{traits}: {text}");
        }
    }
}
