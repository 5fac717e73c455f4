//! What a CI job or a git checkout says about the change at hand.

mod ci;
mod git;

use std::path::Path;

use anyhow::{Result, bail};

pub use self::git::{Checkout, WorkingCode};

pub struct Surroundings {
    /// What to call it in a message.
    pub source: &'static str,
    pub project: String,
    /// `None` on a detached head.
    pub review: Option<String>,
    pub root: Option<String>,
    code: CodeSource,
}

enum CodeSource {
    /// A job builds in its checkout, so the commit that it names is taken at its word.
    Commit(String),
    Checkout(Checkout),
    Unknown,
}

impl Surroundings {
    /// `None` outside both.
    pub fn find() -> Result<Option<Self>> {
        if let Some(job) = ci::github_actions()?.or_else(ci::gitlab_ci) {
            return Ok(Some(job));
        }
        let Some(checkout) = Checkout::find() else { return Ok(None) };
        Ok(Some(Self {
            source: "the git checkout",
            project: checkout.project(),
            review: checkout.branch(),
            root: Some(checkout.root.display().to_string()),
            code: CodeSource::Checkout(checkout),
        }))
    }

    pub fn code(&self) -> Result<WorkingCode> {
        match &self.code {
            CodeSource::Commit(commit) => Ok(WorkingCode::of_commit(commit)),
            CodeSource::Checkout(checkout) => checkout.working_code(),
            CodeSource::Unknown => bail!("give --commit, as this job's event does not name one"),
        }
    }
}

/// Spells a path from the repository's top, where it names something below the current folder.
pub fn from_top(path: &str) -> String {
    let within_checkout = || {
        let whole = Path::new(path).canonicalize().ok()?;
        let root = Checkout::find()?.root.canonicalize().ok()?;
        let relative = whole.strip_prefix(root).ok()?.to_str()?.to_owned();
        Some(if whole.is_dir() && !relative.is_empty() { relative + "/" } else { relative })
    };
    within_checkout().unwrap_or_else(|| path.to_owned())
}
