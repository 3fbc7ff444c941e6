//! Clicks, hovers and checkboxes.

use cuecast_elements::{FieldKind, Purpose};
use cuecast_protocol::{Failure, FailureKind, Target};

use super::find::Seeker;
use super::{Found, StepRun};
use crate::host::{Button, Host, Input};
use crate::session::Halt;
use crate::session::probe::Gesture;

const TOGGLES: [FieldKind; 2] = [FieldKind::Checkbox, FieldKind::Radio];

impl<H: Host> StepRun<'_, H> {
    pub(super) async fn click(&self, target: &Target, button: Button, presses: u8) -> Result<(), Failure> {
        let seeker = self.seeker(target, 0)?;
        let attempt = async || {
            let found = self.find_operable(&seeker).await?;
            self.click_on(&seeker, &found, button, presses).await.map(|()| found)
        };
        let clicked = self.until(target, attempt).await?;
        self.settle().await?;
        if self.recording().is_some() && clicked.field_of(&TOGGLES).is_some() {
            let control = self.session.inspect(&clicked.frame, clicked.control.handle).await.ok();
            self.trace().notes.checked_after = control.and_then(|control| control.field?.checked);
        }
        Ok(())
    }

    pub(super) async fn click_on(
        &self,
        seeker: &Seeker<'_>,
        found: &Found,
        button: Button,
        presses: u8,
    ) -> Result<(), Halt> {
        let spot = self.aim_enabled(found).await?;
        self.note(seeker, found, Purpose::Pointer).await?;
        self.take_picture(Some(spot.rect)).await;
        let at = spot.point;
        let press = |count| [Input::MouseDown { at, button, count }, Input::MouseUp { at, button, count }];
        let inputs: Vec<_> =
            [Input::MouseMove { at, held: false }].into_iter().chain((1..=presses).flat_map(press)).collect();
        let landings = self.deliver(&found.frame, Some(&found.control), Gesture::Click, &inputs).await?;
        self.log(format!("Clicked {}", found.control.description));
        if landings.clicked == 0 && button == Button::Left {
            self.accept_press_only()?;
        }
        Ok(())
    }

    /// Menus that open on the press do this every time. Where the recording's did not, a click may have been lost.
    fn accept_press_only(&self) -> Result<(), Failure> {
        self.trace().effects.press_only = true;
        if self.recording().is_some() || self.step.effects.press_only {
            return Ok(());
        }
        let message = "The press reached its target, but the page changed before the release, so whether the page \
                       took it as a click is unknown. It was not sent again.";
        Err(Failure::new(FailureKind::OutcomeUnknown, message))
    }

    pub(super) async fn hover(&self, target: &Target) -> Result<(), Failure> {
        let seeker = self.seeker(target, 0)?;
        let attempt = async || {
            let found = self.find_operable(&seeker).await?;
            let spot = self.aim(&found).await?;
            self.note(&seeker, &found, Purpose::Pointer).await?;
            let inputs = [Input::MouseMove { at: spot.point, held: false }];
            self.deliver(&found.frame, Some(&found.control), Gesture::Hover, &inputs).await?;
            self.log(format!("Moved the pointer onto {}", found.control.description));
            Ok(spot)
        };
        let spot = self.until(target, attempt).await?;
        self.settle_and_show(spot.rect).await
    }

    pub(super) async fn set_checked(&self, target: &Target, wanted: bool) -> Result<(), Failure> {
        let seeker = self.seeker(target, 0)?;
        let attempt = async || {
            let found = self.find_operable(&seeker).await?;
            let field = found
                .field_of(&TOGGLES)
                .ok_or_else(|| found.unfit("a checkbox, a switch or a radio button"))?;
            if field.checked == Some(wanted) {
                self.log("It is in that state already");
                self.note(&seeker, &found, Purpose::Pointer).await?;
                self.take_picture(self.box_of(&found).await).await;
                return Ok(None);
            }
            if field.kind == FieldKind::Radio && !wanted {
                return Err(Halt::invalid("A radio button cannot be unchecked. Check another in its group."));
            }
            self.click_on(&seeker, &found, Button::Left, 1).await?;
            Ok(Some(found))
        };
        let Some(clicked) = self.until(target, attempt).await? else { return Ok(()) };
        self.settle().await?;
        let awaited = format!("{target} to become {}", if wanted { "checked" } else { "unchecked" });
        self.until(awaited, async || self.confirm_checked(&clicked, wanted).await).await
    }

    /// A box that the click took out of the page, as in a list of open tasks, has no state left to confirm.
    async fn confirm_checked(&self, clicked: &Found, wanted: bool) -> Result<(), Halt> {
        match self.session.inspect(&clicked.frame, clicked.control.handle).await.map(|control| control.field)
        {
            Ok(Some(field)) if field.checked != Some(wanted) => {
                Err(Halt::wait(FailureKind::Assertion, "the click did not change it"))
            }
            Err(Halt::Fail(failure)) => Err(failure.into()),
            _ => Ok(()),
        }
    }
}
