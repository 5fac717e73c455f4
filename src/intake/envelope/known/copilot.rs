//! The events of Copilot CLI's `--output-format json`.

use serde_json::Value;

use super::run::{Run, error_in, text_of, type_of};
use crate::intake::json::value;

pub fn is_own_event(event: &Value) -> bool {
    let Some((subject, _)) = type_of(event).split_once('.') else { return false };
    matches!(subject, "user" | "assistant" | "tool" | "session") && event["data"].is_object()
}

pub fn reduce<'v>(events: &[&'v Value]) -> Run<'v> {
    let mut run = Run { is_cut_short: true, ..Run::default() };
    let mut message = None;
    // The run has recovered from an error where the model speaks again.
    let mut pending_error = None;
    for &event in events {
        let data = &event["data"];
        let is_of_subagent = !data["parentToolCallId"].is_null();
        match type_of(event) {
            "user.message" => run.is_cut_short = true,
            "assistant.message" if !is_of_subagent => {
                message = Some(data);
                pending_error = None;
                run.is_cut_short = true;
            }
            "session.error" | "error" => pending_error = Some(event),
            "abort" => run.fail("the run was aborted"),
            "result" => {
                if let Some(error) = pending_error.take() {
                    run.fail(error_in(error));
                }
                read_result(event, &mut run);
                read_last_message(message.take().unwrap_or(&Value::Null), &mut run);
            }
            _ => {}
        }
    }
    if let Some(error) = pending_error {
        run.fail(error_in(error));
    }
    if let Some(message) = message {
        run.add_text(text_of(&message["content"]));
    }
    run
}

fn read_result<'v>(result: &'v Value, run: &mut Run<'v>) {
    run.is_cut_short = false;
    run.closing = Some(result);
    run.check_error(result);
    match result["exitCode"].as_i64() {
        Some(0) => {}
        Some(code) => run.fail(format!("the run exited with {code}")),
        None => run.fail("the run does not say that it finished"),
    }
}

/// A message that asks for a tool is a draft, unless that tool only ends the task.
fn read_last_message(message: &Value, run: &mut Run) {
    let requests = value::items(&message["toolRequests"]);
    if requests.iter().any(|request| request["name"] != "task_complete") {
        run.fail("the run was cut short: it ended with a call of a tool");
    }
    run.add_text(text_of(&message["content"]));
}
