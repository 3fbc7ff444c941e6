//! Simplified Chinese, which names an element from the outside in.

use super::{Language, Mark, Mention};
use crate::{Action, Check, Evidence, Locator, Query, Scope, ScopeKind, Selector, Target};

pub(super) fn action(action: &Action) -> String {
    let the = |target: &Target| target.phrase(Language::Chinese);
    let or_page = |target: &Option<Target>| target.as_ref().map_or_else(|| "页面".to_owned(), the);
    match action {
        Action::Navigate { url } => format!("打开 {url}"),
        Action::Click { target } => format!("点击{}", the(target)),
        Action::DoubleClick { target } => format!("双击{}", the(target)),
        Action::RightClick { target } => format!("右键点击{}", the(target)),
        Action::Hover { target } => format!("将鼠标移到{}上", the(target)),
        Action::Check { target } => format!("勾选{}", the(target)),
        Action::Uncheck { target } => format!("取消勾选{}", the(target)),
        Action::Fill { target, value, .. } => format!("在{}中填写“{value}”", the(target)),
        Action::Select { target, option } => format!("在{}中选择“{option}”", the(target)),
        Action::Press { target: Some(target), key } => format!("在{}中按 {key}", the(target)),
        Action::Press { target: None, key } => format!("按 {key}"),
        Action::Scroll { target, top } => format!("将{}滚动到 {top} 像素处", or_page(target)),
        Action::Drag { target, to, .. } => format!("将{}拖到{}上", the(target), the(to)),
        Action::Upload { target, files } => {
            let names: Vec<_> = files.iter().map(|file| file.name.as_str()).collect();
            format!("通过{}上传 {}", the(target), names.join("、"))
        }
        Action::Assert { target, check } => format!("断言{}{}", or_page(target), expectation(check)),
        Action::Capture { target, variable, .. } => {
            format!("将{}的文本存为 {{{{{variable}}}}}", or_page(target))
        }
        Action::Unsupported { command, .. } => format!("导入的 `{command}`，没有对应的步骤"),
    }
}

fn expectation(check: &Check) -> String {
    match check {
        Check::TextContains(text) => format!("包含“{text}”"),
        Check::TextEquals(text) => format!("的文本为“{text}”"),
        Check::TextLacks(text) => format!("不包含“{text}”"),
        Check::TextMatches(pattern) => format!("匹配 /{pattern}/"),
        Check::Value(value) => format!("的值为“{value}”"),
        Check::Visible => "可见".into(),
        Check::Hidden => "不可见".into(),
        Check::Checked(true) => "已勾选".into(),
        Check::Checked(false) => "未勾选".into(),
        Check::Enabled(true) => "可用".into(),
        Check::Enabled(false) => "不可用".into(),
        Check::Count(count) => format!("出现 {count} 次"),
        Check::Url(url) => format!("的地址为 {url}"),
        Check::Title(title) => format!("的标题为“{title}”"),
    }
}

pub(super) fn locator(locator: &Locator) -> String {
    let nested: Vec<_> = locator.frames.iter().chain([&locator.element]).map(element).collect();
    nested.join("内的")
}

fn element(evidence: &Evidence) -> String {
    let Mention { mark, section, scopes } = evidence.mention();
    let mut phrase: String = scopes.iter().rev().map(place).collect();
    phrase.extend(section.map(|section| format!("“{section}”下")));
    if !phrase.is_empty() {
        phrase.push('的');
    }
    let noun = noun(evidence.noun());
    phrase
        + &match mark {
            Some(Mark::Name(name)) => format!("“{name}”{noun}"),
            Some(Mark::Icon(icon)) => format!("带 {icon} 图标的{noun}"),
            Some(Mark::Selector(selector)) => format!(" {selector} {noun}"),
            None => noun.to_owned(),
        }
}

fn place(scope: &Scope) -> String {
    let place = match scope.kind {
        ScopeKind::Row => "行中",
        ScopeKind::Item => "项中",
        ScopeKind::Card => "卡片中",
        ScopeKind::Block | ScopeKind::Line => "旁",
        ScopeKind::Branch => "下",
        ScopeKind::Dialog => "对话框中",
        ScopeKind::Popup => "弹层中",
        ScopeKind::Month => "月份中",
        ScopeKind::Day => "当天",
    };
    if scope.key.is_empty() { place.to_owned() } else { format!("“{}”{place}", scope.label()) }
}

pub(super) fn query(query: &Query) -> String {
    let nested: Vec<_> = query.levels().into_iter().map(level).collect();
    nested.join("内的")
}

fn level(query: &Query) -> String {
    let containing = query.has_text.as_ref().map(|text| format!("含有“{text}”的")).unwrap_or_default();
    containing
        + &match &query.selector {
            Selector::Ref(reference) => format!("元素 {reference}"),
            Selector::Role { role, name: Some(name) } => format!("“{name}”{}", noun(role)),
            Selector::Role { role, name: None } => noun(role).to_owned(),
            Selector::Label(label) => format!("“{label}”字段"),
            Selector::Text(text) => format!("文本“{text}”"),
            Selector::Placeholder(text) => format!("提示为“{text}”的输入框"),
            Selector::TestId(id) => format!("测试 ID 为“{id}”的元素"),
            Selector::Css(css) => format!("匹配 `{css}` 的元素"),
        }
}

/// For a role, or one of [`Evidence::noun`]'s words.
fn noun(english: &str) -> &'static str {
    match english {
        "button" => "按钮",
        "link" => "链接",
        "field" | "textbox" | "searchbox" | "spinbutton" => "输入框",
        "list" | "listbox" => "列表",
        "combobox" => "下拉框",
        "checkbox" => "复选框",
        "radio" => "单选框",
        "switch" => "开关",
        "slider" => "滑块",
        "option" => "选项",
        "tab" => "标签页",
        "menu" => "菜单",
        "menu item" | "menuitem" => "菜单项",
        "item" | "listitem" | "treeitem" => "项",
        "table" | "grid" => "表格",
        "row" => "行",
        "cell" | "gridcell" => "单元格",
        "column header" | "columnheader" => "列标题",
        "heading" => "标题",
        "dialog" | "alertdialog" => "对话框",
        "alert" | "status" => "提示",
        "icon" | "img" => "图标",
        "frame" => "框架",
        "form" => "表单",
        "area" | "region" | "group" => "区域",
        "value of" => "的内容",
        "text" => "文本",
        _ => "元素",
    }
}
