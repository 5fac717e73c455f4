//! The flags that name a review, and what is assumed where they are left out.

use anyhow::{Context, Result};
use clap::Args;
use uuid::Uuid;

use super::surroundings::{Surroundings, WorkingCode};
use super::terminal;
use crate::client::short_id::{self, Scope};
use crate::client::{self, Client};
use crate::model::{Limits, names};
use crate::view::ReviewView;

const NOWHERE: &str = "this is neither a git checkout nor a CI job";

// A doc comment here would show in `--help`.
#[derive(Args)]
pub struct ProjectArgs {
    /// The repository, such as shop or acme/shop [default: from CI or git]
    #[arg(long, value_parser = names::in_address)]
    pub project: Option<String>,
}

#[derive(Args)]
pub struct ReviewArgs {
    #[command(flatten)]
    pub project: ProjectArgs,
    /// The change under review, such as 38 or a branch [default: from CI or git]
    #[arg(long, value_parser = names::in_address)]
    pub review: Option<String>,
}

pub struct Target {
    pub project: String,
    pub review: String,
    /// `None` where both flags were given, as then nothing is assumed.
    surroundings: Option<Surroundings>,
}

impl ProjectArgs {
    pub fn resolve(&self) -> Result<String> {
        if let Some(project) = &self.project {
            return Ok(project.clone());
        }
        let found =
            Surroundings::find()?.with_context(|| format!("give --project, as {NOWHERE}"))?;
        say_assumed(&[format!("project {}", found.project)], &found);
        Ok(found.project)
    }
}

impl ReviewArgs {
    pub fn resolve(&self) -> Result<Target> {
        let (target, assumed) = self.assume()?;
        target.say_assumed(&assumed);
        Ok(target)
    }

    /// Also gives the commit to work on, which is the `given` one if there is one.
    pub async fn resolve_with_commit(
        &self,
        client: &Client,
        given: Option<&str>,
    ) -> Result<(Target, Option<String>)> {
        let (target, mut assumed) = self.assume()?;
        let mut commit = given.map(str::to_owned);
        if let (None, Some(surroundings)) = (given, &target.surroundings) {
            let name = target.name_of(client, &surroundings.code()?).await?;
            assumed.push(describe_commit(&name));
            commit = Some(name);
        }
        target.say_assumed(&assumed);
        Ok((target, commit))
    }

    /// A short id is looked for in the review at hand first, and then as far as the flags allow.
    pub async fn find_finding(&self, client: &Client, id: &str) -> Result<Uuid> {
        let mut scopes = Vec::new();
        if self.review.is_none()
            && let Ok((target, _)) = self.assume()
        {
            scopes.push(Scope { project: Some(target.project), review: Some(target.review) });
        }
        scopes.push(Scope { project: self.project.project.clone(), review: self.review.clone() });
        short_id::find(client, id, &scopes).await
    }

    fn assume(&self) -> Result<(Target, Vec<String>)> {
        if let (Some(project), Some(review)) = (self.project.project.clone(), self.review.clone()) {
            return Ok((Target { project, review, surroundings: None }, Vec::new()));
        }
        let found = Surroundings::find()?
            .with_context(|| format!("give --project and --review, as {NOWHERE}"))?;
        let mut assumed = Vec::new();
        let mut choose = |kind: &str, given: &Option<String>, known: Option<&String>| {
            if let Some(given) = given {
                return anyhow::Ok(given.clone());
            }
            let known = known
                .with_context(|| format!("give --{kind}, as {} names no branch", found.source))?;
            assumed.push(format!("{kind} {known}"));
            names::in_address(known).map_err(anyhow::Error::msg)
        };
        let project = choose("project", &self.project.project, Some(&found.project))?;
        let review = choose("review", &self.review, found.review.as_ref())?;
        Ok((Target { project, review, surroundings: Some(found) }, assumed))
    }
}

impl Target {
    pub fn path(&self) -> String {
        client::review_path(&self.project, &self.review)
    }

    pub fn assumed_root(&self) -> Option<String> {
        self.surroundings.as_ref()?.root.clone()
    }

    /// To commit or reword code that has been reviewed does not change it, so it keeps the name
    /// that it had. Under a new one, a re-run's silence would pass for a fix.
    pub async fn name_of(&self, client: &Client, code: &WorkingCode) -> Result<String> {
        const MAX_TREES_COMPARED: usize = 20;

        let review: Option<ReviewView> = client.get(&self.path(), &[]).await?;
        let rounds = review.map(|review| review.rounds).unwrap_or_default();
        for (age, commit) in rounds.into_iter().rev().filter_map(|it| it.commit).enumerate() {
            if names::same_commit(&commit, &code.commit) {
                break;
            }
            if code.was_uncommitted_as(&commit)
                || (age < MAX_TREES_COMPARED && code.has_tree_of(&commit))
            {
                return Ok(commit);
            }
        }
        Ok(code.commit.clone())
    }

    /// Whether something was left out, so that the command fills in what it can.
    pub fn is_assumed(&self) -> bool {
        self.surroundings.is_some()
    }

    fn say_assumed(&self, assumed: &[String]) {
        if let Some(surroundings) = &self.surroundings {
            say_assumed(assumed, surroundings);
        }
    }
}

pub fn describe_commit(name: &str) -> String {
    const SHORT_DIGITS: usize = 12;
    if name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        format!("commit {}", &name[..name.len().min(SHORT_DIGITS)])
    } else {
        format!("code {name}")
    }
}

fn say_assumed(assumed: &[String], surroundings: &Surroundings) {
    terminal::note(&format!("Assuming {}, from {}.", assumed.join(", "), surroundings.source));
}

pub fn parse_agent(name: &str) -> Result<String, String> {
    names::agent(name, &Limits::DEFAULT)
}
