//! Walks the outline, and sorts its blocks into findings, advice and remarks.

use std::ops::Range;

use super::blocks::{Block, BlockKind};
use super::finding::Candidate;
use super::outline::{is_heading_or_label, is_real_heading, level_of_section, names_a_file};
use super::recognise::{
    are_numbered_findings, finding_of_heading, holds_no_finding, implies_finding,
    is_about_the_review, is_numbered_heading, is_only_a_label, is_only_a_path, shows_itself,
    without_count,
};
use super::section::Section;
use super::topics::{self, Topic};
use super::{alarms, all_clear, earlier, fields, places, rating, tables};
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
    /// What is only worded as a finding.
    pub implied: Vec<Found>,
    pub settled: Vec<Found>,
    /// The sections that look like findings, and of which nothing was read.
    pub unread: Vec<Range<usize>>,
    /// The findings of an earlier round, of which it is not clear what has become.
    pub unanswered: Vec<Range<usize>>,
    /// The blocks outside any finding that speak of a grave problem, or reject.
    pub alarms: Vec<Range<usize>>,
    /// The sections of findings that say that there are none, by their severities.
    pub empty_sections: Vec<Option<Severity>>,
    /// The blocks that are no part of a finding, each with the heading that it opens the text of.
    pub remarks: Vec<(&'a Block, Option<&'a Block>)>,
}

impl<'a> Contents<'a> {
    pub fn of(blocks: &'a [Block]) -> Self {
        let mut contents = Self::default();
        contents.walk(blocks, None, Section::WHOLE_TEXT);
        contents
    }

    fn walk(&mut self, blocks: &'a [Block], parent: Option<&'a Block>, outer: Section<'a>) {
        let mut section = outer;
        // The last of these blocks that was a finding.
        let mut last_finding: Option<&Block> = None;
        let numbers_findings =
            outer.topic == Topic::Unknown && are_numbered_findings(blocks, outer);
        for (index, block) in blocks.iter().enumerate() {
            let heading_above = parent.filter(|_| index == 0);
            let findings_before = self.findings.len();
            match block.kind {
                BlockKind::Cell
                    if self.ends_with_finding(&blocks[..index])
                        && rating::is_only_a_rating(&block.text) =>
                {
                    self.rate_last_finding(block);
                }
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
                    let is_listed =
                        numbers_findings && topic == Topic::Unknown && is_numbered_heading(block);
                    let own = if is_listed {
                        section.narrowed_to(Topic::Findings(None))
                    } else {
                        section
                    };
                    self.read_heading(block, topic, own, heading_above);
                    // `### Warnings` may be followed by its findings at its own level.
                    if block.children.is_empty() && matches!(topic, Topic::Findings(_)) {
                        section = outer.narrowed_to(topic);
                    }
                }
                _ => {
                    let is_adjacent = self.ends_with_finding(&blocks[..index]);
                    if !self.read_after_finding(block, last_finding, is_adjacent, section) {
                        self.read_item(block, section, heading_above);
                    }
                }
            }
            if self.findings.len() > findings_before {
                last_finding = Some(block);
            }
        }
    }

    /// In a table of HTML, a finding's severity is the cell that follows it.
    fn rate_last_finding(&mut self, cell: &Block) {
        if let Some(Found { candidate, .. }) = self.findings.last_mut()
            && candidate.severity < Some(Severity::High)
        {
            candidate.severity = rating::of_section(&cell.text).or(candidate.severity);
        }
    }

    fn ends_with_finding(&self, blocks: &[Block]) -> bool {
        let last_found = self.findings.last().map(|found| found.bytes.end);
        blocks.last().is_some_and(|block| Some(block.end()) == last_found)
    }

    /// A list of findings keeps to one form. Says whether that has settled what the block is.
    fn read_after_finding(
        &mut self,
        block: &'a Block,
        last_finding: Option<&Block>,
        is_adjacent: bool,
        section: Section<'a>,
    ) -> bool {
        let Some(last_finding) = last_finding else { return false };
        let is_plain = matches!(block.kind, BlockKind::Paragraph | BlockKind::Cell);
        let is_field = fields::opening(block.first_line()).is_some();
        if is_plain
            || (rating::of_line(block.first_line()).is_some() && !is_field)
            || rating::of_line(&format!("{}:", block.bold_lead())).is_some()
            || is_heading_or_label(last_finding)
        {
            return false;
        }
        if block.kind == last_finding.kind {
            let is_next = is_adjacent && block.is_numbered_item() && !section.lists_findings();
            if is_next {
                self.add(Candidate::of(block), block, section);
            }
            return is_next;
        }
        // Writers leave out the indent of the bullets that explain a numbered finding.
        if is_adjacent && last_finding.is_numbered_item() && block.is_item() {
            if let Some(found) = self.findings.last_mut() {
                found.candidate.continue_with(block);
                found.bytes.end = block.end();
            }
            return true;
        }
        let candidate = Candidate::of(block);
        if shows_itself(block, &candidate, section)
            || candidate.location.lines.is_some()
            || section.severity() >= Some(Severity::High)
        {
            return false;
        }
        self.read_remark(block, section.with_topic(Topic::Frame), None);
        true
    }

    fn read_heading(
        &mut self,
        block: &'a Block,
        topic: Topic,
        section: Section<'a>,
        above: Option<&'a Block>,
    ) {
        if block.children.is_empty() && all_clear::opens_with_none(&block.text) {
            self.empty_sections.push(rating::of_section(&block.text));
        } else if section.topic != Topic::NoFindings
            && let Some(candidate) = finding_of_heading(block, topic, section)
        {
            return self.add(candidate, block, section);
        }
        self.remarks.push((block, above));
        if topic == Topic::Unknown && level_of_section(block) > 1 {
            self.note_if_implied(block, section);
        }
        // A document's title, such as "Review findings", does not make all of it a list of them.
        let is_title = level_of_section(block) == 1 && block.children.iter().any(is_real_heading);
        let topic = if is_title { Topic::Unknown } else { topic };
        let mut inner = section.narrowed_to(topic).with_title(&block.text);
        if is_only_a_path(&block.text) {
            inner.file = Some(without_count(block.text.trim()));
        }
        let first = block.children.first();
        inner.is_said_to_be_empty = inner.severity().is_none()
            && first.is_some_and(|it| all_clear::opens_with_none(&it.text));
        // A `<details>` of grave findings belongs to whatever section it happens to follow.
        let is_grave = matches!(topic, Topic::Findings(level) if level >= Some(Severity::High));
        let has_content = first.is_some_and(|it| !all_clear::opens_with_none(&it.text));
        if is_grave && has_content && inner.topic == Topic::NoFindings && !inner.is_set_aside {
            self.alarms.push(block.bytes.start..block.end());
        }
        let counts_before = self.counts();
        let findings_before = self.findings.len();
        let rows_before = self.summary_rows.len();
        self.walk(&block.children, Some(block), inner);
        // A heading such as "File 2: a.rs" gives the file of the findings that name none.
        if !is_title && let Some(file) = places::in_text(&block.text).file {
            let new_findings = self.findings[findings_before..].iter_mut();
            for found in new_findings.chain(&mut self.summary_rows[rows_before..]) {
                found.candidate.location.file.get_or_insert_with(|| file.clone());
            }
        }
        if matches!((topic, inner.topic), (Topic::Findings(_), Topic::Findings(_)))
            && self.counts() == counts_before
        {
            self.account_for(block, inner);
        }
    }

    fn note_if_implied(&mut self, block: &Block, section: Section) {
        if !matches!(section.topic, Topic::Unknown | Topic::Frame) {
            return;
        }
        let is_inside_another =
            self.implied.last().is_some_and(|it| it.bytes.end > block.bytes.start);
        if is_inside_another {
            return;
        }
        let candidate = Candidate::of(block);
        let is_placed = section.topic == Topic::Unknown || candidate.location.lines.is_some();
        if is_placed && implies_finding(block, &candidate) {
            self.implied.push(Found { candidate, bytes: block.bytes.start..block.end() });
        }
    }

    fn note_alarm(&mut self, block: &Block, section: Section) {
        if section.topic != Topic::Settled && !section.is_set_aside && alarms::is_alarming(block) {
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
        let denies = |block: &Block| all_clear::opens_with_none(&block.text);
        if heading.children.iter().take(2).any(denies) {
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
        let has_lead = block.is_item() || block.is_heading();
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
            && !all_clear::opens_with_none(&block.text)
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
            self.note_if_implied(block, section);
        }
        self.read_remark(block, section, above);
    }

    fn read_remark(&mut self, block: &'a Block, section: Section<'a>, above: Option<&'a Block>) {
        self.note_alarm(block, section);
        self.remarks.push((block, above));
        let mut inner = section;
        if names_a_file(block.text.trim()) {
            inner.file = block.text.trim().lines().last();
        }
        // What is nested below an item that is no finding explains that item.
        if !block.is_heading() && section.lists_findings() {
            inner.topic = Topic::Frame;
        }
        self.walk(&block.children, Some(block), inner);
    }

    fn read_table(&mut self, table: &Block, section: Section<'a>) {
        if section.topic == Topic::NoFindings {
            return;
        }
        for (row, candidate) in tables::rows(table, section.lists_findings()) {
            if section.severity().is_some()
                || candidate.is_settled()
                || matches!(section.topic, Topic::Settled | Topic::Earlier)
            {
                self.add(candidate, row, section);
            } else if !candidate.is_passed_check {
                self.summary_rows.push(Found { candidate, bytes: row.bytes.clone() });
            }
        }
    }

    fn add(&mut self, mut candidate: Candidate, block: &Block, section: Section) {
        if candidate.is_passed_check
            && !candidate.is_settled()
            && candidate.severity.or(section.severity()) < Some(Severity::High)
        {
            return self.note_alarm(block, section);
        }
        if section.topic == Topic::Earlier {
            candidate.claim = candidate.claim.or(earlier::what_became_of(block));
            // What is said of an earlier finding is no finding, unless that is open or grave.
            if candidate.claim.is_none()
                && candidate.severity.or(section.severity()) < Some(Severity::High)
            {
                self.unanswered.push(block.bytes.start..block.end());
                return self.note_alarm(block, section);
            }
        }
        candidate.severity =
            candidate.severity.or(section.severity()).or(rating::colour(&block.text));
        if let Some(heading) = section.file
            && !candidate.has_file_field
        {
            let name = heading.trim_end_matches(':').trim_start_matches("In ").replace('`', "");
            candidate.location.file = places::in_field(&name).file;
            candidate.location.lines = places::lines_in(&block.text).or(candidate.location.lines);
        }
        if section.topic == Topic::Settled && candidate.claim.is_none() {
            candidate.claim = Some(Claim::Fixed);
        }
        // Advice whose numbers go on from those of the findings is more of them.
        let last_number = self.findings.last().and_then(|found| found.candidate.number);
        let counts_on = last_number.is_some() && candidate.number == last_number.map(|it| it + 1);
        let list = if candidate.is_settled() {
            &mut self.settled
        } else if matches!(section.topic, Topic::Advice | Topic::Frame) && !counts_on {
            &mut self.advice
        } else {
            &mut self.findings
        };
        list.push(Found { candidate, bytes: block.bytes.start..block.end() });
    }
}
