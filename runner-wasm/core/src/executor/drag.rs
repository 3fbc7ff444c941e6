//! Drags: HTML drag and drop, and the kind that pages build from pointer events.

use cuecast_elements::Purpose;
use cuecast_protocol::{Failure, FailureKind, Target, text};
use serde_json::Value;

use super::aim::AimPoint;
use super::{Found, InputState, StepRun};
use crate::host::{Button, DragPhase, Host, Input, Point};
use crate::page::AttemptError;
use crate::page::probe::{AwaitIdle, Gesture, HitTest};

/// Past the distance at which Chrome and drag libraries take a press for a drag, in two moves.
const NUDGES: [f64; 2] = [4.0, 12.0];
const MOVES: u8 = 8;

/// A drag whose button is down.
struct Grip {
    source: Found,
    from: Point,
    destination: Found,
    /// Where the destination was before the drag began.
    planned: AimPoint,
    at: Option<[u16; 2]>,
}

impl<H: Host> StepRun<'_, H> {
    pub(super) async fn drag(
        &self,
        source: &Target,
        destination: &Target,
        at: Option<[u16; 2]>,
    ) -> Result<(), Failure> {
        let seekers = [self.lookup(source, 0)?, self.lookup(destination, 1)?];
        let attempt = async || {
            let source = self.find_operable(&seekers[0]).await?;
            let destination = self.find_operable(&seekers[1]).await?;
            let planned = moved_to(self.aim(&destination).await?, at);
            let spot = self.aim_and_show(&source).await?;
            self.note(&seekers[0], &source, Purpose::Itself).await?;
            self.note(&seekers[1], &destination, Purpose::Itself).await?;
            self.take_hold(&source, spot.point).await?;
            Ok(Grip { source, from: spot.point, destination, planned, at })
        };
        let grip = self.until(text!("join-and", first = source, second = destination), attempt).await?;
        self.carry(&grip).await?;
        self.log(text!(
            "log-dragged",
            source = &grip.source.control.description,
            destination = &grip.destination.control.description
        ));
        self.settle().await
    }

    async fn take_hold(&self, source: &Found, at: Point) -> Result<(), AttemptError> {
        let armed = self.arm(&source.frame, Some(&source.control), Gesture::Drag).await?;
        let press =
            [Input::MouseMove { at, held: false }, Input::MouseDown { at, button: Button::Left, count: 1 }];
        self.send(&source.frame, &press).await?;
        self.next_frame(source).await;
        let held = self.judge(&source.frame).await;
        if held.is_err() {
            // Still under guard, so the page sees no more of the release than it did of the press.
            let release = [Input::MouseUp { at, button: Button::Left, count: 1 }];
            self.page.host.send_input(source.frame.document.tab, &release).await.ok();
        }
        self.disarm(&armed).await;
        held.map(drop)
    }

    async fn carry(&self, grip: &Grip) -> Result<(), Failure> {
        let Grip { source, from, .. } = grip;
        for distance in NUDGES {
            self.move_held(source, towards(*from, grip.planned.point, distance)).await?;
        }
        let to = match self.aim_again(grip).await {
            Ok(to) => to,
            Err(failure) => {
                self.put_back(grip).await?;
                return Err(failure);
            }
        };
        for step in 1..=MOVES {
            if self.drag_data().is_none() {
                self.move_held(source, between(*from, to, f64::from(step) / f64::from(MOVES))).await?;
            }
        }
        match self.drag_data() {
            Some(data) => self.drop_on(&grip.destination, to, data).await.map_err(AttemptError::into_failure),
            None => {
                self.send(&source.frame, &[Input::MouseUp { at: to, button: Button::Left, count: 1 }]).await
            }
        }
    }

    /// The drag may have moved the destination, or shown something else over it, such as a bin.
    async fn aim_again(&self, grip: &Grip) -> Result<Point, Failure> {
        let attempt = async || match self.aim(&grip.destination).await {
            Err(AttemptError::Retry(_)) if self.is_under_drag_layer(grip).await? => Ok(grip.planned.point),
            aimed => aimed.map(|spot| moved_to(spot, grip.at).point),
        };
        self.until(&grip.destination.control.description, attempt).await
    }

    /// Some pages follow a drag with one blank layer over both of its ends.
    async fn is_under_drag_layer(
        &self,
        Grip { destination, planned, from, .. }: &Grip,
    ) -> Result<bool, AttemptError> {
        let top = self.page.top_frame().await?;
        let points = &[*from, planned.point];
        let hits = self.page.probe(&top.document, HitTest { points }).await?;
        let Some(&layer) = hits[0].first().filter(|layer| hits[1].first() == Some(layer)) else {
            return Ok(false);
        };
        let has_stayed = self.box_like(destination, planned.rect).await == Some(planned.rect);
        Ok(has_stayed && self.read(&top, Some(layer)).await?.text.is_empty())
    }

    async fn drop_on(&self, destination: &Found, at: Point, data: Value) -> Result<(), AttemptError> {
        let drag = |phase| [Input::Drag { phase, at, data: data.clone() }];
        for phase in [DragPhase::Enter, DragPhase::Over] {
            self.send(&destination.frame, &drag(phase)).await?;
            self.next_frame(destination).await;
        }
        // A sortable list moves the dragged element under the pointer, so the drop may be on either.
        let armed = self.arm(&destination.frame, None, Gesture::Drop).await?;
        self.send(&destination.frame, &drag(DragPhase::Drop)).await?;
        self.next_frame(destination).await;
        self.disarm(&armed).await;
        let is_ignored = self.take_landings().arrived == 0;
        self.trace().effects.drop_ignored = is_ignored;
        if !is_ignored || self.recording().is_some() || self.step.effects.drop_ignored {
            return Ok(());
        }
        let message = text!("failed-drop", element = &destination.control.description);
        Err(Failure::new(FailureKind::NotActionable, message).into())
    }

    async fn put_back(&self, Grip { source, from: at, .. }: &Grip) -> Result<(), Failure> {
        let at = *at;
        let inputs = match self.drag_data() {
            Some(data) => vec![Input::Drag { phase: DragPhase::Cancel, at, data }],
            None => vec![
                Input::MouseMove { at, held: true },
                Input::MouseUp { at, button: Button::Left, count: 1 },
            ],
        };
        self.send(&source.frame, &inputs).await?;
        self.trace().input = InputState::Miscarried;
        Ok(())
    }

    fn drag_data(&self) -> Option<Value> {
        self.page.activity().step.drag.clone()
    }

    async fn move_held(&self, source: &Found, at: Point) -> Result<(), Failure> {
        self.send(&source.frame, &[Input::MouseMove { at, held: true }]).await?;
        self.next_frame(source).await;
        Ok(())
    }

    pub(super) async fn next_frame(&self, found: &Found) {
        self.page.probe(&found.frame.document, AwaitIdle { load_ms: 0, frames: 1 }).await.ok();
    }
}

/// `at` is in thousandths of the spot's box.
fn moved_to(AimPoint { point, rect }: AimPoint, at: Option<[u16; 2]>) -> AimPoint {
    let part = |thousandths: u16| f64::from(thousandths.min(1_000)) / 1_000.0;
    let inside =
        |[x, y]: [u16; 2]| Point { x: rect.x + rect.width * part(x), y: rect.y + rect.height * part(y) };
    AimPoint { point: at.map_or(point, inside), rect }
}

fn between(from: Point, to: Point, part: f64) -> Point {
    Point { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part }
}

fn towards(from: Point, to: Point, distance: f64) -> Point {
    between(from, to, distance / (to.x - from.x).hypot(to.y - from.y).max(distance))
}
