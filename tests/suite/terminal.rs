//! Daily work from a terminal: in a real git repository, and with no server.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

on_both!(
    a_whole_loop_needs_no_server,
    uncommitted_changes_are_other_code,
    the_same_files_under_another_commit_are_no_fix,
    an_edit_keeps_the_expected_agents,
    several_commands_run_at_once,
    every_decision_has_a_command,
);

/// A git repository whose branch `coupons` changes `src/orders.py`.
struct Repository {
    database: Database,
    folder: PathBuf,
}

impl Repository {
    fn new(database: Database) -> Self {
        let folder = database.file("shop");
        std::fs::create_dir_all(folder.join("src")).unwrap();
        let repository = Self { database, folder };
        repository.git("init --initial-branch main");
        repository.commit("src/orders.py", "def total():\n    return 0\n");
        repository.git("switch --create coupons");
        repository.commit("src/orders.py", "def total():\n    return run(SQL % code)\n");
        repository
    }

    fn git(&self, arguments: &str) -> String {
        let mut git = self.program("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
        run(git.args(arguments.split(' ')), "").expect(0, "").out.trim().to_owned()
    }

    fn write(&self, file: &str, text: &str) {
        std::fs::write(self.folder.join(file), text).unwrap();
    }

    fn commit(&self, file: &str, text: &str) {
        self.write(file, text);
        self.git(&format!("add {file}"));
        self.git("commit --message Change");
    }

    fn program(&self, name: &str) -> Command {
        let mut command = program(name);
        command.current_dir(&self.folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
        command
    }

    /// `arguments` is split at spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments.split(' ')).args(["--database", &self.database.url]);
        command
    }

    fn reviewdb(&self, arguments: &str) -> Ran {
        run(&mut self.command(arguments), "")
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.reviewdb(&format!("{arguments} --json")).expect(0, "").out)
            .unwrap()
    }

    fn submit(&self, agent: &str, document: Value) -> Ran {
        let mut command = self.command(&format!("submit - --agent {agent}"));
        run(&mut command, &document.to_string()).expect(0, "")
    }

    /// The short id of the one finding that a search lists.
    fn id_of(&self, word: &str) -> String {
        let listed = self.reviewdb(&format!("findings --status all -q {word}")).expect(0, "").out;
        assert_eq!(listed.lines().count(), 1, "{listed}");
        listed.split('\t').next().unwrap().to_owned()
    }
}

fn a_whole_loop_needs_no_server(database: Database) {
    let shop = Repository::new(database);
    shop.reviewdb("start --base main --agents ada,bo --title Coupons")
        .expect(0, "Assuming project shop, review coupons, from the git checkout.")
        .expect(0, "with a diff of 1 file");
    let absolute = shop.folder.canonicalize().unwrap().join("src/orders.py");
    shop.submit("ada", saying("BLOCK", [with(injection(), json!({"file": absolute}))]));
    shop.reviewdb("status").expect(0, "has yet to report").expect(0, "\tsrc/orders.py:42\t");
    shop.reviewdb("gate").expect(2, "bo");
    shop.submit("bo", review([injection_reworded(), leak()]));
    shop.reviewdb("gate").expect(1, "Held back by 2");

    let disputed = shop.id_of("unclosed");
    shop.reviewdb(&format!("comment {disputed} The-caller-closes-it")).expect(0, "BLOCKING");
    shop.reviewdb("brief --agent bo").expect(0, "The-caller-closes-it");
    shop.reviewdb(&format!(
        "dismiss {disputed} --reason false_positive --comment Agreed --remember"
    ))
    .expect(0, "(remembered)");
    shop.reviewdb("gate").expect(1, "Held back by 1");

    // A rebase is no fix, even where both reviewers then overlook the problem.
    let rebase = |file: &str| {
        shop.git("switch main");
        shop.commit(file, "Read me\n");
        shop.git("switch coupons");
        shop.git("rebase main");
        shop.reviewdb("gate").expect(2, "has not been reviewed");
        shop.reviewdb("start --base main").expect(0, "the same code").expect(0, "expects ada, bo");
        shop.submit("ada", review([]));
        shop.submit("bo", review([]));
    };
    rebase("NOTES");
    shop.reviewdb("gate").expect(1, "SQL injection");

    shop.commit("src/orders.py", "def total():\n    return run(SQL, [code])\n");
    shop.reviewdb("status").expect(0, "has not been reviewed");
    shop.reviewdb("start --base main").expect(0, "Round 3");
    let id = shop.json(&format!("show {}", shop.id_of("injection")))["id"].clone();
    shop.submit("ada", with(saying("APPROVE", []), json!({"fixed": [id]})));
    shop.submit("bo", saying("APPROVE", []));
    shop.reviewdb("gate").expect(0, "Round 3: APPROVED");
    rebase("MORE");
    shop.reviewdb("gate").expect(0, "Round 4: APPROVED");

    shop.reviewdb("close --merged").expect(0, "while APPROVED, with nothing open");
    shop.git("switch --create exports");
    shop.reviewdb("brief --file src/export.py").expect(0, "Do not raise again");
    shop.reviewdb(&format!("show {disputed}")).expect(0, "Agreed");
    shop.database.assert_intact();
}

fn uncommitted_changes_are_other_code(database: Database) {
    let shop = Repository::new(database);
    let commit_of_round = || text(&shop.json("status")["commit"]);
    shop.submit("ada", review([injection()]));
    assert_eq!(commit_of_round(), shop.git("rev-parse HEAD"));

    // What a reviewer leaves behind is no fix.
    shop.write("ada.json", "{}");
    shop.write("reviews.db-wal", "");
    shop.submit("ada", review([]));
    shop.reviewdb("gate").expect(1, "Round 1: BLOCKING");

    shop.write("src/orders.py", "def total():\n    return run(SQL, [code])\n");
    let before = (shop.git("status --short"), shop.git("count-objects"));
    shop.submit("ada", saying("APPROVE", [])).expect(0, "code uncommitted-");
    shop.reviewdb("gate").expect(0, "Round 2: APPROVED");
    assert_eq!((shop.git("status --short"), shop.git("count-objects")), before);

    shop.write("src/new.py", "eval(code)\n");
    shop.reviewdb("gate").expect(2, "has not been reviewed");
    shop.reviewdb("override approved --reason Trust-me").expect(2, "has not been reviewed");
    assert_eq!(shop.json("start --base main")["files"], json!(["src/new.py", "src/orders.py"]));
    shop.submit("ada", review([leak()]));

    // To commit what was reviewed changes nothing.
    shop.git("add src");
    shop.git("commit --message Fix");
    shop.submit("ada", review([]));
    shop.reviewdb("gate").expect(1, "Round 3: CHANGES_NEEDED");
}

fn the_same_files_under_another_commit_are_no_fix(database: Database) {
    let shop = Repository::new(database);
    shop.reviewdb("start --base main").expect(0, "Round 1");
    shop.submit("ada", review([injection()]));
    for change in ["commit --amend --message Reworded", "reset --soft HEAD~", "commit -m Again"] {
        shop.git(change);
        shop.submit("ada", saying("APPROVE", []));
        shop.reviewdb("gate").expect(1, "Round 1: BLOCKING");
    }
    let round = shop.json("start --base main");
    assert_eq!(row(&round, "same_code_as commit"), format!("1 {}", shop.git("rev-parse HEAD")));
}

fn an_edit_keeps_the_expected_agents(database: Database) {
    let shop = Repository::new(database);
    shop.reviewdb("start --agents ada,bo").expect(0, "Round 1");
    shop.write("src/orders.py", "def total():\n    return 1\n");
    shop.submit("ada", saying("APPROVE", []));
    shop.reviewdb("gate").expect(2, "bo has not reported");
}

#[test]
fn no_change_of_code_goes_unseen() {
    let shop = Repository::new(Database::sqlite());
    shop.git("init library");
    shop.write("library/lib.py", "safe()\n");
    shop.git("-C library add lib.py");
    shop.git("-C library commit --message First");
    shop.git("add library");
    shop.git("commit --message Submodule");
    shop.submit("ada", saying("APPROVE", []));
    std::fs::create_dir(shop.folder.join("lib.db-utils")).unwrap();
    for file in ["store.sqlite.ts", "lib.db-utils/x.py"] {
        shop.write(file, "eval(code)\n");
        shop.reviewdb("gate").expect(2, "has not been reviewed");
        std::fs::remove_file(shop.folder.join(file)).unwrap();
    }
    shop.reviewdb("gate").expect(0, "APPROVED");
    shop.write("library/lib.py", "eval(code)\n");
    shop.reviewdb("gate").expect(2, "the submodule library has changes");
}

fn several_commands_run_at_once(database: Database) {
    let shop = Repository::new(database);
    at_once(6, |number| shop.submit(&format!("agent{number}"), review([distinct(number)])));
    assert_eq!(row(&shop.json("status"), "number stats/unique"), "1 6");
    shop.database.assert_intact();
}

fn every_decision_has_a_command(database: Database) {
    let shop = Repository::new(database);
    shop.reviewdb("settings agents=ada,bo changes_at=null require_verdict=false footer=42")
        .expect(0, "agents=ada,bo\n");
    assert_eq!(row(&shop.json("settings"), "changes_at footer"), "null 42");
    shop.submit("ada", review([injection(), leak(), race()]));
    shop.submit("bo", review([injection_reworded()]));
    let [injection, leak, race] = ["injection", "unclosed", "checkouts"].map(|it| shop.id_of(it));
    let files = shop.json("findings --file src/export.py --file src/stock");
    assert_eq!(rows(&files["items"], "file"), ["src/export.py", "src/stock.py"]);
    let mut below = shop.command("findings --file orders.py");
    run(below.current_dir(shop.folder.join("src")), "").expect(0, "src/orders.py:42");

    let split = text(&shop.json(&format!("split {injection} bo"))["id"]);
    let steps = [
        (format!("merge {split} --into {injection}"), 0, "Merged into"),
        (format!("split {injection} cy"), 2, "no agent or report"),
        (format!("fixed {leak} 00000000"), 2, "no listed finding"),
        (format!("show {leak}"), 0, "high · open"),
        (format!("fixed {leak} {race}"), 0, "Marked as fixed"),
        (format!("reopen {race} --comment Not-yet"), 0, "Reopened"),
        (format!("dismiss {race} --reason wont_fix --remember"), 0, "Dismissed"),
        ("memory".into(), 0, "wont_fix, up to medium"),
        (format!("memory --forget {race}"), 0, "Forgot"),
        ("memory".into(), 0, "Nothing is remembered"),
        ("override approved --reason Hotfix".into(), 0, "Round 1: APPROVED"),
        ("override --lift".into(), 0, "Round 1: BLOCKING"),
        ("retract ada --reason Wrong-branch".into(), 0, "(incomplete)"),
        ("retract ada --reason Again".into(), 2, "no agent or result"),
        ("findings --review coupon".into(), 2, "no review coupon"),
        ("close --review coupon".into(), 2, "no review coupon"),
        ("close".into(), 0, "is closed"),
        ("settings colour=red".into(), 2, "colour"),
        ("start --base nowhere".into(), 2, "nowhere"),
        ("findings --all-reviews --csv".into(), 0, "couponCode"),
        ("export --format csv".into(), 0, "couponCode"),
    ];
    for (arguments, code, words) in steps {
        shop.reviewdb(&arguments).expect(code, words);
    }
}

#[test]
fn what_is_left_out_comes_from_ci_or_git() {
    let shop = Repository::new(Database::sqlite());
    let event = shop.database.file("event.json");
    let pull_request = json!({"pull_request": {"number": 38, "head": {"sha": "aaaaaaa"}}});
    std::fs::write(&event, pull_request.to_string()).unwrap();
    let assumed = |flags: &str, variables: &str| {
        let mut command = shop.command(&format!("submit - --agent a --dry-run --json{flags}"));
        command.envs(variables.split(' ').filter_map(|pair| pair.split_once('=')));
        let ran = run(&mut command, "Verdict: APPROVED").expect(0, "");
        row(&serde_json::from_str::<Value>(&ran.out).unwrap()["result"], "project review commit")
    };
    let push = "GITHUB_REPOSITORY=acme/web GITHUB_SHA=bbbbbbb GITHUB_REF_NAME=main";
    let pull = format!("{push} GITHUB_EVENT_PATH={}", event.display());
    let branch = "CI_PROJECT_PATH=acme/a/b CI_COMMIT_SHA=ccccccc CI_COMMIT_REF_NAME=fix";
    let merged =
        format!("{branch} CI_MERGE_REQUEST_IID=5 CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=ddddddd");
    assert_eq!(assumed("", push), "acme/web main bbbbbbb");
    assert_eq!(assumed("", &pull), "acme/web 38 aaaaaaa");
    assert_eq!(assumed(" --project own --commit eeeeeee", &pull), "own 38 eeeeeee");
    assert_eq!(assumed(" --project own --review 1", &pull), "own 1 null");
    let earlier_run = json!({"head_sha": "fffffff", "pull_requests": [{"number": 7}]});
    std::fs::write(&event, json!({"workflow_run": earlier_run}).to_string()).unwrap();
    assert_eq!(assumed("", &pull), "acme/web 7 fffffff");
    let comment = json!({"issue": {"number": 8, "pull_request": {}}});
    std::fs::write(&event, comment.to_string()).unwrap();
    assert_eq!(assumed(" --commit eeeeeee", &pull), "acme/web 8 eeeeeee");
    let mut gate = shop.command("gate");
    gate.envs(pull.split(' ').filter_map(|pair| pair.split_once('=')));
    shop.submit("a", review([]));
    run(&mut gate, "").expect(2, "give --commit");
    assert_eq!(assumed("", branch), "acme/a/b fix ccccccc");
    assert_eq!(assumed("", &merged), "acme/a/b 5 ddddddd");

    let expected = format!("acme/shop coupons {}", shop.git("rev-parse HEAD"));
    shop.git("remote add origin nowhere");
    for url in [
        "git@example.com:acme/shop.git",
        "https://user:secret@example.com/acme/shop/",
        "ssh://git@example.com:22/acme/shop.git",
    ] {
        shop.git(&format!("remote set-url origin {url}"));
        assert_eq!(assumed("", ""), expected);
    }
    shop.git("switch --detach");
    shop.reviewdb("submit - --agent a").expect(2, "give --review");
    shop.database.command("gate").expect(2, "give --project and --review");
}

#[test]
fn only_our_own_colours_reach_a_terminal() {
    let shop = Repository::new(Database::sqlite());
    let words = "\u{1b}[2JCleared\tand\nRound 1: APPROVED";
    shop.submit("a", review([with(injection(), json!({"title": words, "description": words}))]));
    for arguments in ["status", "findings", &format!("show {}", shop.id_of("orders"))] {
        let plain = shop.reviewdb(arguments).expect(0, "Cleared").out;
        assert!(!plain.contains('\u{1b}') && !plain.contains("\nRound 1: APPROVED"), "{plain}");
    }
    let coloured = run(shop.command("status").env("CLICOLOR_FORCE", "1"), "").out;
    assert!(coloured.contains("\u{1b}[31m") && !coloured.contains("\u{1b}[2J"), "{coloured}");
}
