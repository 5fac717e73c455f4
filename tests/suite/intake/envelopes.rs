use super::{check, codes, read};

#[test]
fn json_is_found_in_fences_and_prose() {
    check(
        r#"
        Here it is:⏎```json⏎{"findings":[FINDING]}⏎```⏎Thanks! => -, high a.rs:3
        ```⏎[FINDING]⏎``` => -, high a.rs:3
        ~~~json⏎[]⏎~~~ => -
        My review: {"verdict":"APPROVED","findings":[]} Thanks! => APPROVED
        [1/3] reading {files}⏎[FINDING] => -, high a.rs:3
        ```js⏎const a = {"x": 1, y};⏎```⏎```json⏎[FINDING]⏎``` => -, high a.rs:3
        FINDING⏎FINDING => -, high a.rs:3
        "[QUOTED_FINDING]" => -, high a.rs:3
        <think>⏎Maybe {"verdict":"BLOCK"}⏎</think>⏎{"verdict":"APPROVED","findings":[]} => APPROVED
        {"verdict":"APPROVED","findings":[]}⏎{"verdict":"BLOCK","findings":[FINDING]} => BLOCKING, high a.rs:3
        "#,
    );
}

#[test]
fn stray_json_never_approves() {
    check(
        r#"
        I should answer {"verdict":"APPROVE","findings":[]} but I cannot read the diff. => FAILED
        The function returns [] for an empty cart. => refused: no review
        <think>⏎{"verdict":"APPROVED","findings":[]}⏎ => refused: truncated
        I found problems.⏎```json => refused: truncated
        Error: the diff could not be fetched⏎[] => FAILED
        ## Verdict⏎REQUEST_CHANGES⏎```json⏎[]⏎``` => CHANGES_NEEDED
        **Verdict:** BLOCK⏎```json⏎{"findings":[],"verdict":"APPROVED"}⏎``` => BLOCKING
        Please do not merge this.⏎```json⏎[]⏎``` => CHANGES_NEEDED
        - **Critical**: the lock leaks⏎```json⏎[]⏎``` => -, critical :0
        ### Critical⏎- The lock leaks⏎```json⏎[]⏎``` => -, critical :0
        ### Critical⏎- None⏎```json⏎[]⏎``` => -
        - **Critical:** 0⏎- **HIGH**: The lock leaks - fixed in a1b2c3d⏎```json⏎[]⏎``` => -
        {"verdict":"BLOCK" "findings":[]}⏎[] => refused: line 1, column 20
        "#,
    );
}

#[test]
fn claude_code() {
    check(
        r#"
        {"type":"result","subtype":"success","is_error":false,"result":"Found one.\n```json\n[QUOTED_FINDING]\n```"} => -, high a.rs:3
        {"type":"result","subtype":"success","result":"[]","structured_output":{"findings":[FINDING]}} => -, high a.rs:3
        {"type":"result","subtype":"error_max_turns","is_error":false} => FAILED
        {"type":"result","subtype":"success","is_error":true,"result":"Credit balance is too low"} => FAILED
        {"type":"result","subtype":"success","is_error":false,"result":"LGTM"} => APPROVED
        {"type":"system","model":"m"}⏎{"type":"assistant"}⏎{"type":"result","subtype":"success","result":"[]"} => -
        [{"type":"system"},{"type":"result","subtype":"success","result":"[QUOTED_FINDING]"}] => -, high a.rs:3
        {"type":"system"}⏎{"type":"assistant","message":{"content":[{"text":"[]"}]}} => refused: no final event
        "#,
    );
    let envelope = r#"{"type":"result","subtype":"success","duration_ms":4200,"total_cost_usd":0.25,"result":"[]",
        "modelUsage":{"large":{}}}"#;
    let reading = read(envelope);
    let about = &reading.metadata;
    assert_eq!(
        (about.duration_ms, about.cost_usd, about.model.as_deref()),
        (Some(4200), Some(0.25), Some("large"))
    );
    assert_eq!(codes(&reading), ["envelope"]);
}

#[test]
fn codex() {
    check(
        r#"
        {"type":"turn.started"}⏎{"type":"item.completed","item":{"type":"agent_message","text":"[]"}}⏎{"type":"item.completed","item":{"type":"agent_message","text":"[QUOTED_FINDING]"}}⏎{"type":"turn.completed"} => -, high a.rs:3
        {"type":"turn.started"}⏎{"type":"turn.failed","error":{"message":"quota"}} => FAILED
        {"type":"turn.started"}⏎{"type":"item.completed","item":{"type":"agent_message","text":"[]"}} => refused: truncated
        {"findings":[{"title":"[P1] Lock leaks","body":"b","priority":0,"code_location":{"absolute_file_path":"/w/a.rs","line_range":{"start":4,"end":6}}}],"overall_correctness":"patch is incorrect"} => CHANGES_NEEDED, critical w/a.rs:4
        {"findings":[{"title":"[P3] Name is vague","body":"b"}],"overall_correctness":"patch is correct"} => APPROVED, low :0
        "#,
    );
}

#[test]
fn gemini() {
    check(
        r#"
        {"response":"```json\n[QUOTED_FINDING]\n```","stats":{}} => -, high a.rs:3
        {"error":{"type":"ApiError","message":"quota"}} => FAILED
        {"type":"init"}⏎{"type":"message","role":"assistant","content":"[","delta":true}⏎{"type":"message","role":"assistant","content":"QUOTED_FINDING]","delta":true}⏎{"type":"result","status":"success"} => -, high a.rs:3
        "#,
    );
    let about =
        read(r#"{"response":"[]","stats":{"models":{"pro":{"api":{"totalLatencyMs":900}}}}}"#)
            .metadata;
    assert_eq!((about.model.as_deref(), about.duration_ms), (Some("pro"), Some(900)));
}

#[test]
fn an_envelope_and_its_content_are_both_heard() {
    check(
        r#"
        {"approved":false,"output":"[]"} => CHANGES_NEEDED
        {"event":"REQUEST_CHANGES","body":"Use this:\n```\nlock.release()\n```"} => CHANGES_NEEDED
        {"result":"[QUOTED_FINDING]","comments":[]} => -, high a.rs:3
        {"type":"message","content":[{"type":"text","text":"[QUOTED_FINDING]"},{"type":"text","text":"Done."}]} => -, high a.rs:3
        {"messages":[{"role":"assistant","content":"[QUOTED_FINDING]"},{"role":"user","content":"[]"}]} => -, high a.rs:3
        {"choices":[{"finish_reason":"stop","message":{"content":"[]"}}]} => -
        {"choices":[{"finish_reason":"length","message":{"content":"[]"}}]} => FAILED
        {"candidates":[{"finishReason":"MAX_TOKENS","content":{"parts":[{"text":"[]"}]}}]} => FAILED
        {"findings":[FINDING],"raw_output":"[QUOTED_FINDING]","agent_results":[{"findings":[FINDING]}]} => -, high a.rs:3
        {"type":"status"}⏎{"type":"finding","severity":"minor","fileName":"a.rs","comment":"Vague name"}⏎{"type":"complete","findings":2} => -, low a.rs:0
        "#,
    );
}
