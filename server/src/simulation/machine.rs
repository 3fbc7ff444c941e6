//! A computer with a runner on it: its storage, its link, and a service worker that can be stopped or suspended.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Wake, Waker};

use cuecast_core::fake::FakeHost;
use cuecast_core::host::{Body, Clock, Device, Memory, Millis, Network, Response, within};
use cuecast_core::{RunnerControl, run_forever};
use cuecast_protocol::PlainSecret;
use cuecast_protocol::runner::Pairing;
use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::LocalBoxFuture;

use super::world::{Event, Request, World};

/// The core's host, apart from the page. Its clones share their state.
#[derive(Clone)]
pub struct Chrome {
    pub number: usize,
    pub world: Rc<World>,
    memory: Rc<RefCell<HashMap<Memory, String>>>,
    /// Whether the worker has begun what it is stopped in the middle of.
    is_doomed: Rc<Cell<bool>>,
}

pub struct Machine {
    chrome: Chrome,
    host: Rc<FakeHost<Chrome>>,
    worker: Option<LocalBoxFuture<'static, ()>>,
    woken: Arc<Flag>,
    pub suspended_until: Millis,
}

#[derive(Default)]
struct Flag(AtomicBool);

impl Wake for Flag {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

fn complain(complaint: &str) {
    panic!("the runner complained: {complaint}");
}

impl Machine {
    pub fn new(number: usize, world: Rc<World>) -> Self {
        let memory = Rc::new(RefCell::new([(Memory::DeviceId, format!("machine {number}"))].into()));
        let chrome = Chrome { number, world, memory, is_doomed: Rc::default() };
        let host = Rc::new(FakeHost::new(chrome.clone()));
        super::shop::serve(host.page(), chrome.clone());
        Self { chrome, host, worker: None, woken: Arc::default(), suspended_until: 0 }
    }

    pub fn start_worker(&mut self) {
        let (chrome, host) = (&self.chrome, self.host.clone());
        let pairing = Pairing {
            server_url: super::site::SERVER.into(),
            runner_token: PlainSecret::new(""),
            name: format!("Machine {}", chrome.number),
            throwaway_profile: false,
            device_id: None,
            reserved: false,
            by_sign_in: false,
        };
        chrome.is_doomed.set(false);
        let worker = async move {
            host.drive(Box::pin(run_forever(&*host, &pairing, &RunnerControl::unattended(), complain))).await
        };
        self.worker = Some(worker.boxed_local());
        self.woken.clone().wake();
    }

    /// Chrome's alarm starts it again within 30 s.
    pub fn stop_worker(&mut self) {
        let world = &self.chrome.world;
        if self.worker.take().is_some() {
            world.plan(world.roll(1..30_000), Event::StartWorker(self.chrome.number));
        }
    }

    pub fn kill_chrome(&mut self) {
        self.chrome.memory.borrow_mut().retain(|memory, _| *memory == Memory::DeviceId);
        self.stop_worker();
    }

    /// Lets the worker go on until it waits for something.
    pub fn work(&mut self) {
        let (waker, is_awake) = (Waker::from(self.woken.clone()), self.chrome.now() >= self.suspended_until);
        while let Some(worker) = self.worker.as_mut().filter(|_| is_awake)
            && self.woken.0.swap(false, Ordering::Relaxed)
        {
            assert!(worker.poll_unpin(&mut Context::from_waker(&waker)).is_pending());
        }
    }
}

impl Chrome {
    pub fn risk_being_stopped(&self) {
        let world = &self.world;
        if world.chance(world.weather.borrow().stops) && !self.is_doomed.replace(true) {
            world.plan(world.roll(0..20), Event::StopWorker(self.number));
        }
    }
}

impl Clock for Chrome {
    fn now(&self) -> Millis {
        self.world.now()
    }

    async fn sleep(&self, duration: Millis) {
        self.world.sleep(duration).await;
    }
}

impl Device for Chrome {
    fn random_id(&self) -> String {
        format!("{:032x}", self.world.roll(0..u64::MAX))
    }

    async fn recall(&self, memory: Memory) -> Option<String> {
        self.memory.borrow().get(&memory).cloned()
    }

    async fn remember(&self, memory: Memory, value: Option<&str>) {
        self.risk_being_stopped();
        self.sleep(self.world.roll(1..20)).await;
        match value {
            Some(value) => self.memory.borrow_mut().insert(memory, value.to_owned()),
            None => self.memory.borrow_mut().remove(&memory),
        };
    }
}

impl Network for Chrome {
    async fn call_server(&self, path: &str, body: Body<'_>, limit: Millis) -> Option<Response> {
        let Body::Json(body) = body else { unreachable!("this browser takes no screenshots") };
        let (reply_to, reply) = oneshot::channel();
        self.risk_being_stopped();
        self.world.send(Request { machine: self.number, path: path.into(), body: body.into(), reply_to });
        within(self, limit, reply).await?.ok()
    }
}
