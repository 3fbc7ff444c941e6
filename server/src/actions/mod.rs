//! Semantic actions, as an agent writes them: `{action, target, value}`.

pub(crate) mod schema;
mod target;
#[cfg(test)]
mod tests;

use base64::prelude::{BASE64_STANDARD, Engine};
use cuecast_protocol::manual::MAX_UPLOAD_BYTES;
use cuecast_protocol::template::is_name;
use cuecast_protocol::{Action, AgentAction, Check, DialogAnswer, Query, Step, Target, Template, UploadFile};

pub(crate) use self::target::query;
use crate::Result;
use crate::fields::{Field, Fields};
use crate::text::{Text, text};

pub(crate) const MAX_ACTIONS: usize = 30;
const MAX_FILES: usize = 20;
const MAX_LINE_BYTES: usize = 8192;
pub(crate) const MAX_STEP_TIMEOUT_MS: u32 = 600_000;

#[rustfmt::skip]
pub(crate) const ACTIONS: [&str; 16] = [
    "navigate", "click", "double_click", "right_click", "hover", "check", "uncheck", "fill", "select", "press",
    "scroll", "drag", "upload", "assert_text", "assert", "capture",
];
#[rustfmt::skip]
const CHECKS: [&str; 11] = [
    "text_contains", "text_equals", "text_lacks", "text_matches", "value", "visible", "hidden", "checked", "enabled",
    "count", "url",
];

pub(crate) fn actions(field: Field) -> Result<Vec<AgentAction>> {
    field.list(1, MAX_ACTIONS, |item| item.object(agent_action))
}

/// An action that is saved as written, with no page to record it on.
pub(crate) fn stored_step(field: Field) -> Result<Step> {
    field.object(|fields| {
        let AgentAction { mut step, sensitive } = agent_action(fields)?;
        if sensitive {
            let problem = "works only while recording. Set a secret, and write {{secret:NAME}} as the value";
            return Err(fields.refuse_field("sensitive", problem));
        }
        if step
            .action
            .targets_mut()
            .iter()
            .any(|target| matches!(target, Target::Query(query) if query.has_ref()))
        {
            return Err(
                fields.refuse_field("target", "can use a ref only while recording. Use role, text or css")
            );
        }
        Ok(step)
    })
}

fn agent_action(fields: &mut Fields) -> Result<AgentAction> {
    for name in ["sensitive", "keys"] {
        fields.ignore_if(name, |flag| *flag == false);
    }
    for name in ["files", "check", "pattern"] {
        fields.ignore_if_blank(name);
    }
    let action = action(fields)?;
    let step = Step {
        dialog: fields.optional("dialog", |field| field.object(dialog))?,
        timeout_ms: fields.optional("timeout_ms", |field| field.number_in(1, MAX_STEP_TIMEOUT_MS))?,
        healing: fields.optional("healing", Field::flag)?,
        ignore_outcome: fields.optional("ignore_outcome", Field::flag)?.unwrap_or(false),
        ..action.into()
    };
    let sensitive =
        step.typed_texts().next().is_some() && fields.optional("sensitive", Field::flag)?.unwrap_or(false);
    // Only now, since a fill or a check may mean an empty value.
    fields.ignore_if_blank("value");
    Ok(AgentAction { step, sensitive })
}

fn action(fields: &mut Fields) -> Result<Action> {
    Ok(match fields.required("action", Field::text)?.as_str() {
        "navigate" => Action::Navigate { url: fields.required("value", address)? },
        "click" => Action::Click { target: fields.required("target", target)? },
        "double_click" => Action::DoubleClick { target: fields.required("target", target)? },
        "right_click" => Action::RightClick { target: fields.required("target", target)? },
        "hover" => Action::Hover { target: fields.required("target", target)? },
        "check" => Action::Check { target: fields.required("target", target)? },
        "uncheck" => Action::Uncheck { target: fields.required("target", target)? },
        "fill" => Action::Fill {
            target: fields.required("target", target)?,
            value: fields.required("value", template)?,
            keys: fields.optional("keys", Field::flag)?.unwrap_or(false),
            held: None,
        },
        "select" => Action::Select {
            target: fields.required("target", target)?,
            option: fields.required("value", template)?,
        },
        "press" => {
            Action::Press { target: fields.optional("target", target)?, key: fields.required("value", key)? }
        }
        "scroll" => Action::Scroll {
            target: fields.optional("target", target)?,
            top: fields.required("value", Field::number)?,
        },
        "drag" => Action::Drag {
            target: fields.required("target", target)?,
            to: fields.required("to", target)?,
            at: None,
        },
        "upload" => Action::Upload { target: fields.required("target", target)?, files: files(fields)? },
        "assert_text" => assertion(fields, "text_contains")?,
        "assert" => {
            let check = fields.required("check", Field::text)?;
            assertion(fields, &check)?
        }
        "capture" => Action::Capture {
            target: fields.optional("target", target)?,
            variable: fields.required("value", variable)?,
            pattern: fields.optional("pattern", |field| field.checked(MAX_LINE_BYTES, compiles))?,
        },
        _ => return Err(fields.refuse_field("action", format!("must be one of {}", ACTIONS.join(", ")))),
    })
}

fn assertion(fields: &mut Fields, name: &str) -> Result<Action> {
    let check = check(fields, name)?;
    let target = match check {
        Check::Url(_) => None,
        Check::TextContains(_) | Check::TextEquals(_) | Check::TextLacks(_) | Check::TextMatches(_) => {
            fields.optional("target", query)?
        }
        _ => Some(fields.required("target", query)?),
    };
    if target.as_ref().is_some_and(Query::has_ref) && matches!(check, Check::Hidden | Check::Count(_)) {
        let problem = "cannot use a ref in a count or hidden check, which is replayed as written. Use role, text or css";
        return Err(fields.refuse_field("target", problem));
    }
    Ok(Action::Assert { target: target.map(Target::Query), check })
}

fn check(fields: &mut Fields, name: &str) -> Result<Check> {
    // Every text contains the empty one, so such a check would say nothing.
    let part = |field: Field| field.filled(MAX_LINE_BYTES).map(Template::new);
    Ok(match name {
        "text_contains" => Check::TextContains(fields.required("value", part)?),
        "text_lacks" => Check::TextLacks(fields.required("value", part)?),
        "text_equals" => Check::TextEquals(fields.required("value", template)?),
        "text_matches" => Check::TextMatches(fields.required("value", pattern)?),
        "value" => Check::Value(fields.required("value", template)?),
        "url" => Check::Url(fields.required("value", part)?),
        "count" => Check::Count(fields.required("value", Field::number)?),
        "checked" => Check::Checked(expected_flag(fields)?),
        "enabled" => Check::Enabled(expected_flag(fields)?),
        "visible" | "hidden" if expected_flag(fields)? == (name == "visible") => Check::Visible,
        "visible" | "hidden" => Check::Hidden,
        _ => return Err(fields.refuse_field("check", format!("must be one of {}", CHECKS.join(", ")))),
    })
}

fn expected_flag(fields: &mut Fields) -> Result<bool> {
    let read = |field: Field| if field.is_empty_text() { Ok(true) } else { field.flag() };
    Ok(fields.optional("value", read)?.unwrap_or(true))
}

fn target(field: Field) -> Result<Target> {
    query(field).map(Target::Query)
}

fn template(field: Field) -> Result<Template> {
    field.text().map(Template::new)
}

pub(crate) fn address(field: Field) -> Result<Template> {
    let is_web_address = |text: &str| match url::Url::parse(text) {
        _ if text.trim().is_empty() => Err(text!("must-be-filled")),
        Ok(url) if !matches!(url.scheme(), "http" | "https") => Err(text!("must-be-page-address")),
        Ok(url) if url.password().is_some() => Err(text!("must-be-free-of-password")),
        _ => Ok(()),
    };
    field.checked(MAX_LINE_BYTES, is_web_address).map(Template::new)
}

/// The runner knows which key names exist. A single space is one.
fn key(field: Field) -> Result<String> {
    field.checked(100, |text| if text.is_empty() { Err(text!("must-be-key")) } else { Ok(()) })
}

fn variable(field: Field) -> Result<String> {
    field.checked(MAX_LINE_BYTES, |name| if is_name(name) { Ok(()) } else { Err(text!("must-be-variable")) })
}

fn pattern(field: Field) -> Result<Template> {
    let with_sample_values =
        |source: &str| compiles(&Template::new(source).expand(|_| Ok::<_, Text>("x".into()))?);
    field.checked(MAX_LINE_BYTES, with_sample_values).map(Template::new)
}

fn compiles(pattern: &str) -> Result<(), Text> {
    regex_lite::Regex::new(pattern)
        .map(drop)
        .map_err(|error| text!("must-be-pattern", error = error.to_string()))
}

fn dialog(fields: &mut Fields) -> Result<DialogAnswer> {
    Ok(DialogAnswer {
        accept: fields.required("accept", Field::flag)?,
        text: fields.optional("text", template)?,
    })
}

fn files(fields: &mut Fields) -> Result<Vec<UploadFile>> {
    let mut total_bytes = 0;
    let mut file = |file: &mut Fields| {
        let fits = |text: &str| {
            total_bytes += BASE64_STANDARD.decode(text).map_err(|_| "must be standard, padded base64")?.len();
            if total_bytes > MAX_UPLOAD_BYTES {
                Err("takes the step past 10 MB of files".into())
            } else {
                Ok(())
            }
        };
        Ok(UploadFile {
            name: file.required("name", |name| name.filled(255))?,
            base64: file.required("base64", |content| content.checked(usize::MAX, fits))?,
        })
    };
    fields.required("files", |list| list.list(1, MAX_FILES, |item| item.object(&mut file)))
}
