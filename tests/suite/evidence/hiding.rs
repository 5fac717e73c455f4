//! Likeness may group, and only sameness may hide.

use serde_json::json;

use super::*;

on_both!(
    only_the_same_problem_joins_a_dismissed_finding,
    the_same_key_hides_only_the_same_subject,
    the_code_at_a_finding_is_evidence,
    every_report_under_one_key_is_shown,
    no_report_stands_in_for_another_problem,
    a_uuid_in_passing_joins_nothing,
    a_split_holds,
    a_merge_can_keep_a_dismissal,
);

fn critical(file: &str, line: u32, description: &str) -> Value {
    finding("critical", "security", file, line, description)
}

fn only_the_same_problem_joins_a_dismissed_finding(database: Database) {
    let server = database.serve();
    let listing = critical("src/orders.py", 30, "SQL injection in list_orders");
    let bare = critical("src/orders.py", 30, "SQL is built from a string.");
    let at_the_top = critical("orders.py", 30, "SQL injection in list_orders");
    let advisory = critical("Cargo.lock", 7, "openssl is affected by CVE-2023-0286.");
    let cases = [
        (&listing, critical("src/orders.py", 112, "SQL injection in search_orders"), "open"),
        (&listing, critical("src/orders.py", 30, "SQL injection in search_orders"), "open"),
        (&listing, critical("src/users.py", 30, "SQL injection in list_orders"), "open"),
        (&listing, critical("src/orders.py", 30, "Anybody may call this unauthenticated."), "open"),
        (&bare, critical("src/orders.py", 212, "SQL is built from a string."), "open"),
        (&bare, critical("src/orders.py", 55, "SQL is built from a string."), "dismissed"),
        (&at_the_top, critical("admin/orders.py", 30, "SQL injection in list_orders"), "open"),
        (&advisory, critical("Cargo.lock", 7, "openssl is affected by CVE-2024-5535."), "open"),
        (&listing, critical("src/orders.py", 33, "list_orders allows SQL injection."), "dismissed"),
        (
            &injection(),
            critical("src/orders.py", 42, "SQL injection via unsanitized user input."),
            "dismissed",
        ),
    ];
    for (number, (dismissed, later, expected)) in cases.into_iter().enumerate() {
        let name = number.to_string();
        let first = server.submit_to(&name, &on(A, "security"), review([dismissed.clone()]));
        server.triage(&finding_ids(&first)[0], "dismissed");
        let second = server.submit_to(&name, &on(B, "security"), review([later.clone()]));
        assert_eq!(server.status(&finding_ids(&second)[0]), expected, "{later}");
    }

    // The first case says what it resembles.
    let findings = &server.get("/projects/shop/reviews/0/rounds/2")["findings"];
    assert_eq!(findings[1]["resembles"], findings[0]["id"]);
}

fn the_same_key_hides_only_the_same_subject(database: Database) {
    let server = database.serve();
    let cases = "\
        SQL injection in the search handler | SQL injection in the export handler | open
        lodash allows prototype pollution | minimist allows prototype pollution | open
        Hardcoded Stripe test key in the module | Hardcoded AWS production key in the module | open
        pay_out rounds the amount down | pay_out sends the amount twice on a retry | open
        The file is never closed | Resource leak: it is opened outside a with block | dismissed
        `user` may be None here | No null check before `user.email` | dismissed
        MD5 is a weak hash | Prefer SHA-256 to hashlib.md5 | dismissed";
    for (number, case) in cases.lines().enumerate() {
        let [dismissed, later, expected] = case.trim().split(" | ").collect::<Vec<_>>()[..] else {
            panic!("{case}");
        };
        let report = |commit, words| {
            let document = review([critical("src/a.py", 9, words)]);
            finding_ids(&server.submit_to(&number.to_string(), &on(commit, "a"), document))
                .remove(0)
        };
        server.triage(&report(A, dismissed), "dismissed");
        assert_eq!(server.status(&report(B, later)), expected, "{case}");
    }
}

fn the_code_at_a_finding_is_evidence(database: Database) {
    let server = database.serve();
    let report = |line| review([critical("src/orders.py", line, "SQL is built from a string.")]);
    let constant = "db.execute(f'SELECT * FROM {TABLE}')";
    store_diff(&server, 1, &adding("src/orders.py", 30, &[constant]));
    let id = server.report(&on(A, "security"), report(30));
    server.triage(&id, "dismissed");

    // The line has moved, and is the same.
    store_diff(&server, 2, &adding("src/orders.py", 90, &["import db", constant]));
    assert_eq!(server.report(&on(B, "security"), report(91)), id);

    // The same words are now about other code.
    let tainted = "cursor.run('DELETE FROM carts WHERE owner = ' + request.user)";
    store_diff(&server, 3, &adding("src/orders.py", 91, &[tainted]));
    assert_ne!(server.report(&on(C, "security"), report(91)), id);
    assert_eq!(server.verdict(), "BLOCKING");
}

fn traversal() -> Value {
    critical("src/files.py", 12, "Path traversal through the name parameter.")
}

fn unauthenticated() -> Value {
    critical("src/files.py", 12, "Missing authentication on the download route.")
}

fn every_report_under_one_key_is_shown(database: Database) {
    let server = database.serve();
    server.submit(&on(A, "a"), review([traversal()]));
    server.submit(&on(A, "b"), review([unauthenticated()]));
    server.submit(
        &on(A, "c"),
        review([critical("src/files.py", 12, "The name allows path traversal.")]),
    );
    let round = server.round(1);
    assert_eq!(items(&round["findings"]).len(), 1);
    assert_eq!(rows(&round["findings"][0]["other_reports"], "agent"), ["b"]);

    let mut texts = vec![gate(&server).out, server.get_text(&format!("{R}/brief"))];
    let formats = "summary comments github raven panel panel-md code-quality sarif rdjson csv";
    for format in formats.split(' ') {
        texts.push(server.get_text(&format!("{R}/rounds/1/export?format={format}")));
    }
    // Where the diff leaves no room for an inline comment, GitHub's body lists the finding.
    store_diff(&server, 1, &adding("README.md", 1, &["a"]));
    texts.push(server.get_text(&format!("{R}/rounds/1/export?format=github")));
    for text in texts {
        assert!(
            text.contains("Path traversal") && text.contains("Missing authentication"),
            "{text}"
        );
    }
}

fn no_report_stands_in_for_another_problem(database: Database) {
    let server = database.serve();
    // A re-run finds another problem under the same key.
    server.submit(&on(A, "a"), review([traversal()]));
    let listing = critical("src/orders.py", 30, "SQL injection in list_orders");
    server.submit(&on(A, "a"), review([unauthenticated(), listing]));
    // Another agent's words are alike enough to be grouped.
    server.submit(
        &on(A, "b"),
        review([critical("src/orders.py", 112, "SQL injection in search_orders")]),
    );
    let printed = gate(&server).out;
    for words in ["Path traversal", "Missing authentication", "list_orders", "search_orders"] {
        assert!(printed.contains(words), "{printed}");
    }
}

fn a_uuid_in_passing_joins_nothing(database: Database) {
    let server = database.serve();
    let id = server.report(&on(A, "a"), review([typo()]));
    let mention = format!("Unlike {id}, the token is written to the log.");
    let entry = with(critical("src/auth.py", 9, &mention), json!({"related": id}));
    assert_ne!(server.report(&on(B, "a"), review([entry])), id);
}

fn a_split_holds(database: Database) {
    let server = database.serve();
    let both = review([traversal(), unauthenticated()]);
    server.submit(&on(A, "a"), &both);
    let second = server.submit(&on(B, "a"), &both);
    let first_id = finding_ids(&second).remove(0);
    let split = json!({"occurrences": [second["result"]["occurrences"][1]["id"]]});
    let new = server.call("POST", &format!("/findings/{first_id}/split"), split).json(201);
    assert_eq!(rows(&new["occurrences"], "round"), ["1", "2"]);

    assert_eq!(
        finding_ids(&server.submit(&on(C, "a"), &both)),
        [first_id.clone(), text(&new["id"])]
    );
    server.triage(&first_id, "dismissed");
    server.submit(&on("ddddddd", "a"), &both);
    gate(&server).expect(1, "Missing authentication");
}

fn a_merge_can_keep_a_dismissal(database: Database) {
    let server = database.serve();
    let ids = finding_ids(&server.submit(&on(A, "a"), review([leak(), injection(), race()])));
    server.triage(&ids[0], "dismissed");
    let merge = |source: &str, keep_status: bool| {
        let body = json!({"into": ids[0], "keep_status": keep_status});
        server.call("POST", &format!("/findings/{source}/merge"), body).json(200)
    };
    assert_eq!(row(&merge(&ids[1], true), "status reason"), "dismissed false_positive");
    assert_eq!(merge(&ids[2], false)["status"], "open");
}
