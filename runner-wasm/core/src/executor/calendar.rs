//! Turns a calendar to the month in which a day or an event was recorded.

use cuecast_elements::{Control, Healing, Located, MonthTurn};
use cuecast_protocol::{Evidence, text};

use super::{Found, InputState, StepRun};
use crate::host::{Button, Host, Millis};
use crate::page::{AttemptError, Frame};

const MAX_MONTHS: i32 = 240;
/// How long a calendar may take to show the next month, or that month's events.
const TURN_PATIENCE: Millis = 2_000;
const PAUSE: Millis = 20;

impl<H: Host> StepRun<'_, H> {
    /// It gives up as soon as a click does not bring the month nearer.
    pub(super) async fn turn_calendar(
        &self,
        frame: &Frame,
        mut turn: MonthTurn,
        evidence: &Evidence,
    ) -> Result<Option<Control>, AttemptError> {
        self.log(text!("log-turning-calendar"));
        while turn.months.abs() <= MAX_MONTHS {
            self.click_beside_the_step(Found { frame: frame.clone(), control: turn.button }).await?;
            let deadline = self.now() + TURN_PATIENCE;
            turn = loop {
                match self.ask_for(frame, evidence, Healing::Off).await? {
                    Located::Exact(control) => return Ok(Some(*control)),
                    Located::Missing { turn: Some(next), .. } if next.months.abs() < turn.months.abs() => {
                        break *next;
                    }
                    _ if self.now() >= deadline => return Ok(None),
                    _ => self.page.host.sleep(PAUSE).await,
                }
            };
        }
        Ok(None)
    }

    /// A click that is not the step's own input, which is still to be sent.
    async fn click_beside_the_step(&self, button: Found) -> Result<(), AttemptError> {
        let spot = self.aim_enabled(&button).await?;
        let clicked = self.press_and_release(&button, spot, Button::Left, 1..=1).await;
        self.trace().input = InputState::Unsent;
        clicked.map(drop)
    }
}
