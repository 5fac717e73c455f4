//! Every code that a warning can have. `docs/formats.md` lists them too, which a test checks.

use super::words::words;
use super::{Warning, Word};

words! {
    /// What was changed, assumed or left out while a result was read and recorded.
    WarningCode {
        /// The body is not plain UTF-8.
        Encoding = "encoding",
        /// A slip in the JSON, such as a trailing comma, was mended.
        JsonRepaired = "json_repaired",
        /// A NUL character became U+FFFD.
        NulReplaced = "nul_replaced",
        /// The JSON stood in a fence or amid other text.
        JsonExtracted = "json_extracted",
        /// The review was read from inside an envelope.
        Envelope = "envelope",
        /// A field of another name was read as one of ours.
        FieldRenamed = "field_renamed",
        /// Another word was read as one of our severities.
        SeverityMapped = "severity_mapped",
        /// Another word was read as one of our verdicts.
        VerdictMapped = "verdict_mapped",
        /// An entry has no severity, so medium is assumed.
        MissingSeverity = "missing_severity",
        /// An entry has no title or description, so its other text stands in.
        MissingDescription = "missing_description",
        /// Something outside a verdict field objects to the change.
        VerdictInferred = "verdict_inferred",
        /// A path was rewritten.
        PathNormalised = "path_normalised",
        /// A path still holds the checkout's folders.
        AbsolutePath = "absolute_path",
        /// A line number was not understood, so the finding is about the whole file.
        UnreadableLine = "unreadable_line",
        /// A round number was not understood, and is ignored.
        UnreadableRound = "unreadable_round",
        /// A date was not understood or is ambiguous, and is ignored.
        UnreadableDate = "unreadable_date",
        /// An entry is praise, or is already fixed or set aside.
        NotAFinding = "not_a_finding",
        /// Something looks like findings and was not read.
        Unread = "unread",
        /// A document or an entry came twice, and is read once.
        Repeated = "repeated",
        /// The document is not in the format that the request named.
        FormatMismatch = "format_mismatch",
        /// A parameter disagrees with the document, and is used in its place.
        ParameterWins = "parameter_wins",
        /// The result is dated in the future, so the time of receipt is used.
        FutureDate = "future_date",
        /// The agent's earlier result in the round is replaced.
        Superseded = "superseded",
        /// A failure was recorded beside a successful result, which stands.
        NotSuperseded = "not_superseded",
        /// An entry is like a dismissed finding, but not surely the same, so it stays open.
        ResemblesDismissed = "resembles_dismissed",
        /// A declaration names no earlier finding, or two.
        UnresolvedDeclaration = "unresolved_declaration",
        /// An answer about an earlier finding is not understood as fixed, withdrawn or open.
        UnclearDeclaration = "unclear_declaration",
        /// Salvage read an unknown severity as medium.
        UnknownSeverity = "unknown_severity",
        /// A verdict was not understood. Another field gave it, or salvage asks for changes.
        UnknownVerdict = "unknown_verdict",
        /// Salvage dropped a path that leaves the repository or is too long.
        UnsafePath = "unsafe_path",
        /// Salvage cut a category or an id to the limit on names.
        NameCut = "name_cut",
        /// Salvage kept a body that could not be read, as a failed result.
        Unreadable = "unreadable",
        /// The project is new, and its name differs from another's only in letter case.
        SimilarProject = "similar_project",
        /// There are more warnings than are listed.
        MoreWarnings = "more_warnings",
    }
}

impl Warning {
    /// The code is kept as text, so that a row still opens when this release lacks its code.
    pub fn new(code: WarningCode, pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self { code: code.as_str().to_owned(), pointer: pointer.into(), message: message.into() }
    }
}
