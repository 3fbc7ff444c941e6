//! What a plan's set-up cases capture, for the set-up cases after them and for the plan's clean-up.

use std::collections::BTreeMap;

use cuecast_protocol::template::Reference;
use cuecast_protocol::{CaseJob, Section, Step, Text, text};

/// By setting and name, since an id from one environment names another record in the next. A value is `None` if its
/// step did not capture it.
#[derive(Default)]
pub struct SetupValues(BTreeMap<(u32, String), Option<String>>);

impl SetupValues {
    /// For each set-up case, whether or not it ran. What it captures in its own clean-up stays its own.
    pub fn keep(&mut self, case: &CaseJob, captured: &BTreeMap<String, String>) {
        for name in own_steps(case).filter(|step| !step.disabled).flat_map(|step| step.action.captured()) {
            self.0.insert((case.setting, name.to_owned()), captured.get(name).cloned());
        }
    }

    /// Gives `case` the values, and says why it must be skipped if it needs one that is missing. The environment's
    /// variable of that name is no substitute: it would name another record.
    pub fn supply(&self, case: &mut CaseJob) -> Option<Text> {
        let mut missing = Vec::new();
        for ((_, name), value) in self.0.iter().filter(|((setting, _), _)| *setting == case.setting) {
            case.variables.remove(name);
            match value {
                Some(value) => _ = case.variables.insert(name.clone(), value.clone()),
                None => missing.push(Reference::Variable(name)),
            }
        }
        let is_given = |reference: Reference<'_>| missing.iter().all(|it| *it != reference);
        let (_, name) = Step::first_unknown_reference(own_steps(case), is_given)?;
        Some(text!("skipped-without-setup-value", name = name))
    }
}

/// Those before its clean-up, without its flows', which have variables of their own.
fn own_steps(case: &CaseJob) -> impl Iterator<Item = &Step> {
    case.steps[..Section::cleanup_start(&case.steps)].iter().filter(|step| step.depth() == 0)
}
