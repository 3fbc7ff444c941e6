//! What the parts of one schedule share: the time, the dice, what is yet to happen, and the network.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;

use cuecast_core::host::{Millis, Response};
use futures::channel::oneshot;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

/// Dropping it breaks the connection.
pub type ReplyTo = oneshot::Sender<Response>;

pub struct Request {
    pub machine: usize,
    pub path: String,
    pub body: String,
    pub reply_to: ReplyTo,
}

pub enum Event {
    /// Dropping the sender ends a sleep.
    Alarm(oneshot::Sender<()>),
    Request(Request),
    Reply(ReplyTo, Response),
    /// The server has held this poll for as long as it was asked to.
    PollOver(usize),
    Submit(usize),
    Cancel(usize),
    Sweep,
    ServerDown(Millis),
    StopWorker(usize),
    KillChrome(usize),
    StartWorker(usize),
    Suspend(usize, Millis),
    Resume,
}

/// What a step did.
pub struct Order {
    pub machine: usize,
    pub run: usize,
    pub step: usize,
}

/// How often each thing goes wrong.
#[derive(Default)]
pub struct Weather {
    pub drops: f64,
    pub repeats: f64,
    pub delays: f64,
    /// For each thing that a worker does, so that it is also stopped between two that follow each other closely.
    pub stops: f64,
    /// For each step: the page changes just before the input, and the input or its report is lost.
    pub strays: f64,
    pub lost_input: f64,
    /// When each machine's link lets nothing through.
    pub cuts: [Range<Millis>; 2],
}

pub struct World {
    /// From the start of the schedule.
    now: Cell<Millis>,
    dice: RefCell<StdRng>,
    agenda: RefCell<BTreeMap<(Millis, usize), Event>>,
    planned: Cell<usize>,
    /// Connections on which nothing will ever come.
    silent: RefCell<Vec<ReplyTo>>,
    pub weather: RefCell<Weather>,
    /// Those that the rules have not seen yet.
    pub orders: RefCell<Vec<Order>>,
}

impl World {
    pub fn new(seed: u64) -> Self {
        Self {
            now: Cell::default(),
            dice: RefCell::new(StdRng::seed_from_u64(seed)),
            agenda: RefCell::default(),
            planned: Cell::default(),
            silent: RefCell::default(),
            weather: RefCell::default(),
            orders: RefCell::default(),
        }
    }

    pub fn now(&self) -> Millis {
        self.now.get()
    }

    pub fn roll(&self, range: Range<u64>) -> u64 {
        self.dice.borrow_mut().random_range(range)
    }

    pub fn chance(&self, probability: f64) -> bool {
        self.dice.borrow_mut().random_bool(probability)
    }

    pub fn plan(&self, after: Millis, event: Event) {
        let place = (self.now() + after, self.planned.replace(self.planned.get() + 1));
        self.agenda.borrow_mut().insert(place, event);
    }

    /// Moves the time on to it.
    pub fn next_event(&self) -> Event {
        let ((at, _), event) = self.agenda.borrow_mut().pop_first().expect("the sweeper never stops");
        self.now.set(at);
        event
    }

    pub async fn sleep(&self, duration: Millis) {
        let (alarm, rung) = oneshot::channel();
        self.plan(duration, Event::Alarm(alarm));
        rung.await.ok();
    }

    pub fn send(&self, request: Request) {
        if self.chance(self.weather.borrow().repeats) {
            let (path, body, reply_to) = (request.path.clone(), request.body.clone(), oneshot::channel().0);
            self.plan(self.roll(1..40_000), Event::Request(Request { path, body, reply_to, ..request }));
        }
        match self.journey(request.machine) {
            Some(time) => self.plan(time, Event::Request(request)),
            None => self.lose(request.reply_to),
        }
    }

    pub fn answer(&self, request: Request, response: Response) {
        match self.journey(request.machine) {
            Some(time) => self.plan(time, Event::Reply(request.reply_to, response)),
            None => self.lose(request.reply_to),
        }
    }

    /// How long a message takes, if it arrives.
    fn journey(&self, machine: usize) -> Option<Millis> {
        let weather = self.weather.borrow();
        let is_lost = weather.cuts[machine].contains(&self.now()) || self.chance(weather.drops);
        (!is_lost).then(|| self.roll(if self.chance(weather.delays) { 1..30_000 } else { 1..40 }))
    }

    /// The sender either hears that the connection broke, or hears nothing.
    fn lose(&self, reply_to: ReplyTo) {
        self.silent.borrow_mut().extend(Some(reply_to).filter(|_| self.chance(0.5)));
    }

    /// Nothing more goes wrong. Gives the requests that were still on their way.
    pub fn calm_down(&self) -> Vec<Request> {
        self.weather.take();
        let mut strays = Vec::new();
        for (place, event) in self.agenda.take() {
            match event {
                Event::Request(request) => strays.push(request),
                Event::ServerDown(_) | Event::StopWorker(_) | Event::KillChrome(_) | Event::Suspend(..) => {}
                event => drop(self.agenda.borrow_mut().insert(place, event)),
            }
        }
        strays
    }
}
