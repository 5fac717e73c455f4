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
    let pull_request = &event["pull_request"];
    // For a pull request, `GITHUB_SHA` is a merge that GitHub made, or else the base's head.
    let head = pull_request["head"]["sha"].as_str().map(str::to_owned);
    let Some(commit) = head.or_else(|| variable("GITHUB_SHA")) else { return Ok(None) };
    let in_ref = || {
        let name = variable("GITHUB_REF")?;
        Some(name.strip_prefix("refs/pull/")?.split('/').next()?.to_owned())
    };
    let number = pull_request["number"].as_u64().map(|number| number.to_string()).or_else(in_ref);
    // A comment's job runs on the default branch, whose verdict is not the pull request's.
    let branch = variable("GITHUB_REF_NAME").filter(|_| event["issue"].is_null());
    Ok(Some(Surroundings {
        source: "GitHub Actions",
        project,
        review: number.or(branch),
        root: variable("GITHUB_WORKSPACE"),
        code: CodeSource::Commit(commit),
    }))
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
