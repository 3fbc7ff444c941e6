//! Reads actions as an agent writes them: `{action, target, value}`.

pub(crate) mod schema;
mod target;
#[cfg(test)]
mod tests;

use cuecast_protocol::{
    Action, ActionParts, AgentAction, DialogAnswer, InvalidStep, MAX_STEP_TIMEOUT_MS, Rules, Step,
    StepArgument, StepKind, TargetUse, Template, TextKind, UploadFile, ValueKind, WrittenBy,
};

pub(crate) use self::target::query;
use self::target::target;
use crate::fields::{Field, Fields};
use crate::{Error, Result};

pub(crate) const MAX_ACTIONS: usize = 30;

pub(crate) fn actions(field: Field) -> Result<Vec<AgentAction>> {
    field.list(1, MAX_ACTIONS, |item| item.object(|fields| agent_action(fields, Rules::Recording)))
}

/// An action that is saved as written, with no page to record it on.
pub(crate) fn stored_step(field: Field) -> Result<Step> {
    field.object(|fields| {
        let AgentAction { step, sensitive } = agent_action(fields, Rules::Written)?;
        if sensitive {
            let problem = "works only while recording. Set a secret, and write {{secret:NAME}} as the value";
            return Err(fields.refuse_field("sensitive", problem));
        }
        Ok(step)
    })
}

/// `path` is the step's.
pub(crate) fn refusal(path: &str, invalid: InvalidStep) -> Error {
    Error::invalid(invalid.path_under(path), invalid.problem)
}

/// Holds a start URL to the rules of a `navigate` step's.
pub(crate) fn validate_url(field: &str, url: &str) -> Result<()> {
    ValueKind::Url.validate(url).map_err(|problem| Error::invalid(field, problem))
}

fn kinds() -> impl Iterator<Item = StepKind> {
    StepKind::ALL.iter().copied().filter(|kind| kind.spec().written_by == WrittenBy::Anyone)
}

fn action_names() -> Vec<&'static str> {
    kinds().filter(|kind| !kind.is_assertion()).map(StepKind::name).chain(["assert_text", "assert"]).collect()
}

fn check_names() -> Vec<&'static str> {
    kinds().filter(|kind| kind.is_assertion()).map(StepKind::name).collect()
}

fn agent_action(fields: &mut Fields, rules: Rules) -> Result<AgentAction> {
    // A model may fill in every field of the schema.
    fields.ignore_if("sensitive", |flag| *flag == false);
    fields.ignore_if_blank("check");
    for argument in kinds().flat_map(|kind| kind.spec().arguments) {
        fields.ignore_if(argument.name(), |flag| *flag == false && *argument == StepArgument::Keys);
        fields.ignore_if_blank(argument.name());
    }
    // Every field is named, so that a new one is either read here or knowingly left out.
    let step = Step {
        action: action(fields)?,
        dialog: fields.optional("dialog", |field| field.object(dialog))?,
        timeout_ms: fields.optional("timeout_ms", |field| field.number_in(1, MAX_STEP_TIMEOUT_MS))?,
        healing: fields.optional("healing", Field::flag)?,
        ignore_outcome: fields.optional("ignore_outcome", Field::flag)?.unwrap_or(false),
        id: None,
        must_move: false,
        cut_off: false,
        disabled: false,
        dialog_says: None,
        effects: Default::default(),
        context: Default::default(),
        screenshot: None,
    };
    step.validate(rules).map_err(|invalid| refusal(fields.path(), invalid))?;
    let types = !step.templates_of(TextKind::Typed).is_empty();
    let sensitive = types && fields.optional("sensitive", Field::flag)?.unwrap_or(false);
    // Only now, since a fill or a check may mean an empty value.
    fields.ignore_if_blank("value");
    Ok(AgentAction { step, sensitive })
}

fn action(fields: &mut Fields) -> Result<Action> {
    let (kind, mut parts) = (kind(fields)?, ActionParts::default());
    let spec = kind.spec();
    parts.target = match spec.target {
        TargetUse::Never => None,
        TargetUse::Optional => fields.optional("target", target)?,
        TargetUse::Required | TargetUse::AsWritten => Some(fields.required("target", target)?),
    };
    match spec.value {
        Some(value) if value.is_number() => parts.number = fields.required("value", Field::number)?,
        Some(_) => parts.text = fields.required("value", Field::text)?,
        None => {}
    }
    for argument in spec.arguments {
        let name = argument.name();
        match argument {
            StepArgument::To => parts.to = Some(fields.required(name, target)?),
            StepArgument::Keys => parts.keys = fields.optional(name, Field::flag)?.unwrap_or(false),
            StepArgument::Pattern => parts.pattern = fields.optional(name, Field::text)?,
            StepArgument::Files => {
                parts.files = fields.required(name, |list| list.items(|item| item.object(file)))?
            }
        }
    }
    parts.into_action(kind).map_err(|invalid| refusal(fields.path(), invalid))
}

fn kind(fields: &mut Fields) -> Result<StepKind> {
    let (field, name, names) = match fields.required("action", Field::text)? {
        name if name == "assert_text" => return Ok(StepKind::TextContains),
        name if name == "assert" => ("check", fields.required("check", Field::text)?, check_names()),
        name => ("action", name, action_names()),
    };
    let kind = StepKind::named(&name).filter(|kind| names.contains(&kind.name()));
    let kind =
        kind.ok_or_else(|| fields.refuse_field(field, format!("must be one of {}", names.join(", "))))?;
    let Some(opposite) = kind.opposite() else { return Ok(kind) };
    fields.ignore_if_blank("value");
    Ok(if fields.optional("value", Field::flag)? == Some(false) { opposite } else { kind })
}

fn dialog(fields: &mut Fields) -> Result<DialogAnswer> {
    Ok(DialogAnswer {
        accept: fields.required("accept", Field::flag)?,
        text: fields.optional("text", Field::text)?.map(Template::new),
    })
}

fn file(fields: &mut Fields) -> Result<UploadFile> {
    Ok(UploadFile {
        name: fields.required("name", Field::text)?,
        base64: fields.required("base64", |content| content.text_up_to(usize::MAX))?,
    })
}
