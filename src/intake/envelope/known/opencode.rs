//! The events of `opencode run --format json`.

use serde_json::Value;

use super::run::{Run, error_in, text_of, type_of};

pub fn is_own_event(event: &Value) -> bool {
    matches!(type_of(event), "step_start" | "step_finish" | "text" | "tool_use" | "reasoning")
        && event["part"].is_object()
}

pub fn reduce<'v>(events: &[&'v Value]) -> Run<'v> {
    let mut run = Run::default();
    // What an earlier step said on its way to a tool is a draft.
    let mut texts_of_step = Vec::new();
    let mut last_reason = None;
    for &event in events {
        let part = &event["part"];
        match type_of(event) {
            "step_start" => {
                texts_of_step.clear();
                last_reason = None;
            }
            "text" => {
                texts_of_step.push(text_of(&part["text"]));
                last_reason = None;
            }
            "step_finish" => {
                last_reason = Some(&part["reason"]);
                if part["reason"] == "stop" {
                    run.add_text(texts_of_step.join("\n"));
                    texts_of_step.clear();
                }
            }
            "error" => run.fail(error_in(event)),
            _ => {}
        }
    }
    match last_reason {
        Some(reason) => run.require_good_reason(reason, &["stop"]),
        None => run.is_cut_short = true,
    }
    if !texts_of_step.is_empty() {
        run.add_text(texts_of_step.join("\n"));
    }
    run
}
