//! `reviewdb publish`, against a stand-in for GitHub.

mod faults;
mod pushes;
mod replies;
mod stand_in;
mod workflows;

use std::process::Command;

use serde_json::{Value, json};

use self::stand_in::{GitHub, TOKEN};
use crate::support::*;

/// The usual review, and its pull request.
struct Pull {
    server: Server,
    github: Loopback<GitHub>,
}

fn sha(digit: char) -> String {
    digit.to_string().repeat(40)
}

impl Pull {
    fn open(database: &Database) -> Self {
        let pull = json!({
            "state": "open",
            "merged": false,
            "head": {"sha": sha('0')},
            "title": "Add coupons",
            "html_url": "https://github.example/acme/shop/pull/1",
            "user": {"login": "visitor"},
        });
        let files = vec!["README.md", "src/export.py", "src/orders.py", "src/stock.py"];
        let github = Loopback::start(GitHub { pull, files, ..GitHub::default() }, GitHub::answer);
        Self { server: database.serve(), github }
    }

    /// Moves the head, and has the agent `a` review it. Gives the findings' ids.
    fn push(&self, digit: char, document: Value) -> Vec<String> {
        self.github.state().pull["head"]["sha"] = json!(sha(digit));
        let head = json!({"commit": sha(digit)});
        assert!(self.server.call("POST", &format!("{R}/rounds"), head).status < 300);
        let path = format!("{R}/results?agent=a&commit={}", sha(digit));
        finding_ids(&self.server.call("POST", &path, document).json(201))
    }

    fn command(&self, flags: &str) -> Command {
        let mut command = self.server.client(&format!("publish --project shop --review 1{flags}"));
        command
            .env("GITHUB_API_URL", format!("{}/api/v3", self.github.url))
            .env("GITHUB_REPOSITORY", "acme/shop")
            .env("GITHUB_TOKEN", TOKEN);
        command
    }

    fn publish_with(&self, flags: &str) -> Ran {
        run(&mut self.command(flags), "")
    }

    /// Publishes, and checks that a second run finds nothing to do on either side.
    #[track_caller]
    fn publish(&self) -> Ran {
        let ran = self.publish_with("").expect(0, "");
        self.assert_changes_nothing("");
        ran
    }

    #[track_caller]
    fn assert_changes_nothing(&self, flags: &str) -> Ran {
        let writes = || (self.github.state().writes, self.server.database.rows());
        let before = writes();
        let ran = self.publish_with(flags).expect(0, "");
        assert_eq!(writes(), before, "{ran:#?}");
        ran
    }

    /// The state of the head's latest status.
    fn status(&self) -> String {
        let github = self.github.state();
        let latest = github.statuses.iter().rfind(|it| it["sha"] == github.pull["head"]["sha"]);
        latest.map_or("none".into(), |status| text(&status["state"]))
    }

    #[track_caller]
    fn summary(&self) -> String {
        let github = self.github.state();
        let own: Vec<_> =
            github.conversation.iter().filter(|it| it["user"]["login"] != "visitor").collect();
        assert_eq!(own.len(), 1);
        text(&own[0]["body"])
    }

    /// What the summary lists below a heading.
    #[track_caller]
    fn section(&self, heading: &str) -> String {
        let summary = self.summary();
        let section = summary.split("### ").find(|section| section.starts_with(heading));
        section.unwrap_or_default().to_owned()
    }

    fn threads(&self) -> usize {
        self.github.state().first_comments().len()
    }

    /// The id of the first comment of a finding's thread.
    #[track_caller]
    fn thread(&self, finding: &str) -> u64 {
        let github = self.github.state();
        let is_own =
            |it: &&Value| text(&it["body"]).contains(finding) && it["user"]["login"] != "visitor";
        let threads: Vec<_> = github.first_comments().into_iter().filter(is_own).collect();
        assert_eq!(threads.len(), 1);
        threads[0]["id"].as_u64().unwrap()
    }

    fn is_resolved(&self, finding: &str) -> bool {
        let thread = self.thread(finding);
        self.github.state().resolved.contains_key(&thread)
    }

    fn reply(&self, finding: &str, author: &str, body: &str) {
        let thread = self.thread(finding);
        self.github.state().reply(thread, author, body);
    }

    fn replies(&self, finding: &str) -> Vec<String> {
        let thread = self.thread(finding);
        let github = self.github.state();
        let replies = github.inline.iter().filter(|it| it["in_reply_to_id"] == thread);
        replies.map(|reply| text(&reply["body"])).collect()
    }

    #[track_caller]
    fn assert_last_reply(&self, finding: &str, words: &str) {
        let replies = self.replies(finding);
        assert!(replies.last().is_some_and(|last| last.contains(words)), "{replies:#?}");
    }
}
