//! Bytes to a result and its warnings.
//!
//! `decode` gives text, `extract` finds the JSON in it, `envelope` unwraps what agent command lines print, and
//! `walk` or `sarif` reads each review. Names and words live in the tables of `names` and `vocabulary`.

mod comment;
mod dates;
pub mod decode;
pub mod diff;
mod entry;
mod envelope;
mod extract;
mod failure;
mod fields;
mod json;
mod location;
mod metadata;
mod names;
mod notes;
mod prose;
mod sarif;
mod stance;
mod statements;
mod strict;
pub mod verbose;
mod vocabulary;
mod walk;

use serde_json::Value;

pub use self::comment::REVIEW_MARKER;
use self::envelope::Document;
pub use self::metadata::Metadata;
use self::notes::Notes;
use crate::error::{Error, Result};
use crate::model::{Entry, Format, Limits, Statement, Validation, Verdict, Warning};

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
    /// The output of a run that is known to have failed. Only who and when are taken from it.
    pub fn of_failed_run(body: &[u8], error: String, limits: &Limits) -> Self {
        let read = read(body, &Options { limits, ..Options::new(Validation::Salvage) })
            .unwrap_or_default();
        let mut warnings = Vec::new();
        if !read.entries.is_empty() {
            let message =
                "the body holds findings, which are kept as raw output only because `error` is set"
                    .into();
            warnings.push(Warning { code: "unread".into(), pointer: String::new(), message });
        }
        Self { failure: Some(error), metadata: read.metadata, warnings, ..Self::default() }
    }
}

/// The state of one reading.
struct Reader<'a> {
    options: Options<'a>,
    notes: Notes,
    reading: Reading,
    /// How many more JSON values may be parsed, across the body and the text embedded in it.
    values_left: usize,
    text_bytes: usize,
}

pub fn read(body: &[u8], options: &Options) -> Result<Reading> {
    let mut reader = Reader {
        options: *options,
        notes: Notes::new(options.validation),
        reading: Reading::default(),
        values_left: options.limits.json_values(),
        text_bytes: 0,
    };
    let text = reader.decode(body);
    reader.read_text(&text, 0)?;
    if reader.reading.format.is_none()
        && reader.reading.failure.is_none()
        && !reader.notes.has_faults()
    {
        reader.unreadable(
            "no review was found; send JSON with a list of findings, such as {\"findings\": [], \"verdict\": \"APPROVED\"}",
        );
    }
    reader.reading.warnings = reader.notes.finish()?;
    Ok(reader.reading)
}

impl Reader<'_> {
    fn decode<'b>(&mut self, body: &'b [u8]) -> std::borrow::Cow<'b, str> {
        let (text, encoding) = decode::text(body);
        if let Some(encoding) = encoding {
            self.notes.repair("encoding", "", format!("the body is {encoding}, not plain UTF-8"));
        }
        text
    }

    /// Refuses the body, or in salvage keeps it as a failed run.
    fn unreadable(&mut self, why: &str) {
        self.notes.fault("unreadable", "", why, "kept as a failed result");
        self.fail(why);
    }

    fn fail(&mut self, why: &str) {
        self.reading.failure.get_or_insert_with(|| why.to_owned());
    }

    /// Reads every review in the body, or in text that is embedded `depth` strings deep in it.
    fn read_text(&mut self, text: &str, depth: usize) -> Result<()> {
        let Some(found) = self.extract(text)? else { return Ok(()) };
        if self.options.validation == Validation::Strict {
            return self.read_strictly(found.documents);
        }
        let documents = self.unwrap_stream(found.documents);
        self.read_documents(&documents, depth)?;
        self.heed_prose(&found.prose);
        Ok(())
    }

    fn read_strictly(&mut self, documents: Vec<Document>) -> Result<()> {
        match documents.as_slice() {
            [] => return Ok(()),
            [only] => strict::check(&only.value, &self.options, &mut self.notes),
            lines if lines.iter().all(|line| detect(&line.value) == Format::Rdjson) => {}
            _ => self.notes.refuse("", "strict validation takes one JSON document"),
        }
        if self.notes.has_faults() { Ok(()) } else { self.read_documents(&documents, 0) }
    }

    /// Reads one JSON document, and says whether it was a review.
    fn read_review(&mut self, value: &Value, pointer: &str) -> Result<bool> {
        let detected = detect(value);
        let is_review = match detected {
            Format::Sarif => self.read_sarif(value, pointer).map(|()| true)?,
            _ => self.walk_review(value, pointer, detected)?,
        };
        if is_review && self.reading.format.is_none() {
            self.reading.format = Some(self.reconcile_format(detected));
        }
        Ok(is_review)
    }

    fn reconcile_format(&mut self, detected: Format) -> Format {
        let Some(named) = self.options.format.filter(|&named| named != detected) else {
            return detected;
        };
        let message = format!("the document looks like {detected}, not {named}");
        if matches!(named, Format::Sarif | Format::Rdjson) {
            self.notes.fault("format_mismatch", "", &message, "read as what it looks like");
            return detected;
        }
        if named != Format::Generic {
            self.notes.warn("format_mismatch", "", message);
        }
        named
    }

    fn add(&mut self, entry: Entry) -> Result<()> {
        let limits = self.options.limits;
        if self.reading.entries.len() == limits.findings {
            return Err(Error::invalid(
                "",
                format!("the result is over the limit of {} findings", limits.findings),
            ));
        }
        self.spend(entry.text_bytes() + entry.pointer.len())?;
        self.reading.entries.push(entry);
        Ok(())
    }

    /// Shared text, such as a SARIF rule's message, must not multiply a small body into a huge result.
    fn spend(&mut self, bytes: usize) -> Result<()> {
        let limit = self.options.limits.body_bytes.max(Limits::DEFAULT.body_bytes) * 2;
        self.text_bytes += bytes;
        if self.text_bytes > limit {
            return Err(Error::TooLarge(format!(
                "the findings' text is over the limit of {limit} bytes"
            )));
        }
        Ok(())
    }
}

fn detect(value: &Value) -> Format {
    let has = |name| fields::get(value, name).is_some();
    let says_sarif = |name| {
        fields::get(value, name).and_then(Value::as_str).is_some_and(|text| text.contains("sarif"))
    };
    let run_has_tool =
        || fields::get(value, "runs").is_some_and(|runs| fields::get(&runs[0], "tool").is_some());
    let in_list = |name| fields::get(&value[0], name).is_some();
    if (has("runs") && has("version") && !has("findings"))
        || says_sarif("$schema")
        || run_has_tool()
    {
        Format::Sarif
    } else if has("diagnostics") || (has("message") && value.pointer("/location/path").is_some()) {
        Format::Rdjson
    } else if has("reviewer")
        && (has("issues") || has("new_issues") || has("pr_number") || has("round"))
    {
        Format::Panel
    } else if has("findings") && has("verdict") {
        Format::Raven
    } else if has("issues") && has("verdict") {
        Format::Panel
    } else if value.as_array().is_some_and(Vec::is_empty)
        || (in_list("file") && (in_list("message") || in_list("why")))
    {
        Format::CodeQuality
    } else {
        Format::Generic
    }
}
