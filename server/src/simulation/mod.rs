//! The real server and one or two real runners on a virtual clock, with a network and machines that fail as a seed says.
//!
//! The runners are [`cuecast_core::run_forever`] on the fake page, where each step clicks to place an order.
//! The server is its service layer on SQLite. Only the waiting is simulated: a poll is asked with no wait, and its reply
//! is then held here. `CUECAST_SEEDS=17..18` runs one schedule, and shows what happened in it if it breaks a rule.
//! A long trial is `CUECAST_SEEDS=0..20000`.

mod machine;
mod rules;
mod schedule;
mod shop;
mod site;
mod storm;
mod world;

use std::collections::BTreeMap;
use std::ops::Range;
use std::thread::{self, JoinHandle};

use self::schedule::{Played, Schedule};
use self::site::Site;

const SEEDS: Range<u64> = 0..160;
const THREADS: usize = 2;
/// Unoptimised, the futures of a step come near the default.
const STACK_BYTES: usize = 16 << 20;

fn chosen_seeds() -> Option<Range<u64>> {
    let seeds = std::env::var("CUECAST_SEEDS").ok()?;
    let (first, end) = seeds.split_once("..").expect("CUECAST_SEEDS is like 0..100");
    Some(first.parse().unwrap()..end.parse().unwrap())
}

fn play_in_thread(seeds: impl Iterator<Item = u64> + Send + 'static) -> JoinHandle<Vec<Played>> {
    thread::Builder::new().stack_size(STACK_BYTES).spawn(|| play(seeds)).unwrap()
}

#[tokio::main(flavor = "current_thread")]
async fn play(seeds: impl Iterator<Item = u64>) -> Vec<Played> {
    let (site, mut played) = (Site::open().await, Vec::new());
    for seed in seeds {
        played.push(Schedule::new(&site, seed).play().await);
    }
    played
}

#[test]
fn under_any_schedule_a_step_acts_at_most_once_and_every_run_ends() {
    let seeds = chosen_seeds().unwrap_or(SEEDS);
    let shares = (0..THREADS).map(|thread| seeds.clone().skip(thread).step_by(THREADS));
    let threads: Vec<_> = shares.map(play_in_thread).collect();
    let mut counts = BTreeMap::<_, usize>::new();
    let played = threads.into_iter().flat_map(|thread| thread.join().expect("no rule is broken"));
    for ending in played.flat_map(|played| played.endings) {
        *counts.entry(ending).or_default() += 1;
    }
    println!("{counts:?}");
    if chosen_seeds().is_none() {
        let cleaned_up = ["cancelled and cleaned up", "timed_out and cleaned up"];
        for status in ["passed", "error", "cancelled", "timed_out", "lost"].into_iter().chain(cleaned_up) {
            assert!(counts.get(status) >= Some(&5), "too few runs end as {status} to test it: {counts:?}");
        }
    }
}

#[test]
fn a_seed_gives_the_same_schedule_whatever_went_before() {
    let played = play_in_thread((0..10).chain(0..10)).join().expect("no rule is broken");
    let stories: Vec<_> = played.into_iter().map(|played| played.story).collect();
    assert_eq!(stories[..10], stories[10..]);
}
