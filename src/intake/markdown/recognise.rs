//! Tells a finding from what only looks like one, by its own form.

use super::blocks::{Block, BlockKind};
use super::finding::Candidate;
use super::outline::{is_real_heading, level_of_section, lines_in_front};
use super::section::Section;
use super::topics::{self, Topic};
use super::{all_clear, fields, places, rating, tables, tone, verdicts};
use crate::intake::vocabulary;

/// What a heading says, if it is a finding's and not a section's.
pub fn finding_of_heading(block: &Block, topic: Topic, section: Section) -> Option<Candidate> {
    let is_numbered = topics::after_numbering(&block.text).is_some();
    let is_title_of_review = vocabulary::fold(&block.text).ends_with("review")
        && !is_numbered
        && rating::of_line(&block.text).is_none();
    if !is_real_heading(block) || is_only_a_path(&block.text) || is_title_of_review {
        return None;
    }
    let own = Candidate::of(&opening_of(block));
    let has_fields = own.has_severity_field || (own.has_file_field && own.location.lines.is_some());
    let has_place = own.has_file_field || own.id.is_some();

    let is_finding = if !own.has_severity_field && !is_numbered && lists_rated_items(block) {
        false
    } else if block.children.iter().any(is_subsection) {
        own.has_severity_field && has_place && level_of_section(block) > 1
    } else if topic == Topic::Unknown {
        let is_listed =
            is_numbered || has_place || !is_only_a_list(block) || is_folded_finding(block, &own);
        has_fields
            || is_tagged(block, &own)
            || is_argued(block, &own, section)
            || (section.lists_findings() && is_listed)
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

/// A heading with what stands above its first subsection or numbered item.
fn opening_of(heading: &Block) -> Block {
    let is_own = |child: &&Block| !is_subsection(child) && !child.is_numbered_item();
    Block {
        text: heading.text.clone(),
        children: heading.children.iter().take_while(is_own).cloned().collect(),
        ..Block::new(heading.kind, heading.bytes.clone())
    }
}

fn is_tagged(heading: &Block, own: &Candidate) -> bool {
    (own.severity.is_some() && !is_only_a_list(heading))
        || rating::of_line(&heading.text).is_some()
        || topics::is_tagged_title(&heading.text)
        || (own.id.is_some() && own.claim.is_some())
}

/// Whether a heading with no severity has a finding's other parts: a place, a fault or a fix.
fn is_argued(heading: &Block, own: &Candidate, section: Section) -> bool {
    let has_fix = !own.suggestion.is_empty();
    if has_fix && own.has_problem_field {
        return true;
    }
    if own.is_passed_check {
        return false;
    }
    if places::with_lines(&heading.text).is_some() {
        return section.topic != Topic::Frame;
    }
    let names_fault_in_file = own.has_file_field && tone::finds_fault(&heading.text);
    is_numbered_heading(heading) && (has_fix || names_fault_in_file || opens_with_place(heading))
}

/// A `<details>` with a place in it, and no more than one bold paragraph that could be a title.
fn is_folded_finding(heading: &Block, own: &Candidate) -> bool {
    let titles = heading.children.iter().filter(|it| it.bold_bytes > 0 && it.is_heading());
    heading.is_folded && own.location.lines.is_some() && titles.count() <= 1
}

/// Whether the text below a heading starts with a file and its line.
fn opens_with_place(heading: &Block) -> bool {
    let first_word = heading.children.first().and_then(|it| it.text.split_whitespace().next());
    first_word.is_some_and(|word| places::with_lines(word).is_some())
}

/// A finding may have headings of its own, such as "Fix" or a folded "Example".
fn is_subsection(block: &Block) -> bool {
    if !is_real_heading(block) || fields::named(&block.text).is_some() {
        return false;
    }
    if !block.is_folded {
        return !block.text.trim_end().ends_with(':');
    }
    matches!(topics::of_title(&block.text), Topic::Findings(_)) && !block.text.contains(':')
        || topics::after_numbering(&block.text).is_some()
        || rating::of_line(&block.text).is_some()
        || is_only_a_path(&block.text)
}

/// Items that have severities of their own are findings, and no part of one.
fn lists_rated_items(block: &Block) -> bool {
    block.children.iter().any(|child| {
        let is_rated = child.is_item() && rating::opening_tag(child.first_line()).is_some();
        is_rated || (child.is_heading() && lists_rated_items(child))
    })
}

fn opens_finding(block: &Block) -> bool {
    let is_titled = topics::after_numbering(&block.text).is_some()
        || block.children.iter().any(|it| fields::opening(it.first_line()).is_some());
    block.is_numbered_item() || (is_titled && !is_real_heading(block))
}

/// Whether a section is a list of things, and not the text of one.
fn is_only_a_list(heading: &Block) -> bool {
    let Some(first) = heading.children.first() else { return true };
    let is_listed = first.kind != BlockKind::Paragraph && first.kind != BlockKind::Code;
    (is_listed && fields::opening(first.first_line()).is_none())
        || all_clear::opens_with_none(&first.text)
}

pub fn is_only_a_label(block: &Block) -> bool {
    let text = block.text.trim();
    let is_marked = text.ends_with([':', '：']) || block.bold_lead().len() == text.len();
    is_marked && !text.contains('\n') && rating::is_only_a_rating(text)
}

pub fn is_only_a_path(title: &str) -> bool {
    let title = without_count(title.trim().trim_start_matches("File: "));
    !title.contains(' ')
        && places::with_lines(title).is_none()
        && places::in_text(title).file.is_some()
}

/// A title without the `(3)` that counts what stands below it.
pub fn without_count(title: &str) -> &str {
    match title.rsplit_once(" (") {
        Some((name, rest)) if rest.trim_end_matches(')').parse::<u32>().is_ok() => name,
        _ => title,
    }
}

/// A check that passed, or a fact such as the review's date.
pub fn holds_no_finding(block: &Block) -> bool {
    if block.kind == BlockKind::Table {
        return !tables::may_hold_findings(block);
    }
    if is_real_heading(block) && !tone::finds_fault(&block.text) && !block.children.is_empty() {
        return block.children.iter().all(holds_no_finding);
    }
    let candidate = Candidate::of(block);
    candidate.is_passed_check || is_about_the_review(block.first_line(), &candidate)
}

/// `Verdict: …` or `Total: 3`, which may follow the last finding of a section.
pub fn is_about_the_review(line: &str, candidate: &Candidate) -> bool {
    if candidate.location.lines.is_some() {
        return false;
    }
    if candidate.severity.is_none() && is_aside(line, candidate) {
        return true;
    }
    let Some((label, value)) = fields::split_label(line) else { return line.ends_with('!') };
    let first_word = value.split_whitespace().next().unwrap_or_default().trim_end_matches('.');
    // With no space after the colon, as in `parser:586`, it is a place.
    let is_count = first_word.parse::<u32>().is_ok() && !line.contains(&format!("{label}:{value}"));
    let is_short = label.split_whitespace().count() <= 2;
    verdicts::is_label(label)
        || fields::named(label) == Some(fields::Field::Record)
        || (is_short && topics::of_title(label) == Topic::Frame && !tone::finds_fault(value))
        || (is_count && candidate.location.file.is_none())
}

/// An approval, a remark with a title such as "Residual risk", or a box that a bot offers to tick.
fn is_aside(line: &str, candidate: &Candidate) -> bool {
    let title = vocabulary::phrase(&candidate.title);
    let approves = title.first().is_some_and(|it| it.starts_with("approve") || it == "lgtm");
    let is_set_aside = title.len() <= 2 && topics::of_title(&candidate.title) == Topic::NoFindings;
    let is_button = line.starts_with("[ ]")
        && line.is_ascii()
        && title.len() <= 1
        && candidate.description.is_empty();
    (approves || is_set_aside || is_button) && !tone::finds_fault(&candidate.title)
}

/// Outside any section of findings, an item is one only by its own severity, or by its place.
pub fn shows_itself(block: &Block, candidate: &Candidate, section: Section) -> bool {
    let line = block.first_line();
    let has_lines = candidate.location.lines.is_some();
    if is_about_the_review(line, candidate) {
        return false;
    }
    let has_text =
        format!("{} {}", candidate.title, candidate.description).trim().chars().count() > 8;
    let is_record = candidate.has_file_field && has_lines;
    let is_below_a_file = section.file.is_some()
        && (places::lines_in(line).is_some() || lines_in_front(line).is_some());
    let is_rated = candidate.severity.is_some()
        && (section.topic != Topic::Frame || has_lines || line.starts_with('['));
    let has_problem_and_fix =
        candidate.has_problem_field && (has_lines || !candidate.suggestion.is_empty());
    // In a checklist, a box that is not ticked and says why is a finding.
    let is_failed_check = section.topic == Topic::Unknown
        && line.starts_with("[ ]")
        && tone::finds_fault(&block.text);
    has_text && (is_rated || has_problem_and_fix || is_record || is_below_a_file || is_failed_check)
}

/// What is worded as a finding, in a review that marks none as such.
pub fn implies_finding(block: &Block, candidate: &Candidate) -> bool {
    let line = block.first_line();
    let is_marked = line.trim_start().starts_with(['❌', '⚠']);
    let is_titled = is_real_heading(block) || block.is_numbered_item();
    let finds_fault = tone::finds_fault(if is_real_heading(block) { line } else { &block.text });
    !candidate.is_passed_check
        && !block.children.iter().any(is_subsection)
        && (is_marked || (is_titled && finds_fault))
}

/// Where most of a run of numbered headings are findings by their form, the rest are too.
pub fn are_numbered_findings(blocks: &[Block], section: Section) -> bool {
    let mut numbered = 0;
    let mut recognised = 0;
    for block in blocks.iter().filter(|block| is_numbered_heading(block)) {
        numbered += 1;
        let found = finding_of_heading(block, topics::of_title(&block.text), section);
        recognised += usize::from(found.is_some_and(|it| !it.is_passed_check));
    }
    recognised >= 2 && recognised * 2 >= numbered
}

pub fn is_numbered_heading(block: &Block) -> bool {
    is_real_heading(block) && topics::after_numbering(&block.text).is_some()
}
