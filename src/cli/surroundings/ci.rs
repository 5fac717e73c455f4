//! The variables of GitHub Actions and of GitLab CI.

use anyhow::{Context, Result};
use serde_json::Value;

use super::{CodeSource, Surroundings};

pub fn github_actions() -> Result<Option<Surroundings>> {
    let Some(project) = variable("GITHUB_REPOSITORY") else { return Ok(None) };
    let event = match variable("GITHUB_EVENT_PATH") {
        Some(path) => {
            read_event(&path).with_context(|| format!("cannot read the event in {path}"))?
        }
        None => Value::Null,
    };
    let (review, code) = if let Some(run) = event.get("workflow_run") {
        // Such a job, and that of a comment, runs on the default branch. So GitHub's variables name
        // that branch, whose verdict is not the pull request's.
        let number = match run["pull_requests"].as_array().map(Vec::as_slice) {
            Some([only]) => number_of(only),
            _ => None,
        };
        (number, run["head_sha"].as_str().map(str::to_owned))
    } else if let Some(issue) = event.get("issue") {
        (issue.get("pull_request").and(number_of(issue)), None)
    } else {
        let pull_request = &event["pull_request"];
        // For a pull request, `GITHUB_SHA` is a merge that GitHub made, or else the base's head.
        let head = pull_request["head"]["sha"].as_str().map(str::to_owned);
        let Some(commit) = head.or_else(|| variable("GITHUB_SHA")) else { return Ok(None) };
        let number = number_of(pull_request).or_else(number_in_ref);
        (number.or_else(|| variable("GITHUB_REF_NAME")), Some(commit))
    };
    Ok(Some(Surroundings {
        source: "GitHub Actions",
        project,
        review,
        root: variable("GITHUB_WORKSPACE"),
        code: code.map_or(CodeSource::Unknown, CodeSource::Commit),
    }))
}

fn number_of(pull_request: &Value) -> Option<String> {
    Some(pull_request["number"].as_u64()?.to_string())
}

fn number_in_ref() -> Option<String> {
    let name = variable("GITHUB_REF")?;
    Some(name.strip_prefix("refs/pull/")?.split('/').next()?.to_owned())
}

pub fn gitlab_ci() -> Option<Surroundings> {
    // In a pipeline of merged results, `CI_COMMIT_SHA` is a merge that GitLab made.
    let commit = variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA").or(variable("CI_COMMIT_SHA"))?;
    Some(Surroundings {
        source: "GitLab CI",
        // A fork's pipeline runs in the fork, and its merge request is the target project's.
        project: variable("CI_MERGE_REQUEST_PROJECT_PATH").or(variable("CI_PROJECT_PATH"))?,
        review: variable("CI_MERGE_REQUEST_IID").or(variable("CI_COMMIT_REF_NAME")),
        root: variable("CI_PROJECT_DIR"),
        code: CodeSource::Commit(commit),
    })
}

fn read_event(path: &str) -> Result<Value> {
    Ok(serde_json::from_slice(&std::fs::read(path)?)?)
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
