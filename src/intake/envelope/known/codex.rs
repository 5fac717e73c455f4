//! The events of `codex exec --json`.

use serde_json::Value;

use super::run::{Run, error_in, text_of, type_of};

pub fn is_own_event(event: &Value) -> bool {
    matches!(
        type_of(event),
        "thread.started"
            | "turn.started"
            | "turn.completed"
            | "turn.failed"
            | "item.started"
            | "item.updated"
            | "item.completed"
    )
}

pub fn reduce<'v>(events: &[&'v Value]) -> Run<'v> {
    let mut run = Run { is_cut_short: true, ..Run::default() };
    let mut message = None;
    // An error was only a retry where the turn goes on to complete.
    let mut pending_error = None;
    let mut is_in_turn = false;
    for &event in events {
        match type_of(event) {
            "turn.started" if is_in_turn => run.fail("a turn of the run never ended"),
            "turn.started" => is_in_turn = true,
            "item.completed" if type_of(&event["item"]) == "agent_message" => {
                message = Some(text_of(&event["item"]["text"]));
            }
            "error" => pending_error = Some(event),
            "turn.failed" => run.fail(error_in(event)),
            "turn.completed" => {
                run.add_text(message.take().unwrap_or_default());
                run.closing = Some(event);
                pending_error = None;
                is_in_turn = false;
            }
            _ => {}
        }
        if is_own_event(event) {
            run.is_cut_short = type_of(event) != "turn.completed";
        }
    }
    if let Some(error) = pending_error {
        run.fail(error_in(error));
    }
    if let Some(message) = message {
        run.add_text(message);
    }
    run
}
