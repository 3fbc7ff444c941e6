//! Dates that count from the day of the run, and one-time codes.

use cuecast_protocol::date::{DEFAULT_FORMAT, Offset, RelativeDate};
use cuecast_protocol::{Action, Day, ScopeKind, Step, Target};

use super::js;
use super::writer::{Gap, Writer};

/// No reference is spelt so.
const RUN_DAY: &str = "the day of the run";

impl Writer<'_> {
    /// All of a test's dates count from one day, even across midnight.
    pub fn date(
        &mut self,
        RelativeDate { offset: Offset { months, days }, format }: RelativeDate<'_>,
    ) -> String {
        if !self.body.constants.contains_key(RUN_DAY) {
            let (name, zone) = (self.new_name("run-day"), self.time_zone.as_deref().map(js::string));
            let declaration =
                format!("const {name} = {}({});", self.helper("dayIn"), zone.unwrap_or_default());
            self.body.declarations.push(declaration);
            self.body.constants.insert(RUN_DAY.into(), name);
        }
        let helper = self.helper("dateText");
        format!("{helper}({}, {months}, {days}, {})", self.body.constants[RUN_DAY], js::string(format))
    }

    /// The call for a click on a day that is known by its date alone.
    pub fn day_click(&mut self, step: &Step) -> Result<Option<String>, Gap> {
        let (Action::Click { target }, Some(day)) = (&step.action, Day::of_step(step)) else {
            return Ok(None);
        };
        match target {
            Target::Locator(locator) if locator.element.scope(ScopeKind::Date).is_none() => Ok(None),
            Target::Locator(locator) if !locator.frames.is_empty() => {
                Err("its calendar is in a frame".into())
            }
            _ => {
                let date = self.text(&day.written(DEFAULT_FORMAT));
                Ok(Some(format!("{}({}, {date})", self.helper("pickDay"), self.page())))
            }
        }
    }

    /// A code is made as an argument of the call that types it, and so before that call waits for its field.
    pub fn await_field_of_code(&mut self, step: &Step, field: &str) {
        if !field.is_empty() && step.typed().is_some_and(|typed| typed.seeds().next().is_some()) {
            self.line(format!("await {field}.waitFor();"));
        }
    }
}
