//! The whole reply of a model's API: Anthropic's, Bedrock's, OpenAI's two, Google's and Ollama's.

use serde_json::Value;

use super::run::{Run, text_of, type_of};
use crate::intake::json::value::{self, dig, items};
use crate::intake::vocabulary::{WordList, fold};
use crate::text::quote;

/// The model said all that it had to say.
const FINISHED: WordList = &["stop", "endturn", "stopsequence", "completed", "eos", "eostoken"];
/// The model stopped to call a tool, which is how an answer in a schema is often asked for.
const CALLED_TOOL: WordList = &["tooluse", "toolcalls", "functioncall"];

/// What a model said, without its reasoning.
#[derive(Default)]
pub struct Message {
    pub text: String,
    /// The arguments of its calls of tools, one call a line.
    pub arguments: String,
}

impl Message {
    fn add_paragraph(&mut self, text: &str) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.text.push_str(text);
    }

    fn add_call(&mut self, arguments: &Value) {
        match arguments {
            Value::String(text) => self.arguments.push_str(text),
            _ => self.arguments.push_str(&arguments.to_string()),
        }
        self.arguments.push('\n');
    }

    /// Text beside a call of a tool is a draft, since the model expects to go on.
    pub fn end(self, stop_reason: &Value, run: &mut Run) {
        let has_calls = !self.arguments.is_empty();
        if !(has_calls && CALLED_TOOL.contains(&fold(text_of(stop_reason)).as_str())) {
            run.require_good_reason(stop_reason, FINISHED);
        }
        run.add_text(if has_calls { self.arguments } else { self.text });
    }
}

pub fn whole_reply(json: &Value) -> Option<Run<'_>> {
    let reply = reply_in_batch(json).unwrap_or(json);
    let mut run = Run { closing: Some(reply), ..Run::default() };
    run.check_error(reply);
    if is_anthropic_message(reply) {
        content_blocks(&reply["content"], &mut run).end(&reply["stop_reason"], &mut run);
    } else if reply["output"]["message"].is_object() && reply["stopReason"].is_string() {
        let content = &reply["output"]["message"]["content"];
        content_blocks(content, &mut run).end(&reply["stopReason"], &mut run);
    } else if is_openai_response(reply) {
        read_openai_response(reply, &mut run);
    } else if is_chat_completion(reply) {
        for choice in items(&reply["choices"]) {
            let mut message = chat_message(&choice["message"], &mut run);
            message.text.push_str(text_of(&choice["text"]));
            message.end(&choice["finish_reason"], &mut run);
        }
    } else if is_google_reply(reply) {
        read_google_reply(reply, &mut run);
    } else if is_ollama_reply(reply) {
        let mut message = chat_message(&reply["message"], &mut run);
        message.text.push_str(text_of(&reply["response"]));
        message.end(&reply["done_reason"], &mut run);
    } else {
        return None;
    }
    Some(run)
}

/// A line of a batch's results holds the reply under one of two paths.
fn reply_in_batch(line: &Value) -> Option<&Value> {
    line.get("custom_id")?;
    line.pointer("/response/body").or_else(|| line.pointer("/result/message"))
}

fn is_anthropic_message(reply: &Value) -> bool {
    let is_assistant_message = type_of(reply) == "message" && reply["role"] == "assistant";
    reply["content"].is_array() && (is_assistant_message || reply.get("stop_reason").is_some())
}

fn is_openai_response(reply: &Value) -> bool {
    let is_item = |item| matches!(type_of(item), "message" | "reasoning" | "function_call");
    reply["object"] == "response"
        || (reply["status"].is_string() && items(&reply["output"]).iter().any(is_item))
}

fn is_chat_completion(reply: &Value) -> bool {
    let first = &reply["choices"][0];
    reply["object"] == "chat.completion"
        || first["message"].is_object()
        || first.get("finish_reason").is_some()
}

pub fn is_google_reply(reply: &Value) -> bool {
    let first = &reply["candidates"][0];
    first["content"]["parts"].is_array()
        || value::has(first, "finishReason")
        || value::has(reply, "promptFeedback")
}

pub fn is_ollama_reply(reply: &Value) -> bool {
    let has_answer = reply["message"].is_object() || reply["response"].is_string();
    has_answer && reply["done"].is_boolean() && reply["model"].is_string()
}

fn content_blocks(content: &Value, run: &mut Run) -> Message {
    let mut message = Message::default();
    let mut follows_citation = false;
    for block in items(content) {
        let is_citation = block["citations"].is_array();
        match type_of(block) {
            // A citation splits a sentence into blocks.
            "text" if is_citation || follows_citation => {
                message.text.push_str(text_of(&block["text"]));
            }
            "" if block["toolUse"].is_object() => message.add_call(&block["toolUse"]["input"]),
            "text" | "output_text" | "" => message.add_paragraph(text_of(&block["text"])),
            "tool_use" => message.add_call(&block["input"]),
            "refusal" => check_refusal(block, run),
            _ => {}
        }
        follows_citation = is_citation;
    }
    message
}

pub fn check_refusal(message: &Value, run: &mut Run) {
    if let Some(refusal) = value::scalar(&message["refusal"]) {
        run.fail(format!("the model refused: {}", quote(&refusal)));
    }
}

fn chat_message(json: &Value, run: &mut Run) -> Message {
    check_refusal(json, run);
    let mut message = content_blocks(&json["content"], run);
    message.text.push_str(text_of(&json["content"]));
    for call in items(&json["tool_calls"]) {
        message.add_call(&call["function"]["arguments"]);
    }
    if json["function_call"].is_object() {
        message.add_call(&json["function_call"]["arguments"]);
    }
    message
}

pub fn read_openai_response(reply: &Value, run: &mut Run) {
    if let Some(reason) = reply["incomplete_details"]["reason"].as_str() {
        run.fail(format!("the run was cut short: it ended with {}", quote(reason)));
    }
    let mut message = Message::default();
    for item in items(&reply["output"]) {
        match type_of(item) {
            "message" if item["phase"] != "commentary" => {
                let said = content_blocks(&item["content"], run);
                message.add_paragraph(&said.text);
                if !item["status"].is_null() {
                    run.require_good_reason(&item["status"], FINISHED);
                }
            }
            "function_call" => message.add_call(&item["arguments"]),
            _ => {}
        }
    }
    message.end(&reply["status"], run);
}

fn read_google_reply(reply: &Value, run: &mut Run) {
    if let Some(reason) = dig(reply, &["promptFeedback", "blockReason"]).as_str() {
        run.fail(format!("the prompt was blocked for {}", quote(reason)));
    }
    for candidate in items(&reply["candidates"]) {
        let mut message = Message::default();
        add_google_parts(candidate, &mut message);
        message.end(dig(candidate, &["finishReason"]), run);
    }
}

pub fn add_google_parts(candidate: &Value, message: &mut Message) {
    for part in items(&candidate["content"]["parts"]) {
        if part["thought"] == true {
            continue;
        }
        message.text.push_str(text_of(&part["text"]));
        if let Some(arguments) = dig(part, &["functionCall"]).get("args") {
            message.add_call(arguments);
        }
    }
}
