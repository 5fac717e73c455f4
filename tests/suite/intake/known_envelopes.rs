//! Only the answer in a known envelope is read, and only a good reason finishes its run.

use super::{gist, read};

/// As [`super::check`], where `<PASS>` and `<BLOCK>` are JSON strings that hold such a review.
#[track_caller]
fn check(table: &str) {
    let pass = r#""{\"verdict\":\"APPROVED\",\"findings\":[]}""#;
    let block = r#""{\"verdict\":\"BLOCKING\",\"findings\":[QUOTED_FINDING]}""#;
    super::check(&table.replace("<PASS>", pass).replace("<BLOCK>", block));
}

#[test]
fn claude_code() {
    check(
        r#"
        {"type":"result","subtype":"success","result":<BLOCK>,"permission_denials":[{"tool_input":{"comments":[{"path":"b.rs","line":1,"body":"Bind this"}]}}]} => BLOCKING, high a.rs:3
        {"type":"result","subtype":"success","result":"","permission_denials":[{"tool_input":{"verdict":"APPROVED","findings":[]}}]} => refused: no review
        {"type":"result","subtype":"success","result":<PASS>,"terminal_reason":"completed","stop_reason":"end_turn"} => APPROVED
        {"type":"result","subtype":"success","result":<PASS>,"terminal_reason":"hook_stopped"} => FAILED
        {"type":"result","subtype":"success","result":<PASS>,"stop_reason":"pause_turn"} => FAILED
        {"type":"result","subtype":"success","result":<BLOCK>,"terminal_reason":"new_reason"} => FAILED, high a.rs:3
        {"type":"result","subtype":"success","structured_output":{"findings":[]},"stop_reason":"tool_use"} => -
        {"type":"user","message":{"content":<BLOCK>}}⏎{"type":"new_event","text":<BLOCK>}⏎{"type":"result","subtype":"success","result":<PASS>} => APPROVED
        {"type":"result","subtype":"success","result":<PASS>}⏎{"type":"assistant","message":{}} => refused: truncated
        {"type":"result","subtype":"success","result":<BLOCK>}⏎{"type":"result","subtype":"success","result":<PASS>} => BLOCKING, high a.rs:3
        {"type":"result","subtype":"success","result":<PASS>}⏎{"verdict":"BLOCK","findings":[FINDING]} => BLOCKING, high a.rs:3
        "#,
    );
}

#[test]
fn the_model_is_the_one_that_did_the_most_work() {
    for envelope in [
        r#"{"type":"result","subtype":"success","result":"[]","modelUsage":{"helper":{"costUSD":0.01},"main":{"costUSD":0.9}}}"#,
        r#"{"response":"[]","stats":{"models":{"router":{"tokens":{"total":9}},"main":{"tokens":{"total":900}}}}}"#,
    ] {
        assert_eq!(read(envelope).metadata.model.as_deref(), Some("main"));
    }
}

#[test]
fn codex() {
    check(
        r#"
        {"type":"turn.started"}⏎{"type":"error","message":"Reconnecting"}⏎{"type":"item.completed","item":{"type":"agent_message","text":<PASS>}}⏎{"type":"turn.completed"} => APPROVED
        {"type":"turn.started"}⏎{"type":"item.completed","item":{"type":"agent_message","text":<PASS>}}⏎{"type":"error","message":"Reconnecting"} => FAILED
        {"type":"turn.started"}⏎{"type":"item.completed","item":{"type":"reasoning","text":<PASS>}}⏎{"type":"turn.completed"} => refused: no review
        {"type":"item.completed","item":{"type":"agent_message","text":<BLOCK>}}⏎{"type":"turn.completed"}⏎{"type":"item.completed","item":{"type":"agent_message","text":<PASS>}}⏎{"type":"turn.completed"} => BLOCKING, high a.rs:3
        "#,
    );
}

#[test]
fn gemini() {
    check(
        r#"
        {"response":<BLOCK>,"stats":{"tools":{"byName":{"mcp_github_list_issues":{"count":1}}}}} => BLOCKING, high a.rs:3
        {"response":"","stats":{"tools":{"byName":{"list_issues":{"count":1}}}}} => refused: no review
        {"response":<PASS>,"stats":{},"warnings":["Loop detected"]} => FAILED
        {"response":<PASS>,"stats":{},"warnings":[]} => APPROVED
        {"response":<PASS>,"session_id":"s","status":"CHANGES_REQUESTED"} => CHANGES_NEEDED
        {"type":"message","role":"assistant","content":<PASS>,"delta":true}⏎{"type":"tool_use","tool_id":"1"}⏎{"type":"result","status":"success"} => refused: no review
        {"type":"message","role":"assistant","content":<PASS>,"delta":true}⏎{"type":"error","severity":"warning","message":"Loop detected"}⏎{"type":"result","status":"success"} => FAILED
        "#,
    );
}

#[test]
fn copilot() {
    check(
        r#"
        {"type":"user.message","data":{"content":<PASS>}}⏎{"type":"assistant.message","data":{"content":""}}⏎{"type":"result","exitCode":0} => refused: no review
        {"type":"tool.execution_complete","data":{"result":{"content":<BLOCK>}}}⏎{"type":"assistant.message","data":{"content":<PASS>}}⏎{"type":"result","exitCode":0} => APPROVED
        {"type":"assistant.message","data":{"content":<BLOCK>}}⏎{"type":"assistant.message","data":{"content":<PASS>,"parentToolCallId":"1"}}⏎{"type":"result","exitCode":0} => BLOCKING, high a.rs:3
        {"type":"assistant.message","data":{"content":<PASS>,"toolRequests":[{"name":"view"}]}}⏎{"type":"result","exitCode":0} => FAILED
        {"type":"assistant.message","data":{"content":<PASS>}}⏎{"type":"session.error","data":{"message":"quota"}}⏎{"type":"result","exitCode":0} => FAILED
        {"type":"assistant.message","data":{"content":<PASS>}}⏎{"type":"result","exitCode":1} => FAILED
        {"type":"assistant.message","data":{"content":<PASS>}} => refused: truncated
        "#,
    );
}

#[test]
fn opencode() {
    check(
        r#"
        {"type":"tool_use","part":{"state":{"output":<BLOCK>}}}⏎{"type":"text","part":{"text":<PASS>}}⏎{"type":"step_finish","part":{"reason":"stop"}} => APPROVED
        {"type":"text","part":{"text":<PASS>}}⏎{"type":"step_finish","part":{"reason":"tool-calls"}} => FAILED
        {"type":"text","part":{"text":<PASS>}}⏎{"type":"step_finish","part":{"reason":"tool-calls"}}⏎{"type":"step_start","part":{}}⏎{"type":"step_finish","part":{"reason":"stop"}} => refused: no review
        {"type":"step_start","part":{}}⏎{"type":"text","part":{"text":<PASS>}} => refused: truncated
        "#,
    );
}

#[test]
fn model_apis() {
    check(
        r#"
        {"type":"message","role":"assistant","content":[{"type":"thinking","thinking":<BLOCK>},{"type":"text","text":<PASS>}],"stop_reason":"end_turn"} => APPROVED
        {"type":"message","role":"assistant","content":[{"type":"text","text":<PASS>}],"stop_reason":"model_context_window_exceeded"} => FAILED
        {"type":"message","role":"assistant","content":[{"type":"text","text":<PASS>}],"stop_reason":null} => FAILED
        {"type":"message","role":"assistant","content":[{"type":"tool_use","input":{"findings":[FINDING]}}],"stop_reason":"tool_use"} => -, high a.rs:3
        {"type":"message","role":"assistant","content":[{"type":"text","text":<PASS>},{"type":"tool_use","input":{"path":"a.rs"}}],"stop_reason":"tool_use"} => refused: no review
        {"output":{"message":{"content":[{"text":<PASS>}]}},"stopReason":"guardrail_intervened"} => FAILED
        {"object":"response","status":"completed","instructions":<PASS>,"output":[{"type":"reasoning","summary":[{"text":<PASS>}]}]} => refused: no review
        {"object":"response","status":"completed","error":null,"output":[{"type":"message","content":[{"type":"output_text","text":<BLOCK>}]}]} => BLOCKING, high a.rs:3
        {"object":"response","status":"in_progress","output":[{"type":"message","content":[{"type":"output_text","text":<PASS>}]}]} => FAILED
        {"choices":[{"message":{"annotations":[],"content":null,"tool_calls":[{"function":{"arguments":<BLOCK>}}]},"finish_reason":"tool_calls"}]} => BLOCKING, high a.rs:3
        {"choices":[{"message":{"content":<PASS>},"finish_reason":"stop"},{"message":{"content":<BLOCK>},"finish_reason":"stop"}]} => BLOCKING, high a.rs:3
        {"choices":[{"message":{"content":null,"refusal":"No."},"finish_reason":"stop"}]} => FAILED
        {"custom_id":"1","response":{"body":{"choices":[{"message":{"content":<PASS>},"finish_reason":"length"}]}}} => FAILED
        {"candidates":[{"content":{"parts":[{"text":<BLOCK>,"thought":true},{"text":<PASS>}]},"finishReason":"STOP"}]} => APPROVED
        {"candidates":[{"content":{"parts":[{"text":<PASS>}]},"finishReason":"OTHER"}]} => FAILED
        {"promptFeedback":{"blockReason":"SAFETY"}} => FAILED
        {"model":"m","message":{"content":<PASS>},"done":true,"done_reason":"stop"} => APPROVED
        {"model":"m","response":<PASS>,"done":true,"done_reason":"length"} => FAILED
        "#,
    );
}

#[test]
fn streamed_model_apis() {
    check(
        r#"
        data: {"choices":[{"delta":{"content":"["}}]}⏎data: {"choices":[{"delta":{"content":"QUOTED_FINDING]"},"finish_reason":"stop"}]}⏎data: [DONE] => -, high a.rs:3
        data: {"choices":[{"delta":{"content":<PASS>}}]} => refused: truncated
        {"type":"content_block_delta","delta":{"text":<PASS>}}⏎{"type":"message_delta","delta":{"stop_reason":"end_turn"}}⏎{"type":"message_stop"} => APPROVED
        {"type":"response.created","response":{"instructions":<PASS>}} => refused: truncated
        [{"candidates":[{"content":{"parts":[{"text":"["}]}}]},{"candidates":[{"content":{"parts":[{"text":"QUOTED_FINDING]"}]},"finishReason":"STOP"}]}] => -, high a.rs:3
        "#,
    );
}

#[test]
fn one_set_of_findings_gives_one_reading() {
    let findings = [
        r#"{"file":"a.py","line":1,"severity":"critical","rule_id":"sql-injection"}"#,
        r#"{"file":"b.py","line":2,"severity":"low","message":"An import is unused."}"#,
        r#"{"file":"c.py","description":"The file is never closed."}"#,
        r#"{"description":"Nothing tests the new route."}"#,
        r#"{"severity":"high"}"#,
    ];
    for count in 1..=findings.len() {
        let array = format!("[{}]", findings[..count].join(","));
        let lines = findings[..count].join("\n");
        let expected = read(&array);
        assert_eq!(expected.entries.len(), count);
        let wrap = |answer: &str| serde_json::json!({"response": answer, "stats": {}}).to_string();
        for body in [wrap(&array), wrap(&lines), lines] {
            let reading = read(&body);
            assert_eq!(gist(&reading), gist(&expected), "{body}");
            assert_eq!(reading.entries[count - 1].pointer, format!("/{}", count - 1));
        }
    }
}

#[test]
fn other_lines_among_findings_are_heard_as_what_they_are() {
    check(
        r#"
        {"reviewer":"ada","description":"A review of the cart"}⏎FINDING⏎{"verdict":"BLOCK"} => BLOCKING, high a.rs:3
        {"severity":"INFO","message":"Starting"}⏎FINDING⏎{"summary":"One problem was found"} => -, high a.rs:3
        FINDING⏎{"file":"b.rs","error":"timeout","message":"Could not read it"} => FAILED, high a.rs:3
        FINDING⏎{"status":"CHANGES_REQUESTED","description":"Fix the lock"} => CHANGES_NEEDED, high a.rs:3
        "#,
    );
}
