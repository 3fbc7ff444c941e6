//! Connections to the content scripts, one for each document, made when the core first asks it something.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use cuecast_core::host::{BrowserError, BrowserEvent, BrowserResult, Clock, Document, Inbox, Millis, TabId};
use cuecast_protocol::text;
use futures::channel::oneshot;
use serde_json::{Value, json};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;

use crate::api::{self, from_js, property, to_js};
use crate::busy;
use crate::clock::SystemClock;

/// The probe answers between the page's own tasks, so a longer silence means that the page is stuck.
const ANSWER_LIMIT: Millis = 15_000;

pub struct Ports {
    inbox: Rc<Inbox>,
    /// By document id, which is also the port's name.
    open: RefCell<HashMap<String, Connection>>,
    last_request: Cell<u32>,
    /// The listeners for a message and for a disconnection, which every port shares.
    listeners: OnceCell<[JsValue; 2]>,
}

struct Connection {
    document: Document,
    port: JsValue,
    waiting: HashMap<u32, oneshot::Sender<BrowserResult<Value>>>,
}

impl Ports {
    pub fn new(inbox: Rc<Inbox>) -> Rc<Self> {
        let ports = Rc::new(Self {
            inbox,
            open: RefCell::default(),
            last_request: Cell::default(),
            listeners: OnceCell::new(),
        });
        let (receiving, dropping) = (ports.clone(), ports.clone());
        let on_message =
            api::callback(move |[message, port, _]| receiving.receive(&message, &name_of(&port)));
        let on_disconnect = api::callback(move |[port, ..]| {
            // Reading the error tells Chrome that it is expected: the document has gone, or has no script yet.
            property(&api::chrome(), "runtime.lastError");
            dropping.open.borrow_mut().remove(&name_of(&port));
        });
        ports.listeners.get_or_init(|| [on_message, on_disconnect]);
        let navigating = ports.clone();
        api::listen("webNavigation.onCommitted", move |[details, ..]| {
            let tab = from_js(property(&details, "tabId")).map(TabId);
            let open = navigating.open.borrow();
            let in_tab = open.values().filter(|connection| Some(connection.document.tab) == tab);
            in_tab.for_each(|connection| navigating.drop_if_replaced(&connection.document));
        });
        ports
    }

    /// A page that Chrome keeps for the Back button is frozen with its port open, and would never answer.
    fn drop_if_replaced(self: &Rc<Self>, document: &Document) {
        let (ports, id) = (self.clone(), document.id.clone());
        let frame = api::call::<Value>("webNavigation.getFrame", &[json!({ "documentId": id })]);
        spawn_local(async move {
            if frame.await.is_ok_and(|frame| frame["documentLifecycle"] == "active") {
                return;
            }
            let connection = ports.open.borrow_mut().remove(&id);
            connection.map(|connection| api::invoke(&connection.port, "disconnect", &[]));
        });
    }

    pub async fn call(self: &Rc<Self>, document: &Document, request: Value) -> BrowserResult<Value> {
        let reply = self.post(document, request).map_err(|_| BrowserError::Gone)?;
        let reply = busy::answer(ANSWER_LIMIT, reply).await.ok_or(BrowserError::Unresponsive)?;
        reply.unwrap_or(Err(BrowserError::Gone))
    }

    fn post(
        self: &Rc<Self>,
        document: &Document,
        request: Value,
    ) -> Result<oneshot::Receiver<BrowserResult<Value>>, JsValue> {
        let mut open = self.open.borrow_mut();
        let mut connection = open.remove(&document.id).map_or_else(|| self.connect(document), Ok)?;
        let id = self.last_request.get().wrapping_add(1);
        self.last_request.set(id);
        api::invoke(&connection.port, "postMessage", &[to_js(&json!({ "id": id, "request": request }))])?;
        let (sender, receiver) = oneshot::channel();
        connection.waiting.insert(id, sender);
        open.insert(document.id.clone(), connection);
        Ok(receiver)
    }

    fn connect(self: &Rc<Self>, document: &Document) -> Result<Connection, JsValue> {
        let options = json!({ "documentId": document.id, "name": document.id });
        let port = api::invoke(&api::chrome(), "tabs.connect", &[document.tab.0.into(), to_js(&options)])?;
        for (event, listener) in ["onMessage.addListener", "onDisconnect.addListener"]
            .into_iter()
            .zip(self.listeners.get().into_iter().flatten())
        {
            api::invoke(&port, event, std::slice::from_ref(listener))?;
        }
        self.drop_if_replaced(document);
        Ok(Connection { document: document.clone(), port, waiting: HashMap::new() })
    }

    fn receive(&self, message: &JsValue, name: &str) {
        let mut open = self.open.borrow_mut();
        let Some(Connection { document, waiting, .. }) = open.get_mut(name) else { return };
        if let Some(event) = from_js(property(message, "event")) {
            return self.inbox.push(
                SystemClock.now(),
                document.tab,
                BrowserEvent::Probe(document.clone(), event),
            );
        }
        let Some(sender) = from_js(property(message, "id")).and_then(|id| waiting.remove(&id)) else {
            return;
        };
        let reply = match property(message, "error").as_string() {
            Some(error) => Err(BrowserError::Failed(text!("browser-probe-failed", error = error))),
            None if property(message, "unready").is_truthy() => Err(BrowserError::Gone),
            None => Ok(from_js(property(message, "value")).unwrap_or_default()),
        };
        sender.send(reply).ok();
    }
}

fn name_of(port: &JsValue) -> String {
    property(port, "name").as_string().unwrap_or_default()
}
