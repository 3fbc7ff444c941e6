//! Clicks, hovers and checkboxes.

use std::ops::RangeInclusive;

use cuecast_elements::{FieldKind, Purpose};
use cuecast_protocol::{Failure, FailureKind, Rect, Target, text};

use super::aim::AimPoint;
use super::find::Lookup;
use super::guard::Landings;
use super::{Found, InputState, StepRun};
use crate::host::{Button, Host, Input, Point};
use crate::page::AttemptError;
use crate::page::probe::Gesture;

const TOGGLES: [FieldKind; 2] = [FieldKind::Checkbox, FieldKind::Radio];

impl<H: Host> StepRun<'_, H> {
    pub(super) async fn click(&self, target: &Target, button: Button, presses: u8) -> Result<(), Failure> {
        let lookup = self.lookup(target, 0)?;
        let attempt = async || {
            let found = self.find_operable(&lookup).await?;
            self.click_on(&lookup, &found, button, presses).await.map(|()| found)
        };
        let clicked = self.until(target, attempt).await?;
        self.settle().await?;
        if self.recording().is_some() && clicked.field_of(&TOGGLES).is_some() {
            let control = self.page.inspect(&clicked.frame, clicked.control.handle).await.ok();
            self.trace().notes.checked_after = control.and_then(|control| control.field?.checked);
        }
        Ok(())
    }

    pub(super) async fn click_on(
        &self,
        lookup: &Lookup<'_>,
        found: &Found,
        button: Button,
        presses: u8,
    ) -> Result<(), AttemptError> {
        let spot = self.aim_and_show(found).await?;
        self.note(lookup, found, Purpose::Pointer).await?;
        let landings = match self.press_and_release(found, spot, button, 1..=presses).await {
            Err(error) if presses == 2 && self.trace().input == InputState::Miscarried => {
                self.press_redrawn(lookup, found, error).await?
            }
            landings => landings?,
        };
        self.log(text!("log-clicked", element = &found.control.description));
        if landings.clicked == 0 && button == Button::Left {
            self.accept_press_only(found, spot).await?;
        }
        Ok(())
    }

    pub(super) async fn press_and_release(
        &self,
        found: &Found,
        spot: AimPoint,
        button: Button,
        counts: RangeInclusive<u8>,
    ) -> Result<Landings, AttemptError> {
        let (frame, at) = (&found.frame, spot.point);
        let press = |count| [Input::MouseDown { at, button, count }, Input::MouseUp { at, button, count }];
        let inputs: Vec<_> =
            [Input::MouseMove { at, held: false }].into_iter().chain(counts.flat_map(press)).collect();
        let armed = self.arm(frame, Some(&found.control), Gesture::Click).await?;
        let own_field = found.field().map(|field| field.handle);
        let takes_focus_away = armed.editing.is_some() && armed.editing != own_field;
        let sent = match inputs.as_slice() {
            [start @ .., Input::MouseUp { count: 1, .. }] if takes_focus_away => {
                self.release_after(start, found, spot, button).await
            }
            inputs => self.send(frame, inputs).await,
        };
        self.disarm(&armed).await;
        sent?;
        self.judge(frame).await
    }

    /// A field that loses the focus may show a message that moves the target, so the release follows it.
    async fn release_after(
        &self,
        press: &[Input],
        found: &Found,
        AimPoint { point, rect }: AimPoint,
        button: Button,
    ) -> Result<(), Failure> {
        self.send(&found.frame, press).await?;
        let shift = |now: Rect| Point { x: point.x + now.x - rect.x, y: point.y + now.y - rect.y };
        let at = self.box_like(found, rect).await.map_or(point, shift);
        self.send(&found.frame, &[Input::MouseUp { at, button, count: 1 }]).await
    }

    /// The first click of two redrew its target, so the guard cancelled the second. It goes to the new element.
    async fn press_redrawn(
        &self,
        lookup: &Lookup<'_>,
        found: &Found,
        cancellation: AttemptError,
    ) -> Result<Landings, AttemptError> {
        let again = self
            .find_again(lookup, found)
            .await?
            .filter(|again| again.control.handle != found.control.handle);
        let Some(again) = again else { return Err(cancellation) };
        let second_press = async {
            self.press_and_release(&again, self.aim_enabled(&again).await?, Button::Left, 2..=2).await
        };
        second_press.await.map_err(|_| {
            self.trace().input = InputState::Miscarried;
            cancellation
        })
    }

    /// A menu that opens on the press covers or removes its target every time. Otherwise a click may have been lost.
    async fn accept_press_only(&self, found: &Found, spot: AimPoint) -> Result<(), Failure> {
        self.trace().effects.press_only = true;
        let has_moved = self.box_like(found, spot.rect).await.is_some_and(|rect| rect != spot.rect);
        // A step that was only given another element is still held to its recording.
        let is_retargeted = self.step.awaits_evidence && self.step.effects.outcome.is_some();
        if !has_moved && ((self.takes_evidence() && !is_retargeted) || self.step.effects.press_only) {
            return Ok(());
        }
        Err(self.miscarried(FailureKind::OutcomeUnknown, text!("failed-half-click")))
    }

    pub(super) async fn hover(&self, target: &Target) -> Result<(), Failure> {
        let lookup = self.lookup(target, 0)?;
        let attempt = async || {
            let found = self.find_operable(&lookup).await?;
            let spot = self.aim(&found).await?;
            self.note(&lookup, &found, Purpose::Pointer).await?;
            let inputs = [Input::MouseMove { at: spot.point, held: false }];
            self.deliver(&found.frame, Some(&found.control), Gesture::Hover, &inputs).await?;
            self.log(text!("log-hovered", element = &found.control.description));
            Ok(spot)
        };
        let spot = self.until(target, attempt).await?;
        self.settle_and_show(spot.rect).await
    }

    pub(super) async fn set_checked(&self, target: &Target, wanted: bool) -> Result<(), Failure> {
        let lookup = self.lookup(target, 0)?;
        let attempt = async || {
            let found = self.find_operable(&lookup).await?;
            let field = found.field_of(&TOGGLES).ok_or_else(|| found.unfit(text!("wanted-toggle")))?;
            if field.checked == Some(wanted) {
                self.log(text!("log-in-state"));
                self.note(&lookup, &found, Purpose::Pointer).await?;
                self.show_found(Some(&found)).await;
                return Ok(None);
            }
            if field.kind == FieldKind::Radio && !wanted {
                return Err(AttemptError::invalid(text!("failed-uncheck-radio")));
            }
            self.click_on(&lookup, &found, Button::Left, 1).await?;
            Ok(Some(found))
        };
        let Some(clicked) = self.until(target, attempt).await? else { return Ok(()) };
        self.settle().await?;
        let awaited = text!(if wanted { "awaited-checked" } else { "awaited-unchecked" }, target = target);
        self.until(awaited, async || self.confirm_checked(&lookup, &clicked, wanted).await).await
    }

    /// A box that the click took out of the page, as in a list of open tasks, has no state left to confirm.
    async fn confirm_checked(
        &self,
        lookup: &Lookup<'_>,
        clicked: &Found,
        wanted: bool,
    ) -> Result<(), AttemptError> {
        match self.find_again(lookup, clicked).await?.and_then(|found| found.control.field) {
            Some(field) if field.checked != Some(wanted) => {
                Err(AttemptError::retry(FailureKind::Assertion, text!("found-unchanged")))
            }
            _ => Ok(()),
        }
    }
}
