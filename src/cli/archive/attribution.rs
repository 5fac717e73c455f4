//! Works out which review, round and agent a file of an archive belongs to.
//!
//! The path decides, as in `PR-38/ada_r2.json`. What the document says of itself fills the gaps.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::intake::Metadata;
use crate::model::{Limits, names};

/// These names say what a file is, and not who wrote it.
const GENERIC_NAMES: &[&str] = &[
    "review",
    "reviews",
    "result",
    "results",
    "findings",
    "output",
    "report",
    "code-review",
    "code_review",
];

pub struct Attribution {
    pub review: String,
    pub round: u32,
    pub agent: String,
}

impl Attribution {
    /// `relative_path` is the file's path below the archive's top folder.
    pub fn of(top_folder_name: &str, relative_path: &Path, metadata: &Metadata) -> Self {
        let top_folder = PathSegment::parse(top_folder_name);
        let mut folders = Vec::new();
        if let Some(parent) = relative_path.parent() {
            for folder in parent {
                folders.push(PathSegment::parse(&folder.to_string_lossy()));
            }
        }
        let stem = relative_path.file_stem().unwrap_or_default();
        let file = PathSegment::parse(&stem.to_string_lossy());

        // The round that is named nearest to the file wins.
        let folder_round = folders.iter().rev().find_map(|folder| folder.round);
        let path_round = file.round.or(folder_round).or(top_folder.round);
        let round = path_round.or(metadata.round).unwrap_or(1);
        let review = choose_review(&top_folder.name, &folders, metadata);
        let agent = choose_agent(&file.name.to_lowercase(), &review, metadata);
        Self { review, round, agent }
    }
}

/// The name of a folder or a file, apart from the round that it may end in.
struct PathSegment {
    name: String,
    round: Option<u32>,
}

impl PathSegment {
    /// Reads `ada`, `ada_r2`, `ada-round2`, or `round-2`, whose name is empty.
    fn parse(text: &str) -> Self {
        static NAME_AND_ROUND: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i)^(?:(?<name>.*?)[-_. ])?(?:r|round[-_ ]?)(?<round>[1-9][0-9]{0,3})$")
                .expect("a valid pattern")
        });
        let Some(captures) = NAME_AND_ROUND.captures(text) else {
            return Self { name: text.to_owned(), round: None };
        };
        let name = captures.name("name").map_or("", |name| name.as_str());
        Self { name: name.to_owned(), round: captures["round"].parse().ok() }
    }
}

/// The folders name the review. Without any, the document does, and else the top folder.
fn choose_review(top_folder: &str, folders: &[PathSegment], metadata: &Metadata) -> String {
    let mut parts = Vec::new();
    // A top folder such as `PR-38` is a review. A bare number could as well be a year.
    let top_review = review_name(top_folder);
    if names::is_number(&top_review) && !names::is_number(top_folder) {
        parts.push(top_review);
    }
    for folder in folders {
        if !folder.name.is_empty() {
            parts.push(review_name(&folder.name));
        }
    }
    if !parts.is_empty() {
        return parts.join("/");
    }
    review_name(metadata.review.as_deref().unwrap_or(top_folder))
}

/// A name that is not valid is kept as it is, for the server to refuse with its reason.
fn review_name(text: &str) -> String {
    names::review(text, &Limits::DEFAULT).unwrap_or_else(|_| text.to_owned())
}

/// The file's name is the agent's, unless the document has a better one.
fn choose_agent(file_name: &str, review: &str, metadata: &Metadata) -> String {
    if let Some(stated) = &metadata.agent
        && let Ok(agent) = names::agent(stated, &Limits::DEFAULT)
        && (names_no_agent(file_name, review) || is_agent_with_generic_word(file_name, &agent))
    {
        return agent;
    }
    names::agent(file_name, &Limits::DEFAULT).unwrap_or_else(|_| "unknown".into())
}

/// Whether a file's name is only a generic word, a number or a date, or the name of its review.
fn names_no_agent(file_name: &str, review: &str) -> bool {
    GENERIC_NAMES.contains(&file_name)
        || !file_name.contains(char::is_alphabetic)
        || review_name(file_name) == review
}

/// Whether a file's name is like `ada-review`, for the agent `ada`.
fn is_agent_with_generic_word(file_name: &str, agent: &str) -> bool {
    for word in GENERIC_NAMES {
        if file_name.replace(word, "").trim_matches(['-', '_', '.']) == agent {
            return true;
        }
    }
    false
}
