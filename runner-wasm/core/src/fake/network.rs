//! The fake page's site, and the requests and navigations that go to it. Paths are matched without their query.

use std::collections::HashMap;
use std::rc::Rc;

use super::page::{FakePage, Loaded, Script, TAB, Task};
use crate::host::{
    BrowserEvent, Download, HeldRequest, IncomingReply, Millis, NewRequest, OutgoingRequest, Process, Reply,
    RequestKind, Timers,
};

const PROCESS: Process = Process { tab: TAB, session: None };

#[derive(Default)]
pub(super) struct Site {
    routes: HashMap<String, Route>,
    delays: HashMap<String, Millis>,
    /// Each as `POST /path`.
    received: Vec<String>,
    /// By the request's id.
    pub bodies: HashMap<String, String>,
    /// Where each path redirects the runner's own requests to.
    pub locations: HashMap<String, String>,
    pub cookies: Vec<(String, String)>,
    pub page_headers: Vec<(String, String)>,
    pub sent: Vec<OutgoingRequest>,
    pub holds_requests: bool,
    pub downloads: Vec<(Download, String)>,
    /// What sends each held request.
    pub held: HashMap<String, Task>,
}

#[derive(Clone)]
struct Route {
    status: u16,
    body: String,
    on_load: Script,
}

impl FakePage {
    /// Serves a page, whose `script` runs each time that it loads. The path `*` stands for every other.
    pub fn serve(&self, path: &str, html: &str, script: impl Fn(&Self) + 'static) {
        let route = Route { status: 200, body: html.to_owned(), on_load: Rc::new(script) };
        self.site.borrow_mut().routes.insert(path.to_owned(), route);
    }

    /// Serves data, or a page with no script. A path that nothing serves gives 404.
    pub fn respond(&self, path: &str, status: u16, body: &str) {
        let route = Route { status, body: body.to_owned(), on_load: Rc::new(|_| {}) };
        self.site.borrow_mut().routes.insert(path.to_owned(), route);
    }

    pub fn delay(&self, path: &str, delay: Millis) {
        self.site.borrow_mut().delays.insert(path.to_owned(), delay);
    }

    /// The requests that have reached the site since the last call, each as `POST /path`.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.site.borrow_mut().received)
    }

    /// `then` gets the body of the reply, whatever its status.
    pub fn fetch(&self, method: &str, path: &str, then: impl FnOnce(&Self, &str) + 'static) {
        let (id, request) = self.start_request(method, self.resolve(path), RequestKind::Fetch);
        let held = HeldRequest { process: PROCESS, ticket: id.clone(), id, is_redirect: false, request };
        let HeldRequest { id, request, .. } = held.clone();
        let send = move |page: &Self| {
            page.send(id.clone(), &request, |page, route| {
                page.emit(BrowserEvent::RequestEnded { id, error: None });
                then(page, &route.body);
            })
        };
        if method == "GET" || !self.site.borrow().holds_requests {
            return send(self);
        }
        self.site.borrow_mut().held.insert(held.id.clone(), Box::new(send));
        self.emit(BrowserEvent::RequestHeld(held));
    }

    /// As setting `location` does.
    pub fn go_to(&self, path: &str) {
        let url = self.resolve(path);
        let (id, request) = self.start_request("GET", url.clone(), RequestKind::Document);
        self.emit(BrowserEvent::NavigationStarted { request: id.clone() });
        self.send(id.clone(), &request, |page, route| {
            page.load(url, &route.body);
            page.emit(BrowserEvent::RequestEnded { id, error: None });
            (route.on_load)(page);
            page.emit(BrowserEvent::LoadingStopped);
        });
    }

    pub(super) fn load(&self, url: String, html: &str) {
        self.loaded.replace(Loaded::new(self.next_id(), url, html));
        self.emit(BrowserEvent::DocumentReplaced);
        self.emit(BrowserEvent::NavigationCommitted);
        self.changed.raise();
    }

    /// The reply to one of the runner's own requests, and how long it takes.
    pub(super) fn answer_runner(&self, request: &OutgoingRequest) -> (IncomingReply, Millis) {
        let path = url::Url::parse(&request.url).expect("the URL is valid").path().to_owned();
        let site = &mut *self.site.borrow_mut();
        site.received.push(format!("{} {path}", request.method));
        site.sent.push(request.clone());
        let (status, body) =
            site.routes.get(&path).map_or((404, "Not found"), |route| (route.status, &route.body));
        let location = site.locations.get(&path).cloned();
        let reply = IncomingReply { status, location, server_id: None, body: Some(body.to_owned()) };
        (reply, site.delays.get(&path).copied().unwrap_or(5))
    }

    fn start_request(&self, method: &str, url: String, kind: RequestKind) -> (String, NewRequest) {
        let page = if kind == RequestKind::Document { url.clone() } else { self.url() };
        let (id, method, timers) = (self.next_id().to_string(), method.to_owned(), Timers::default());
        let headers = self.site.borrow().page_headers.clone();
        let request =
            NewRequest { method, url, headers, body: String::new(), kind, page, timers, redirected: None };
        self.emit(BrowserEvent::RequestStarted { id: id.clone(), request: request.clone() });
        (id, request)
    }

    fn send(&self, id: String, request: &NewRequest, then: impl FnOnce(&Self, Route) + 'static) {
        let path = url::Url::parse(&request.url).expect("the URL is valid").path().to_owned();
        let site = &mut *self.site.borrow_mut();
        site.received.push(format!("{} {path}", request.method));
        let not_found = || Route { status: 404, body: "Not found".into(), on_load: Rc::new(|_| {}) };
        let route = site.routes.get(&path).or(site.routes.get("*")).cloned().unwrap_or_else(not_found);
        site.bodies.insert(id.clone(), route.body.clone());
        let reply = Reply {
            status: route.status,
            media_type: if request.kind == RequestKind::Fetch { "application/json" } else { "text/html" }
                .into(),
            length: Some(route.body.len()),
            process: PROCESS,
            document: None,
            is_from_service_worker: false,
        };
        self.after(site.delays.get(&path).copied().unwrap_or(5), |page| {
            page.emit(BrowserEvent::ResponseArrived { id, reply });
            then(page, route);
        });
    }
}
