//! Chooses a point at which a pointer reaches an element, once that is visible, stable, enabled and not covered.

use cuecast_elements::{Control, Handle};
use cuecast_protocol::{Rect, text};

use super::{Found, StepRun};
use crate::host::{Host, Millis, Point};
use crate::page::probe::{HitTest, Measure, Measurement};
use crate::page::{AttemptError, Frame};

/// First without scrolling, then at each alignment that a sticky header or footer might leave uncovered.
const ALIGNMENTS: [Option<&str>; 4] = [None, Some("center"), Some("end"), Some("start")];

/// Fractions of a box's width and height, the centre first.
const SAMPLES: [(f64, f64); 9] = [
    (0.5, 0.5),
    (0.25, 0.5),
    (0.75, 0.5),
    (0.5, 0.2),
    (0.5, 0.8),
    (0.08, 0.5),
    (0.92, 0.5),
    (0.15, 0.2),
    (0.85, 0.8),
];

/// How long a document that is still being parsed holds a step up. Its scripts may not have run yet.
const PARSING_PATIENCE: Millis = 3_000;

/// As far as a button sinks when it is pressed.
const SLIGHT_MOVE: f64 = 4.0;

/// One before scrolling to the target, and one after. A step that keeps retrying takes no more in advance.
const MAX_EARLY_SCREENSHOTS: u8 = 2;

/// In the top frame's viewport.
#[derive(Clone, Copy)]
pub struct AimPoint {
    pub point: Point,
    pub rect: Rect,
}

/// Why no point was found at one alignment.
enum Miss {
    OutOfView,
    Covered(Frame, Handle),
}

impl<H: Host> StepRun<'_, H> {
    pub(super) async fn aim_enabled(&self, found: &Found) -> Result<AimPoint, AttemptError> {
        self.aim(enabled(found)?).await
    }

    /// For a step whose screenshot shows the page before its input.
    pub(super) async fn aim_and_show(&self, found: &Found) -> Result<AimPoint, AttemptError> {
        self.try_alignments(enabled(found)?, true).await
    }

    pub(super) async fn aim(&self, found: &Found) -> Result<AimPoint, AttemptError> {
        self.try_alignments(found, false).await
    }

    async fn try_alignments(&self, found: &Found, is_shown: bool) -> Result<AimPoint, AttemptError> {
        let mut cover = None;
        for align in ALIGNMENTS {
            match self.aim_aligned(found, align, is_shown).await? {
                Ok(spot) => return Ok(spot),
                Err(Miss::Covered(frame, handle)) => cover = cover.or(Some((frame, handle))),
                Err(Miss::OutOfView) => {}
            }
        }
        let Some((frame, handle)) = cover else {
            return Err(AttemptError::not_actionable(text!("found-out-of-view")));
        };
        let cover = self.page.inspect(&frame, handle).await?.description;
        self.trace().cover = Some((frame, handle));
        Err(AttemptError::not_actionable(text!("found-covered", cover = cover)))
    }

    async fn aim_aligned(
        &self,
        found: &Found,
        align: Option<&str>,
        is_shown: bool,
    ) -> Result<Result<AimPoint, Miss>, AttemptError> {
        let screenshots = &self.page.screenshots;
        if align.is_some() {
            screenshots.finish().await;
        }
        let (frame, handles) = (&found.frame, &found.control.surfaces);
        let glimpse = self.measure_at_rest(frame, Measure { handles, align, frames: 0, point: None }).await?;
        let Some(&likeliest) = sample(&glimpse.after.concat(), glimpse.viewport).first() else {
            return Ok(Err(Miss::OutOfView));
        };
        // The frame that proves the target to be still is also the one that its screenshot needs.
        let early = (is_shown && self.may_screenshot_early()).then(|| screenshots.order());
        screenshots.hurry();
        let measure = self.measure_at_rest(frame, after_a_frame(handles, Some(likeliest.point))).await?;
        let has_stayed = glimpse.after == measure.after;
        let reached =
            match has_stayed && frame.embedding.is_none() && is_on_surface(&found.control, &measure.hit) {
                true => Ok(likeliest),
                false => self.reach(found, &measure).await?,
            };
        match (&reached, early.filter(|_| has_stayed)) {
            (Ok(spot), Some(pending)) => self.show_in(pending, Some(spot.rect)),
            (Ok(spot), None) if is_shown => self.order_screenshot(Some(spot.rect)),
            _ => {}
        }
        Ok(reached)
    }

    fn may_screenshot_early(&self) -> bool {
        let mut trace = self.trace();
        trace.early_screenshots = trace.early_screenshots.saturating_add(1);
        trace.early_screenshots <= MAX_EARLY_SCREENSHOTS && trace.screenshot.is_none()
    }

    async fn reach(
        &self,
        Found { frame, control }: &Found,
        measure: &Measurement,
    ) -> Result<Result<AimPoint, Miss>, AttemptError> {
        let mut spots = sample(&measure.after.concat(), measure.viewport);
        let reaches = |chain: &[Handle]| is_on_surface(control, chain);
        if let Err(miss) = self.keep_reachable(frame, &mut spots, reaches).await? {
            return Ok(Err(miss));
        }
        for embedding in frame.embeddings() {
            let measure =
                self.measure_at_rest(&embedding.parent, after_a_frame(&[embedding.iframe], None)).await?;
            let inset = measure.inset.ok_or_else(AttemptError::replaced)?;
            spots.iter_mut().for_each(|spot| {
                *spot = AimPoint { point: inset.point(spot.point), rect: inset.rect(spot.rect) }
            });
            let reaches = |chain: &[Handle]| chain.first() == Some(&embedding.iframe);
            if let Err(miss) = self.keep_reachable(&embedding.parent, &mut spots, reaches).await? {
                return Ok(Err(miss));
            }
        }
        Ok(Ok(spots[0]))
    }

    async fn measure_at_rest(
        &self,
        frame: &Frame,
        request: Measure<'_>,
    ) -> Result<Measurement, AttemptError> {
        let measure = self.measure(frame, request).await?;
        if !measure.parsed && self.now() < self.page.activity().step.began_at + PARSING_PATIENCE {
            return Err(AttemptError::not_actionable(text!("found-page-loading")));
        }
        if is_moving(&measure, self.wait / 2) {
            return Err(AttemptError::not_actionable(text!("found-moving")));
        }
        Ok(measure)
    }

    async fn measure(&self, frame: &Frame, request: Measure<'_>) -> Result<Measurement, AttemptError> {
        self.page.probe(&frame.document, request).await?.ok_or_else(AttemptError::replaced)
    }

    /// The box of an element that gets no input, for its step's screenshot.
    pub(super) async fn box_of(&self, found: &Found) -> Option<Rect> {
        self.boxes_of(found).await.into_iter().find(|rect| rect.width > 0.0 && rect.height > 0.0)
    }

    /// Where the element's box that was `earlier` is now, known by its size.
    pub(super) async fn box_like(&self, found: &Found, earlier: Rect) -> Option<Rect> {
        let mut boxes = self.boxes_of(found).await;
        boxes.retain(|rect| (rect.width - earlier.width).abs() + (rect.height - earlier.height).abs() < 0.5);
        let has_stayed =
            boxes.iter().any(|rect| (rect.x - earlier.x).hypot(rect.y - earlier.y) < SLIGHT_MOVE);
        if has_stayed { Some(earlier) } else { boxes.first().copied() }
    }

    async fn boxes_of(&self, found: &Found) -> Vec<Rect> {
        let request = Measure { handles: &found.control.surfaces, align: None, frames: 0, point: None };
        let measure = self.measure(&found.frame, request).await;
        measure
            .into_iter()
            .flat_map(|measure| measure.after)
            .flatten()
            .map(|rect| found.frame.rect_in_top(rect))
            .collect()
    }

    /// Keeps the spots at which `reaches` accepts what lies on top. At least one is left, unless this is a miss.
    async fn keep_reachable(
        &self,
        frame: &Frame,
        spots: &mut Vec<AimPoint>,
        reaches: impl Fn(&[Handle]) -> bool,
    ) -> Result<Result<(), Miss>, AttemptError> {
        let points: Vec<_> = spots.iter().map(|spot| spot.point).collect();
        let chains = self.page.probe(&frame.document, HitTest { points: &points }).await?;
        *spots =
            spots.iter().zip(&chains).filter(|(_, chain)| reaches(chain)).map(|(spot, _)| *spot).collect();
        Ok(match chains.iter().find_map(|chain| chain.first()) {
            _ if !spots.is_empty() => Ok(()),
            Some(&cover) => Err(Miss::Covered(frame.clone(), cover)),
            None => Err(Miss::OutOfView),
        })
    }
}

fn after_a_frame(handles: &[Handle], point: Option<Point>) -> Measure<'_> {
    Measure { handles, align: None, frames: 1, point }
}

fn enabled(found: &Found) -> Result<&Found, AttemptError> {
    if found.control.enabled {
        Ok(found)
    } else {
        Err(AttemptError::not_actionable(text!("found-state", state = text!("field-is-disabled"))))
    }
}

/// `chain` is the topmost element at a point, and its ancestors.
fn is_on_surface(control: &Control, chain: &[Handle]) -> bool {
    let nearest =
        chain.iter().find(|handle| control.surfaces.contains(handle) || control.avoid.contains(handle));
    nearest.is_some_and(|handle| control.surfaces.contains(handle))
}

/// An element that pulses for longer than `patience` is not waited for, so that movement is left to the guard.
fn is_moving(measure: &Measurement, patience: Millis) -> bool {
    let moving = || measure.animations.iter().filter(|animation| animation.moves());
    let will_stop = moving().any(|animation| animation.remaining_ms.is_some_and(|left| left <= patience));
    will_stop || (measure.before != measure.after && moving().next().is_none())
}

/// Points to try in the part of each box that is in view: every box's centre, and then the rest.
fn sample(boxes: &[Rect], [width, height]: [f64; 2]) -> Vec<AimPoint> {
    const MAX_BOXES: usize = 6;
    let in_view = |rect: &Rect| {
        let (x, y) = (rect.x.max(0.0), rect.y.max(0.0));
        let part = Rect {
            x,
            y,
            width: (rect.x + rect.width).min(width) - x,
            height: (rect.y + rect.height).min(height) - y,
        };
        (part.width >= 1.0 && part.height >= 1.0).then_some((part, *rect))
    };
    let parts: Vec<_> = boxes.iter().filter_map(in_view).take(MAX_BOXES).collect();
    let spots_at = |(across, down): (f64, f64)| {
        parts.iter().map(move |&(part, rect)| AimPoint {
            // Whole pixels, since the browser may round them and the test must be of the point that it will use.
            point: Point {
                x: (part.x + part.width * across).round(),
                y: (part.y + part.height * down).round(),
            },
            rect,
        })
    };
    SAMPLES.into_iter().flat_map(spots_at).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_point_is_the_centre_of_the_part_in_view() {
        let tall = Rect { x: 10.0, y: -500.0, width: 100.0, height: 600.0 };
        assert_eq!(sample(&[tall], [800.0, 600.0])[0].point, Point { x: 60.0, y: 50.0 });
        assert!(sample(&[Rect { y: 700.0, ..tall }], [800.0, 600.0]).is_empty());
    }

    #[test]
    fn a_point_on_another_control_inside_the_target_does_not_reach_it() {
        let [row, cell, delete, icon] = [1, 2, 3, 4].map(Handle);
        let control = Control { surfaces: vec![row], avoid: vec![delete], ..Control::default() };
        assert!(is_on_surface(&control, &[cell, row]));
        assert!(!is_on_surface(&control, &[icon, delete, cell, row]));
    }
}
