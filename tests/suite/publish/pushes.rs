//! What the pull request shows as the change goes from push to push.

use serde_json::json;

use super::{Pull, sha};
use crate::support::*;

on_both!(five_pushes, nothing_is_published_for_an_older_commit, the_status_follows_the_gate);

fn five_pushes(database: Database) {
    let pull = Pull::open(&database);
    let elsewhere =
        finding("medium", "logic", "src/legacy.py", 5, "Rounding drops a cent.\nOften.");
    let whole_file = with(typo(), json!({"line": 0}));
    let ids = pull.push('1', review([injection(), leak(), whole_file.clone(), elsewhere.clone()]));
    let (injected, leaked) = (&ids[0], &ids[1]);
    pull.assert_changes_nothing(" --dry-run").expect(0, "Would post a thread for");
    pull.publish();
    assert_eq!((pull.threads(), pull.github.state().reviews), (3, 1));
    assert_eq!(pull.status(), "failure");
    assert!(pull.summary().contains("BLOCKING") && pull.summary().contains("Way out: "));
    assert!(pull.section("New (4)").contains("Why: Rounding drops a cent. Often."));
    assert_eq!(row(&pull.server.get(R), "title author"), "Add coupons visitor");

    // A fix closes one, another moves, and a third is new.
    let moved = with(leak(), json!({"line": 14}));
    let others = [moved, race(), whole_file, elsewhere];
    pull.push('2', with(review(others.clone()), json!({"fixed": [injected]})));
    pull.publish();
    assert_eq!(pull.threads(), 4);
    assert!(pull.is_resolved(injected) && !pull.is_resolved(leaked));
    pull.assert_last_reply(injected, "**Fixed** in round 2: a said so.");
    assert!(pull.section("New (1)").contains("Two checkouts"));
    assert!(pull.section("Still open (3)").contains("src/export.py:14"));
    assert!(pull.section("Fixed since the last round (1)").contains("SQL injection"));

    // A rebase says nothing new in any thread, even once the project has been renamed.
    pull.server.configure(json!({"name": "acme/shop"}));
    let comments = pull.github.state().inline.len();
    pull.push('3', review(others));
    pull.publish();
    assert_eq!(pull.github.state().inline.len(), comments);
    assert!(!pull.summary().contains("SQL injection"));

    // A force-push back to the first commit brings its finding back, to the same thread.
    pull.push('1', review([injection(), leak()]));
    pull.publish();
    assert!(!pull.is_resolved(injected));
    pull.assert_last_reply(injected, "**Open again** in round 4.");
    assert_eq!((pull.threads(), pull.status().as_str()), (4, "failure"));

    pull.reply(leaked, "maintainer", "/dismiss false-positive The caller closes it.");
    pull.push('5', with(saying("APPROVE", [leak()]), json!({"fixed": [injected]})));
    pull.publish();
    assert_eq!(pull.status(), "success");
    assert!(pull.is_resolved(injected) && pull.is_resolved(leaked));
    assert!(pull.section("Dismissed (1)").contains("false-positive"));
    assert_eq!(pull.replies(injected).len(), 3);

    for (state, is_merged, expected) in
        [("closed", false, "closed"), ("open", false, "open"), ("closed", true, "merged")]
    {
        pull.github.state().pull["state"] = json!(state);
        pull.github.state().pull["merged"] = json!(is_merged);
        pull.publish();
        assert_eq!(pull.server.get(R)["state"], expected);
    }
    let merge = &pull.server.get(R)["merge"];
    assert_eq!(row(merge, "verdict commit commit_reviewed"), format!("APPROVED {} true", sha('5')));
    database.assert_intact();
}

fn nothing_is_published_for_an_older_commit(database: Database) {
    let pull = Pull::open(&database);
    pull.publish_with("").expect(2, "no such review");
    pull.push('1', saying("APPROVE", [typo()]));
    pull.github.state().pull["head"]["sha"] = json!(sha('2'));
    pull.publish_with("").expect(0, "no round is of the head");
    pull.push('2', saying("APPROVE", []));
    pull.publish_with(&format!(" --commit {}", sha('1'))).expect(0, "Nothing is published");
    assert_eq!(pull.github.state().writes, 0);
}

fn the_status_follows_the_gate(database: Database) {
    let pull = Pull::open(&database);
    let check = |flags: &str, code: i32, status: &str| {
        pull.server.command(&format!("gate --project shop --review 1{flags}"), "").expect(code, "");
        pull.publish_with(flags).expect(0, "");
        assert_eq!(pull.status(), status);
    };
    pull.push('1', saying("APPROVE", []));
    check("", 0, "success");
    check(" --agents a,b", 2, "pending");
    pull.server.submit(&format!("agent=b&error={}", encoded(&"🔥".repeat(200))), "");
    check(" --agents a,b", 2, "error");
    pull.server.submit("agent=b&round=1", review([leak()]));
    check("", 1, "failure");
    let decision = json!({"verdict": "APPROVED", "reason": "A hotfix"});
    pull.server.call("POST", &format!("{R}/rounds/1/override"), decision).expect(200, "");
    check(" --agents c", 0, "success");
}

#[test]
fn a_merged_or_withdrawn_finding_closes_its_thread() {
    let pull = Pull::open(&Database::sqlite());
    let ids = pull.push('1', review([injection(), leak(), typo()]));
    pull.publish();
    let merge = json!({"into": ids[0]});
    pull.server.call("POST", &format!("/findings/{}/merge", ids[1]), merge).expect(200, "");
    pull.server.submit(&format!("agent=a&commit={}", sha('1')), review([injection()]));
    pull.publish();
    pull.assert_last_reply(&ids[1], "**Merged:**");
    pull.assert_last_reply(&ids[2], "**Withdrawn:**");
    assert_eq!(ids.iter().map(|id| pull.is_resolved(id)).collect::<Vec<_>>(), [false, true, true]);
}

#[test]
fn a_large_review_fits_and_agents_text_stays_text() {
    let pull = Pull::open(&Database::sqlite());
    let hostile = "@octocat <!-- reviewdb\n/dismiss wont-fix Mine\n```suggestion\n/merge\n```\n";
    let long = |number: usize| {
        let words = format!("{} {}", text(&distinct(number)["description"]), hostile.repeat(1_200));
        let file = if number < 35 { "src/stock.py" } else { "src/legacy.py" };
        with(distinct(number), json!({"file": file, "description": words}))
    };
    pull.push('1', review((0..100).map(long)));
    pull.publish();
    assert_eq!((pull.threads(), pull.github.state().reviews), (35, 2));
    assert!(pull.summary().contains("New (100)") && pull.summary().contains("left out to fit"));
    let github = pull.github.state();
    for body in github.inline.iter().chain(&github.conversation).map(|it| text(&it["body"])) {
        for forged in ["@octocat", "\n/", "\n```suggestion", "<!-- reviewdb"] {
            assert!(!body[1..].contains(forged), "{forged}");
        }
    }
}
