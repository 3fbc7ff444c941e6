//! An element's role: the first valid token of its `role` attribute, or else what HTML-AAM maps it to.

use crate::dom::{Flag, Node};

#[rustfmt::skip]
const ROLES: [&str; 82] = [
    "alert", "alertdialog", "application", "article", "banner", "blockquote", "button", "caption", "cell", "checkbox",
    "code", "columnheader", "combobox", "comment", "complementary", "contentinfo", "definition", "deletion", "dialog",
    "document", "emphasis", "feed", "figure", "form", "generic", "grid", "gridcell", "group", "heading", "img",
    "insertion", "link", "list", "listbox", "listitem", "log", "main", "mark", "marquee", "math", "menu", "menubar",
    "menuitem", "menuitemcheckbox", "menuitemradio", "meter", "navigation", "none", "note", "option", "paragraph",
    "progressbar", "radio", "radiogroup", "region", "row", "rowgroup", "rowheader", "scrollbar", "search",
    "searchbox", "separator", "slider", "spinbutton", "status", "strong", "subscript", "superscript", "switch", "tab",
    "table", "tablist", "tabpanel", "term", "textbox", "time", "timer", "toolbar", "tooltip", "tree", "treegrid",
    "treeitem",
];

const SYNONYMS: [(&str, &str); 3] = [("presentation", "none"), ("image", "img"), ("directory", "list")];

/// How far up an element looks for the table, list or section that decides its role.
const CONTEXT_DEPTH: usize = 32;

/// Empty for text, and for the roles `generic` and `none`.
pub fn role(node: Node) -> &'static str {
    match explicit_role(node) {
        Some("generic") => "",
        Some("none") if !must_be_exposed(node) => "",
        Some("none") | None => implicit_role(node),
        Some(role) => role,
    }
}

/// The role that a token stands for, if it is one.
pub fn known_role(token: &str) -> Option<&'static str> {
    let synonym = SYNONYMS.into_iter().find(|(other, _)| other.eq_ignore_ascii_case(token));
    synonym.map(|(_, role)| role).or_else(|| ROLES.into_iter().find(|role| role.eq_ignore_ascii_case(token)))
}

pub fn is_named_from_content(role: &str) -> bool {
    #[rustfmt::skip]
    const ROLES: [&str; 19] = [
        "button", "cell", "checkbox", "columnheader", "comment", "gridcell", "heading", "link", "menuitem",
        "menuitemcheckbox", "menuitemradio", "option", "radio", "row", "rowheader", "switch", "tab", "tooltip",
        "treeitem",
    ];
    ROLES.contains(&role)
}

/// An item of a tree or a menu, which may hold the items of the next level.
pub fn is_nesting_item(node: Node) -> bool {
    matches!(role(node), "menuitem" | "treeitem")
}

pub fn is_presentational(node: Node) -> bool {
    explicit_role(node) == Some("none") && !must_be_exposed(node)
}

fn explicit_role(node: Node) -> Option<&'static str> {
    node.attribute("role")?.split_ascii_whitespace().find_map(known_role)
}

/// ARIA's "presentational roles conflict resolution".
fn must_be_exposed(node: Node) -> bool {
    let is_focusable = match node.tag() {
        "button" | "input" | "select" | "textarea" => !node.has(Flag::Disabled),
        "a" | "area" if node.attribute("href").is_some() => true,
        _ => node.attribute("tabindex").is_some(),
    };
    is_focusable || has_any(node, &["aria-label", "aria-labelledby", "aria-describedby", "aria-live"])
}

fn has_any(node: Node, attributes: &[&str]) -> bool {
    node.attributes().any(|(name, value)| attributes.contains(&name) && !value.trim().is_empty())
}

fn has_author_name(node: Node) -> bool {
    has_any(node, &["aria-label", "aria-labelledby", "title"])
}

fn implicit_role(node: Node) -> &'static str {
    match node.tag() {
        "a" | "area" if node.attribute("href").is_some() => "link",
        "article" => "article",
        "aside" => "complementary",
        "blockquote" => "blockquote",
        "button" => "button",
        "caption" => "caption",
        "code" => "code",
        "datalist" => "listbox",
        "dd" => "definition",
        "del" | "s" => "deletion",
        "address" | "details" | "fieldset" | "hgroup" | "optgroup" => "group",
        "dfn" | "dt" => "term",
        "dialog" => "dialog",
        "em" => "emphasis",
        "figure" => "figure",
        "footer" if !is_in_section(node) => "contentinfo",
        "form" => "form",
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => "heading",
        "header" if !is_in_section(node) => "banner",
        "hr" => "separator",
        "img" if node.attribute("alt") != Some("") || has_author_name(node) => "img",
        "input" => input_role(node),
        "ins" => "insertion",
        "li" if !node.parent().is_some_and(is_presentational) => "listitem",
        "main" => "main",
        "mark" => "mark",
        "math" => "math",
        "menu" | "ol" | "ul" => "list",
        "meter" => "meter",
        "nav" => "navigation",
        "option" => "option",
        "output" => "status",
        "p" => "paragraph",
        "progress" => "progressbar",
        "search" => "search",
        "section" if has_author_name(node) => "region",
        "select" if is_list_box(node) => "listbox",
        "select" => "combobox",
        "strong" => "strong",
        "sub" => "subscript",
        "sup" => "superscript",
        "svg" if has_author_name(node) || node.child_elements().any(|child| child.tag() == "title") => "img",
        "table" => "table",
        "tbody" | "td" | "tfoot" | "th" | "thead" | "tr" => table_part_role(node),
        "textarea" => "textbox",
        "time" => "time",
        _ => "",
    }
}

fn is_in_section(node: Node) -> bool {
    node.ancestors().take(CONTEXT_DEPTH).any(|ancestor| {
        matches!(ancestor.tag(), "article" | "aside" | "main" | "nav" | "section")
            || matches!(
                explicit_role(ancestor),
                Some("article" | "complementary" | "main" | "navigation" | "region")
            )
    })
}

fn is_list_box(select: Node) -> bool {
    let size = select.attribute("size").and_then(|size| size.trim().parse::<u32>().ok());
    select.attribute("multiple").is_some() || size.is_some_and(|size| size > 1)
}

/// ARIA has no role for password, date, colour and file inputs. They get the one that a person would ask for.
fn input_role(input: Node) -> &'static str {
    let has_suggestions = || input.referenced_by("list").any(|list| list.tag() == "datalist");
    match input.input_type() {
        "button" | "file" | "image" | "reset" | "submit" => "button",
        "checkbox" => "checkbox",
        "hidden" => "",
        "number" => "spinbutton",
        "radio" => "radio",
        "range" => "slider",
        "email" | "search" | "tel" | "text" | "url" if has_suggestions() => "combobox",
        "search" => "searchbox",
        _ => "textbox",
    }
}

fn table_part_role(part: Node) -> &'static str {
    let table = part.ancestors().take(CONTEXT_DEPTH).find(|ancestor| ancestor.tag() == "table");
    if table.is_some_and(is_presentational) {
        return "";
    }
    match part.tag() {
        "tr" => "row",
        "th" => header_role(part),
        "td" if matches!(table.and_then(explicit_role), Some("grid" | "treegrid")) => "gridcell",
        "td" => "cell",
        _ => "rowgroup",
    }
}

fn header_role(header: Node) -> &'static str {
    let is_beside_data = || {
        let is_in_head = header.ancestors().nth(1).is_some_and(|group| group.tag() == "thead");
        let mut cells = header.parent().into_iter().flat_map(Node::child_elements).take(CONTEXT_DEPTH);
        !is_in_head && cells.any(|cell| cell.tag() == "td")
    };
    match header.attribute("scope") {
        Some("row" | "rowgroup") => "rowheader",
        Some("col" | "colgroup") => "columnheader",
        _ if is_beside_data() => "rowheader",
        _ => "columnheader",
    }
}
