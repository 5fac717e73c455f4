//! The reply of a model's API where it was streamed, and saved piece by piece.

use serde_json::Value;

use super::api_replies::{self, Message};
use super::run::{Run, error_in, text_of, type_of};
use crate::intake::json::value::{dig, items};

pub fn is_own_event(event: &Value) -> bool {
    let event_type = type_of(event);
    matches!(event_type, "message_start" | "content_block_delta" | "message_delta")
        || event_type.starts_with("response.")
        || event["object"] == "chat.completion.chunk"
        || event["choices"][0]["delta"].is_object()
        || is_untagged_piece(event)
}

/// Google and Ollama give a piece the shape of a whole reply. One with several candidates is whole.
fn is_untagged_piece(event: &Value) -> bool {
    let has_one_candidate = items(&event["candidates"]).len() == 1;
    (has_one_candidate && api_replies::is_google_reply(event))
        || (api_replies::is_ollama_reply(event) && event["message"]["tool_calls"].is_null())
}

pub fn reduce<'v>(events: &[&'v Value]) -> Run<'v> {
    let mut run = Run { is_cut_short: true, ..Run::default() };
    let mut message = Message::default();
    for &event in events {
        run.check_error(event);
        match type_of(event) {
            "error" => run.fail(error_in(event)),
            "message_start" => {
                run.opening = Some(&event["message"]);
                run.is_cut_short = true;
            }
            "response.created" => run.is_cut_short = true,
            "response.completed" | "response.incomplete" | "response.failed" => {
                run.check_error(&event["response"]);
                api_replies::read_openai_response(&event["response"], &mut run);
                run.closing = Some(&event["response"]);
                run.is_cut_short = false;
            }
            "" | "content_block_delta" | "message_delta" => {
                read_piece(event, &mut message, &mut run)
            }
            _ => {}
        }
    }
    if !message.text.is_empty() {
        run.is_cut_short = true;
        run.add_text(message.text);
    }
    run
}

/// Each maker fills other fields of a piece, and a missing field adds nothing.
fn read_piece<'v>(piece: &'v Value, message: &mut Message, run: &mut Run<'v>) {
    let choice = &piece["choices"][0];
    let candidate = &piece["candidates"][0];
    if choice["index"].as_u64() > Some(0) || candidate["index"].as_u64() > Some(0) {
        run.fail("the stream mixes several answers; ask the model for one");
        return;
    }
    api_replies::check_refusal(&choice["delta"], run);
    api_replies::add_google_parts(candidate, message);
    for text in [
        &piece["delta"]["text"],
        &choice["delta"]["content"],
        &piece["message"]["content"],
        &piece["response"],
    ] {
        message.text.push_str(text_of(text));
    }
    message.arguments.push_str(text_of(&piece["delta"]["partial_json"]));
    for call in items(&choice["delta"]["tool_calls"]) {
        message.arguments.push_str(text_of(&call["function"]["arguments"]));
    }

    let stop_reasons = [
        &piece["delta"]["stop_reason"],
        &choice["finish_reason"],
        dig(candidate, &["finishReason"]),
        &piece["done_reason"],
    ];
    if let Some(reason) = stop_reasons.into_iter().find(|reason| !text_of(reason).is_empty()) {
        std::mem::take(message).end(reason, run);
        run.closing = Some(piece);
        run.is_cut_short = false;
    } else if !message.arguments.is_empty() {
        run.is_cut_short = true;
    }
}
