//! What a replay tells the server: evidence for imported selectors and agents' queries, and which plain values are credentials.

use cuecast_protocol::runner::Outcome;
use cuecast_protocol::{Effects, LearntStep, Locator, Slot, Step, Target, Template};

use super::results::Results;
use crate::executor::{TargetEvidence, Trace};
use crate::host::Host;

impl<H: Host> Results<'_, H> {
    /// Reports a password at once, since the case may go on to fail. Gives what to report if it passes.
    pub(super) fn learn(
        &self,
        slot: Slot,
        index: usize,
        step: &Step,
        trace: &mut Trace,
    ) -> Option<LearntStep> {
        let (index, notes) = (index as u32, &trace.notes);
        if let Some(origin) = notes.password_origin.clone() {
            self.reporter.report(Outcome::Password { slot, step: index, origin });
            // The server then deletes the screenshots so far, so no result may name this one.
            trace.screenshot = None;
        }
        // The next run's value may be another option's.
        if notes.option.is_some() && step.templates().iter().any(has_references) {
            return None;
        }
        let noted = step.action.targets().into_iter().zip(&notes.targets);
        let targets: Vec<_> =
            noted.map(|(target, noted)| self.locator_for(step, target, noted.as_ref()?)).collect();
        let context = notes.targets.iter().flatten().next()?.context.clone();
        let learnt =
            LearntStep { index, targets, option: notes.option.clone(), effects: Effects::default(), context };
        learnt.targets.iter().any(Option::is_some).then_some(learnt)
    }

    /// A selector with a variable in it means another element in each run, which no evidence of one would.
    fn locator_for(&self, step: &Step, target: &Target, noted: &TargetEvidence) -> Option<Locator> {
        let varies =
            target.clone().texts_mut().into_iter().any(|text| has_references(&Template::new(&*text)));
        let subject = noted.subject.as_ref().filter(|_| noted.is_sound && !varies && step.learns(target))?;
        let mut locator = Locator { frames: noted.frames.clone(), element: subject.evidence.clone() };
        self.page.generalise(&mut locator, step);
        Some(locator)
    }

    /// Masks it all again, since a password may have shown before the step that revealed it to be one.
    pub(super) fn report_learnt(&self, slot: Slot, opening: Effects, mut steps: Vec<LearntStep>) {
        let scrubber = self.page.values.borrow().scrubber().clone();
        for step in &mut steps {
            step.targets.iter_mut().flatten().for_each(|locator| scrubber.locator(locator));
            self.page.redact_effects(&mut step.effects);
            step.context.url = self.page.redact(&step.context.url);
            step.context.title = self.page.redact(&step.context.title);
            // An option whose label is a secret could not be found by its mask.
            if step.option.take_if(|option| scrubber.redactor().holds_secret(&option.to_string())).is_some() {
                step.targets.clear();
            }
        }
        if !steps.is_empty() || !opening.is_empty() {
            self.reporter.report(Outcome::Learnt { slot, opening, steps });
        }
    }
}

fn has_references(template: &Template) -> bool {
    template.references().next().is_some()
}
