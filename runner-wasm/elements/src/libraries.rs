//! All that is known of particular component libraries: the words of their classes, and their attributes.

use crate::dom::Node;
use crate::text::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    // What an element is.
    PageContext,
    Badge,
    Card,
    Checkbox,
    Counter,
    Dialog,
    Dismiss,
    HeaderRow,
    Icon,
    Indent,
    IndentUnit,
    Label,
    Menu,
    Notice,
    Option,
    Popup,
    Section,
    Select,
    Slider,
    Title,
    Tree,
    TreeNode,
    Trigger,
    Veil,
    // What state it is in.
    Checked,
    Danger,
    Editable,
    Placeholder,
    // Words that say nothing of which element it is.
    Generated,
    IconFamily,
    IconFrame,
    IconStyle,
    LigatureStyle,
    State,
    Utility,
    // Whole class names.
    CodeEditor,
    CodeLine,
    SelectReplacement,
    // Attributes.
    Level,
    Purpose,
    RowKey,
    TestId,
}

impl Marker {
    fn table(self) -> &'static str {
        match self {
            Self::PageContext => "overlay backdrop",
            Self::Badge => "badge tag chip pill count counter status state avatar",
            Self::Card => "card tile item entry record",
            Self::Checkbox => "checkbox chk",
            Self::Counter => "badge count counter pill",
            Self::Dialog => "modal dialog drawer lightbox",
            Self::Dismiss => "clear close delete remove",
            Self::HeaderRow => "header head",
            Self::Icon => "icon",
            Self::Indent => "indent",
            Self::IndentUnit => "unit",
            Self::Label => "label caption key term",
            Self::Menu => "menu",
            Self::Notice => "toast flash notice success",
            Self::Option => "option",
            Self::Popup => "dropdown popover popper popup popconfirm contextmenu flyout",
            Self::Section => "card panel section sidebar item",
            Self::Select => "select selector cascader",
            Self::Slider => "slider",
            Self::Title => "title heading headline legend",
            Self::Tree => "tree treenode",
            Self::TreeNode => "node item treenode",
            Self::Trigger => "autocomplete cascader combobox dropdown picker select",
            Self::Veil => "backdrop loading mask overlay spin spinner",
            Self::Checked => "checked true selected",
            Self::Danger => "danger dangerous destructive",
            Self::Editable => "edit editable editor",
            Self::Placeholder => "placeholder",
            Self::Generated => {
                "css sc jss jsx svelte emotion makestyles ng ember radix headlessui rc mui ext yui"
            }
            Self::IconFamily => {
                "icon icons ico iconfont fa bi mdi anticon glyphicon lucide feather ri ti pi bx octicon codicon"
            }
            Self::IconFrame => "square circle",
            Self::IconStyle => {
                "el ant ivu van layui mui svg root i btn button only solid regular light outline outlined fill filled \
                 line round rounded sharp o alt fw xs sm md lg xl small medium large font size spin wrapper left-icon"
            }
            Self::LigatureStyle => "icons outlined rounded sharp",
            Self::State => {
                "active inactive selected current checked unchecked open opened closed expanded collapsed focus \
                 focused focusing hover hovered hovering over hot pressed disabled enabled loading loaded visible \
                 hidden show shown in invalid valid error success warning dirty pristine touched untouched is has odd \
                 even enter leave appear animating dragging highlight highlighted today filled empty true false"
            }
            Self::Utility => {
                "m mt mb ml mr mx my ms me p pt pb pl pr px py w h d flex grid gap col bg text font border rounded \
                 shadow justify items align inline block relative absolute float pull clearfix overflow cursor space"
            }
            Self::CodeEditor => "CodeMirror cm-editor ace_editor monaco-editor",
            Self::CodeLine => "CodeMirror-line cm-line ace_line view-line",
            Self::SelectReplacement => {
                "select2-container chosen-container ts-wrapper selectize-control choices bootstrap-select nice-select \
                 layui-form-select ss-main ui-selectmenu-button"
            }
            Self::Level => "aria-level data-level data-depth",
            Self::Purpose => "data-action data-command data-field data-name formcontrolname formaction",
            Self::RowKey => "aria-rowindex data-row-key row-index data-index rowid",
            Self::TestId => "data-testid data-test-id data-test data-cy data-qa data-e2e data-automation-id",
        }
    }

    pub fn words(self) -> impl Iterator<Item = &'static str> + Clone {
        self.table().split(' ')
    }

    pub fn has_word(self, word: &str) -> bool {
        self.words().any(|each| each == word)
    }
}

/// Whether one of the marker's words is a word of the element's classes or custom tag.
pub fn is_called(node: Node, marker: Marker) -> bool {
    let tag = Some(node.tag()).filter(|tag| tag.contains('-'));
    node.attribute("class").into_iter().chain(tag).flat_map(words).any(|word| marker.has_word(&word))
}

/// Whether one of the element's classes ends in one of the marker's words, as `card-title` ends in `title`.
pub fn is_a(node: Node, marker: Marker) -> bool {
    node.classes()
        .any(|class| words(without_module_hash(class)).last().is_some_and(|word| marker.has_word(word)))
}

pub fn has_class(node: Node, marker: Marker) -> bool {
    node.classes().any(|class| marker.has_word(class))
}

pub fn attribute(node: Node<'_>, marker: Marker) -> Option<&str> {
    node.attributes().find(|(name, _)| marker.has_word(name)).map(|(_, value)| value)
}

/// CSS modules turn `save` into `Form_save__x7Kq2`.
pub fn without_module_hash(class: &str) -> &str {
    match class.rsplit_once("__") {
        Some((name, hash)) if hash.contains(char::is_numeric) || is_random(hash) => {
            name.trim_end_matches('_')
        }
        _ => class,
    }
}

/// Whether a run of letters and digits looks like a hash or a clock reading.
pub fn is_random(part: &str) -> bool {
    let turns = |test: fn(&u8) -> bool| {
        part.as_bytes().windows(2).filter(|pair| test(&pair[0]) != test(&pair[1])).count()
    };
    let is_mixed = turns(u8::is_ascii_digit) >= 2;
    let is_jumbled = turns(u8::is_ascii_uppercase) * 2 >= part.len() && turns(u8::is_ascii_uppercase) >= 3;
    let is_unspeakable = part.len() >= 6
        && !part.contains(|each: char| each.is_ascii_digit())
        && !part.contains(|each| "aeiouyAEIOUY".contains(each));
    let is_clock = part.bytes().filter(u8::is_ascii_digit).count() >= 10;
    part.is_ascii() && part.len() >= 4 && (is_mixed || is_jumbled || is_unspeakable || is_clock)
}
