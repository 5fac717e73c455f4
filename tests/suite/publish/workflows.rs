//! The commands of the example workflows, run as a runner would run them.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};

use super::Pull;
use super::stand_in::TOKEN;
use crate::support::*;

/// Runs each step's script, whatever came of those before, and gives their exit codes.
fn run_workflow(pull: &Pull, file: &str, token: &str) -> Vec<i32> {
    let yaml = std::fs::read_to_string(format!("{ROOT}/examples/{file}")).unwrap();
    let workflow: Value = yaml_serde::from_str(&yaml).unwrap();
    let job = workflow["jobs"].as_object().unwrap().values().next().unwrap();
    let scratch = pull.server.database.folder();
    let programs = Path::new(BINARY).parent().unwrap();
    let path =
        format!("{}:{}:{}", programs.display(), scratch.display(), std::env::var("PATH").unwrap());
    let mut codes = Vec::new();
    for script in items(&job["steps"]).iter().filter_map(|step| step["run"].as_str()) {
        let mut shell = program("bash");
        shell
            .args(["-ec", script])
            .current_dir(scratch.join("checkout"))
            .env("PATH", &path)
            .env("RUNNER_TEMP", scratch)
            .env("REVIEWDB_URL", &pull.server.url)
            .env("REVIEWDB_TOKEN", token)
            .env("GITHUB_API_URL", format!("{}/api/v3", pull.github.url))
            .env("GITHUB_TOKEN", TOKEN)
            .env("GITHUB_REPOSITORY", "acme/shop")
            .env("GITHUB_BASE_REF", "main")
            .env("GITHUB_EVENT_PATH", scratch.join("event.json"));
        codes.push(run(&mut shell, "").code);
    }
    codes
}

#[test]
fn the_example_workflows_review_a_push_and_record_a_dismissal() {
    let database = Database::sqlite();
    let pull = Pull::open(&database);
    let [submit, triage] =
        ["submit", "triage"].map(|it| database.token(&format!("--name {it} --role {it}")));
    let checkout = "git init -q checkout && cd checkout
        commit() { git -c user.name=Test -c user.email=test@example.com commit -q --allow-empty -m $1; }
        commit Base && git update-ref refs/remotes/origin/main HEAD
        echo x >README.md && git add . && commit Change && git rev-parse HEAD";
    let mut shell = program("bash");
    shell
        .args(["-ec", checkout])
        .current_dir(database.folder())
        .env("GIT_CONFIG_GLOBAL", "/dev/null");
    let head = json!({"sha": run(&mut shell, "").expect(0, "").out.trim()});
    let event = json!({"pull_request": {"number": 1, "head": head}});
    std::fs::write(database.file("event.json"), event.to_string()).unwrap();
    pull.github.state().pull["head"] = head;
    let install_agent = |last_line: &str| {
        let agent = database.file("review-agent");
        let output = review([injection()]);
        std::fs::write(&agent, format!("#!/bin/sh\necho '{output}'\n{last_line}\n")).unwrap();
        std::fs::set_permissions(agent, PermissionsExt::from_mode(0o755)).unwrap();
    };

    install_agent("[ $1 = correctness ]");
    assert_eq!(run_workflow(&pull, "github-workflow.yml", &submit), [0, 0, 0, 2]);
    assert!(pull.status() == "error" && pull.summary().contains("it exited with 1"));
    install_agent("[ -z \"$REVIEWDB_TOKEN\" ]");
    assert_eq!(run_workflow(&pull, "github-workflow.yml", &submit), [0, 0, 0, 1]);
    assert_eq!((pull.threads(), pull.status().as_str()), (1, "failure"));

    pull.reply("SQL injection", "maintainer", "/dismiss false-positive It is a constant.");
    assert_eq!(run_workflow(&pull, "github-replies.yml", &triage), [0]);
    assert_eq!(pull.status(), "success");
}
