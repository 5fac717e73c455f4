//! Walks the outline, and tells findings from what only looks like them.

use std::ops::Range;

use super::blocks::{Block, BlockKind};
use super::finding::Candidate;
use super::outline::{is_heading_or_label, is_real_heading, level_of_section, names_a_file};
use super::topics::{self, Topic};
use super::{alarms, all_clear, fields, places, rating, tables};
use crate::model::{Claim, Severity};

pub struct Found {
    pub candidate: Candidate,
    pub bytes: Range<usize>,
}

/// What a review's sections hold.
#[derive(Default)]
pub struct Contents<'a> {
    pub findings: Vec<Found>,
    /// The rows of tables that may only sum up the findings.
    pub summary_rows: Vec<Found>,
    pub advice: Vec<Found>,
    pub settled: Vec<Found>,
    /// The sections that look like findings, and of which nothing was read.
    pub unread: Vec<Range<usize>>,
    /// The blocks outside any finding that speak of a grave problem, or reject.
    pub alarms: Vec<Range<usize>>,
    /// The sections of findings that say that there are none, by their severities.
    pub empty_sections: Vec<Option<Severity>>,
    /// The blocks that are no part of a finding, each with the heading that it opens the text of.
    pub remarks: Vec<(&'a Block, Option<&'a Block>)>,
}

#[derive(Clone, Copy)]
struct Section<'a> {
    topic: Topic,
    /// The heading of a section that is about one file.
    file: Option<&'a str>,
    is_said_to_be_empty: bool,
}

impl Section<'_> {
    fn severity(self) -> Option<Severity> {
        match self.topic {
            Topic::Findings(severity) => severity,
            _ => None,
        }
    }

    fn lists_findings(self) -> bool {
        matches!(self.topic, Topic::Findings(_) | Topic::Advice | Topic::Settled)
    }

    /// What a subsection with this topic holds.
    fn narrowed_to(self, topic: Topic) -> Self {
        let topic = match (self.topic, topic) {
            (Topic::NoFindings | Topic::Settled, Topic::Findings(_)) | (Topic::NoFindings, _) => {
                self.topic
            }
            (Topic::Advice, Topic::Findings(_)) | (_, Topic::Unknown) => self.topic,
            (_, Topic::Findings(own)) => Topic::Findings(own.or(self.severity())),
            _ => topic,
        };
        Self { topic, ..self }
    }
}

impl<'a> Contents<'a> {
    pub fn of(blocks: &'a [Block]) -> Self {
        let mut contents = Self::default();
        contents.walk(
            blocks,
            None,
            Section { topic: Topic::Unknown, file: None, is_said_to_be_empty: false },
        );
        contents
    }

    fn walk(&mut self, blocks: &'a [Block], parent: Option<&'a Block>, outer: Section<'a>) {
        let mut section = outer;
        for (index, block) in blocks.iter().enumerate() {
            let heading_above = parent.filter(|_| index == 0);
            match block.kind {
                BlockKind::Code => self.note_alarm(block, section),
                BlockKind::Table => {
                    self.note_alarm(block, section);
                    self.read_table(block, section);
                }
                _ if is_heading_or_label(block) => {
                    let topic = topics::of_title(&block.text);
                    if topic != Topic::Unknown {
                        section = outer;
                    }
                    self.read_heading(block, topic, section, heading_above);
                    // `### Warnings` may be followed by its findings at its own level.
                    if block.children.is_empty() && matches!(topic, Topic::Findings(_)) {
                        section = outer.narrowed_to(topic);
                    }
                }
                _ => self.read_item(block, section, heading_above),
            }
        }
    }

    fn read_heading(
        &mut self,
        block: &'a Block,
        topic: Topic,
        section: Section<'a>,
        above: Option<&'a Block>,
    ) {
        if block.children.is_empty() && all_clear::denies_findings(&block.text) {
            self.empty_sections.push(rating::of_section(&block.text));
        } else if section.topic != Topic::NoFindings
            && let Some(candidate) = finding_of_heading(block, topic, section)
        {
            return self.add(candidate, block, section);
        }
        self.remarks.push((block, above));
        // A document's title, such as "Review findings", does not make all of it a list of them.
        let is_title = level_of_section(block) == 1 && block.children.iter().any(is_real_heading);
        let topic = if is_title { Topic::Unknown } else { topic };
        let mut inner = section.narrowed_to(topic);
        if is_only_a_path(&block.text) {
            inner.file = Some(&block.text);
        }
        let first = block.children.first();
        inner.is_said_to_be_empty = inner.severity().is_none()
            && first.is_some_and(|it| all_clear::denies_findings(&it.text));
        let counts_before = self.counts();
        self.walk(&block.children, Some(block), inner);
        if matches!((topic, inner.topic), (Topic::Findings(_), Topic::Findings(_)))
            && self.counts() == counts_before
        {
            self.account_for(block, inner);
        }
    }

    fn note_alarm(&mut self, block: &Block, section: Section) {
        if !matches!(section.topic, Topic::NoFindings | Topic::Settled)
            && alarms::is_alarming(block)
        {
            self.alarms.push(block.bytes.clone());
        }
    }

    fn counts(&self) -> [usize; 6] {
        [
            self.findings.len(),
            self.summary_rows.len(),
            self.advice.len(),
            self.settled.len(),
            self.unread.len(),
            self.empty_sections.len(),
        ]
    }

    /// A section of findings gave none. It says so, or its text is one finding, or it was not read.
    fn account_for(&mut self, heading: &'a Block, section: Section<'a>) {
        let Some(first) = heading.children.first() else { return };
        if heading.children.iter().take(2).any(|block| all_clear::denies_findings(&block.text)) {
            self.empty_sections.push(section.severity());
        } else if section.severity().is_some() && first.kind == BlockKind::Paragraph {
            let mut whole = first.clone();
            whole.children = heading.children[1..].to_vec();
            self.add(Candidate::of(&whole), &whole, section);
        } else if !heading.children.iter().all(holds_no_finding) {
            self.unread.push(heading.bytes.start..heading.end());
        }
    }

    /// Reads an item of a list, or a paragraph with what follows it.
    fn read_item(&mut self, block: &'a Block, section: Section<'a>, above: Option<&'a Block>) {
        let line = block.first_line();
        let has_lead = block.kind != BlockKind::Paragraph && block.kind != BlockKind::FrontMatter;
        let names_file = names_a_file(block.text.trim());
        // An item such as `- **Critical**` heads those below it.
        let topic = topics::of_title(line);
        let is_group = has_lead
            && !block.children.is_empty()
            && topic != Topic::Unknown
            && is_only_a_label(block);
        if is_group {
            return self.read_heading(block, topic, section, above);
        }
        if has_lead
            && !names_file
            && section.topic != Topic::NoFindings
            && !all_clear::denies_findings(&block.text)
        {
            let candidate = Candidate::of(block);
            // What follows "No findings." without a severity or a place is a remark.
            let is_remark = section.is_said_to_be_empty
                && candidate.severity.is_none()
                && candidate.location.lines.is_none();
            let is_listed =
                section.lists_findings() && !is_remark && !is_about_the_review(line, &candidate);
            if is_listed || shows_itself(block, &candidate, section) {
                return self.add(candidate, block, section);
            }
        }
        self.note_alarm(block, section);
        self.remarks.push((block, above));
        let file = if names_file { block.text.trim().lines().last() } else { section.file };
        if block.is_heading() {
            self.walk(&block.children, Some(block), Section { file, ..section });
        } else {
            // What is nested below an item that is no finding explains that item.
            let topic = if section.lists_findings() { Topic::Frame } else { section.topic };
            self.walk(&block.children, Some(block), Section { topic, file, ..section });
        }
    }

    fn read_table(&mut self, table: &Block, section: Section<'a>) {
        if section.topic == Topic::NoFindings {
            return;
        }
        for (row, candidate) in tables::rows(table, section.lists_findings()) {
            if section.severity().is_some()
                || candidate.is_settled()
                || section.topic == Topic::Settled
            {
                self.add(candidate, row, section);
            } else if !candidate.is_passed_check && !all_clear::denies_findings(&candidate.title) {
                self.summary_rows.push(Found { candidate, bytes: row.bytes.clone() });
            }
        }
    }

    fn add(&mut self, mut candidate: Candidate, block: &Block, section: Section) {
        if candidate.is_passed_check
            && candidate.severity.or(section.severity()) < Some(Severity::High)
        {
            return self.note_alarm(block, section);
        }
        let is_rated = candidate.severity.is_some();
        candidate.severity =
            candidate.severity.or(section.severity()).or(rating::colour(&block.text));
        if let Some(heading) = section.file.filter(|_| !candidate.has_file_field) {
            let name = heading.trim_end_matches(':').trim_start_matches("In ").replace('`', "");
            candidate.location.file = places::in_field(&name).file;
            candidate.location.lines = places::lines_in(&block.text).or(candidate.location.lines);
        }
        if section.topic == Topic::Settled && candidate.claim.is_none() {
            candidate.claim = Some(Claim::Fixed);
        }
        let list = if candidate.is_settled() {
            &mut self.settled
        } else if section.topic == Topic::Advice && !is_rated {
            &mut self.advice
        } else {
            &mut self.findings
        };
        list.push(Found { candidate, bytes: block.bytes.start..block.end() });
    }
}

/// What a heading says, if it is a finding's and not a section's.
fn finding_of_heading(block: &Block, topic: Topic, section: Section) -> Option<Candidate> {
    if !is_real_heading(block) || is_only_a_path(&block.text) {
        return None;
    }
    let is_numbered = topics::after_numbering(&block.text).is_some();
    let is_field = |child: &&Block| fields::named(&child.text).is_some();
    let subsections: Vec<_> =
        block.children.iter().filter(|child| is_real_heading(child)).collect();
    let has_subsections = !subsections.iter().all(is_field);
    // What stands above its first subsection is the heading's own.
    let mut opening =
        Block { text: block.text.clone(), ..Block::new(block.kind, block.bytes.clone()) };
    let is_own = |child: &&Block| {
        !is_real_heading(child) && !matches!(child.kind, BlockKind::Item { is_numbered: true })
    };
    opening.children = block.children.iter().take_while(is_own).cloned().collect();
    let own = Candidate::of(&opening);
    let has_fields = own.has_severity_field || (own.has_file_field && own.location.lines.is_some());
    let has_place = own.has_file_field || own.id.is_some();

    let is_finding = if !own.has_severity_field && !is_numbered && lists_rated_items(block) {
        false
    } else if has_subsections {
        own.has_severity_field && has_place && level_of_section(block) > 1
    } else if topic == Topic::Unknown {
        let is_rated = own.severity.is_some() && !is_only_a_list(block)
            || rating::of_line(&block.text).is_some();
        let is_tagged = is_rated || (own.id.is_some() && own.claim.is_some());
        has_fields
            || is_tagged
            || (section.lists_findings() && (is_numbered || has_place || !is_only_a_list(block)))
    } else {
        // "3. Missing status check" has a section's words, and "1. Critical issues" a number.
        let is_one_of_several =
            is_numbered && section.lists_findings() && !rating::is_only_a_rating(&own.title);
        let has_one_place =
            has_fields && !is_only_a_list(block) && !block.children.iter().any(opens_finding);
        is_one_of_several
            || (has_one_place && topic != Topic::Frame)
            || (own.id.is_some() && section.lists_findings())
    };
    if is_finding { Some(Candidate::of(block)) } else { None }
}

/// Items that have severities of their own are findings, and no part of one.
fn lists_rated_items(block: &Block) -> bool {
    block.children.iter().any(|child| {
        let is_item = matches!(child.kind, BlockKind::Item { .. });
        let is_rated = is_item && rating::opening_tag(child.first_line()).is_some();
        is_rated || (child.is_heading() && lists_rated_items(child))
    })
}

fn opens_finding(block: &Block) -> bool {
    let is_titled = topics::after_numbering(&block.text).is_some()
        || block.children.iter().any(|it| fields::opening(it.first_line()).is_some());
    block.kind == BlockKind::Item { is_numbered: true } || (is_titled && !is_real_heading(block))
}

/// Whether a section is a list of things, and not the text of one.
fn is_only_a_list(heading: &Block) -> bool {
    let Some(first) = heading.children.first() else { return true };
    let is_listed = first.kind != BlockKind::Paragraph && first.kind != BlockKind::Code;
    (is_listed && fields::opening(first.first_line()).is_none())
        || all_clear::denies_findings(&first.text)
}

fn is_only_a_label(block: &Block) -> bool {
    let text = block.text.trim();
    let is_marked = text.ends_with([':', '：']) || block.bold_lead().len() == text.len();
    is_marked && !text.contains('\n') && rating::is_only_a_rating(text)
}

fn is_only_a_path(title: &str) -> bool {
    let title = title.trim().trim_start_matches("File: ");
    !title.contains(' ')
        && places::with_lines(title).is_none()
        && places::in_text(title).file.is_some()
}

/// A check that passed, or a fact such as the review's date.
fn holds_no_finding(block: &Block) -> bool {
    let candidate = Candidate::of(block);
    candidate.is_passed_check || is_about_the_review(block.first_line(), &candidate)
}

/// `Verdict: …` or `Total: 3`, which may follow the last finding of a section.
fn is_about_the_review(line: &str, candidate: &Candidate) -> bool {
    let Some((label, value)) = fields::split_label(line) else { return line.ends_with('!') };
    let is_count = value.split_whitespace().next().is_some_and(|word| word.parse::<u32>().is_ok());
    let is_short = label.split_whitespace().count() <= 2;
    let is_closing = super::stance::is_verdict_label(label)
        || fields::named(label) == Some(fields::Field::Record)
        || (is_short && topics::of_title(label) == Topic::Frame);
    candidate.location.lines.is_none()
        && (is_closing || (is_count && candidate.location.file.is_none()))
}

/// Outside any section of findings, an item is one only by its own severity, or by its place.
fn shows_itself(block: &Block, candidate: &Candidate, section: Section) -> bool {
    let line = block.first_line();
    let has_lines = candidate.location.lines.is_some();
    if is_about_the_review(line, candidate) {
        return false;
    }
    let has_text =
        format!("{} {}", candidate.title, candidate.description).trim().chars().count() > 8;
    let is_record = candidate.has_file_field && has_lines;
    let is_below_a_file = section.file.is_some() && places::lines_in(line).is_some();
    let is_rated = candidate.severity.is_some()
        && (section.topic != Topic::Frame || has_lines || line.starts_with('['));
    let has_problem_and_fix = candidate.has_problem_field && !candidate.suggestion.is_empty();
    has_text && (is_rated || has_problem_and_fix || is_record || is_below_a_file)
}
