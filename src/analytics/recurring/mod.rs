//! Kinds of problem that come up in review after review.
//!
//! Categories are free text, so findings are grouped by a phrase that their titles share.

mod phrases;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use self::phrases::{Phrase, Phrases};
use crate::model::{Dismissal, PastFinding, ReviewId, Severity, Status};

const MAX_EXAMPLES: usize = 5;
const TALLY_SLOTS: usize = 1 << 18;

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

#[derive(Debug, Clone, Serialize, ToSchema)]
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

/// What grouping needs of a finding. To work this out is most of the cost, so it is worth keeping.
pub struct TitledFinding {
    review: ReviewId,
    example: RecurringExample,
    is_false_positive: bool,
    phrases: Phrases,
    category_key: Option<u64>,
}

impl TitledFinding {
    pub fn of(review: ReviewId, past: &PastFinding) -> Self {
        let example = RecurringExample::of(past);
        Self {
            review,
            is_false_positive: past.finding.dismissal == Some(Dismissal::FalsePositive),
            phrases: phrases::of_title(&example.title),
            category_key: phrases::key_of_category(&past.finding.category),
            example,
        }
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        2 * size_of::<Self>() + self.example.title.len() + size_of_val(self.phrases.all.as_slice())
    }
}

/// One finding's use of a phrase.
#[derive(Clone, Copy)]
struct Use<'a> {
    key: u64,
    /// The finding's position among all.
    index: usize,
    review: ReviewId,
    phrase: &'a Phrase,
}

impl Recurring {
    /// `findings` come latest first.
    pub fn of(findings: &[&TitledFinding], limit: usize) -> Self {
        let uses = uses_by_phrase(findings);
        let mut groups: Vec<_> = uses.chunk_by(|a, b| a.key == b.key).collect();
        groups.retain(|group| count_reviews(group) >= 2);
        // Two words say more than one, and so take their findings first.
        groups.sort_by_cached_key(|group| {
            let Phrase { is_one_word, stems, .. } = group[0].phrase;
            (*is_one_word, Reverse((count_reviews(group), group.len())), stems.as_str())
        });

        let mut is_taken = vec![false; findings.len()];
        let mut problems = Vec::new();
        for group in groups {
            let members: Vec<_> = group.iter().filter(|it| !is_taken[it.index]).copied().collect();
            let reviews = count_reviews(&members);
            if reviews < 2 {
                continue;
            }
            for member in &members {
                is_taken[member.index] = true;
            }
            problems.push((reviews, members));
        }
        problems.sort_by_key(|(reviews, members)| Reverse((*reviews, members.len())));
        let shown = problems.into_iter().take(limit);
        let items = shown.map(|(_, members)| RecurringProblem::of(members, findings)).collect();
        Self { items, findings_read: findings.len() }
    }
}

/// Sorted by phrase, and then by review. A single word counts only if some reviewer has used it as
/// a category.
fn uses_by_phrase<'a>(findings: &[&'a TitledFinding]) -> Vec<Use<'a>> {
    let categories: FxHashSet<u64> = findings.iter().filter_map(|it| it.category_key).collect();
    // Most phrases are used once. A rough tally drops those before the sort.
    let mut tally = vec![0_u8; TALLY_SLOTS];
    let slot_of = |key: u64| (key >> 24) as usize % TALLY_SLOTS;
    for (key, _) in findings.iter().flat_map(|finding| finding.phrases.keys(&categories)) {
        tally[slot_of(key)] = tally[slot_of(key)].saturating_add(1);
    }
    let mut uses = Vec::new();
    for (index, finding) in findings.iter().enumerate() {
        for (key, position) in finding.phrases.keys(&categories) {
            if tally[slot_of(key)] > 1 {
                let phrase = &finding.phrases.all[position];
                uses.push(Use { key, index, review: finding.review, phrase });
            }
        }
    }
    uses.sort_unstable_by_key(|it| (it.key, it.review));
    uses
}

/// `uses` are sorted by review.
fn count_reviews(uses: &[Use]) -> usize {
    uses.chunk_by(|a, b| a.review == b.review).count()
}

impl RecurringProblem {
    fn of(mut members: Vec<Use>, findings: &[&TitledFinding]) -> Self {
        members.sort_unstable_by_key(|member| member.index);
        let mut spellings: BTreeMap<&str, usize> = BTreeMap::new();
        let mut reviews = FxHashSet::default();
        let mut files = FxHashSet::default();
        let mut outcomes = RecurringOutcomes::default();
        let mut examples = Vec::new();
        for member in &members {
            let finding = findings[member.index];
            let example = &finding.example;
            *spellings.entry(&member.phrase.spelling).or_default() += 1;
            if !example.file.is_empty() {
                files.insert((&example.project, &example.file));
            }
            outcomes.add(finding);
            if reviews.insert(member.review) && examples.len() < MAX_EXAMPLES {
                examples.push(example.clone());
            }
        }
        let commonest = spellings.into_iter().max_by_key(|&(_, uses)| uses);
        Self {
            title: commonest.map(|(spelling, _)| capitalised(spelling)).unwrap_or_default(),
            reviews: reviews.len(),
            files: files.len(),
            findings: members.len(),
            outcomes,
            examples,
        }
    }
}

impl RecurringOutcomes {
    fn add(&mut self, finding: &TitledFinding) {
        match finding.example.status {
            Status::Open => self.open += 1,
            Status::Fixed => self.fixed += 1,
            Status::Dismissed => self.dismissed += 1,
            Status::Absent => self.absent += 1,
        }
        if finding.is_false_positive {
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

fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    let first = characters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(characters).collect()
}
