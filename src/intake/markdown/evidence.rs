//! What a text in prose amounts to.
//!
//! It passes only where it approves, says that it found nothing, or lists findings that were all
//! read. Finding nothing in it is not the same as its saying that it found nothing.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::blocks::{self, Block, BlockKind};
use super::contents::{Contents, Found};
use super::stance::ProseSigns;
use super::{all_clear, outline, repeats, source};
use crate::error::Result;
use crate::intake::declarations;
use crate::intake::draft::{EntryDraft, Inherited, Rating};
use crate::intake::reader::Reader;
use crate::intake::vocabulary::pattern;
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

static CALLS_ITSELF_A_REVIEW: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\breview|审查|评审|レビュー|리뷰"));
/// The title of a second review, which a reviewer has written below its first.
static SECOND_REVIEW: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?im)^#{1,3} .*(?:\bre-?review\b|复审|再レビュー|재리뷰)"));
/// In such a title, these say that it covers a part.
static OF_A_PART: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(?:of|only|partial|criteria|checklist|previous)\b"));
static SOMETHING_IS_LEFT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\b(?:remains?|still|left) (?:open|unresolved|unfixed)|\bsuperseded\b")
});

pub struct Prose {
    findings: Vec<EntryDraft>,
    statements: Vec<Statement>,
    stance: ProseSigns,
    /// The pointers of what looks like findings, and was not read.
    unread: Vec<String>,
    /// Its sections of findings say that there are none, or that all are fixed.
    has_only_empty_sections: bool,
    is_cut_off: bool,
    /// How many findings it says are fixed.
    settled: usize,
    /// The pointer of a first review, which a second in the same text has overtaken.
    overtaken: Option<String>,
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
        let Some(index) = start_of_second_review(&text, &blocks) else {
            return Self::of_blocks(blocks, &lines);
        };
        let second = Self::of_blocks(blocks[index..].to_vec(), &lines);
        let first = Self::of_blocks(blocks[..index].to_vec(), &lines);
        // An approval that does not answer the first review may be about a part, or be older.
        let grave = first.findings.iter().filter(|draft| draft.is_severe()).count();
        let answers_first = (second.stance.says_all_are_fixed || second.settled >= grave.max(1))
            && !SOMETHING_IS_LEFT.is_match(&text[blocks[index].bytes.start..]);
        if first.rejects() && second.stance.verdict == Some(Verdict::Approved) && answers_first {
            let overtaken = Some(lines.pointer(&(0..blocks[index].bytes.start)));
            return Self { overtaken, ..second };
        }
        Self::of_blocks(blocks, &lines)
    }

    fn of_blocks(blocks: Vec<Block>, lines: &Lines) -> Self {
        let text = lines.text;
        let is_cut_off = ends_too_early(text, &blocks);
        let is_unfinished = blocks.last().is_some_and(|last| all_clear::announces_more(&last.text));
        let title = blocks.iter().find(|block| block.is_heading());
        let is_other_document = title.is_some_and(|title| OTHER_DOCUMENT.is_match(&title.text));
        let outline = outline::nest(blocks);
        let mut contents = Contents::of(&outline);

        let mut stance = ProseSigns::default();
        let mut statements = Vec::new();
        for &(block, heading) in &contents.remarks {
            stance.read(block, heading);
            if block.is_quoted {
                continue;
            }
            for found in declarations::in_prose(&block.text) {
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
        let mut found = repeats::choose_findings(&mut contents);
        let is_clear = stance.verdict == Some(Verdict::Approved) || stance.clears_whole_change;
        let is_a_review = stance.has_objection
            || stance.verdict.is_some()
            || CALLS_ITSELF_A_REVIEW.is_match(prefix(text, 300));
        if found.is_empty() && !is_clear && is_a_review && !stance.is_instruction {
            found = std::mem::take(&mut contents.implied);
        }
        let mut findings = Vec::new();
        for Found { candidate, bytes } in found {
            stance.read_within_finding(&text[bytes.clone()]);
            let rating = candidate
                .severity
                .map_or(Rating::Missing, |it| Rating::without_key(it, it.as_str()));
            let (entry, location) = candidate.into_entry(lines.pointer(&bytes));
            findings.push(EntryDraft::new(entry, rating, location));
        }
        findings.retain(|draft| draft.has_text && !draft.is_praise);

        // "Critical: none" leaves the other levels open, so it takes a section for all, or several.
        let empty = &contents.empty_sections;
        let has_only_empty_sections = empty.contains(&None)
            || empty.len() + contents.settled.len().min(2) >= 3
            || (stance.says_all_are_fixed && !contents.settled.is_empty());
        // Where a grave finding was read or is fixed, an alarm is most likely about that one.
        let is_grave = |found: &Found| found.candidate.severity >= Some(Severity::High);
        if !findings.iter().any(EntryDraft::is_severe) && !contents.settled.iter().any(is_grave) {
            contents.unread.append(&mut contents.alarms);
        }
        if stance.verdict.is_none() && !stance.says_all_are_fixed {
            contents.unread.append(&mut contents.unanswered);
        }
        let unread = contents.unread.iter().map(|bytes| lines.pointer(bytes)).collect();
        Self {
            findings,
            statements,
            stance,
            unread,
            has_only_empty_sections,
            is_cut_off,
            settled: contents.settled.len(),
            overtaken: None,
        }
    }

    /// Whether there is anything in it to go by.
    pub fn says_anything(&self) -> bool {
        self.has_findings()
            || self.stance.verdict.is_some()
            || self.is_all_clear()
            || self.stance.has_objection
            || self.stance.announced_findings > 0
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
        self.findings.iter().filter_map(|draft| draft.rating.severity()).max()
    }

    fn is_all_clear(&self) -> bool {
        self.stance.clears_whole_change || self.has_only_empty_sections
    }
}

/// The index of the last heading that opens a second review, which is neither quoted nor fenced.
fn start_of_second_review(text: &str, blocks: &[Block]) -> Option<usize> {
    let opens_one = |block: &Block| {
        block.is_heading()
            && !block.is_quoted
            && !OF_A_PART.is_match(&block.text)
            && SECOND_REVIEW.is_match(&text[block.bytes.clone()])
    };
    // Its own subsections may have the word in their titles too.
    let openings = blocks.iter().enumerate().skip(1).filter(|(_, block)| opens_one(block));
    let highest = openings.max_by_key(|(_, block)| Reverse(outline::level_of_section(block)));
    highest.map(|(index, _)| index)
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

impl Reader<'_> {
    /// Takes the prose as the review.
    pub(super) fn accept_prose(&mut self, prose: Prose) -> Result<()> {
        let is_grave = prose.rejects() || prose.gravest() >= Some(Severity::High);
        let is_all_clear = prose.is_all_clear();
        let is_rated = prose.gravest().is_some();
        let has_findings = prose.has_findings();
        let Prose { findings, statements, stance, unread, is_cut_off, overtaken, .. } = prose;
        let is_real = |draft: &EntryDraft| {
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

        if let Some(pointer) = &overtaken {
            let message = "this is a first review, and the second below it approves";
            self.notes.warn(WarningCode::NotAFinding, pointer, message);
        }
        for pointer in &unread {
            self.notes.warn(
                WarningCode::Unread,
                pointer,
                "this looks like findings, and was not read",
            );
        }
        let mut doubt = None;
        if stance.has_objection || (stance.a_finding_objects && stance.verdict.is_none()) {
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
        if let Some(admission) = &prose.stance.failure
            && gravest_in_json.is_none()
        {
            self.fail(&format!("the output says {}", quote(admission)));
        }
        for draft in prose.findings {
            if draft.is_severe() && draft.rating.severity() > gravest_in_json {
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
