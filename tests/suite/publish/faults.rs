//! Publishing where GitHub refuses or fails, where it is killed, and where others meddle.

use std::process::Stdio;

use serde_json::json;

use super::Pull;
use super::stand_in::{BOT, Fault};
use crate::support::*;

on_both!(a_kill_after_any_write_doubles_nothing);

fn a_kill_after_any_write_doubles_nothing(database: Database) {
    let pull = Pull::open(&database);
    let publish_with_kills = || {
        pull.github.state().hangs_after_write = true;
        let mut kills = 0;
        loop {
            let mut child = pull.command("").stdout(Stdio::null()).spawn().unwrap();
            wait_until("a write, or the end", || {
                pull.github.state().is_hanging || child.try_wait().unwrap().is_some()
            });
            child.kill().unwrap();
            let has_succeeded = child.wait().unwrap().success();
            if !std::mem::take(&mut pull.github.state().is_hanging) {
                assert!(has_succeeded);
                return kills;
            }
            kills += 1;
            assert!(kills < 20);
        }
    };
    let ids = pull.push('1', review([injection(), leak()]));
    assert_eq!(publish_with_kills(), 3);
    pull.reply(&ids[0], "visitor", "/dismiss deferred Please.");
    pull.reply(&ids[1], "maintainer", "/dismiss deferred Later.");
    pull.push('2', with(review([leak()]), json!({"fixed": [ids[0]]})));
    assert_eq!(publish_with_kills(), 7);

    assert_eq!((pull.threads(), pull.status().as_str()), (2, "success"));
    assert_eq!((pull.replies(&ids[0]).len(), pull.replies(&ids[1]).len()), (3, 2));
    assert!(pull.is_resolved(&ids[0]) && pull.is_resolved(&ids[1]));
    assert!(pull.summary().contains("APPROVED"));
    let events = pull.server.get("/events?type=finding.dismissed,finding.commented");
    assert_eq!(items(&events["items"]).len(), 2);
}

#[test]
fn a_refused_line_goes_into_the_summary() {
    let pull = Pull::open(&Database::sqlite());
    pull.github.state().too_large.push("src/export.py");
    let refused = with(leak(), json!({"suggestion": "Close it."}));
    let beyond = with(race(), json!({"line": 2_500}));
    let across_the_end = with(injection(), json!({"line": 1_999, "end_line": 2_005}));
    pull.push('1', review([across_the_end, refused, beyond, typo()]));
    pull.publish().expect(0, "path diff too large");
    let ranges = rows(&json!(pull.github.state().inline), "path line");
    assert_eq!(ranges, ["src/orders.py 2000", "README.md 3"]);
    let listed = pull.section("New (4)");
    assert!(listed.contains("Suggestion: Close it.") && listed.contains("src/stock.py:2500"));
}

#[test]
fn limits_are_waited_out_and_lost_answers_double_nothing() {
    let pull = Pull::open(&Database::sqlite());
    let ids = pull.push('1', review([injection(), leak()]));
    pull.github.state().faults = vec![
        ("/files", Fault::PrimaryLimit),
        ("viewer", Fault::Graphql("RATE_LIMITED")),
        ("/reviews", Fault::SecondaryLimit),
        ("/reviews", Fault::LostAnswer),
        ("POST /api/v3/repos/acme/shop/issues", Fault::LostAnswer),
    ];
    let ran = pull.publish().expect(0, "trying again");
    assert_eq!(ran.err.matches("for GitHub's rate limit").count(), 3);
    assert!(pull.github.state().faults.is_empty());
    assert!(pull.threads() == ids.len() && pull.summary().contains("New (2)"));
}

#[test]
fn a_thread_that_cannot_be_resolved_gets_its_reply() {
    let pull = Pull::open(&Database::sqlite());
    let ids = pull.push('1', review([injection(), leak(), race(), typo()]));
    pull.publish();
    let hindrances = [
        (true, vec![]),
        (false, vec![("reviewThreads", Fault::Graphql("INTERNAL"))]),
        (false, vec![("mutation", Fault::Graphql("FORBIDDEN")); 3]),
    ];
    for (id, (may_not_resolve, faults)) in ids.iter().zip(hindrances) {
        pull.github.state().may_not_resolve = may_not_resolve;
        pull.github.state().faults = faults;
        pull.server.triage(id, "fixed");
        pull.publish_with("").expect(0, "");
        pull.assert_last_reply(id, "marked it fixed");
        assert!(pull.github.state().resolved.is_empty());
    }

    // A later run makes up for that, except where people have gone on talking.
    pull.reply(&ids[0], "visitor", "Is it, though?");
    pull.server.triage(&ids[3], "fixed");
    pull.publish();
    let resolved: Vec<_> = ids.iter().map(|id| pull.is_resolved(id)).collect();
    assert_eq!(resolved, [false, true, true, true]);
}

#[test]
fn one_missing_permission_stops_nothing_else() {
    let pull = Pull::open(&Database::sqlite());
    let id = &pull.push('1', review([injection()]))[0];
    pull.github.state().faults = vec![("/statuses/", Fault::NoPermission)];
    pull.publish_with("").expect(2, "cannot set the status: GitHub answered 403");
    assert!(pull.threads() == 1 && pull.summary().contains("BLOCKING"));

    pull.reply(id, "maintainer", "/dismiss deferred Later.");
    pull.github.state().faults = vec![("/permission", Fault::NoPermission)];
    pull.publish_with("").expect(2, "cannot record the replies");
    assert_eq!(pull.status(), "failure");
    pull.publish();
    assert_eq!(pull.status(), "success");

    run(pull.command("").env_remove("GITHUB_TOKEN"), "").expect(2, "set GITHUB_TOKEN");
    pull.publish_with(" --repository acme/..").expect(2, "give --repository");
    pull.publish_with(" --pull-request 2").expect(2, "cannot read acme/shop#2");
}

#[test]
fn a_marker_counts_only_in_our_own_comment() {
    let pull = Pull::open(&Database::sqlite());
    let id = &pull.push('1', review([injection()]))[0];
    pull.publish();
    let mut github = pull.github.state();
    let (thread, summary) = (github.inline.remove(0), text(&github.conversation.remove(0)["body"]));
    github.add_inline("visitor", thread.clone());
    let forged = github.last_id;
    github.reply(forged, "maintainer", "/dismiss wont-fix This is about something else.");
    github.say("visitor", &summary);
    drop(github);
    pull.publish();
    assert_eq!((pull.threads(), pull.server.status(id).as_str()), (2, "open"));
    assert_eq!(pull.github.state().conversation.len(), 2);

    // What two runs at once have doubled is taken away again.
    pull.github.state().add_inline(BOT, thread);
    pull.github.state().say(BOT, &summary);
    pull.publish();
    assert!(pull.threads() == 2 && pull.summary().contains("BLOCKING"));
}
