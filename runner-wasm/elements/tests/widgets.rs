//! Targets and pointers on real component libraries. `pages/README.md` says how their descriptions are made.

use cuecast_elements::aria::Names;
use cuecast_elements::control::{control_of, meant_by_pointer};
use cuecast_elements::dom::{Dom, Node};
use cuecast_elements::snapshot::{self, FrameOutline};
use cuecast_elements::{Answer, Ask, Control, Handle, Question, answer};
use cuecast_protocol::Selector;

const ANT_DESIGN: [&str; 2] = [include_str!("pages/antd-4.24.json"), include_str!("pages/antd-5.21.json")];
const ELEMENT_PLUS: [&str; 2] =
    [include_str!("pages/element-plus-2.3.json"), include_str!("pages/element-plus-2.9.json")];

struct Page {
    description: &'static str,
    dom: Dom,
    names: Names,
}

fn pages(descriptions: [&'static str; 2]) -> [Page; 2] {
    descriptions.map(|description| {
        let dom = Dom::parse(description).unwrap();
        Page { description, names: Names::new(&dom), dom }
    })
}

fn label(label: &str) -> Selector {
    Selector::Label(label.into())
}

fn text(text: &str) -> Selector {
    Selector::Text(text.into())
}

fn role(role: &str, name: &str) -> Selector {
    Selector::Role { role: role.into(), name: Some(name.into()) }
}

fn has_class(node: Node, class: &str) -> bool {
    node.classes().any(|each| each == class)
}

impl Page {
    fn search(&self, selector: Selector) -> Vec<Handle> {
        let question = Question::Search { selector, has_text: None, within: None };
        match answer(self.description, &Ask { question, secrets: Vec::new() }) {
            Answer::Matches(matches) => matches.handles,
            other => panic!("{other:?}"),
        }
    }

    fn only(&self, selector: Selector) -> Node<'_> {
        let handles = self.search(selector.clone());
        assert_eq!(handles.len(), 1, "{selector:?}");
        self.dom.by_handle(handles[0]).unwrap()
    }

    fn first(&self, class: &str) -> Node<'_> {
        self.dom.elements().find(|node| has_class(*node, class)).expect(class)
    }

    fn control(&self, selector: Selector) -> Control {
        control_of(self.only(selector), &self.names)
    }

    fn meant<'a>(&self, pressed: Node<'a>) -> Node<'a> {
        meant_by_pointer(pressed, &self.names)
    }

    /// Whether a pointer on the first element of this class operates the control.
    fn lands(&self, control: &Control, class: &str) -> bool {
        let is_under =
            |handles: &[Handle]| self.first(class).lineage().any(|each| handles.contains(&each.handle()));
        is_under(&control.surfaces) && !is_under(&control.avoid)
    }

    fn outline(&self) -> String {
        let outline = snapshot::outline(self.dom.root(), &self.names);
        snapshot::page(&[FrameOutline { number: 0, parent: None, outline }], None).unwrap().outline
    }
}

#[test]
fn an_ant_select_is_operated_through_its_frame_but_not_through_what_clears_it() {
    for page in pages(ANT_DESIGN) {
        let store = page.control(label("仓库"));
        assert!(page.lands(&store, "ant-select-selection-item"));
        assert!(!page.lands(&store, "ant-select-clear"));
        let tags = page.control(label("标签"));
        assert!(page.lands(&tags, "ant-select-selection-overflow"));
        assert!(!page.lands(&tags, "ant-select-selection-item-remove"));
        let is_layout =
            |handle: &Handle| page.dom.by_handle(*handle).is_some_and(|node| has_class(node, "ant-row"));
        assert!(!store.surfaces.iter().chain(&tags.surfaces).any(is_layout));
    }
}

#[test]
fn a_pointer_on_an_ant_widget_means_its_field() {
    for page in pages(ANT_DESIGN) {
        for (class, name) in [
            ("ant-select-selection-item", "仓库"),
            ("ant-select-selection-overflow", "标签"),
            ("ant-picker", "日期"),
            ("ant-switch-handle", "保价"),
            ("ant-checkbox-inner", "已核对"),
            ("ant-radio-button-wrapper", "整箱"),
        ] {
            assert_eq!(page.meant(page.first(class)), page.only(label(name)), "{class}");
        }
    }
}

#[test]
fn a_pointer_on_an_ant_icon_with_a_job_of_its_own_means_the_icon() {
    for page in pages(ANT_DESIGN) {
        for class in [
            "ant-input-password-icon",
            "ant-select-clear",
            "ant-select-selection-item-remove",
            "ant-tree-switcher",
        ] {
            let icon = page.first(class);
            let path = icon.subtree().find(|node| node.tag() == "path").unwrap();
            assert!(icon.contains(page.meant(path)), "{class}");
        }
    }
}

#[test]
fn an_ant_option_is_the_visible_one_and_not_its_decoy() {
    for page in pages(ANT_DESIGN) {
        assert_eq!(page.search(role("option", "海运")), []);
        assert!(has_class(page.meant(page.only(text("海运"))), "ant-select-item-option"));
    }
}

#[test]
fn ant_controls_are_found_by_the_words_that_a_person_reads() {
    for page in pages(ANT_DESIGN) {
        assert_eq!(page.only(role("button", "保存")).tag(), "button");
        assert_eq!(page.only(role("textbox", "单号")), page.only(label("单号")));
        assert_eq!(page.control(role("radio", "散装")).field.unwrap().checked, Some(false));
    }
}

#[test]
fn an_element_select_is_operated_through_its_frame_but_not_through_a_tags_cross() {
    for page in pages(ELEMENT_PLUS) {
        assert!(page.lands(&page.control(label("Store")), "el-select__caret"));
        assert_eq!(page.meant(page.first("el-select__caret")), page.only(label("Store")));
        let tags = page.control(label("Tags"));
        assert!(page.lands(&tags, "el-select__tags-text"));
        assert!(!page.lands(&tags, "el-tag__close"));
        assert!(has_class(page.meant(page.only(text("Sea"))), "el-select-dropdown__item"));
    }
}

#[test]
fn element_toggles_without_a_box_are_operated_through_their_drawings() {
    for page in pages(ELEMENT_PLUS) {
        for (class, name, checked) in [
            ("el-switch__core", "Insured", true),
            ("el-radio__inner", "Boxed", true),
            ("el-checkbox__inner", "Counted", false),
        ] {
            let control = page.control(label(name));
            assert!(page.lands(&control, class), "{class}");
            assert_eq!(page.meant(page.first(class)).handle(), control.handle, "{class}");
            assert_eq!(control.field.unwrap().checked, Some(checked), "{class}");
        }
    }
}

#[test]
fn an_element_tree_node_and_its_arrow_are_different_things() {
    for page in pages(ELEMENT_PLUS) {
        let arrow = page.first("el-tree-node__expand-icon");
        assert_eq!(page.meant(arrow.child_elements().next().unwrap()), arrow);
        assert!(has_class(page.meant(page.only(text("Aisle"))), "el-tree-node__label"));
    }
}

#[test]
fn an_outline_shows_a_selects_choice_and_its_open_options_once() {
    for (page, words) in pages(ANT_DESIGN)
        .iter()
        .map(|page| (page, ["一号仓", "海运"]))
        .chain(pages(ELEMENT_PLUS).iter().map(|page| (page, ["Dock", "Sea"])))
    {
        let outline = page.outline();
        assert_eq!(words.map(|word| outline.matches(word).count()), [1, 1], "{outline}");
    }
}
