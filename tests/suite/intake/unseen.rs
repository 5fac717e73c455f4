//! JSON in shapes that no format specifies.

use super::{check, codes, read};

#[test]
fn mild_praise_and_passed_checks_are_no_findings() {
    check(
        r#"
        {"findings":[{"severity":"info","title":"Good use of transactions"},FINDING]} => -, high a.rs:3
        {"findings":[{"severity":"info","title":"No security issues found","fix":"N/A"}]} => -
        {"findings":[{"severity":"low","title":"Well-structured tests","fix":"None needed."}]} => -
        {"findings":[{"severity":"info","category":"tests","type":"positive","title":"Covers it"}]} => -
        {"findings":[{"severity":"medium","title":"Input is checked","status":"PASS"}]} => -
        {"findings":["✅ Inputs are escaped","The name is vague"]} => -, medium :0
        {"findings":[{"severity":"info","title":"Good tests, but the error path has none"}]} => -, info :0
        {"findings":[{"severity":"low","title":"Good names","fix":"Rename x too"}]} => -, low :0
        {"findings":[{"severity":"low","title":"No comments in the parser"}]} => -, low :0
        {"findings":[{"severity":"low","title":"Properly close the file"}]} => -, low :0
        {"findings":[{"severity":"high","title":"Good tokens are rejected","status":"ok"}]} => -, high :0
        {"findings":{"critical":["Good tokens are rejected"]}} => -, critical :0
        "#,
    );
}

#[test]
fn a_list_under_an_unknown_name_is_read_or_warned_of() {
    check(
        r#"
        {"verdict":"BLOCK","points":[{"problem":"The lock leaks","file":"a.rs"}]} => BLOCKING, medium a.rs:0
        {"verdict":"BLOCK","points":[{"title":"The lock leaks","fix":"Release it"}]} => BLOCKING, medium :0
        {"findings":[],"extras":[{"severity":"high","wrong":"The lock is never released"}]} => -, high :0
        {"verdict":"COMMENT","walkthrough":[{"path":"a.rs","summary":"Adds a lock"}]} => -
        {"issue_list":[{"title":"Lock leaks"}]} => -, medium :0
        {"问题":[{"title":"锁未释放"}]} => -, medium :0
        "#,
    );
    for list in [r#"["The lock is never released"]"#, r#"[{"was":"The lock is never released"}]"#] {
        let reading = read(format!(r#"{{"verdict":"APPROVED","points":{list}}}"#));
        assert_eq!(codes(&reading), ["unread"]);
    }
}

#[test]
fn a_list_that_repeats_the_findings_counts_once() {
    check(
        r#"
        {"plan":[{"issue_id":"S1","severity":"high","title":"Free the lock"}],"issues":[{"id":"S1","severity":"high","title":"Lock leaks","file":"a.rs"}]} => -, high a.rs:0
        {"issues":[FINDING],"top_issues":[{"title":"The lock is never released."}]} => -, high a.rs:3
        {"issues":[{"id":"S1","severity":"low","title":"Vague name"}],"plan":[{"id":"S1","severity":"high","title":"Lock leaks"}]} => -, low :0, high :0
        {"issues":[{"id":1,"severity":"low","title":"Vague name"}],"plan":[{"id":1,"severity":"low","title":"Long line"}]} => -, low :0, low :0
        {"issues":[FINDING],"other_issues":[{"severity":"high","file":"b.rs","title":"The lock is never released"}]} => -, high a.rs:3, high b.rs:0
        [{"findings":[{"id":"S1","title":"Vague name"}]},{"findings":[{"id":"S1","title":"Long line"}]}] => -, medium :0, medium :0
        "#,
    );
}

#[test]
fn findings_may_be_plain_strings() {
    check(
        r#"
        {"reviewer":"ada","actionable_feedback":["**The lock leaks on every early return from the loop (Critical)**: free it","a.rs: vague name"]} => -, critical :0, medium a.rs:0
        {"review":{"verdict":"COMMENT","suggestions":["Release the lock"]}} => -, medium :0
        {"things_to_fix":["Release the lock"]} => -, medium :0
        {"findings":[],"notes":["HIGH: the lock leaks at a.rs:3","Read every file"]} => -, high a.rs:3
        {"findings":[],"notes":["Critical: 0 were found","High: none found","Note: a small change"]} => -
        {"findings":[FINDING],"next_steps":["HIGH: free the lock"]} => -, high a.rs:3
        "#,
    );
}

#[test]
fn quotes_inside_a_string_are_mended_in_pairs() {
    let reading = read(r#"[{"title":"get("a", "b") gives "" for "/x"","severity":"high"}]"#);
    assert_eq!(reading.entries[0].title, r#"get("a", "b") gives "" for "/x""#);
    assert_eq!(codes(&reading), ["json_repaired"]);
    check(
        r#"
        {"findings":[],"summary":"Bad, "verdict":"BLOCK"} => refused: invalid JSON
        {"findings":[],"summary":"Bad""verdict":"BLOCK"} => refused: invalid JSON
        {"findings":["Vague name""CRITICAL: the lock leaks"]} => refused: invalid JSON
        {"findings":["Vague name, "CRITICAL: the lock leaks"],"verdict":"BLOCK"} => refused: invalid JSON
        {"findings":["A 3"x gap"]} => refused: invalid JSON
        "#,
    );
}

#[test]
fn something_severe_that_is_not_listed_objects() {
    check(
        r#"
        {"issues":[{"title":"Vague name"}],"security_concerns":"The query allows injection."} => CHANGES_NEEDED, medium :0
        {"issues":[{"title":"Vague name"}],"security_concerns":"No, it only renames."} => -, medium :0
        {"issues":[{"title":"Vague name"}],"critical_issues_found":true} => CHANGES_NEEDED, medium :0
        {"issues":[{"title":"Vague name"}],"notes":["HIGH: the lock leaks"]} => CHANGES_NEEDED, medium :0
        {"issues":[{"title":"Off by one"}],"categories":{"bug":1}} => -, medium :0
        {"issues":[FINDING],"security_concerns":"The lock can be held for ever."} => -, high a.rs:3
        {"verdict":"COMMENT","issues":[],"round2_verification":{"issues":[FINDING]}} => CHANGES_NEEDED
        "#,
    );
}

#[test]
fn a_review_that_did_not_take_place_has_failed() {
    check(
        r#"
        {"summary":"I could not open the diff, so nothing was reviewed.","findings":[]} => FAILED
        {"verdict":"APPROVED","findings":[],"notes":"No diff was provided."} => FAILED
        {"findings":[],"summary":"Failed to parse model output"} => FAILED
        {"findings":[],"summary":"API Error: 429"} => FAILED
        {"findings":[{"severity":"info","title":"Unable to review: the diff is empty"}]} => FAILED, info :0
        {"findings":[],"analysis_summary":{"files_reviewed":0,"review_completed":true}} => FAILED
        {"session_id":"s","error":{"type":"Error","message":"No capacity is left"}} => FAILED
        {"findings":[],"files_reviewed":3,"summary":"I could not find any problem."} => -
        {"findings":[],"summary":"Retries where the bot cannot fetch the diff."} => -
        {"findings":[],"summary":"Sound. I could not run the tests."} => -
        {"findings":["Vague name"],"summary":"I could not complete the review."} => FAILED, medium :0
        [{"agent":"a","findings":[]},{"agent":"b","findings":[],"summary":"Unable to review."}] => FAILED
        {"findings":[FINDING],"summary":"I could not complete the review."} => -, high a.rs:3
        "#,
    );
}

#[test]
fn a_form_is_no_review() {
    check(
        r#"
        I will answer in this form:⏎```json⏎{"verdict":"APPROVED","findings":[]}⏎```⏎Say go. => refused: no review
        Review the diff. If all is well, return:⏎{"findings":[]} => refused: no review
        {"prompt":"Review this","rules":["LOW: style and naming"]} => refused: no review
        {"results":[{"message":"The quota is used up","action":"retry"}]} => refused: no review
        {"logs":[{"severity":"info","event":"The job has now started"}]} => refused: no review
        {"feedback":["Please log in again"]} => refused: no review
        For example:⏎[{"severity":"low","title":"Vague name"}] => refused: no review
        {"verdict":"APPROVED | BLOCKING","findings":[]} => refused: no review
        {"verdict":"APPROVED","summary":"<one sentence>","findings":[]} => refused: no review
        {"findings":[{"severity":"low","title":"...","file":"string"}]} => refused: no review
        Use [{"severity":"P0|P1|P2|P3","description":"what is wrong"}]⏎{"verdict":"APPROVED","findings":[]} => APPROVED
        Here is my review in the following format:⏎{"verdict":"APPROVED","findings":[]} => APPROVED
        {"summary":"...","findings":[FINDING]} => -, high a.rs:3
        Respond in JSON.⏎{"verdict":"APPROVED","findings":[]} => APPROVED
        {"summary":"...","verdict":"BLOCK"} => BLOCKING
        "#,
    );
}
