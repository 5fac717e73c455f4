//! What people's replies do.

use serde_json::json;

use super::{Pull, sha};
use crate::support::*;

on_both!(
    only_a_writer_dismisses_and_each_reply_counts_once,
    a_dismissal_covers_only_what_its_author_saw,
    a_dismissal_waits_for_a_token_that_may,
);

fn only_a_writer_dismisses_and_each_reply_counts_once(database: Database) {
    let mut pull = Pull::open(&database);
    let id = &pull.push('1', review([injection()]))[0];
    pull.server = pull.server.bearing(&database.token("--name ci --role triage"));
    pull.publish();

    // Neither these replies, nor resolving the thread, clear the finding.
    let thread = pull.thread(id);
    pull.github.state().resolved.insert(thread, "maintainer".into());
    for author in ["visitor", "stranger", "coder[bot]"] {
        pull.reply(id, author, "/dismiss false-positive Trust me.");
    }
    pull.reply(id, "maintainer", "The gateway may check it.");
    pull.publish();
    assert_eq!((pull.server.status(id).as_str(), pull.status().as_str()), ("open", "failure"));
    assert!(pull.is_resolved(id));
    let refusals =
        pull.replies(id).into_iter().filter(|it| it.contains("only a person who may write"));
    assert_eq!(refusals.count(), 3);
    assert!(pull.server.get_text(&format!("{R}/brief")).contains("The gateway may check it."));

    pull.reply(id, "maintainer", "/dismiss false-positive remember It does.");
    pull.publish();
    assert_eq!(row(&pull.server.finding(id), "reason remembered"), "false_positive true");
    assert_eq!(pull.status(), "success");
    pull.assert_last_reply(id, "> It does.");
    let events = pull.server.get("/events?type=finding.dismissed");
    assert_eq!(rows(&events["items"], "actor comment"), ["github:maintainer via ci It does."]);

    // The reply is still there, and must not undo a reopening, even after its key is forgotten.
    pull.server.triage(id, "open");
    pull.publish();
    let source = &pull.server.finding(id)["history"];
    let source =
        items(source).iter().find(|it| it["type"] == "dismissed").unwrap()["source"].clone();
    let again = json!({"status": "dismissed", "reason": "wont_fix", "source": source});
    pull.server.call("PATCH", &format!("/findings/{id}"), again).expect(200, "");
    assert_eq!((pull.server.status(id).as_str(), pull.status().as_str()), ("open", "failure"));
    assert!(!pull.is_resolved(id));
    database.assert_intact();
}

fn a_dismissal_covers_only_what_its_author_saw(database: Database) {
    let pull = Pull::open(&database);
    let ids =
        pull.push('1', review([with(injection(), json!({"severity": "low"})), leak(), race()]));
    pull.publish();
    for id in &ids {
        pull.reply(id, "maintainer", "/dismiss wont-fix It is harmless.");
    }
    pull.github.state().inline.last_mut().unwrap()["created_at"] = json!("2020-01-01T00:00:00Z");
    let same_key = with(leak(), json!({"description": "Exports skip the permission check."}));
    pull.server.submit(&format!("agent=b&commit={}", sha('1')), review([injection(), same_key]));
    pull.server.triage(&ids[2], "fixed");
    pull.server.triage(&ids[2], "open");
    pull.publish();
    for (id, why) in ids.iter().zip(["become graver", "gained a report", "has reopened"]) {
        assert_eq!(pull.server.status(id), "open");
        pull.assert_last_reply(id, why);
    }
    assert!(pull.replies(&ids[0])[1].contains("**[critical | security]**"));
    assert!(pull.replies(&ids[1])[1].contains("Exports skip the permission check."));

    pull.reply(&ids[0], "maintainer", "/dismiss wont-fix Even so.");
    pull.publish();
    assert_eq!(pull.server.status(&ids[0]), "dismissed");
}

fn a_dismissal_waits_for_a_token_that_may(database: Database) {
    let mut pull = Pull::open(&database);
    let id = &pull.push('1', review([injection()]))[0];
    let anonymous = pull.server.clone();
    pull.server = anonymous.bearing(&database.token("--name review --role submit"));
    pull.publish();
    pull.reply(id, "maintainer", "/dismiss deferred After the release.");
    pull.publish().expect(0, "for a token that may record it");
    assert_eq!(pull.status(), "failure");
    pull.server = anonymous.bearing(&database.token("--name replies --role triage"));
    pull.publish();
    assert_eq!(pull.status(), "success");
}

#[test]
fn a_thread_shows_another_problem_before_that_can_be_dismissed() {
    let pull = Pull::open(&Database::sqlite());
    let id = &pull.push('1', review([injection()]))[0];
    pull.publish();
    pull.push('2', review([injection_reworded()]));
    pull.publish();
    assert!(pull.replies(id).is_empty());

    // Another finding is merged in, and the thread's own report is then split off.
    let refund = finding("high", "security", "src/stock.py", 9, "Refunds skip authorization.");
    let other = pull.server.report(&format!("agent=b&commit={}", sha('2')), review([refund]));
    let own = rows(&pull.server.finding(id)["occurrences"], "id");
    pull.server.call("POST", &format!("/findings/{other}/merge"), json!({"into": id})).json(200);
    pull.server
        .call("POST", &format!("/findings/{id}/split"), json!({"occurrences": own}))
        .json(201);
    pull.reply(id, "maintainer", "/dismiss false-positive The code is a constant.");
    pull.publish();
    assert_eq!(pull.server.status(id), "open");
    assert!(pull.replies(id)[1].contains("Refunds skip authorization."));
}

#[test]
fn a_command_is_read_as_people_write_it() {
    let cases = [
        ("/dismiss false-positive It is checked.", "false_positive false It is checked."),
        (" /Dismiss False Positive: It is\r\nchecked.\r\n", "false_positive false It is\nchecked."),
        ("/dismiss won't fix - Too rare", "wont_fix false Too rare"),
        ("/dismiss wont_fix --remember Too rare", "wont_fix true Too rare"),
        ("/dismiss wontfix Too rare. remember", "wont_fix true Too rare."),
        ("/dismiss deferred remember to fix it", "deferred false remember to fix it"),
        (
            "/dismiss deferred Safe, as far as I remember",
            "deferred false Safe, as far as I remember",
        ),
        ("/dismiss deferred Remember it is a test", "deferred false Remember it is a test"),
        ("/dismiss deferred Once, dont remember", "deferred false Once, dont remember"),
        ("/dismiss deferred I don't really remember", "deferred false I don't really remember"),
        ("/dismiss deferred", "null false /dismiss deferred"),
        ("/dismiss deferred remember", "null false /dismiss deferred remember"),
        ("/dismiss nonsense Because", "null false /dismiss nonsense Because"),
        ("> /dismiss deferred Later", "null false > /dismiss deferred Later"),
        ("Do not\n/dismiss deferred it", "null false Do not\n/dismiss deferred it"),
    ];
    let pull = Pull::open(&Database::sqlite());
    // With a person's token, that person's own replies have no marker, and are heard too.
    pull.github.state().owner_of_token = Some("the-owner");
    let in_the_diff = |number| with(distinct(number), json!({"file": "src/stock.py"}));
    let ids = pull.push('1', review((0..cases.len()).map(in_the_diff)));
    pull.publish();
    for (id, (reply, _)) in ids.iter().zip(cases) {
        pull.reply(id, "the-owner", reply);
    }
    pull.publish();
    for (id, (_, expected)) in ids.iter().zip(cases) {
        assert_eq!(row(&pull.server.finding(id), "reason remembered history/2/comment"), expected);
    }
    pull.assert_last_reply(&ids[10], "and say why");
}

#[test]
fn a_reply_after_the_merge_is_recorded_after_it() {
    let pull = Pull::open(&Database::sqlite());
    let ids = pull.push('1', review([injection(), leak()]));
    pull.publish();
    pull.reply(&ids[0], "maintainer", "/dismiss wont-fix Afterwards.");
    pull.reply(&ids[1], "maintainer", "/dismiss wont-fix In time.");
    let mut github = pull.github.state();
    let merged_at = "2026-01-02T00:00:00Z";
    github.inline.last_mut().unwrap()["created_at"] = json!("2026-01-01T00:00:00Z");
    github.pull = with(
        github.pull.clone(),
        json!({"state": "closed", "merged": true, "merged_at": merged_at}),
    );
    drop(github);
    pull.publish();
    let events = pull.server.get("/events?type=finding.dismissed,review.updated");
    assert_eq!(rows(&events["items"], "comment"), ["null", "In time.", "null", "Afterwards."]);
    assert_eq!(pull.status(), "failure");
}
