//! What a seed has go wrong. Most faults are left out of most schedules, so that none hides another.

use cuecast_core::host::Millis;

use super::world::{Event, Weather, World};

/// Each of the larger faults begins by then.
const STORM: Millis = 25_000;
/// Well over a lease.
const LONGEST_FAULT: Millis = 70_000;

pub fn brew(world: &World, machines: usize, runs: usize) {
    let sometimes = |event| {
        if world.chance(0.12) {
            world.plan(world.roll(500..STORM), event);
        }
    };
    let length = || world.roll(1..LONGEST_FAULT);
    for number in 0..machines {
        world.plan(0, Event::StartWorker(number));
        sometimes(Event::KillChrome(number));
        sometimes(Event::Suspend(number, length()));
    }
    for number in 0..runs {
        // Apart, since jobs of one millisecond are taken in the order of their random ids.
        world.plan(200 * (number as u64 + 1) + world.roll(0..200), Event::Submit(number));
        sometimes(Event::Cancel(number));
    }
    sometimes(Event::ServerDown(length()));
    plan_sweep(world);
}

/// Far later than a real server would, which leaves more time for requests to find an overdue job.
pub fn plan_sweep(world: &World) {
    world.plan(world.roll(1..STORM), Event::Sweep);
}

/// Not before the first submission, which needs a runner to have got through.
pub fn spoil_weather(world: &World) {
    let rate = |most: u64| if world.chance(0.6) { world.roll(0..most) as f64 / 100.0 } else { 0.0 };
    let cut = |start: Millis| start..start + if world.chance(0.2) { world.roll(1..LONGEST_FAULT) } else { 0 };
    let cuts = [cut(world.roll(0..STORM)), cut(world.roll(0..STORM))];
    world.weather.replace(Weather {
        drops: rate(40),
        repeats: rate(30),
        delays: rate(40),
        stops: rate(8),
        strays: rate(80),
        lost_input: rate(20),
        cuts,
    });
}
