//! Claude Code's `--output-format json`, which is also the last event of its `stream-json`.

use serde_json::Value;

use super::run::{Answer, Run, error_in, text_of, type_of};
use crate::intake::json::fields::Fields;
use crate::intake::json::{failure, value};

pub fn is_own_event(event: &Value) -> bool {
    match type_of(event) {
        "result" => value::has(event, "subtype") || value::has(event, "is_error"),
        "system" => event["subtype"] == "init",
        "assistant" | "user" => event["message"].is_object(),
        _ => false,
    }
}

pub fn reduce<'v>(events: &[&'v Value]) -> Run<'v> {
    let mut run = Run { is_cut_short: true, ..Run::default() };
    for &event in events {
        match type_of(event) {
            "result" => read_result(event, &mut run),
            "system" if run.opening.is_none() && value::has(event, "model") => {
                run.opening = Some(event);
            }
            "error" => run.fail(error_in(event)),
            _ => {}
        }
        if is_own_event(event) {
            run.is_cut_short = type_of(event) != "result";
        }
    }
    run
}

fn read_result<'v>(result: &'v Value, run: &mut Run<'v>) {
    run.closing = Some(result);
    let structured = value::dig(result, &["structured_output"]);
    match structured {
        Value::Array(_) | Value::Object(_) => run.answers.push(Answer::Structured(structured)),
        Value::String(text) if !text.is_empty() => run.add_text(text),
        _ if value::is_container(&result["result"]) => run.add_text(result["result"].to_string()),
        _ => run.add_text(text_of(&result["result"])),
    }

    if let Value::Object(object) = result
        && let Some(reason) = failure::reason(&Fields::of(object), false)
    {
        run.fail(reason);
    }
    // Older versions give neither of these reasons, and `subtype` then speaks alone.
    let terminal_reason = value::dig(result, &["terminal_reason"]);
    if !terminal_reason.is_null() {
        run.require_good_reason(terminal_reason, &["completed"]);
    }
    let stop_reason = value::dig(result, &["stop_reason"]);
    // Structured output is delivered by a call of a tool.
    let is_delivery = stop_reason == "tool_use" && !structured.is_null();
    if !stop_reason.is_null() && !is_delivery {
        run.require_good_reason(stop_reason, &["endturn", "stopsequence"]);
    }
}
