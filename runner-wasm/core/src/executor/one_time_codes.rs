//! Holds a step back until the one-time code that it sends will be accepted.

use cuecast_protocol::{Failure, Template, text};

use super::StepRun;
use crate::host::Host;

impl<H: Host> StepRun<'_, H> {
    /// The element comes first, since its page may take a whole period to load.
    pub(super) async fn await_usable_code(&self) -> Result<(), Failure> {
        let templates = self.step.templates();
        let seeds: Vec<_> = templates.iter().flat_map(Template::seeds).collect();
        if seeds.is_empty() || self.step.action.kind().is_assertion() {
            return Ok(());
        }
        if let Some(&target) = self.step.action.targets().first() {
            let lookup = self.lookup(target, 0)?;
            self.until(target, async || self.aim_enabled(&self.find_operable(&lookup).await?).await).await?;
        }
        let due = self.page.values.borrow_mut().reserve_codes(&seeds, self.now())?;
        while self.now() < due {
            self.log(text!("log-awaiting-code"));
            self.page.host.sleep(due.saturating_sub(self.now())).await;
        }
        Ok(())
    }
}
