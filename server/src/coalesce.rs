//! One read for all who want the same thing at the same time.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// This is no cache: a caller only ever gets a read that began after it asked.
pub(crate) struct Coalescer<K, V> {
    slots: Mutex<HashMap<K, Weak<Slot<V>>>>,
    ticks: AtomicU64,
}

/// The latest read, with the tick at which it began. It goes when its last caller does.
type Slot<V> = tokio::sync::Mutex<Option<(u64, V)>>;

impl<K, V> Default for Coalescer<K, V> {
    fn default() -> Self {
        Self { slots: Mutex::default(), ticks: AtomicU64::default() }
    }
}

impl<K: Eq + Hash, V: Clone> Coalescer<K, V> {
    /// Those who ask while a read is under way share the next one.
    pub async fn read(&self, key: K, read: impl Future<Output = V>) -> V {
        let (asked, slot) = (self.tick(), self.slot(key));
        let mut latest = slot.lock().await;
        if let Some((_, value)) = latest.as_ref().filter(|(began, _)| *began > asked) {
            return value.clone();
        }
        let began = self.tick();
        let value = read.await;
        *latest = Some((began, value.clone()));
        value
    }

    fn tick(&self) -> u64 {
        self.ticks.fetch_add(1, Ordering::SeqCst)
    }

    fn slot(&self, key: K) -> Arc<Slot<V>> {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(slot) = slots.get(&key).and_then(Weak::upgrade) {
            return slot;
        }
        // Only when the map would grow, so that the sweep costs a constant for each slot.
        if slots.len() == slots.capacity() {
            slots.retain(|_, slot| slot.strong_count() > 0);
        }
        let slot = Arc::default();
        slots.insert(key, Arc::downgrade(&slot));
        slot
    }
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;

    use super::*;

    #[tokio::test]
    async fn callers_share_a_read_but_never_one_that_began_before_they_asked() {
        let (coalescer, reads) = (Coalescer::default(), AtomicU64::new(0));
        let read = |key| {
            coalescer.read(key, async {
                let number = reads.fetch_add(1, Ordering::SeqCst);
                tokio::task::yield_now().await;
                number
            })
        };
        assert_eq!(join_all(["a", "a", "b", "a", "a"].map(read)).await, [0, 2, 1, 2, 2]);
        assert_eq!(read("a").await, 3);
    }
}
