//! A project, with the settings and suppression rules that its rounds open with.

use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Dedup, Dismissal, GateOn, Severity, Time, Verdict};

#[derive(Debug, Clone, PartialEq)]
pub struct Project {
    pub name: String,
    pub settings: Settings,
    pub suppressions: Vec<Suppression>,
    pub created_at: Time,
    /// The names that it had before, oldest first. They still lead to it.
    pub former_names: Option<Vec<String>>,
}

impl Project {
    pub fn new(name: &str, now: Time) -> Self {
        Self {
            name: name.to_owned(),
            settings: Settings::default(),
            suppressions: Vec::new(),
            created_at: now,
            former_names: None,
        }
    }
}

// Projects and rounds keep their settings as JSON, and what was stored before a setting existed
// lacks it. So a new field needs `#[serde(default)]`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Settings {
    pub dedup: Dedup,
    /// An open finding at or above this severity makes the round BLOCKING.
    pub block_at: Option<Severity>,
    /// An open finding at or above this severity makes the round CHANGES_NEEDED.
    pub changes_at: Option<Severity>,
    /// Findings at or above this severity close only by a declaration or by triage.
    pub confirm_fixes_at: Option<Severity>,
    /// The agents expected in a round that declares none.
    pub agents: Vec<String>,
    /// Only open findings in this part of the round's diff count towards its verdict.
    #[serde(default = "Settings::gate_on_all")]
    pub gate_on: GateOn,
    /// For an agent, the highest severity that its findings count as in a verdict.
    #[serde(default)]
    pub max_severity: BTreeMap<String, Severity>,
    /// A result that states no verdict leaves its round incomplete, unless it is a linter's.
    #[serde(default)]
    pub require_verdict: bool,
    /// A person's dismissal for one of these reasons is remembered, unless it says otherwise.
    #[serde(default)]
    pub remember: Vec<Dismissal>,
    /// The last line of the `summary` export.
    pub footer: String,
    /// Regular expression. A finding whose file does not match is `out_of_scope`.
    pub extensions: String,
    /// Regular expression. A finding whose file matches is `high_risk`.
    pub risk_patterns: String,
    pub prompts_dir: String,
    pub rules_dir: String,
    pub project_brief_file: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            dedup: Dedup::Similar,
            block_at: Some(Severity::Critical),
            changes_at: Some(Severity::High),
            confirm_fixes_at: None,
            agents: Vec::new(),
            gate_on: GateOn::All,
            max_severity: BTreeMap::new(),
            require_verdict: false,
            remember: Vec::new(),
            footer: "Reviewed by code-quality plugin".into(),
            extensions: String::new(),
            risk_patterns: String::new(),
            prompts_dir: String::new(),
            rules_dir: String::new(),
            project_brief_file: String::new(),
        }
    }
}

impl Settings {
    fn gate_on_all() -> GateOn {
        GateOn::All
    }

    /// Whether an open finding this severe keeps a round from being approved.
    pub fn holds_back(&self, severity: Severity) -> bool {
        self.verdict_for(severity) != Verdict::Approved
    }

    /// Whether a finding this severe stays open until somebody says that it is fixed.
    pub fn needs_confirming(&self, severity: Severity) -> bool {
        self.confirm_fixes_at.is_some_and(|floor| severity >= floor)
    }

    /// The verdict that an open finding of this severity gives.
    pub fn verdict_for(&self, severity: Severity) -> Verdict {
        if self.block_at.is_some_and(|floor| severity >= floor) {
            Verdict::Blocking
        } else if self.changes_at.is_some_and(|floor| severity >= floor) {
            Verdict::ChangesNeeded
        } else {
            Verdict::Approved
        }
    }

    /// Compiles `extensions` or `risk_patterns`, within a size that keeps writes quick.
    pub fn pattern(text: &str) -> Result<regex::Regex, regex::Error> {
        regex::RegexBuilder::new(text).size_limit(1 << 20).build()
    }
}

/// Dismisses the findings that meet all its conditions, in rounds opened while it holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Suppression {
    pub id: Uuid,
    /// Glob on the file: `*` stays within a folder, `**` crosses folders.
    pub path: Option<String>,
    pub category: Option<String>,
    /// Holds only while no other agent reports the finding.
    pub agent: Option<String>,
    /// The highest severity that the rule dismisses.
    pub max_severity: Option<Severity>,
    pub reason: Dismissal,
    pub comment: Option<String>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub expires_at: Option<Time>,
    pub created_by: String,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Time,
}

impl Suppression {
    /// Compiles a rule's `path`. As in `.gitignore`, a glob without a slash matches in any folder,
    /// and one that ends in a slash matches everything below that folder.
    pub fn glob(pattern: &str) -> Result<GlobSet, globset::Error> {
        let anywhere = if pattern.contains('/') { "" } else { "**/" };
        let below = if pattern.ends_with('/') { "**" } else { "" };
        let relative = pattern.trim_start_matches("./").trim_start_matches('/');
        let pattern = format!("{anywhere}{relative}{below}");
        let glob = GlobBuilder::new(&pattern).literal_separator(true).build()?;
        GlobSetBuilder::new().add(glob).build()
    }

    /// A piece of a rule's `path` that is in every path which it matches.
    pub fn literal_of(pattern: &str) -> &str {
        let plain = pattern.split(['[', '{', '\\']).next().unwrap_or_default();
        // A leading `./`, and a slash beside `**`, need not be in the path.
        let pieces = plain.split(['*', '?']).map(|piece| piece.trim_matches(['.', '/']));
        pieces.max_by_key(|piece| piece.len()).unwrap_or_default()
    }
}
