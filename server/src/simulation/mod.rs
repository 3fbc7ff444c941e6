//! The real server and one or two real runners on a virtual clock, with a network and machines that fail as a seed says.
//!
//! The runners are [`cuecast_core::run_forever`] in a make-believe browser, where each step of a case places an order.
//! The server is its service layer on SQLite. Only the waiting is simulated: a poll is asked with no wait, and its reply
//! is then held here. `CUECAST_SEEDS=17..18` runs one schedule, and shows what happened in it if it breaks a rule.

mod browser;
mod machine;
mod rules;
mod schedule;
mod site;
mod storm;
mod world;

use std::collections::BTreeMap;
use std::ops::Range;

use self::schedule::Schedule;
use self::site::Site;

const SEEDS: Range<u64> = 0..2_000;
const THREADS: usize = 2;

fn chosen_seeds() -> Option<Range<u64>> {
    let seeds = std::env::var("CUECAST_SEEDS").ok()?;
    let (first, end) = seeds.split_once("..").expect("CUECAST_SEEDS is like 0..100");
    Some(first.parse().unwrap()..end.parse().unwrap())
}

/// Gives how each run ended.
#[tokio::main(flavor = "current_thread")]
async fn play(seeds: impl Iterator<Item = u64>) -> Vec<String> {
    let (site, mut endings) = (Site::open().await, Vec::new());
    for seed in seeds {
        endings.extend(Schedule::new(&site, seed).play().await.endings);
    }
    endings
}

#[test]
fn under_any_schedule_a_step_acts_at_most_once_and_every_run_ends() {
    let seeds = chosen_seeds().unwrap_or(SEEDS);
    let shares = (0..THREADS).map(|thread| seeds.clone().skip(thread).step_by(THREADS));
    let threads: Vec<_> = shares.map(|share| std::thread::spawn(|| play(share))).collect();
    let mut counts = BTreeMap::<_, usize>::new();
    for ending in threads.into_iter().flat_map(|thread| thread.join().expect("no rule is broken")) {
        *counts.entry(ending).or_default() += 1;
    }
    println!("{counts:?}");
    if chosen_seeds().is_none() {
        for status in ["passed", "error", "cancelled", "timed_out", "lost"] {
            assert!(counts.get(status) >= Some(&50), "too few runs end as {status} to test it: {counts:?}");
        }
    }
}

#[tokio::test]
async fn a_seed_gives_the_same_schedule_whatever_went_before() {
    let site = Site::open().await;
    let mut stories = Vec::new();
    for seed in (0..10).chain(0..10) {
        stories.push(Schedule::new(&site, seed).play().await.story);
    }
    assert_eq!(stories[..10], stories[10..]);
}
