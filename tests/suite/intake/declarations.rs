use super::{check, codes, read};

/// Each line is `the members of a review with no findings => its declarations`.
#[track_caller]
fn declares(table: &str) {
    let line = |(members, said): (&str, &str)| {
        let said = if said == "nothing" { String::new() } else { format!(", {said}") };
        format!("{{\"verdict\":\"COMMENT\",\"findings\":[],{}}} => -{said}\n", members.trim())
    };
    check(&table.lines().filter_map(|line| line.rsplit_once(" => ")).map(line).collect::<String>());
}

#[test]
fn they_are_read_by_their_shape() {
    declares(
        r#"
        "whatever":[{"id":"S1","status":"FIXED"},{"id":"S2","status":"deferred"}] => S1 fixed, S2 open
        "resolved_issues":["S1","R1/Q1"] => S1 fixed, R1/Q1 fixed
        "round1":{"checks":{"S1":"fixed","S2_null_guard":"NOT_FIXED"}} => S1 fixed, S2 open
        "r2_fixed":true,"s3_fixed":false => r2 fixed, s3 open
        "previous":[{"original_id":"S1","resolved":true},{"issue":"S2: the cache","verified":true}] => S1 fixed, S2 fixed
        "previous":[{"id":"S1","status":"invalid"},{"id":"S2","status":"not applicable"}] => S1 withdrawn, S2 withdrawn
        "previous":[{"id":"S1","status":"no longer present"},{"id":"S2","status":"no longer relevant"}] => S1 fixed, S2 withdrawn
        "previous":[{"id":"S1","title":"[FIXED] Lock leaks"}] => S1 fixed
        "previous":[{"id":"S1","status":"Fixed with no regressions"},{"id":"S2","status":"fix accepted"}] => S1 fixed, S2 fixed
        "fixed":[1,2] => 1 fixed, 2 fixed
        "previous":[{"id":"S1","status":"MITIGATED"},{"id":"S2","fix_correct":true}] => S1 fixed, S2 fixed
        "addressed":{"S1":"Not logged any more","S2":"FIXED - the output is still unchanged"} => S1 fixed, S2 fixed
        "summary":"S1 is fixed and the tests will catch it" => S1 fixed
        "fixed":["S1: the lock leaks"] => S1 fixed
        "issues":[{"id":"S1","severity":"high","title":"Lock leaks","round2_status":"FIXED"}] => S1 fixed
        "summary":"S1 is fixed; R2 (the cache) deferred. Fixed: Q1, Q2" => S1 fixed, R2 open, Q1, Q2 fixed
        "summary":"S1 is fixed but S2 is not fixed" => S1 fixed, S2 open
        "summary":"S1: the lock leaks - resolved" => S1 fixed
        "#,
    );
    assert_eq!(
        read(r#"{"round_2_fixes":[{"id":"S1","status":"fixed"}]}"#).statements[0].of_round,
        Some(2)
    );
}

#[test]
fn an_entry_beats_its_container() {
    declares(
        r#"
        "fixed":[{"id":"S1","status":"partially fixed"}] => S1 open
        "fixed":[{"id":"S1","status":"who knows"}] => S1 unclear
        "fixed":[{"id":"S1","passed":false}] => S1 open
        "fixed":[{"id":"S1","note":"Not fixed for POST"}] => S1 open
        "fixed":["S1: the fix does not work"] => S1 open
        "previous":[{"id":"S1","status":"fixed","verified":false}] => S1 open
        "still_open":[{"id":"S1","status":"fixed"}] => S1 fixed
        "#,
    );
}

#[test]
fn naming_where_the_fix_is_does_not_undo_a_status() {
    declares(
        r#"
        "previous":[{"id":"S1","status":"fixed","fixed_in":"abc1234"}] => S1 fixed
        "previous":[{"id":"S1","status":"fixed","fixed_version":"2.31.0"}] => S1 fixed
        "previous":[{"id":"S1","status":"open","fixed_in":null}] => S1 open
        "fixed":[{"id":"S1","status":"partially fixed","fixed_in":"abc1234"}] => S1 open
        "whatever":[{"id":"S1","status":"fixed","fixed_in":"abc1234"},{"id":"S2","status":"fixed","fixed_in":"Round 2"}] => S1 fixed, S2 fixed
        "whatever":[{"id":"S1","status":"not fixed","fixed_in":"1.2"}] => S1 open
        "#,
    );
    check(
        r#"
        {"findings":[{"id":"V1","title":"Overflow","severity":"high","status":"fixed","fixed_in":["1.2"]}]} => -, high :0
        {"findings":[{"id":"V1","title":"Old roots","severity":"high","status":"fixed","fixed_in":"20230311"}]} => -, high :0
        {"findings":[{"id":"V1","title":"Overflow","status":"fixed","fixed_in":"abc1234"}]} => -, medium :0
        "#,
    );
}

#[test]
fn a_doubtful_fix_stays_open() {
    let statuses = "not_fixed|improperly fixed|half fixed|being addressed|Addressed inadequately|Resolved: false|accepted|\
        Fixed for GET, POST still leaks|Fixed, but only for GET|to be fixed";
    let line =
        |status| format!("\"previous\":[{{\"id\":\"S1\",\"status\":\"{status}\"}}] => S1 open\n");
    declares(&statuses.split('|').map(line).collect::<String>());
    declares(
        r#"
        "not_fixed":["S1"] => S1 open
        "must_be_fixed":["S1"] => S1 open
        "previous":{"S1":false} => S1 open
        "previous":[{"id":"S1","still_present":true}] => S1 open
        "summary":"S1 still needs to be fixed" => S1 open
        "summary":"S1 was fixed incorrectly" => S1 open
        "summary":"S1 was fixed and then reverted" => S1 open
        "summary":"I cannot confirm S1 is fixed" => S1 unclear
        "summary":"I don't think S1 is fixed" => S1 unclear
        "summary":"Approve after S1 is fixed" => nothing
        "summary":"Is S1 fixed?" => nothing
        "summary":"S1: Fixed buffers overflow on long input" => nothing
        "approval_conditions":["S1 is fixed"] => nothing
        "author_response":"S1 is fixed" => nothing
        "#,
    );
    check(r#"{"carried_over":[FINDING]} => -, high a.rs:3"#);
}

#[test]
fn an_answer_that_settles_nothing_is_unclear_in_every_shape() {
    let answers = [
        "cannot verify",
        "CANNOT_VERIFY",
        "can't verify",
        "could not be verified",
        "unable to confirm",
        "unable to confirm fixed",
        "not verified",
        "unverified",
        "not checked",
        "cannot verify the lock is released on every path",
        "fixed?",
        "unknown",
        "n/a",
        "needs more info",
        "probably fixed",
        "may be fixed",
        "fixed (not verified)",
        "fixed, but I couldn't verify it",
        "not applicable to my review",
        "not applicable - outside my area",
        "out of my scope",
        "no se puede verificar",
        "无法验证",
    ];
    let shapes = [
        r#""previous":[{"id":"S1","status":"ANSWER"}]"#,
        r#""whatever":[{"id":"S1","status":"ANSWER"}]"#,
        r#""fixed":[{"id":"S1","status":"ANSWER"}]"#,
        r#""issues":[{"id":"S1","status":"ANSWER","note":"The file is not in the diff"}]"#,
        r#""previous":{"S1":{"resolution":"ANSWER"}}"#,
        r#""previous":{"S1":"ANSWER"}"#,
        r#""S1":"ANSWER""#,
        r#""previous":["S1: ANSWER"]"#,
        r#""summary":"S1: ANSWER""#,
    ];
    let mut table = String::new();
    for shape in shapes {
        for answer in answers {
            table += &format!("{} => S1 unclear\n", shape.replace("ANSWER", answer));
        }
    }
    declares(&table);
}

#[test]
fn a_missing_status_or_the_name_of_a_list_can_be_unclear() {
    declares(
        r#"
        "previous":[{"id":"S1","status":""},{"id":"S2","status":null},{"id":"S3"}] => S1 unclear, S2 unclear, S3 unclear
        "previous":{"S1":null,"S2":""} => S1 unclear, S2 unclear
        "previous_findings":["S1",2] => S1 unclear, 2 unclear
        "unverified":["S1"],"could_not_verify":["S2: no database"],"notChecked":"S3" => S1 unclear, S2 unclear, S3 unclear
        "fixed":["S1: the lock leaks, not verified"] => S1 unclear
        "could_not_verify":{"S1":"no longer in the diff"} => S1 unclear
        "unverified_findings":[{"id":"S1","reason":"No database here"}] => S1 unclear
        "fixed":[{"id":"S1","note":"Could not verify the fix"}] => S1 unclear
        "previous":[{"id":"S1","status":"not applicable","reason":"Out of my scope"}] => S1 unclear
        "previous":[{"id":"S1","status":"cannot verify","verified":false}] => S1 unclear
        "previous":[{"id":"S1","status":"invalid, my mistake"}] => S1 withdrawn
        "previous":[{"id":"S1","status":"Fixed - the token was not verified before"}] => S1 fixed
        "previous":["S1","S2"],"summary":"S1 is fixed" => S1 fixed, S2 unclear
        "checks":[{"id":"C1","status":"pass"}],"python3":"system" => nothing
        "#,
    );
}

#[test]
fn a_sentence_can_be_unclear_and_a_mention_is_not() {
    declares(
        r#"
        "summary":"I could not verify S1" => S1 unclear
        "summary":"Cannot verify that S1 is fixed" => S1 unclear
        "summary":"I wasn't able to check the fix for S1 or S2" => S1 unclear, S2 unclear
        "summary":"Without a database, S1 could not be verified" => S1 unclear
        "summary":"S1 is fixed, but I could not verify S2" => S1 fixed, S2 unclear
        "summary":"S1 not verified, S2 fixed" => S1 unclear, S2 fixed
        "summary":"S1 is probably fixed. S2 is not applicable to my review" => S1 unclear, S2 unclear
        "summary":"Could not verify 0b8f6c1e-5d2a-4c3b-9e7f-1a2b3c4d5e6f" => 0b8f6c1e-5d2a-4c3b-9e7f-1a2b3c4d5e6f unclear
        "summary":"Could not verify S1 and S2","fixed":["S1"] => S1 fixed, S2 unclear
        "summary":"Out of my scope: S1" => S1 unclear
        "summary":"Unlike S1, this path cannot verify tokens" => nothing
        "summary":"The input is not checked, as in S1" => nothing
        "#,
    );
}

#[test]
fn an_unclear_answer_is_a_review_and_no_finding() {
    check(
        r#"
        {"previous":[{"id":"S1","status":"cannot verify"}]} => -, S1 unclear
        {"previous":["S1: cannot verify"]} => -, S1 unclear
        {"previous":{"S1":"weiß nicht"}} => -, S1 unclear
        {"S1":"cannot verify"} => -, S1 unclear
        {"previous":[{"id":"S1","severity":"high","file":"a.rs","title":"Lock leaks","status":"unknown"}]} => -, S1 unclear
        {"findings":[{"id":"S1","severity":"high","title":"Lock leaks","status":"unknown"}]} => -, high :0
        {"findings":[{"id":"S1","title":"Lock leaks","status":"triaged"}]} => -, medium :0
        {"findings":["S1: cannot verify the token's signature"]} => -, medium :0
        {"jobs":[{"id":"J1","status":"queued"}]} => refused: no review
        "#,
    );
    let reading = read(r#"{"previous":[{"id":"S1","status":"cannot verify","note":"No logs"}]}"#);
    assert_eq!(reading.statements[0].note, "cannot verify: No logs");
    assert_eq!(codes(&reading), ["unclear_declaration"]);
}
