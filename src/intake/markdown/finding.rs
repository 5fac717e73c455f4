//! Reads one finding from a heading, an item or a row, with all that stands below it.

use std::sync::LazyLock;

use regex::Regex;

use super::blocks::{Block, BlockKind};
use super::fields::{self, Field};
use super::outline::{is_real_heading, lines_in_front};
use super::topics::{self, Topic};
use super::{places, rating, tone};
use crate::intake::declarations;
use crate::intake::location::Location;
use crate::intake::vocabulary::{self, Tense, pattern};
use crate::model::{Claim, Entry, Severity};
use crate::text::{one_line, prefix, trim_leading_symbols};

/// Severity and place are given at the top of a finding, so only this many lines are asked for
/// tags.
const MAX_TAGGED_LINES: usize = 12;

/// `S1:`, `WR-01 —`, `[SEC-2]` or a UUID, at the start of a title.
static LEADING_ID: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^`?([A-Z]{1,8}(?:-[A-Z]{1,8})?-?[0-9]{1,4}(?:-[0-9]{1,3})?",
        r"|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})`?(?:\s*[:：.\])]|\s+[—–-]\s",
        r"|\s+[\[(])",
    ))
});
static PRIORITY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^P[0-5]$"));
/// Tags before a title, and the place that Codex puts after it.
static DECORATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:\[[^\]]{1,32}\]\s*)+|\s+—\s+\S+:[0-9]+(?:-[0-9]+)?$"));
/// A mark that a finding has been dealt with, in brackets or at the end of its title.
static SETTLED_MARK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)[\[(（](?:\w+-)?(?:fixed|resolved|已修复|解消済み?|해결됨)[\])）]|(?:[—–:✅]",
        r"|\s-)\s*(?:fixed|resolved)(?: in (?:commit )?`?[0-9a-f]{7,40})?\W*$",
        r"|^\W*(?:fixed|resolved)\s*[:—–]",
    ))
});
/// A mark of a check that passed.
static PASSED_MARK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^\W*\[(?:pass|passed|ok|good|x)\]|^\s*[✅✓✔👍]|[✅✓✔]\W*$|[—–] (?:correct|ok|pass)\b",
    )
});

/// What a stretch of prose says, before it is known to be a finding.
#[derive(Default)]
pub struct Candidate {
    pub title: String,
    pub description: String,
    pub suggestion: String,
    pub verify: String,
    pub id: Option<String>,
    /// Its number in the review's own count, by which a table may refer to it.
    pub number: Option<u32>,
    pub category: String,
    pub confidence: String,
    /// Its own severity, which beats its section's.
    pub severity: Option<Severity>,
    pub has_severity_field: bool,
    pub location: Location,
    pub has_file_field: bool,
    pub has_problem_field: bool,
    /// What its status says, where it has one.
    pub claim: Option<Claim>,
    pub is_passed_check: bool,
}

impl Candidate {
    pub fn of(block: &Block) -> Self {
        let mut candidate = Self::default();
        let (title, rest) = split_title(block);
        let mut lines = Vec::new();
        lines.extend(rest.lines().map(|line| Line { text: line.to_owned(), is_code: false }));
        collect_lines(&block.children, &mut lines);
        candidate.read_body(&lines);
        candidate.read_title(&title, block.first_line());
        // A bold level needs no colon to set it off: `**High** The lock leaks`.
        let bold = block.bold_lead();
        if rating::is_only_a_rating(bold) && bold.len() < block.first_line().len() {
            candidate.severity = candidate.severity.or(rating::of_section(bold));
        }
        if let Some(lines) = lines_in_front(block.first_line()) {
            candidate.location.lines = places::range(lines);
        }
        if block.is_struck {
            candidate.claim = Some(Claim::Fixed);
        }
        let prose: Vec<_> =
            lines.iter().filter(|line| !line.is_code).map(|line| line.text.as_str()).collect();
        for line in prose.iter().take(MAX_TAGGED_LINES) {
            // Below the title, only a line that is nothing but tags gives a severity.
            if line.split('|').any(rating::is_only_a_rating) {
                let line = format!("{line}:");
                candidate.severity = candidate.severity.or(rating::of_line(&line));
            }
        }
        // Should this have taken in another finding, that one's severity is not lost.
        let tagged = prose.iter().filter_map(|line| rating::opening_tag(line)).max();
        if tagged >= Some(Severity::High) {
            candidate.severity = candidate.severity.max(tagged);
        }
        let text = prose.join("\n");
        candidate.find_place(&block.text, &text);
        if candidate.severity.is_none_or(|it| it == Severity::Info)
            && candidate.suggestion.is_empty()
        {
            let whole = format!("{}\n{}", candidate.title, candidate.description);
            candidate.is_passed_check |= tone::is_praise(&whole);
        }
        candidate
    }

    /// `whole_line` is the line that the title is part of, whose tags may stand outside it.
    pub fn read_title(&mut self, title: &str, whole_line: &str) {
        let unnumbered = topics::after_numbering(title).unwrap_or(title);
        let numbering = &title[..title.len() - unnumbered.len()];
        self.number =
            self.number.or(numbering.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok());
        let line = topics::after_numbering(whole_line).unwrap_or(whole_line);
        self.severity = self.severity.or(rating::of_line(line));
        if SETTLED_MARK.is_match(prefix(line, 400)) {
            self.claim = Some(Claim::Fixed);
        } else if PASSED_MARK.is_match(line) && self.severity < Some(Severity::High) {
            self.is_passed_check = true;
        }
        let mut title = DECORATION.replace_all(unnumbered.trim(), "").into_owned();
        let opening = trim_leading_symbols(unnumbered);
        if let Some(id) = LEADING_ID.captures(opening).filter(|id| !PRIORITY.is_match(&id[1])) {
            self.id.get_or_insert_with(|| id[1].to_owned());
            self.claim = self.claim.or(declarations::claim_in_capitals(&opening[id[1].len()..]));
            if let Some(rest) = title.strip_prefix(&id[0])
                && !id[0].ends_with(['[', '('])
            {
                title = rest.to_owned();
            }
        }
        // "Issue" by itself is no title.
        let is_generic = title.split_whitespace().count() <= 1
            && topics::of_title(&title) == Topic::Findings(None);
        if !(is_generic && title.is_ascii()) || self.description.is_empty() {
            self.title = one_line(&title).trim_end_matches([':', '：']).trim().to_owned();
        }
    }

    fn read_body(&mut self, lines: &[Line]) {
        let mut current = Field::Description;
        // A label with nothing after it takes the next line.
        let mut waiting = None;
        for line in lines {
            let found = if line.is_code { Vec::new() } else { fields::all_in(&line.text) };
            if found.is_empty() {
                match waiting.take() {
                    Some(field) if !line.is_code => self.read_field(field, &line.text),
                    _ => self.read_field(current, &line.text),
                }
                continue;
            }
            for (field, value) in found {
                let is_text =
                    matches!(field, Field::Description | Field::Suggestion | Field::Verify);
                self.has_problem_field |= field == Field::Description;
                current = if is_text { field } else { Field::Description };
                waiting = if value.is_empty() && !is_text { Some(field) } else { None };
                let keeps_label =
                    field == Field::Detail || (field == Field::Type && value.contains(' '));
                if keeps_label {
                    self.read_field(Field::Description, &line.text);
                    waiting = None;
                } else if !value.is_empty() {
                    self.read_field(field, value);
                }
            }
        }
    }

    pub fn read_field(&mut self, field: Field, value: &str) {
        match field {
            Field::Title | Field::Description | Field::Detail => {
                append(&mut self.description, value)
            }
            Field::Suggestion => append(&mut self.suggestion, value),
            Field::Verify => append(&mut self.verify, value),
            Field::Id => {
                self.id = Some(value.trim_matches('`').to_owned())
                    .filter(|id| !id.contains(' ') && !id.is_empty())
            }
            Field::Severity if !self.has_severity_field => {
                self.is_passed_check |=
                    vocabulary::is_praise_rating(value) || vocabulary::fold(value) == "na";
                self.severity = rating::of_field(value);
                self.has_severity_field = self.severity.is_some();
            }
            Field::Type if rating::is_only_a_rating(value) => {
                self.severity = self.severity.or(rating::of_section(value))
            }
            Field::Type | Field::Category => {
                self.category = prefix(value.trim_matches('`'), 80).to_owned()
            }
            Field::Confidence => self.confidence = value.to_owned(),
            Field::File if !self.has_file_field => {
                let found = places::in_field(value);
                self.has_file_field = found.file.is_some();
                self.location =
                    Location { file: found.file, lines: found.lines.or(self.location.lines) };
            }
            Field::Line => self.location.lines = self.location.lines.or(places::range(value)),
            Field::Status => {
                let value = value.trim_matches('`');
                self.claim = vocabulary::claim(value, Tense::Unknown);
                self.is_passed_check |= self.claim.is_none()
                    && (PASSED_MARK.is_match(value) || vocabulary::is_praise_rating(value));
            }
            Field::AppliedFix => self.claim = Some(Claim::Fixed),
            Field::Severity | Field::File | Field::Record => {}
        }
    }

    /// What no field has given is taken from the title, and then from the text.
    pub fn find_place(&mut self, title: &str, text: &str) {
        if self.location.file.is_none() {
            let in_title = places::in_text(title);
            let found = match places::with_lines(title) {
                Some(found) => found,
                None if in_title.file.is_some() && in_title.lines.is_some() => in_title,
                None => places::with_lines(text)
                    .unwrap_or_else(|| places::in_text(&format!("{title}\n{text}"))),
            };
            self.location =
                Location { file: found.file, lines: self.location.lines.or(found.lines) };
        } else if self.location.lines.is_none() {
            self.location.lines = places::lines_in(title).or_else(|| places::lines_in(text));
        }
    }

    /// Adds a block that follows it, and is more of its text.
    pub fn continue_with(&mut self, block: &Block) {
        let mut lines = Vec::new();
        collect_lines(std::slice::from_ref(block), &mut lines);
        self.read_body(&lines);
        self.find_place("", &block.text);
    }

    /// Its title, or else the start of its text.
    pub fn headline(&self) -> &str {
        if self.title.is_empty() { prefix(&self.description, 200) } else { &self.title }
    }

    pub fn is_settled(&self) -> bool {
        self.claim.is_some_and(Claim::closes)
    }

    pub fn into_entry(self, pointer: String) -> (Entry, Location) {
        let mut entry = Entry::blank(pointer);
        entry.title = self.title.into();
        entry.description = self.description.trim().into();
        entry.suggestion = self.suggestion.trim().into();
        if entry.title.is_empty() && entry.description.is_empty() {
            entry.description = std::mem::take(&mut entry.suggestion);
        }
        entry.verify = Some(self.verify.trim().to_owned()).filter(|text| !text.is_empty());
        entry.local_id = self.id;
        entry.category = self.category;
        entry.confidence = vocabulary::confidence(&self.confidence);
        (entry, self.location)
    }
}

fn append(text: &mut String, line: &str) {
    text.push_str(line);
    text.push('\n');
}

struct Line {
    text: String,
    is_code: bool,
}

/// A block's title, and the rest of its own text.
fn split_title(block: &Block) -> (String, &str) {
    let line = block.first_line();
    let lead = block.bold_lead();
    if is_real_heading(block) {
        return (block.text.clone(), "");
    }
    if fields::opening(line).is_some() {
        return (String::new(), &block.text);
    }
    let after_lead =
        block.text[block.bold_bytes..].trim_start_matches([':', '：', ' ', '—', '–', '-', '·']);
    // A bold lead that is only a place or a severity is no title.
    let is_place = !lead.contains(' ') && places::in_field(lead).file.is_some();
    if is_place || rating::is_only_a_rating(lead) {
        return split_first_line(after_lead);
    }
    if lead.is_empty() { split_first_line(&block.text) } else { (lead.to_owned(), after_lead) }
}

/// The first line is the title, unless it is long or wraps into the next. Then there is none.
fn split_first_line(text: &str) -> (String, &str) {
    const MAX_TITLE_CHARS: usize = 200;
    let (first, rest) = text.trim_start().split_once('\n').unwrap_or((text, ""));
    let is_codex_title = first.starts_with('[') || first.contains(" — ");
    let is_wrapped = !rest.is_empty() && !is_codex_title && !first.ends_with(['.', ':', '。']);
    if is_wrapped || (first.chars().count() > MAX_TITLE_CHARS && rest.is_empty()) {
        (String::new(), text)
    } else {
        (first.to_owned(), rest)
    }
}

/// A row of two cells may be a field. Any other is kept as it stands, as code is.
fn line_of_row(row: &Block) -> Line {
    let cells: Vec<_> = row.children.iter().map(|cell| cell.text.trim()).collect();
    match cells[..] {
        [label, value] if fields::named(label).is_some() => {
            Line { text: format!("{label}: {value}"), is_code: false }
        }
        _ => Line { text: cells.join(" | "), is_code: true },
    }
}

fn collect_lines(blocks: &[Block], lines: &mut Vec<Line>) {
    for block in blocks {
        if block.kind == BlockKind::Code {
            lines.push(Line { text: format!("```\n{}```", block.text), is_code: true });
        } else if block.kind == BlockKind::Table {
            lines.extend(block.children.iter().map(line_of_row));
            continue;
        } else if block.is_heading() && fields::named(&block.text).is_some() {
            lines.push(Line {
                text: format!("{}:", block.text.trim_end_matches(':')),
                is_code: false,
            });
        } else {
            lines.extend(
                block.text.lines().map(|line| Line { text: line.to_owned(), is_code: false }),
            );
        }
        collect_lines(&block.children, lines);
    }
}
