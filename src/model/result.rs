//! What one agent sent for one round.

use std::borrow::Cow;
use std::sync::Arc;

use arcstr::ArcStr;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;
use uuid::Uuid;

use super::names::fold_category;
use super::{
    Claim, Confidence, DocumentId, FindingId, Format, MatchedBy, ResultId, Severity, Time, Verdict,
};
use crate::text::headline;

#[derive(Debug, Clone, PartialEq)]
pub struct AgentResult {
    pub uuid: Uuid,
    pub round: u32,
    pub agent: String,
    /// Names one share of the agent's work, such as a shard or a package.
    pub part: Option<String>,
    pub format: Format,
    pub stated_verdict: Option<Verdict>,
    pub summary: Option<String>,
    /// Why the run failed.
    pub error: Option<String>,
    pub commit: Option<String>,
    pub model: Option<String>,
    pub duration_ms: Option<u64>,
    pub cost_usd: Option<f64>,
    /// When the review happened, by the agent's word.
    pub at: Time,
    /// When it was stored, by the server's clock.
    pub received_at: Time,
    pub submitted_by: String,
    pub sha256: String,
    /// The document that holds the bytes as they were sent.
    pub raw: DocumentId,
    /// The document that holds the Markdown which explains the result.
    pub verbose: Option<DocumentId>,
    pub superseded_by: Option<ResultId>,
    pub retraction: Option<Retraction>,
    pub warnings: Vec<Warning>,
}

/// A person's word that a result was posted by mistake. The rules then ignore the result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Retraction {
    pub reason: String,
    pub actor: String,
    #[schema(value_type = String, format = DateTime)]
    pub at: Time,
}

/// An agent, or one part of its work. Each has its own results, and its own say on a finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reviewer<'a> {
    pub agent: &'a str,
    pub part: Option<&'a str>,
}

impl<'a> Reviewer<'a> {
    /// The part of a SARIF log with several categories names them all, with this between them.
    pub const CATEGORY_SEPARATOR: &'static str = " + ";

    pub fn categories(self) -> impl Iterator<Item = &'a str> {
        self.part.into_iter().flat_map(|part| part.split(Self::CATEGORY_SEPARATOR))
    }
}

impl std::fmt::Display for Reviewer<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.part {
            Some(part) => write!(out, "{} (part {part})", self.agent),
            None => out.write_str(self.agent),
        }
    }
}

impl AgentResult {
    pub fn reviewer(&self) -> Reviewer<'_> {
        Reviewer { agent: &self.agent, part: self.part.as_deref() }
    }

    pub fn failed(&self) -> bool {
        self.error.is_some()
    }

    pub fn is_current(&self) -> bool {
        self.superseded_by.is_none() && self.retraction.is_none()
    }

    /// Whether it is current and succeeded, which makes it its reviewer's answer in the round.
    pub fn stands(&self) -> bool {
        self.is_current() && !self.failed()
    }
}

/// Something that intake changed, assumed or left out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Warning {
    #[schema(example = "severity_mapped")]
    pub code: String,
    #[schema(example = "/findings/0/severity")]
    pub pointer: String,
    pub message: String,
}

/// One problem, in an agent's own words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Where the entry is in the agent's document.
    pub pointer: String,
    /// The agent's own name for it, such as `S1`.
    pub local_id: Option<String>,
    pub severity: Severity,
    pub category: String,
    pub file: String,
    /// 0 means the whole file.
    pub line: u32,
    pub end_line: u32,
    /// Empty where the agent gave none; see [`Entry::headline`].
    pub title: ArcStr,
    pub description: ArcStr,
    pub suggestion: ArcStr,
    pub confidence: Option<Confidence>,
    pub confidence_score: Option<f64>,
    pub scope: Option<String>,
    pub verify: Option<String>,
    pub see_verbose: Option<bool>,
    /// The fields that have no counterpart above.
    pub extra: Arc<Map<String, Value>>,
}

impl Entry {
    pub fn blank(pointer: String) -> Self {
        Self {
            pointer,
            local_id: None,
            severity: Severity::Medium,
            category: String::new(),
            file: String::new(),
            line: 0,
            end_line: 0,
            title: ArcStr::new(),
            description: ArcStr::new(),
            suggestion: ArcStr::new(),
            confidence: None,
            confidence_score: None,
            scope: None,
            verify: None,
            see_verbose: None,
            extra: Arc::default(),
        }
    }

    /// The key, as it is compared.
    pub fn folded_key(&self) -> String {
        finding_key(&self.file, self.line, &fold_category(&self.category))
    }

    /// The title, or else the start of the description. It is never stored, as a cut could leave
    /// half of a secret that redaction would not find.
    pub fn headline(&self) -> Cow<'_, str> {
        if self.title.is_empty() { headline(&self.description) } else { Cow::Borrowed(&self.title) }
    }

    pub fn has_words_of(&self, other: &Self) -> bool {
        self.title == other.title && self.description == other.description
    }

    pub fn text_bytes(&self) -> usize {
        self.title.len() + self.description.len() + self.suggestion.len()
    }
}

/// The Raven format's name for a problem, by which equal reports are first grouped.
pub fn finding_key(file: &str, line: u32, category: &str) -> String {
    format!("{file}:{line}:{category}")
}

/// An entry, once it is stored and belongs to a finding.
#[derive(Debug, Clone, PartialEq)]
pub struct Occurrence {
    pub uuid: Uuid,
    pub result: ResultId,
    pub finding: FindingId,
    /// `None` where it opened a new finding.
    pub matched_by: Option<MatchedBy>,
    pub match_score: Option<f64>,
    pub entry: Entry,
}

/// What a document says of an earlier finding, such as "S1 is fixed".
#[derive(Debug, Clone, PartialEq)]
pub struct Statement {
    pub pointer: String,
    /// A local id or a finding's UUID, as written.
    pub reference: String,
    /// The round that the id comes from, where the document tells.
    pub of_round: Option<u32>,
    pub claim: Claim,
    pub note: String,
}

/// A statement, once it is stored. It does not say which finding it names, as that finding may
/// arrive later.
#[derive(Debug, Clone, PartialEq)]
pub struct Declaration {
    pub result: ResultId,
    pub statement: Statement,
}
