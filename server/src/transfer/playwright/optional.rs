//! Optional steps, and the project's interruptions.

use cuecast_protocol::{Action, Dismissal, Interruption, Step, Template};

use super::js;
use super::writer::{Gap, Writer};

impl Writer<'_> {
    /// Puts an optional step's lines, from `start` on, under the condition that its element is there.
    pub fn wrap_if_optional(&mut self, step: &Step, start: usize) -> Result<(), Gap> {
        let Some(target) = step.action.targets().first().copied().filter(|_| step.optional) else {
            return Ok(());
        };
        if matches!(step.action, Action::Capture { .. }) || step.effects.opens_tab || step.effects.closes_tab
        {
            return Err("it is optional, and later steps need its value or its tab".into());
        }
        // The step's own lines have raised these already.
        let doubts = self.body.doubts.len();
        let condition = format!("{}({})", self.helper("appears"), self.target(target)?);
        self.body.doubts.truncate(doubts);
        if step.effects.moves() {
            self.body
                .doubts
                .push("if it is skipped, the next step does not check which page it is on".into());
        }
        let inside = self.body.lines.split_off(start).join("\n").replace('\n', "\n  ");
        self.line(format!("if (await {condition}) {{\n  {inside}\n}}"));
        Ok(())
    }

    /// Playwright calls a handler whenever its locator is visible, in the way or not. So an interruption that one of
    /// `steps` names is left to that step.
    pub fn interruptions(&mut self, interruptions: &[Interruption], steps: &[Step]) -> Vec<String> {
        let sentences: Vec<_> = steps
            .iter()
            .filter(|step| !step.disabled)
            .map(|step| step.action.to_string().to_lowercase())
            .collect();
        let is_named = |words: &str| sentences.iter().any(|sentence| sentence.contains(words));
        let mut lines = Vec::new();
        for Interruption { text, click } in interruptions {
            if is_named(&text.to_lowercase()) {
                let note = format!("The interruption \"{text}\" is not dismissed, because a step names it.");
                lines.push(js::comment(&format!("Check: {note}")));
                self.cautions.push(note);
                continue;
            }
            let words = Template::literal(click.text());
            let button = match click {
                Dismissal::Name(_) => self.by_any_name(words.source()),
                Dismissal::TestId(_) => self.by_test_id(words.source()).visible(),
                Dismissal::Css(_) => self.css(words.source()).visible(),
            };
            let dismiss = self.helper("dismissWhenShown");
            lines.push(format!("await {dismiss}(page, {}, {});", js::string(text), button.on("page")));
        }
        lines
    }
}
