use reviewdb::model::Validation;

use super::{check, check_as};

#[track_caller]
fn words(expected: &str, words: &str) {
    let line =
        |word: &str| format!("{{\"verdict\":\"{}\",\"findings\":[]}} => {expected}\n", word.trim());
    check(&words.split('|').map(line).collect::<String>());
}

#[test]
fn approving_words() {
    words(
        "APPROVED",
        "APPROVE|approved| Approve |LGTM|PASS|ready_to_merge|patch is correct|Looks good|APPROVE_WITH_SUGGESTIONS|
        Approve with minor concerns|No security issues found|Approve with no reservations|CONVERGED|通过|
        APPROVE - all round 1 issues are fixed|Approve, but consider a test|Approved. No changes needed.|
        Approved. The changes requested last time are in.|LGTM since the new guard covers every path that I traced"
            .replace('\n', "")
            .as_str(),
    );
}

#[test]
fn words_that_contain_an_approval_and_are_none() {
    words(
        "CHANGES_NEEDED",
        "NOT_CONVERGED|patch is incorrect|not approved|NOT_READY|REQUEST_CHANGES|needs work|CONDITIONAL_APPROVE|
        Looks good, but do not merge|Good work. Changes requested.|Approve only when the migration is reversible|
        Approve: no|Approval withheld|partial pass|Approve, once tests pass|Looks good overall, but the lock leaks|
        Approve with required changes|APPROVED pending security review|Approve. Fix the leak before merging."
            .replace('\n', "")
            .as_str(),
    );
    words("BLOCKING", "BLOCK|blocking|REJECTED|DO NOT MERGE|no-go");
    words("refused: unknown verdict", "far from ready|Clean up first|banana|7");
}

#[test]
fn words_that_take_no_stance() {
    words("-", "COMMENT|abstain|NOT_BLOCKING|non-blocking|");
}

#[test]
fn a_rejection_is_heard_under_any_name() {
    check(
        r#"
        {"issues":[],"signoff":false,"notes":"The migration drops data."} => CHANGES_NEEDED
        {"issues":[],"round2_verdict":"BLOCK"} => CHANGES_NEEDED
        {"issues":[],"security_verdict":"FAIL"} => CHANGES_NEEDED
        {"issues":[],"review_outcome":"changes_requested"} => CHANGES_NEEDED
        {"issues":[],"final_assessment":"Not ready"} => CHANGES_NEEDED
        {"issues":[],"disposition":"reject"} => CHANGES_NEEDED
        {"issues":[],"ready_to_merge":"With fixes"} => CHANGES_NEEDED
        {"issues":[],"approved":"not yet"} => CHANGES_NEEDED
        {"issues":[],"is_correct":false} => CHANGES_NEEDED
        {"issues":[],"status":"NOT_OK"} => CHANGES_NEEDED
        {"issues":[],"summary":"REQUEST CHANGES: the lock leaks"} => CHANGES_NEEDED
        {"issues":[],"recommendation":"Given how much of billing this touches, it should not be merged"} => CHANGES_NEEDED
        {"issues":[],"verdict":"COMMENT","blocking":true} => CHANGES_NEEDED
        {"issues":[],"verdict":"APPROVE","status":"BLOCKED"} => BLOCKING
        {"issues":[],"verdict":{"decision":"reject","why":"It drops data"}} => BLOCKING
        {"issues":[],"verdict":{"score":3}} => refused: unknown verdict
        {"issues":[],"summary":{"approved":false}} => CHANGES_NEEDED
        {"issues":[],"checks":{"security":{"verdict":"FAIL"}}} => CHANGES_NEEDED
        {"reviews":[{"agent":"a","verdict":"APPROVE","findings":[]},{"agent":"b","verdict":"BLOCK"}]} => BLOCKING
        "#,
    );
}

#[test]
fn a_word_about_something_else_decides_nothing() {
    check(
        r#"
        {"findings":[FINDING],"plan":{"status":"APPROVED"}} => -, high a.rs:3
        {"findings":[],"status":"success"} => -
        {"findings":[],"verdict":"APPROVE","previous_verdict":"BLOCK"} => APPROVED
        {"findings":[],"verdict":"APPROVE","error":"N/A"} => APPROVED
        {"findings":[],"verdict":"COMMENT","recommendation":"approve"} => -
        {"findings":[],"summary":"No changes needed."} => -
        {"findings":[],"approved":true,"decision":"The cache key now has the tenant in it"} => APPROVED
        {"status":"approved"} => APPROVED
        {"findings":[],"summary":"The cache is cleared only when the key changes, or the pool is not ready."} => -
        {"new_issues":[],"verdict":"ALL_ISSUES_RESOLVED","summary":{"round_result":"FIXES_VERIFIED"}} => -
        {"issues":[],"recommendation":"No action required"} => APPROVED
        {"verdict":"APPROVE","new_issues":[],"round1_summary":{"verdict":"BLOCK","issues":["R1"]}} => APPROVED
        {"verdict":"APPROVE","issues":[],"history":[{"verdict":"BLOCK","findings":[FINDING]}]} => APPROVED
        {"new_issues":[],"summary":{"total_issues":2,"resolved":2}} => -
        {"issues":[],"security_concerns":"No security concerns. The change only touches the manual."} => -
        {"verdict":"PASS","findings":[],"checks":[{"name":"e2e","status":"skipped","issues":[]}]} => APPROVED
        "#,
    );
}

#[test]
fn findings_that_are_only_counted_do_not_approve() {
    check(
        r#"
        {"findings":3} => refused: counts 3 findings
        {"findings":0} => -
        {"findings":{"sql":"The code is pasted into the query"}} => CHANGES_NEEDED
        {"findings":2,"verdict":"BLOCK"} => BLOCKING
        {"findings":{"critical":2,"low":0}} => CHANGES_NEEDED
        {"findings":{"critical":"The lock is never released"}} => CHANGES_NEEDED
        {"findings":[],"total_issues":3} => CHANGES_NEEDED
        {"findings":[],"blocking_issues":2} => CHANGES_NEEDED
        {"findings":[],"summary":{"critical":2}} => CHANGES_NEEDED
        {"findings":[],"summary":{"critical":0,"total_issues":0}} => -
        {"findings":[],"security_concerns":"The token is logged"} => CHANGES_NEEDED
        {"findings":[],"security_concerns":"No"} => -
        {"findings":[],"verification_issues":[FINDING]} => CHANGES_NEEDED
        "#,
    );
}

#[test]
fn a_document_that_is_no_review_is_refused() {
    let table = r#"
        {} => refused: no review
        null => refused: no review
        The code looks fine to me. => refused: no review
        <html><body>502 Bad Gateway</body></html> => refused: no review
        {"status":"accepted"} => refused: no review
        {"status":"ready"} => refused: no review
        {"number":7,"state":"open","mergeable":true,"comments":0} => refused: no review
        {"severity":"INFO","message":"Starting the review"} => refused: no review
        {"$schema":"http://json-schema.org/draft-07/schema","properties":{"findings":{"type":"array"}}} => refused: no review
        {"verdict":"APPROVED","findings":[ => refused: truncated
        {"findings":"see above"} => refused: should be a list
        {"findings":[17]} => refused: no finding
        {"findings":[{"foo":"bar"}]} => refused: no finding
        "#;
    check(table);
    let salvaged = table
        .lines()
        .filter_map(|line| Some(format!("{} => FAILED\n", line.split_once(" => ")?.0)));
    check_as(Validation::Salvage, &salvaged.collect::<String>());
}

#[test]
fn a_run_that_says_it_failed_has_failed() {
    check(
        r#"
        {"verdict":"ready_to_merge","success":false,"findings":[]} => FAILED
        {"verdict":"APPROVED","findings":[FINDING],"error":"ran out of context"} => FAILED, high a.rs:3
        {"findings":[],"status":"failed"} => FAILED
        {"findings":[FINDING],"status":"failed"} => CHANGES_NEEDED, high a.rs:3
        {"findings":[],"status":"rate_limited"} => FAILED
        {"findings":[],"status":"in_progress"} => FAILED
        {"findings":[],"status":"not_run"} => FAILED
        {"findings":[],"timeout":true} => FAILED
        {"findings":[],"timeout":600} => -
        {"findings":[],"skipped":true} => FAILED
        {"findings":[],"analysis_summary":{"review_completed":false}} => FAILED
        {"review":{"status":"skipped","findings":[]}} => FAILED
        {"findings":[],"complete":false} => FAILED
        {"findings":[],"exit_code":137} => FAILED
        {"findings":[FINDING],"exit_code":1} => -, high a.rs:3
        {"findings":[],"metadata":{"status":"timeout"}} => FAILED
        {"Issues":[],"Report":{"Error":"cannot load packages"}} => FAILED
        {"findings":[],"error":{"code":429}} => FAILED
        [{"agent":"a","findings":[]},{"agent":"b","error":"timed out"}] => FAILED
        "#,
    );
}
