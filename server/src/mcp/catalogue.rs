//! What each tool tells a model about itself.
//!
//! The schemas are written out, since clients want them flat and small: no `$ref`, no unions and no nullable types,
//! all of which a derived schema would have.

use rmcp::model::{Tool, ToolAnnotations, object};
use serde_json::{Value, json};

use super::matching::files_schema;
use crate::actions::MAX_ACTIONS;
use crate::actions::schema::{action, target};
use crate::json_schema::{flag, number, schema, text};

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Reads,
    /// Adds something, and changes nothing that was there.
    Adds,
    /// May throw away or overwrite what was there.
    Discards,
    /// Acts in the app under test, where a click can delete real data.
    DrivesTheApp,
}

pub(super) fn tools() -> Vec<Tool> {
    list_tools().into_iter().chain([match_tool()]).chain(recording_tools()).chain(run_tools()).collect()
}

fn recording_tools() -> [Tool; 5] {
    let recording_id = || text("From start_recording.");
    [
        tool(
            "start_recording",
            "Start recording a new test case: opens start_url in a runner's Chrome and returns a snapshot of the \
             page with element refs. Continue with record_actions, and end with finish_recording or cancel_recording.",
            Effect::Adds,
            &["name", "start_url"],
            json!({
                "project_id": project_id(),
                "name": text("What the case checks, as a short title."),
                "start_url": text("A whole http(s) URL on localhost or on one of the project's allowed origins, or a path under the environment's base URL."),
                "group_id": text("The group to save the case in, from list_groups."),
                "environment": text("An environment's name, from list_projects. It gives the base URL, variables, secrets and login."),
                "runner_id": runner_id(),
                "incognito": flag("Record and replay in a clean incognito session."),
                "timeout_seconds": number("Limit for the whole recording: 300 to 3600, default 900."),
                "idempotency_key": idempotency_key(),
                "wait_seconds": wait_seconds(),
            }),
        ),
        tool(
            "record_actions",
            "Carry out actions in an open recording, in order, and record each as a step. They really happen. On \
             needs_attention the first `completed` actions are done and the recording stays open: send only the \
             rest, with a better target. End a flow with an assertion. Values may use {{name}} from a capture, and \
             {{$unique}}, {{$digits}}, {{$uuid}} or {{$timestamp}}; write {{{{ for a literal {{.",
            Effect::DrivesTheApp,
            &["recording_id", "actions"],
            json!({
                "recording_id": recording_id(),
                "actions": {"type": "array", "minItems": 1, "maxItems": MAX_ACTIONS, "items": action()},
                "idempotency_key": idempotency_key(),
                "wait_seconds": wait_seconds(),
            }),
        ),
        tool(
            "get_snapshot",
            "Read the page of an open recording as a compact outline, with a ref for each element. Records nothing.",
            Effect::Reads,
            &["recording_id"],
            json!({
                "recording_id": recording_id(),
                "within": target("Outline only this element."),
                "cursor": text("The next_cursor of a snapshot that did not fit."),
            }),
        ),
        tool(
            "finish_recording",
            "Save an open recording as a case and free its runner. The case is unverified until run_case passes.",
            Effect::Discards,
            &["recording_id"],
            json!({
                "recording_id": recording_id(),
                "drop_steps": {
                    "type": "array",
                    "items": {"type": "integer"},
                    "description": "Detours to leave out, by the step numbers that record_actions gave (from 1).",
                },
                "replace_case_id": text("Overwrite this earlier attempt, which must never have passed, rather than add a case."),
            }),
        ),
        tool(
            "cancel_recording",
            "Throw an open recording away and free its runner. What its actions did in the app is not undone.",
            Effect::Discards,
            &["recording_id"],
            json!({"recording_id": recording_id()}),
        ),
    ]
}

fn list_tools() -> [Tool; 8] {
    let list = |name, description, mut filters: Value| {
        (filters["project_id"], filters["cursor"]) = (project_id(), cursor());
        tool(name, description, Effect::Reads, &[], filters)
    };
    let statuses = ["queued", "running", "passed", "failed", "error", "cancelled", "timed_out", "lost"];
    [
        tool(
            "list_projects",
            "List the projects that this token reaches, each with its environments and allowed origins.",
            Effect::Reads,
            &[],
            json!({"project_id": text("Only this one."), "cursor": cursor()}),
        ),
        list("list_groups", "List a project's groups: the nested folders that hold its cases.", json!({})),
        list(
            "list_cases",
            "Find saved test cases by name, group or last status. Look here before recording a new one.",
            json!({
                "search": text("Part of the name."),
                "group_id": text("Only the cases directly in this group."),
                "last_status": {"type": "string", "enum": statuses[2..]},
            }),
        ),
        list(
            "list_plans",
            "List a project's plans: saved, ordered suites of cases, such as a smoke test.",
            json!({}),
        ),
        list(
            "list_runs",
            "List past and present runs, newest first, with who asked for each. Use it to find a run_id.",
            json!({
                "status": {"type": "string", "enum": statuses},
                "source": {"type": "string", "enum": ["console", "mcp", "api", "cli"]},
                "case_id": text("Only the runs that include this case."),
                "plan_id": text("Only the runs of this plan."),
            }),
        ),
        tool(
            "list_runners",
            "List the browsers that can record and replay, which are online, and whose jobs each takes.",
            Effect::Reads,
            &[],
            json!({}),
        ),
        tool(
            "get_case",
            "Read a saved case's steps, with secrets masked, and whether a replay has verified it. Runs nothing.",
            Effect::Reads,
            &["case_id"],
            json!({"case_id": text("From list_cases or finish_recording."), "cursor": cursor()}),
        ),
        tool(
            "get_plan",
            "Read a plan's cases in order, its policy on failure and its login preparation. Runs nothing.",
            Effect::Reads,
            &["plan_id"],
            json!({"plan_id": text("From list_plans."), "cursor": cursor()}),
        ),
    ]
}

fn match_tool() -> Tool {
    tool(
        "match_cases",
        "Find the cases that a code change touches, from the functions, pages and API calls that each ran when it \
         last passed. Returns them best first with reasons, and the gaps that no case reaches. Run all of them, \
         with the same diff as watch_diff. Runs nothing.",
        Effect::Reads,
        &[],
        json!({
            "project_id": project_id(),
            "diff": text("The output of git diff BASE, as it is."),
            "files": files_schema("The changed files, in place of diff."),
            "terms": {
                "type": "array",
                "items": {"type": "string"},
                "description": "For back-end changes: routes, API paths, labels and test ids, e.g. POST /api/orders/:id.",
            },
            "cursor": cursor(),
        }),
    )
}

/// `subject` is the argument that names what to run.
fn run_tool(
    name: &'static str,
    description: &'static str,
    subject: &str,
    source: &str,
    seconds: u32,
) -> Tool {
    let properties = json!({
        subject: text(source),
        "environment": text("An environment's name, from list_projects. By default the plan's, or the one that the cases were recorded in."),
        "base_url": text("Replay against this address in place of the recorded one, e.g. http://localhost:5173."),
        "runner_id": runner_id(),
        "healing": flag("false fails a step whose element changed, rather than repairing it."),
        "timeout_seconds": number(&format!("Limit for the whole run, counted from now: up to 3600, default {seconds}.")),
        "map": flag("true notes the source files and functions that each passing case runs, for match_cases."),
        "watch_diff": text("The output of git diff. report.watched says which changed lines ran, and whether the served build is stale."),
        "watch_files": files_schema("The lines to watch, in place of watch_diff."),
        "wait": flag("false returns the run_id at once. Default true."),
        "wait_seconds": wait_seconds(),
        "idempotency_key": idempotency_key(),
    });
    tool(name, description, Effect::DrivesTheApp, &[subject], properties)
}

fn run_tools() -> [Tool; 7] {
    let run_id = || text("From run_case, run_group, run_plan or list_runs.");
    [
        run_tool(
            "run_case",
            "Replay one saved case in real Chrome and return its status and report. Its steps really happen. \
             report.failure names the step and the cause, and report.url is a page to show to a person.",
            "case_id",
            "From list_cases or finish_recording.",
            600,
        ),
        run_tool(
            "run_group",
            "Replay every case of a group and its subgroups as one run, going on after failures, and return a \
             summary report. The steps really happen.",
            "group_id",
            "From list_groups.",
            3600,
        ),
        run_tool(
            "run_plan",
            "Replay a saved plan: its login preparation, then its cases in order under its policy on failure. \
             Returns a summary report. The steps really happen.",
            "plan_id",
            "From list_plans.",
            3600,
        ),
        tool(
            "cancel_run",
            "Stop a queued or running run. What its steps did in the app is not undone. With may_act_until in the \
             reply, its runner may still be acting.",
            Effect::Discards,
            &["run_id"],
            json!({"run_id": run_id()}),
        ),
        tool(
            "get_run",
            "Check on, or wait for, a run that was already started. Gives its progress, and its report once it has ended.",
            Effect::Reads,
            &["run_id"],
            json!({"run_id": run_id(), "wait_seconds": number("Wait up to this long for the run to end. Default 0.")}),
        ),
        tool(
            "get_report",
            "Read a run's saved report: the verdict, the failure, and a link to a page with every step's screenshot.",
            Effect::Reads,
            &["run_id"],
            json!({
                "run_id": run_id(),
                "detail": flag("Add every step's wait log, console errors, failed requests and repairs."),
                "case_id": text("List only this case of the run, with its detail."),
                "from_step": number("A case's next_step, for the steps whose detail did not fit."),
                "cursor": text("report.next_cursor, for the cases that did not fit."),
            }),
        ),
        tool(
            "get_screenshot",
            "See the screenshot of one step of a run. By default the last one taken, which shows a failure.",
            Effect::Reads,
            &["run_id"],
            json!({"run_id": run_id(), "case_id": text("One of the run's cases."), "step": number("Counted from 1.")}),
        ),
    ]
}

fn tool(
    name: &'static str,
    description: &'static str,
    effect: Effect,
    required: &[&str],
    properties: Value,
) -> Tool {
    let annotations = ToolAnnotations::new()
        .read_only(effect == Effect::Reads)
        .destructive(matches!(effect, Effect::Discards | Effect::DrivesTheApp));
    Tool::new(name, description, object(schema(required, properties))).with_annotations(annotations)
}

fn project_id() -> Value {
    text("From list_projects. Needed only if the token reaches several projects.")
}

fn cursor() -> Value {
    text("The next_cursor of the page before.")
}

fn runner_id() -> Value {
    text("From list_runners. Needed for localhost when several runners are online.")
}

fn idempotency_key() -> Value {
    text(
        "Any unique text. Repeating the call with it returns the first call's result, and does nothing twice.",
    )
}

fn wait_seconds() -> Value {
    number("Return by then at the latest, while the work goes on. Set it below your client's tool time-out.")
}
