//! Kinds of problem that come up in review after review.
//!
//! Categories are free text, so findings are grouped by a phrase that their titles share.

mod phrases;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use self::phrases::Phrase;
use crate::model::{Dismissal, PastFinding, Severity, Status};

const MAX_EXAMPLES: usize = 5;

#[derive(Debug, Serialize, ToSchema)]
pub struct Recurring {
    /// Those in the most reviews come first. A finding is in one group at most.
    pub items: Vec<RecurringProblem>,
    /// How many findings were grouped. These are the latest, 5,000 at most.
    pub findings_read: usize,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct RecurringProblem {
    /// The words that its findings share.
    pub title: String,
    pub reviews: usize,
    pub files: usize,
    pub findings: usize,
    pub outcomes: RecurringOutcomes,
    /// Up to five, each from another review, the latest first.
    pub examples: Vec<RecurringExample>,
}

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct RecurringOutcomes {
    pub open: usize,
    pub fixed: usize,
    /// For any reason, so false positives are among these.
    pub dismissed: usize,
    pub false_positive: usize,
    pub absent: usize,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct RecurringExample {
    pub id: Uuid,
    pub project: String,
    pub review: String,
    pub file: String,
    pub line: u32,
    pub title: String,
    pub severity: Severity,
    pub status: Status,
}

/// The findings that have one phrase, each with its own spelling of it.
struct Group<'a> {
    is_one_word: bool,
    members: Vec<(usize, &'a str)>,
}

impl Recurring {
    /// `findings` come latest first.
    pub fn of(findings: &[PastFinding], limit: usize) -> Self {
        let phrases = phrases::of_each(findings);
        let mut by_phrase: BTreeMap<&str, Group> = BTreeMap::new();
        for (index, of_finding) in phrases.iter().enumerate() {
            for Phrase { stems, spelling, is_one_word } in of_finding {
                let empty = Group { is_one_word: *is_one_word, members: Vec::new() };
                by_phrase.entry(stems).or_insert(empty).members.push((index, spelling));
            }
        }
        // Two words say more than one, and so take their findings first.
        let mut groups: Vec<_> = by_phrase.into_values().collect();
        groups.sort_by_cached_key(|group| {
            (group.is_one_word, Reverse((group.reviews(findings), group.members.len())))
        });

        let mut is_taken = vec![false; findings.len()];
        let mut items = Vec::new();
        for mut group in groups {
            group.members.retain(|&(index, _)| !is_taken[index]);
            if group.reviews(findings) < 2 {
                continue;
            }
            for &(index, _) in &group.members {
                is_taken[index] = true;
            }
            items.push(group.into_problem(findings));
        }
        items.sort_by_key(|item| Reverse((item.reviews, item.findings)));
        items.truncate(limit);
        Self { items, findings_read: findings.len() }
    }
}

impl Group<'_> {
    fn reviews(&self, findings: &[PastFinding]) -> usize {
        let reviews = self.members.iter().map(|&(index, _)| review_of(&findings[index]));
        reviews.collect::<BTreeSet<_>>().len()
    }

    fn into_problem(self, findings: &[PastFinding]) -> RecurringProblem {
        let mut spellings: BTreeMap<&str, usize> = BTreeMap::new();
        let mut reviews = BTreeSet::new();
        let mut files = BTreeSet::new();
        let mut outcomes = RecurringOutcomes::default();
        let mut examples = Vec::new();
        for &(index, spelling) in &self.members {
            let past = &findings[index];
            *spellings.entry(spelling).or_default() += 1;
            if !past.finding.file.is_empty() {
                files.insert((&past.project, &past.finding.file));
            }
            outcomes.add(past);
            if reviews.insert(review_of(past)) && examples.len() < MAX_EXAMPLES {
                examples.push(RecurringExample::of(past));
            }
        }
        let commonest = spellings.into_iter().max_by_key(|&(_, uses)| uses);
        RecurringProblem {
            title: commonest.map(|(spelling, _)| capitalised(spelling)).unwrap_or_default(),
            reviews: reviews.len(),
            files: files.len(),
            findings: self.members.len(),
            outcomes,
            examples,
        }
    }
}

impl RecurringOutcomes {
    fn add(&mut self, past: &PastFinding) {
        match past.finding.status {
            Status::Open => self.open += 1,
            Status::Fixed => self.fixed += 1,
            Status::Dismissed => self.dismissed += 1,
            Status::Absent => self.absent += 1,
        }
        if past.finding.dismissal == Some(Dismissal::FalsePositive) {
            self.false_positive += 1;
        }
    }
}

impl RecurringExample {
    fn of(past: &PastFinding) -> Self {
        Self {
            id: past.finding.uuid,
            project: past.project.clone(),
            review: past.review.clone(),
            file: past.finding.file.clone(),
            line: past.lead.line,
            title: past.lead.headline().into_owned(),
            severity: past.finding.severity,
            status: past.finding.status,
        }
    }
}

fn review_of(past: &PastFinding) -> (&str, &str) {
    (&past.project, &past.review)
}

fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    let first = characters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(characters).collect()
}
