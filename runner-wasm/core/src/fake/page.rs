//! What a test, or a script of the fake page, can do to the page. Elements are named by CSS selectors.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::collections::BTreeMap;
use std::rc::Rc;

use cuecast_elements::Handle;
use cuecast_protocol::DialogKind;

use super::input::InputState;
use super::network::Site;
use super::tree::Tree;
use crate::host::{BrowserEvent, Document, Inbox, Millis, Signal, TabId};
use crate::urls::origin_of;

pub(super) const TAB: TabId = TabId(1);

pub(super) type Script = Rc<dyn Fn(&FakePage)>;
pub(super) type Task = Box<dyn FnOnce(&FakePage)>;
/// Takes the text of a dialog that was accepted, or `None` if it was dismissed.
type DialogCallback = Box<dyn FnOnce(&FakePage, Option<String>)>;

#[derive(Default)]
pub struct FakePage {
    pub(super) site: RefCell<Site>,
    pub(super) inbox: Inbox,
    pub(super) now: Cell<Millis>,
    pub(super) changed: Signal,
    pub(super) loaded: RefCell<Loaded>,
    seen: RefCell<Vec<String>>,
    last_id: Cell<usize>,
}

/// All that ends with a document.
pub(super) struct Loaded {
    id: usize,
    url: String,
    tree: Tree,
    pub input: InputState,
    /// An event's type, a selector, and what to do.
    listeners: Vec<(&'static str, String, Script)>,
    timers: BTreeMap<(Millis, usize), Task>,
    /// Each with the time at which it ends.
    pub animations: Vec<(Handle, Millis)>,
    pub dialog: Option<DialogCallback>,
}

impl Loaded {
    pub fn new(id: usize, url: String, html: &str) -> Self {
        let (input, listeners, timers, animations, dialog) = Default::default();
        Self { id, url, tree: Tree::parse(html), input, listeners, timers, animations, dialog }
    }
}

impl Default for Loaded {
    fn default() -> Self {
        Self::new(0, "about:blank".into(), "")
    }
}

impl FakePage {
    /// Notes that the app did something.
    pub fn saw(&self, what: impl Into<String>) {
        self.seen.borrow_mut().push(what.into());
    }

    /// What the app has done since the last call, in any document.
    pub fn take_seen(&self) -> Vec<String> {
        self.seen.take()
    }

    /// Listens in and under whatever matches `css` at the time. The events are `pointerover`, `pointerdown`,
    /// `pointerup`, `click`, `dblclick`, `contextmenu`, `keydown`, `beforeinput`, `input` and `change`.
    pub fn on(&self, event: &'static str, css: &str, listener: impl Fn(&Self) + 'static) {
        self.loaded.borrow_mut().listeners.push((event, css.to_owned(), Rc::new(listener)));
    }

    pub fn once(&self, event: &'static str, css: &str, listener: impl FnOnce(&Self) + 'static) {
        let listener = Cell::new(Some(listener));
        self.on(event, css, move |page| listener.take().into_iter().for_each(|listener| listener(page)));
    }

    pub fn after(&self, delay: Millis, task: impl FnOnce(&Self) + 'static) {
        self.loaded.borrow_mut().timers.insert((self.now.get() + delay, self.next_id()), Box::new(task));
        self.changed.raise();
    }

    pub fn url(&self) -> String {
        self.loaded.borrow().url.clone()
    }

    /// As `history.pushState` does.
    pub fn push_state(&self, path: &str) {
        let url = self.resolve(path);
        self.loaded.borrow_mut().url = url;
        self.emit(BrowserEvent::Routed);
    }

    pub fn exists(&self, css: &str) -> bool {
        !self.tree().select(css).is_empty()
    }

    /// What a field holds, or the text of any other element.
    pub fn value(&self, css: &str) -> String {
        self.tree().value(self.first(css))
    }

    pub fn set_value(&self, css: &str, value: &str) {
        let element = self.first(css);
        self.tree_mut().set_value(element, value);
    }

    /// Also for states, such as `checked`, `disabled` and `hidden`, and for `at`, which moves the element.
    pub fn set_attribute(&self, css: &str, name: &str, value: &str) {
        let element = self.first(css);
        self.tree_mut().set_attribute(element, name, Some(value));
    }

    pub fn remove_attribute(&self, css: &str, name: &str) {
        let element = self.first(css);
        self.tree_mut().set_attribute(element, name, None);
    }

    /// As `innerHTML` does. The HTML is parsed as if in a `<body>`, so rows need their table.
    pub fn set_html(&self, css: &str, html: &str) {
        let element = self.first(css);
        self.tree_mut().set_content(element, html);
    }

    pub fn append(&self, css: &str, html: &str) {
        let element = self.first(css);
        self.tree_mut().append(element, html);
    }

    /// Removes every match.
    pub fn remove(&self, css: &str) {
        let elements = self.tree().select(css);
        elements.into_iter().for_each(|element| self.tree_mut().remove(element));
    }

    /// Lays `<aside id=cover>` over the whole viewport.
    pub fn cover(&self, label: &str) {
        let place = "at='0 0' style='position: fixed; width: 1280px; height: 720px'";
        self.append("body", &format!("<aside id=cover aria-label='{label}' {place}></aside>"));
    }

    pub fn focus(&self, css: &str) {
        let element = self.first(css);
        self.tree_mut().focused = Some(element);
    }

    /// Reports a sliding animation on the element. Its box stays where it is.
    pub fn animate(&self, css: &str, duration: Millis) {
        let element = self.first(css);
        self.loaded.borrow_mut().animations.push((element, self.now.get() + duration));
    }

    /// Blocks the page until it is answered. `then` gets the text if it was accepted, and `None` if it was dismissed.
    pub fn dialog(
        &self,
        kind: DialogKind,
        message: &str,
        then: impl FnOnce(&Self, Option<String>) + 'static,
    ) {
        self.loaded.borrow_mut().dialog = Some(Box::new(then));
        self.emit(BrowserEvent::DialogOpened { kind, message: message.to_owned(), url: self.url() });
    }

    /// An uncaught exception.
    pub fn throw(&self, text: &str) {
        let (origin, exception) = (self.origin(), Some(text.into()));
        self.emit(BrowserEvent::ConsoleError { origin, text: text.into(), is_uncaught: true, exception });
    }

    pub(super) fn origin(&self) -> String {
        origin_of(&self.url()).unwrap_or_default()
    }

    pub(super) fn resolve(&self, path: &str) -> String {
        url::Url::parse(&self.url()).and_then(|url| url.join(path)).expect("the URL is valid").into()
    }

    pub(super) fn document(&self) -> Document {
        Document { tab: TAB, id: self.loaded.borrow().id.to_string() }
    }

    pub(super) fn next_id(&self) -> usize {
        self.last_id.set(self.last_id.get() + 1);
        self.last_id.get()
    }

    pub(super) fn emit(&self, event: BrowserEvent) {
        self.inbox.push(self.now.get(), TAB, event);
    }

    pub(super) fn tree(&self) -> Ref<'_, Tree> {
        Ref::map(self.loaded.borrow(), |loaded| &loaded.tree)
    }

    pub(super) fn tree_mut(&self) -> RefMut<'_, Tree> {
        self.changed.raise();
        RefMut::map(self.loaded.borrow_mut(), |loaded| &mut loaded.tree)
    }

    fn first(&self, css: &str) -> Handle {
        self.tree().first(css)
    }

    pub(super) fn call_listeners(&self, event: &str, path: &[Handle]) {
        let mut listeners = self.loaded.borrow().listeners.clone();
        listeners.retain(|(kind, css, _)| {
            *kind == event && self.tree().select(css).iter().any(|each| path.contains(each))
        });
        listeners.into_iter().for_each(|(.., listener)| listener(self));
    }

    pub(super) fn is_blocked(&self) -> bool {
        self.loaded.borrow().dialog.is_some()
    }

    pub(super) fn next_timer(&self) -> Option<Millis> {
        self.loaded.borrow().timers.keys().next().map(|(due, _)| *due).filter(|_| !self.is_blocked())
    }

    pub(super) fn advance_to(&self, now: Millis) {
        self.now.set(now);
        while self.next_timer().is_some_and(|due| due <= now) {
            let timer = self.loaded.borrow_mut().timers.pop_first();
            timer.into_iter().for_each(|(_, task)| task(self));
        }
    }
}
