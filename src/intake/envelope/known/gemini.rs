//! Gemini CLI's `--output-format json` and `stream-json`.

use serde_json::Value;

use super::run::{Run, error_in, text_of, type_of};
use crate::intake::json::fields::Fields;
use crate::intake::json::{failure, value};
use crate::text::quote;

const KEYS_OF_REPLY: &[&str] = &["session_id", "response", "stats", "error", "warnings"];

pub fn whole_reply(reply: &Value) -> Option<Run<'_>> {
    let object = reply.as_object()?;
    let stats = &reply["stats"];
    let has_own_stats = stats["models"].is_object() || stats["tools"]["byName"].is_object();
    // Many a wrapper has a `response`, so without those statistics no other key may stand by it.
    let has_only_own_keys = object.keys().all(|key| KEYS_OF_REPLY.contains(&key.as_str()));
    let is_reply = match &reply["response"] {
        Value::String(_) => has_own_stats || has_only_own_keys,
        Value::Null => has_own_stats && type_of(reply).is_empty(),
        _ => false,
    };
    if !is_reply {
        return None;
    }
    let mut run = Run { closing: Some(reply), ..Run::default() };
    run.add_text(text_of(&reply["response"]));
    run.failure = failure::reason(&Fields::of(object), false);
    // A loop or a hook that stops the run leaves no other trace.
    if let Some(warning) = value::items(&reply["warnings"]).first() {
        let warning = value::scalar(warning).unwrap_or_else(|| warning.to_string());
        run.fail(format!("the run ended with the warning {}", quote(&warning)));
    }
    Some(run)
}

pub fn is_own_event(event: &Value) -> bool {
    match type_of(event) {
        "init" => event["session_id"].is_string() && event["model"].is_string(),
        "message" => event["delta"] == true && event["content"].is_string(),
        "tool_use" | "tool_result" => event["tool_id"].is_string(),
        _ => false,
    }
}

pub fn reduce<'v>(events: &[&'v Value]) -> Run<'v> {
    let mut run = Run { is_cut_short: true, ..Run::default() };
    let mut message = String::new();
    for &event in events {
        match type_of(event) {
            "init" => {
                run.opening = run.opening.or(Some(event));
                run.is_cut_short = true;
            }
            "message" if event["role"] == "assistant" => {
                if event["delta"] != true {
                    message.clear();
                }
                message.push_str(text_of(&event["content"]));
                run.is_cut_short = true;
            }
            // What the model said before a prompt or a tool was a draft.
            "message" | "tool_use" | "tool_result" => {
                message.clear();
                run.is_cut_short = true;
            }
            "error" => run.fail(error_in(event)),
            "result" => {
                run.check_error(event);
                run.require_good_reason(&event["status"], &["success"]);
                run.add_text(std::mem::take(&mut message));
                run.closing = Some(event);
                run.is_cut_short = false;
            }
            _ => {}
        }
    }
    if !message.is_empty() {
        run.add_text(message);
    }
    run
}
