//! Closed vocabularies. Each has one spelling, used on the wire and in the database.

/// An enum whose variants each have one spelling.
pub trait Word: Copy + PartialEq + 'static {
    const ALL: &'static [Self];

    fn as_str(self) -> &'static str;

    /// Reads the word in any letter case.
    fn parse(text: &str) -> Result<Self, String> {
        for &word in Self::ALL {
            if word.as_str().eq_ignore_ascii_case(text.trim()) {
                return Ok(word);
            }
        }
        let choices: Vec<_> = Self::ALL.iter().map(|word| word.as_str()).collect();
        Err(format!("{} is not one of {}", crate::text::quote(text), choices.join(", ")))
    }
}

/// Declares enums that implement [`Word`], and print, serialise and parse by their spellings.
macro_rules! words {
    ($(
        $(#[$doc:meta])*
        $name:ident { $($(#[$note:meta])* $variant:ident = $text:tt),+ $(,)? }
    )+) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, utoipa::ToSchema)]
        pub enum $name {
            $($(#[$note])* #[serde(rename = $text)] $variant),+
        }

        impl $crate::model::Word for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),+];

            fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $text),+ }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad($crate::model::Word::as_str(*self))
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let text = <String as serde::Deserialize>::deserialize(input)?;
                $crate::model::Word::parse(&text).map_err(serde::de::Error::custom)
            }
        }
    )+};
}
pub(crate) use words;

words! {
    /// From least to most severe.
    Severity { Info = "info", Low = "low", Medium = "medium", High = "high", Critical = "critical" }

    /// From best to worst.
    Verdict { Approved = "APPROVED", ChangesNeeded = "CHANGES_NEEDED", Blocking = "BLOCKING" }

    Status { Open = "open", Fixed = "fixed", Absent = "absent", Dismissed = "dismissed" }

    /// What a round did to a finding.
    Change {
        New = "new",
        Persisting = "persisting",
        Carried = "carried",
        Reopened = "reopened",
        Fixed = "fixed",
        Absent = "absent",
        Dismissed = "dismissed",
    }

    /// Why a finding was dismissed.
    Dismissal { FalsePositive = "false_positive", WontFix = "wont_fix", Deferred = "deferred" }

    /// What an agent says of an earlier finding.
    Claim { Fixed = "fixed", Withdrawn = "withdrawn", Open = "open", Unclear = "unclear" }

    /// How an occurrence joined its finding.
    MatchedBy { Key = "key", Text = "text", Id = "id" }

    Confidence { Low = "low", Medium = "medium", High = "high" }

    Format {
        Raven = "raven",
        Panel = "panel",
        CodeQuality = "code-quality",
        Sarif = "sarif",
        Rdjson = "rdjson",
        Checkstyle = "checkstyle",
        Generic = "generic",
        Markdown = "markdown",
    }

    Validation { Strict = "strict", Standard = "standard", Salvage = "salvage" }

    Dedup { Similar = "similar", Exact = "exact" }

    /// Which open findings count towards a verdict, by where they are in the round's diff.
    GateOn { All = "all", ChangedFiles = "changed_files", ChangedLines = "changed_lines" }

    /// Whether every agent reviews all files, or each its own share.
    Mode { All = "all", Split = "split" }

    ReviewState { Open = "open", Merged = "merged", Closed = "closed" }

    Role { Read = "read", Submit = "submit", Triage = "triage", Admin = "admin" }

    ReasonCode {
        AgentVerdict = "agent_verdict",
        OpenFindings = "open_findings",
        AgentFailed = "agent_failed",
        AgentMissing = "agent_missing",
        NoResults = "no_results",
        NoVerdict = "no_verdict",
        NoObjection = "no_objection",
        Override = "override",
        Remembered = "remembered",
    }
}

impl Claim {
    pub fn closes(self) -> bool {
        matches!(self, Self::Fixed | Self::Withdrawn)
    }
}

impl Format {
    /// Whether it is the output of a linter or a scanner. Such a tool gives the same answer each
    /// time, and has no way to state a verdict.
    pub fn is_of_tool(self) -> bool {
        matches!(self, Self::Sarif | Self::Rdjson | Self::Checkstyle)
    }
}

impl Change {
    pub fn status(self) -> Status {
        match self {
            Self::New | Self::Persisting | Self::Carried | Self::Reopened => Status::Open,
            Self::Fixed => Status::Fixed,
            Self::Absent => Status::Absent,
            Self::Dismissed => Status::Dismissed,
        }
    }
}
