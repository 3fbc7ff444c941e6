//! The system's clock and timers.

use cuecast_core::host::{Clock, Millis};
use gloo_timers::future::TimeoutFuture;

pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Millis {
        js_sys::Date::now() as Millis
    }

    async fn sleep(&self, duration: Millis) {
        TimeoutFuture::new(duration.min(i32::MAX as Millis) as u32).await;
    }
}
