//! A remembered dismissal hides the same problem in later reviews, and nothing else.

use serde_json::{Value, json};

use crate::support::*;

on_both!(
    a_remembered_dismissal_holds_in_later_reviews,
    a_memory_hides_no_other_problem,
    a_memory_covers_one_finding_of_a_review,
    the_setting_says_what_is_remembered,
    reopening_is_final_for_that_review,
    what_is_forgotten_comes_back,
    the_code_tells_one_place_from_another,
    a_memory_follows_a_rename,
    an_old_memory_is_found_among_many,
    an_agent_cannot_make_the_project_remember,
    a_redaction_reaches_what_is_remembered,
);

const MEMORY: &str = "/projects/shop/memory";

/// Remembers the dismissal of [`injection`] in the usual review, and gives the memory's id.
fn remember_injection(server: &Server) -> String {
    let id = report_in(server, "1", &[injection()]).remove(0);
    remember(server, &id, "The gateway checks it.");
    id
}

fn status_in(server: &Server, name: &str, finding: Value) -> String {
    server.status(&report_in(server, name, &[finding])[0])
}

fn a_remembered_dismissal_holds_in_later_reviews(database: Database) {
    let server = database.serve();
    let first = remember_injection(&server);
    let answer = server.submit_to("2", "agent=b", saying("BLOCK", [injection_reworded()]));
    assert_eq!(answer["round"]["verdict"], "APPROVED");
    let reasons = rows(&answer["round"]["reasons"], "code message").join("\n");
    assert!(reasons.contains("remembered") && reasons.contains(&first), "{reasons}");

    let later = server.finding(&finding_ids(&answer)[0]);
    assert_eq!(row(&later, "status reason"), "dismissed false_positive");
    assert!(later["history"].to_string().contains(&first));
    let expected = format!("{first} 1 dismissed The gateway checks it.");
    assert_eq!(rows(&later["precedents"], "id review status comment"), [expected]);
    let listed = rows(&server.get(MEMORY)["items"], "id actor reason applied");
    assert_eq!(listed, [format!("{first} local false_positive 1")]);

    database.execute("DELETE FROM memories; DELETE FROM recalls; DELETE FROM precedents");
    database.command("rebuild").expect(0, "2 reviews");
    assert_eq!(rows(&server.get(MEMORY)["items"], "id actor reason applied"), listed);
    assert_eq!(status_in(&server, "3", injection()), "dismissed");
    database.assert_intact();
}

fn a_memory_hides_no_other_problem(database: Database) {
    let server = database.serve();
    let cache = |title: &str, description: &str| {
        with(finding("medium", "design", "src/map.py", 36, description), json!({"title": title}))
    };
    let eval = || finding("high", "security", "app.js", 10, "Use of `eval()` on untrusted input");
    let premature = cache(
        "Premature class-level caching",
        "A class-level cache for a small file adds complexity, with no need that was shown.",
    );
    for id in report_in(&server, "1", &[injection_reworded(), premature, eval()]) {
        remember(&server, &id, "Checked.");
    }
    let changed = |changes| with(injection_reworded(), changes);
    let others = [
        changed(json!({"severity": "critical"})),
        changed(json!({"file": "src/refunds.py"})),
        changed(json!({"file": "legacy/orders.py"})),
        changed(json!({"file": "billing/src/orders.py"})),
        with(eval(), json!({"line": 900})),
        changed(json!({"description": "XSS: couponCode is rendered unescaped."})),
        changed(
            json!({"description": "The query interpolates userName, which allows SQL injection."}),
        ),
        changed(
            json!({"severity": "info", "description": "Mind SQL injection through couponCode."}),
        ),
        cache(
            "Class-level cache lacks documentation",
            "Nothing tells a maintainer which concurrency the class-level cache assumes under ASGI.",
        ),
    ];
    for (number, other) in others.into_iter().enumerate() {
        assert_eq!(
            status_in(&server, &format!("other-{number}"), other.clone()),
            "open",
            "{other}"
        );
    }
    let elsewhere = "/projects/blog/reviews/2/results?agent=a";
    let answer = server.call("POST", elsewhere, review([injection_reworded()])).json(201);
    let finding = server.finding(&finding_ids(&answer)[0]);
    assert_eq!(row(&finding, "status precedents"), "open []");
    assert_eq!(status_in(&server, "same", changed(json!({"severity": "low"}))), "dismissed");
}

fn a_memory_covers_one_finding_of_a_review(database: Database) {
    let server = database.serve();
    remember_injection(&server);
    let ids = report_in(&server, "2", &[with(injection(), json!({"line": 400})), injection()]);
    assert_eq!([server.status(&ids[0]), server.status(&ids[1])], ["open", "dismissed"]);
}

fn the_setting_says_what_is_remembered(database: Database) {
    let server = database.serve();
    server.triage(&report_in(&server, "1", &[injection()])[0], "dismissed");
    let second = report_in(&server, "2", &[injection()]).remove(0);
    assert_eq!(server.status(&second), "open");

    assert_eq!(server.get("/projects/shop")["remember"], json!([]));
    server.configure(json!({"remember": ["false_positive"]}));
    let once = json!({"status": "dismissed", "reason": "false_positive", "remember": false});
    server.call("PATCH", &format!("/findings/{second}"), once).expect(200, "");
    let third = report_in(&server, "3", &[injection()]).remove(0);
    assert_eq!(server.status(&third), "open");
    assert_eq!(server.triage(&third, "dismissed")["remembered"], true);
    assert_eq!(status_in(&server, "4", injection()), "dismissed");

    let not_a_dismissal = json!({"status": "fixed", "remember": true});
    server.call("PATCH", &format!("/findings/{third}"), not_a_dismissal).expect(422, "/remember");
}

fn reopening_is_final_for_that_review(database: Database) {
    let server = database.serve();
    remember_injection(&server);
    let id = report_in(&server, "2", &[injection()]).remove(0);
    server.triage(&id, "open");
    for query in ["agent=b", "agent=a&round=2", "agent=b&round=2"] {
        let answer = server.submit_to("2", query, review([injection()]));
        assert_eq!(answer["round"]["verdict"], "BLOCKING", "{query}");
    }
    assert_eq!(status_in(&server, "3", injection()), "dismissed");
}

fn what_is_forgotten_comes_back(database: Database) {
    let server = database.serve();
    let first = remember_injection(&server);
    let second = report_in(&server, "2", &[injection()]).remove(0);
    let closed = report_in(&server, "closed", &[injection()]).remove(0);
    server
        .call("PATCH", "/projects/shop/reviews/closed", json!({"state": "closed"}))
        .expect(200, "");
    server.call("DELETE", &format!("/projects/blog/memory/{first}"), "").expect(404, "");
    server.call("DELETE", &format!("{MEMORY}/{first}"), "").expect(204, "");
    server.call("DELETE", &format!("{MEMORY}/{first}"), "").expect(404, &first);

    assert_eq!(server.get(MEMORY)["items"], json!([]));
    let events = rows(&server.get(&format!("/events?finding={first}"))["items"], "type");
    assert_eq!(events, ["result.submitted", "finding.dismissed", "memory.forgotten"]);
    assert_eq!(server.status(&first), "dismissed");
    assert_eq!(status_in(&server, "3", injection()), "open");
    assert_eq!(server.status(&second), "open");
    assert_eq!(server.get("/projects/shop/reviews/2")["verdict"], "BLOCKING");
    // A review that was closed at the time catches up with its next result.
    assert_eq!(server.status(&closed), "dismissed");
    server.submit_to("closed", "agent=b", review([]));
    assert_eq!(server.status(&closed), "open");

    // To reopen the finding that was dismissed is to take the memory back too.
    let other = report_in(&server, "4", &[leak()]).remove(0);
    remember(&server, &other, "It is closed above.");
    let recalled = report_in(&server, "5", &[leak()]).remove(0);
    server.triage(&other, "open");
    assert_eq!(server.status(&recalled), "open");

    // So is to lower its severity below what it had covered.
    remember(&server, &other, "It is closed above.");
    let recalled = report_in(&server, "6", &[leak()]).remove(0);
    let lower = json!({"severity": "low", "status": "dismissed", "reason": "false_positive"});
    server.call("PATCH", &format!("/findings/{other}"), lower).expect(200, "");
    assert_eq!(server.status(&recalled), "open");
    let deferral = json!({"status": "dismissed", "reason": "deferred"});
    let deferred = server.call("PATCH", &format!("/findings/{other}"), deferral).json(200);
    assert_eq!(deferred["remembered"], false);
    database.assert_intact();
}

fn the_code_tells_one_place_from_another(database: Database) {
    let server = database.serve();
    let diff_at = |line: u32, function: &str| {
        format!(
            "--- a/src/orders.py\n+++ b/src/orders.py\n@@ -{line},2 +{line},3 @@\n \
             def {function}(code):\n+    db.run(QUERY % code)\n     return None\n"
        )
    };
    put_diff(&server, "1", &diff_at(41, "apply_coupon"));
    remember_injection(&server);
    put_diff(&server, "2", &diff_at(41, "delete_coupon"));
    assert_eq!(status_in(&server, "2", injection()), "open");
    put_diff(&server, "3", &diff_at(301, "apply_coupon"));
    assert_eq!(status_in(&server, "3", with(injection(), json!({"line": 302}))), "dismissed");

    // Code that a change adds is not the older code that was near its line.
    put_diff(&server, "4", &diff_at(500, "export").replace("orders", "export"));
    remember(&server, &report_in(&server, "4", &[leak()])[0], "It is closed above.");
    put_diff(&server, "5", &diff_at(10, "render").replace("orders", "export"));
    assert_eq!(status_in(&server, "5", with(leak(), json!({"line": 11}))), "open");
}

fn a_memory_follows_a_rename(database: Database) {
    let server = database.serve();
    remember_injection(&server);
    let moved = with(injection(), json!({"file": "src/checkout.py"}));
    assert_eq!(status_in(&server, "2", moved.clone()), "open");
    put_diff(&server, "3", RENAME);
    assert_eq!(status_in(&server, "3", moved), "dismissed");
}

fn an_old_memory_is_found_among_many(database: Database) {
    let server = database.serve();
    remember_injection(&server);
    let lint =
        |number: u32| finding("low", "E501", "src/orders.py", 100 + number * 7, "Line too long");
    let lints: Vec<_> = (0..60).map(lint).collect();
    for id in report_in(&server, "2", &lints) {
        remember(&server, &id, "It is a table.");
    }
    let moved = with(injection(), json!({"line": 700}));
    for id in report_in(&server, "3", &[moved, lint(0), lint(30)]) {
        assert_eq!(server.status(&id), "dismissed");
    }
}

fn an_agent_cannot_make_the_project_remember(database: Database) {
    let admin = database.token("--name admin --role admin");
    let anyone = database.serve();
    let server = anyone.bearing(&admin);
    server.configure(json!({"remember": ["false_positive"]}));
    let id = report_in(&server, "1", &[injection()]).remove(0);
    let agent = anyone.bearing(&database.token("--name lead --role triage --agent lead"));
    let patch = json!({"status": "dismissed", "reason": "false_positive", "remember": true});
    agent.call("PATCH", &format!("/findings/{id}"), patch).expect(403, "remember");
    assert_eq!(agent.triage(&id, "dismissed")["remembered"], false);
    assert_eq!(status_in(&server, "2", injection()), "open");

    // Nor can it merge another problem into one that a person had remembered.
    let ids = report_in(&server, "3", &[typo(), leak()]);
    remember(&server, &ids[0], "It is spelled so.");
    let merge = json!({"into": ids[0], "keep_status": true});
    agent.call("POST", &format!("/findings/{}/merge", ids[1]), merge).expect(200, "");
    assert_eq!(status_in(&server, "4", leak()), "open");
}

fn a_redaction_reaches_what_is_remembered(database: Database) {
    let server = database.serve();
    let leaky = with(injection(), json!({"title": "SQL injection beside the key zqxjkwvbnm"}));
    remember(&server, &report_in(&server, "1", std::slice::from_ref(&leaky))[0], "See zqxjkwvbnm");
    let later = report_in(&server, "2", &[injection()]).remove(0);
    assert_eq!(server.status(&later), "dismissed");

    server.call("POST", "/redactions", json!({"text": "zqxjkwvbnm"})).expect(200, "");
    let brief = "/projects/shop/brief?file=src/orders.py";
    for path in [MEMORY, brief, &format!("/findings/{later}")] {
        let answer = server.get_text(path);
        assert!(answer.contains("REDACTED") && !answer.contains("zqxjk"), "{answer}");
    }
    let stored =
        format!("{} {:?}", database.stored_text(), database.select("SELECT * FROM memories"));
    assert!(!stored.contains("zqxjk"));
    database.assert_intact();
}
