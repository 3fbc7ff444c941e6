//! A machine with a virtual clock and no server. Time passes only while everything waits.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use cuecast_protocol::FileText;
use futures::channel::oneshot;

use crate::host::{Body, Clock, Device, Memory, Millis, Network, Response};

#[derive(Default)]
pub struct VirtualMachine {
    now: Cell<Millis>,
    /// Dropping a sender ends its sleep.
    alarms: RefCell<BTreeMap<(Millis, u64), oneshot::Sender<()>>>,
    counter: Cell<u64>,
}

#[derive(Default)]
struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl VirtualMachine {
    pub fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        let (mut work, woken) = (Box::pin(work), Arc::new(Woken::default()));
        let waker = Waker::from(woken.clone());
        loop {
            if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(&waker)) {
                return result;
            }
            while !woken.0.swap(false, Ordering::Relaxed) {
                let ((due, _), _alarm) =
                    self.alarms.borrow_mut().pop_first().expect("it would wait for ever");
                self.now.set(due);
            }
        }
    }

    fn count(&self) -> u64 {
        self.counter.replace(self.counter.get() + 1)
    }
}

impl Clock for VirtualMachine {
    fn now(&self) -> Millis {
        self.now.get()
    }

    async fn sleep(&self, duration: Millis) {
        let (alarm, rung) = oneshot::channel();
        self.alarms.borrow_mut().insert((self.now() + duration, self.count()), alarm);
        rung.await.ok();
    }
}

impl Device for VirtualMachine {
    fn random_id(&self) -> String {
        format!("{:032x}", u128::from(self.count()).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835))
    }

    async fn recall(&self, _: Memory) -> Option<String> {
        None
    }

    async fn remember(&self, _: Memory, _: Option<&str>) {}
}

impl Network for VirtualMachine {
    /// Only reads downloaded files, each as plain text.
    async fn call_server(&self, path: &str, body: Body<'_>, _: Millis) -> Option<Response> {
        let Body::Bytes(file) = body else { return None };
        let text = FileText::Read { text: String::from_utf8_lossy(file).into_owned(), is_workbook: false };
        path.contains("/files/").then(|| Response { status: 200, body: serde_json::json!(text).to_string() })
    }
}
