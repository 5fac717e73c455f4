//! What a text in prose amounts to.
//!
//! It passes only where it approves, says that it found nothing, or lists findings that were all
//! read. Finding nothing in it is not the same as its saying that it found nothing.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::blocks::{self, Block, BlockKind};
use super::sections::{Contents, Found};
use super::stance::Stance;
use super::{all_clear, outline, source};
use crate::error::Result;
use crate::intake::declarations;
use crate::intake::draft::{Draft, Inherited, Rating};
use crate::intake::reader::Reader;
use crate::intake::vocabulary::{fold, pattern};
use crate::model::{Claim, Format, Severity, Statement, Verdict, WarningCode, Word};
use crate::text::{count, prefix, quote};

const MAX_NOTE_BYTES: usize = 500;

/// The title of a document that is about a review, and is none.
static OTHER_DOCUMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\b(?:repair|fix|action|remediation) plan\b|\b(?:prompt|template",
        r"|guidelines?|instructions)\W*$",
    ))
});

pub struct Prose {
    findings: Vec<Draft>,
    statements: Vec<Statement>,
    stance: Stance,
    /// The pointers of what looks like findings, and was not read.
    unread: Vec<String>,
    /// Its sections of findings say that there are none, or that all are fixed.
    has_only_empty_sections: bool,
    is_cut_off: bool,
}

/// Turns offsets into pointers such as `/lines/12-14`.
struct Lines<'a> {
    text: &'a str,
    breaks: Vec<usize>,
}

impl Lines<'_> {
    fn pointer(&self, bytes: &Range<usize>) -> String {
        let end = bytes.start + self.text[bytes.clone()].trim_end().len();
        let first = 1 + self.breaks.partition_point(|&offset| offset < bytes.start);
        let last = 1 + self.breaks.partition_point(|&offset| offset < end);
        if last > first { format!("/lines/{first}-{last}") } else { format!("/lines/{first}") }
    }
}

impl Prose {
    pub fn of(text: &str) -> Self {
        let text = source::prepare(text);
        let lines =
            Lines { text: &text, breaks: memchr::memchr_iter(b'\n', text.as_bytes()).collect() };
        let blocks = blocks::parse(&text);
        let is_cut_off = ends_too_early(&text, &blocks);
        let is_unfinished = blocks.last().is_some_and(|last| all_clear::announces_more(&last.text));
        let title = blocks.iter().find(|block| block.is_heading());
        let is_other_document = title.is_some_and(|title| OTHER_DOCUMENT.is_match(&title.text));
        let outline = outline::nest(blocks);
        let mut contents = Contents::of(&outline);

        let mut stance = Stance::default();
        let mut statements = Vec::new();
        for &(block, heading) in &contents.remarks {
            stance.read(block, heading);
            for found in declarations::in_prose(&block.text).filter(|_| !block.is_quoted) {
                statements.push(statement(
                    found.ids,
                    found.claim,
                    found.sentence,
                    lines.pointer(&block.bytes),
                ));
            }
        }
        stance.is_instruction |= is_other_document || text.contains("path/to/file");
        if is_unfinished {
            stance.failure.get_or_insert_with(|| "that it has yet to review".to_owned());
        }
        for Found { candidate, bytes } in &contents.settled {
            if let (Some(id), Some(claim)) = (&candidate.id, candidate.claim) {
                statements.push(statement(id, claim, &candidate.title, lines.pointer(bytes)));
            }
        }
        let found = choose_findings(&mut contents);
        let mut findings = Vec::new();
        for Found { candidate, bytes } in found {
            stance.read_within_finding(&text[bytes.clone()]);
            let rating = candidate
                .severity
                .map_or(Rating::Missing, |it| Rating::without_key(it, it.as_str()));
            let (entry, location) = candidate.into_entry(lines.pointer(&bytes));
            findings.push(Draft::new(entry, rating, location));
        }
        findings.retain(|draft| draft.has_text && !draft.is_praise);

        // "Critical: none" leaves the other levels open, so it takes a section for all, or several.
        let empty = &contents.empty_sections;
        let has_only_empty_sections =
            empty.contains(&None) || empty.len() + contents.settled.len().min(2) >= 3;
        // Where a grave finding was read or is fixed, an alarm is most likely about that one.
        let is_grave = |found: &Found| found.candidate.severity >= Some(Severity::High);
        if !findings.iter().any(Draft::is_severe) && !contents.settled.iter().any(is_grave) {
            contents.unread.append(&mut contents.alarms);
        }
        let unread = contents.unread.iter().map(|bytes| lines.pointer(bytes)).collect();
        Self { findings, statements, stance, unread, has_only_empty_sections, is_cut_off }
    }

    /// Whether there is anything in it to go by.
    pub fn says_anything(&self) -> bool {
        self.has_findings()
            || self.stance.verdict.is_some()
            || self.is_all_clear()
            || self.stance.failure.is_some()
            || !self.unread.is_empty()
    }

    pub fn has_findings(&self) -> bool {
        !self.findings.is_empty()
    }

    pub fn rejects(&self) -> bool {
        self.stance.verdict > Some(Verdict::Approved)
    }

    pub fn gravest(&self) -> Option<Severity> {
        self.findings.iter().filter_map(severity_of).max()
    }

    fn is_all_clear(&self) -> bool {
        self.stance.says_nothing_was_found || self.has_only_empty_sections
    }
}

fn severity_of(draft: &Draft) -> Option<Severity> {
    match draft.rating {
        Rating::Known { severity, .. } => Some(severity),
        Rating::Missing | Rating::Unknown { .. } => None,
    }
}

fn statement(ids: &str, claim: Claim, note: &str, pointer: String) -> Statement {
    let note = prefix(note, MAX_NOTE_BYTES).trim().to_owned();
    Statement { pointer, reference: ids.to_owned(), of_round: None, claim, note }
}

/// A text that ends on a heading, a label or an open fence was cut off.
fn ends_too_early(text: &str, blocks: &[Block]) -> bool {
    let Some(last) = blocks.last() else { return false };
    let source = text[last.bytes.clone()].trim();
    let last_line = source.lines().last().unwrap_or_default();
    let has_open_mark =
        last_line.matches("**").count() % 2 == 1 || last_line.rfind('[') > last_line.rfind(']');
    if last.kind != BlockKind::Code && (has_open_mark || source == "-") {
        return true;
    }
    match last.kind {
        BlockKind::Code => {
            source.starts_with("```") && (source.len() < 7 || !source.ends_with("```"))
        }
        BlockKind::Heading(_) => {
            !last.text.contains([':', '：']) || last.text.trim_end().ends_with([':', '：'])
        }
        _ => {
            last.text.trim_end().ends_with([':', '：', '?'])
                && last.children.is_empty()
                && last.text.len() < 40
        }
    }
}

/// Tables and advice mostly repeat the findings. They count where they hold more, or worse.
fn choose_findings(contents: &mut Contents) -> Vec<Found> {
    let mut findings = std::mem::take(&mut contents.findings);
    let mut rows = std::mem::take(&mut contents.summary_rows);
    if rows.len() <= findings.len() {
        let gravest = findings.iter().map(|found| found.candidate.severity).max().flatten();
        rows.retain(|row| {
            gravest.is_some() && row.candidate.severity > gravest
                || gravest.is_none() && row.candidate.severity >= Some(Severity::High)
        });
    }
    findings.append(&mut rows);
    if findings.is_empty() && contents.empty_sections.is_empty() {
        findings.append(&mut contents.advice);
    }
    // A closing list may give the findings once more, word for word.
    let mut seen = rustc_hash::FxHashSet::default();
    findings.retain(|Found { candidate, .. }| {
        let line = candidate.location.lines.map(|lines| lines.first);
        let words =
            if candidate.title.is_empty() { &candidate.description } else { &candidate.title };
        seen.insert((fold(words), candidate.severity, candidate.location.file.clone(), line))
    });
    findings.sort_by_key(|found| found.bytes.start);
    findings
}

impl Reader<'_> {
    /// Takes the prose as the review.
    pub(super) fn accept_prose(&mut self, prose: Prose) -> Result<()> {
        let is_grave = prose.rejects() || prose.gravest() >= Some(Severity::High);
        let is_all_clear = prose.is_all_clear();
        let is_rated = prose.gravest().is_some();
        let has_findings = prose.has_findings();
        let Prose { findings, statements, stance, unread, is_cut_off, .. } = prose;
        let is_real = |draft: &Draft| {
            draft.has_lines()
                && !draft.location.file.as_ref().is_some_and(|file| file.starts_with("path/to"))
        };
        if stance.is_instruction && !is_grave && !(is_rated && findings.iter().any(is_real)) {
            self.refuse_as_unreadable(
                "the text reads as instructions or a form, and not as a review",
            );
            return Ok(());
        }
        if let Some(admission) = &stance.failure {
            self.fail(&format!("the output says {}", quote(admission)));
        }
        self.reading.format.get_or_insert(Format::Markdown);
        let read = findings.len();
        for draft in findings {
            self.accept(draft, &Inherited::default())?;
        }
        self.reading.statements.extend(statements);
        self.reading.verdict = self.reading.verdict.max(stance.verdict);

        for pointer in &unread {
            self.notes.warn(
                WarningCode::Unread,
                pointer,
                "this looks like findings, and was not read",
            );
        }
        let mut doubt = None;
        if stance.objects || (stance.a_finding_objects && stance.verdict.is_none()) {
            doubt = Some("the text objects to the change".to_owned());
        } else if !unread.is_empty() {
            doubt = Some("some findings were not read".to_owned());
        } else if stance.announced_findings > read {
            doubt =
                Some(format!("the text announces {}", count(stance.announced_findings, "finding")));
        } else if has_findings && !is_rated && stance.verdict.is_none() && !is_all_clear {
            doubt = Some("the text gives neither a verdict nor a severity".to_owned());
        }
        if let Some(doubt) = doubt {
            self.withhold_approval(&doubt);
        } else if is_cut_off && !is_grave {
            self.refuse_as_unreadable(
                "the document is truncated: it ends on a heading, a label or an open fence",
            );
        }
        Ok(())
    }

    /// The JSON in the text is the review. What the prose around it holds worse is not lost.
    pub(super) fn accept_what_is_graver(
        &mut self,
        prose: Prose,
        gravest_in_json: Option<Severity>,
    ) -> Result<()> {
        if prose.rejects() && self.reading.verdict <= Some(Verdict::Approved) {
            self.withhold_approval("the text around the JSON rejects the change");
        }
        if let Some(admission) = prose.stance.failure.as_ref().filter(|_| gravest_in_json.is_none())
        {
            self.fail(&format!("the output says {}", quote(admission)));
        }
        for draft in prose.findings {
            if draft.is_severe() && severity_of(&draft) > gravest_in_json {
                self.accept(draft, &Inherited::default())?;
            }
        }
        Ok(())
    }

    fn withhold_approval(&mut self, why: &str) {
        if self.reading.verdict <= Some(Verdict::Approved) {
            self.reading.verdict = Some(Verdict::ChangesNeeded);
            self.notes.warn(
                WarningCode::VerdictInferred,
                "",
                format!("{why}; read as CHANGES_NEEDED"),
            );
        }
    }
}
