//! Bytes to a result and its warnings. Intake knows nothing of reviews, and does no I/O.
//!
//! A body passes through these steps:
//!
//! 1. `decode` turns its bytes into text.
//! 2. Checkstyle and YAML are told by their shape. Otherwise `markdown` reads the prose, and `json`
//!    finds the documents in the text.
//! 3. `envelope` unwraps what agent command lines and model APIs print around their answer. An
//!    answer that is itself text goes back to step 2.
//! 4. `json` reads each review, and gives an `EntryDraft` of each finding.
//! 5. `accept` settles each draft's severity and location, and adds it to the `Reading`.
//!
//! Each syntax has a module. What they can share stands beside them: `draft`, `location`, `dates`,
//! `declarations`, and the tables of words in `vocabulary`. `notes` collects the warnings.

mod accept;
mod badge;
mod checkstyle;
mod comment;
mod dates;
mod declarations;
pub mod decode;
pub mod diff;
mod draft;
mod envelope;
mod json;
mod location;
mod markdown;
mod metadata;
mod notes;
mod nul;
mod reader;
pub mod verbose;
mod vocabulary;
mod yaml;

pub use self::comment::REVIEW_MARKER;
pub use self::metadata::Metadata;
use self::reader::Reader;
use crate::error::Result;
use crate::model::{
    Entry, Format, Limits, Severity, Statement, Validation, Verdict, Warning, WarningCode,
};

#[derive(Debug, Clone, Copy)]
pub struct Options<'a> {
    pub validation: Validation,
    pub format: Option<Format>,
    /// The checkout directory, to strip from absolute paths.
    pub root: Option<&'a str>,
    /// For the strict rule that an agent keeps to its own category.
    pub agent: Option<&'a str>,
    pub limits: &'a Limits,
}

impl Options<'static> {
    pub fn new(validation: Validation) -> Self {
        Self { validation, format: None, root: None, agent: None, limits: &Limits::DEFAULT }
    }
}

/// Everything that one body says.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    /// `None` where the body holds no review.
    pub format: Option<Format>,
    pub entries: Vec<Entry>,
    pub statements: Vec<Statement>,
    pub verdict: Option<Verdict>,
    /// Why the run failed, where it did.
    pub failure: Option<String>,
    pub metadata: Metadata,
    pub warnings: Vec<Warning>,
}

impl Reading {
    /// The output of a run that is known to have failed. Its findings and declarations are left
    /// out. Whether it objects is kept, so that an earlier approval does not stand for it.
    pub fn of_failed_run(body: &[u8], error: String, limits: &Limits) -> Self {
        let options = Options { limits, ..Options::new(Validation::Salvage) };
        let salvaged = read(body, &options).unwrap_or_default();
        let mut warnings = Vec::new();
        if !salvaged.entries.is_empty() {
            let message =
                "the body holds findings, which are kept as raw output only because `error` is set";
            warnings.push(Warning::new(WarningCode::Unread, "", message));
        }
        let mut verdict = salvaged.verdict.filter(|&verdict| verdict > Verdict::Approved);
        if salvaged.entries.iter().any(|entry| entry.severity >= Severity::High) {
            verdict = verdict.or(Some(Verdict::ChangesNeeded));
        }
        let metadata = salvaged.metadata;
        Self { failure: Some(error), verdict, metadata, warnings, ..Self::default() }
    }
}

/// Reads one body, or refuses it with every fault that was found.
pub fn read(body: &[u8], options: &Options) -> Result<Reading> {
    let decoded = decode::text(body);
    let mut reader = Reader::new(*options);
    reader.note_encoding(&decoded);
    reader.read_text(&decoded.text, 0)?;
    reader.distrust_if_garbled(body);
    reader.finish()
}
