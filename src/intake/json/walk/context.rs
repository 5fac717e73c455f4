//! What all the keys and objects above a value say about it.

use std::rc::Rc;

use serde_json::Value;

use super::key_meaning::{KeyMeaning, ListKind, bucket_severity};
use crate::intake::declarations::{leading_ids, round_named};
use crate::intake::draft::Inherited;
use crate::intake::json::entry::rdjson_severity;
use crate::intake::json::fields::Fields;
use crate::intake::json::{entry_keys, review_keys, value};
use crate::intake::location::looks_like_path;
use crate::intake::vocabulary::{self, Tense, list_words};
use crate::model::names::is_number;
use crate::model::{Claim, Format, Limits, Severity};
use crate::text::prefix;

/// Where a value stands in the one that holds it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Position {
    /// It is the whole document.
    #[default]
    Root,
    /// It is an item of an array.
    Item,
    /// It is a member of an object.
    Member,
}

#[derive(Debug, Clone, Default)]
pub struct Context {
    position: Position,
    pub list: ListKind,
    /// The nearest key is itself the name of a list of findings, and not a bucket within one.
    pub key_names_findings: bool,
    /// That key is just `findings`, `issues` or their like.
    pub is_plainly_named: bool,
    /// That key says that what it lists blocks the merge.
    pub is_blocking: bool,
    /// That key is a bucket such as `critical`, in a review that has a list of findings too.
    pub is_beside_main_list: bool,
    /// The id that the nearest key begins with.
    pub id_in_key: Option<Rc<str>>,
    /// Sentences here say what ought to be fixed, or what the change's author says is.
    pub is_hearsay: bool,
    /// The list is the review's own, so a bare sentence in it may be a finding.
    pub takes_sentences: bool,
    /// The members of this object are the fields of the review or of a group.
    is_in_review: bool,
    /// The nearest key, such as `review`, holds the review itself, which names no findings.
    wraps_review: bool,
    /// An object above has a verdict, a reviewer or findings. Without one, weak signs of a finding
    /// do not count, as they would make a review of a prompt or an error.
    pub is_surely_review: bool,
    /// The value is about findings of an earlier round.
    pub is_past: bool,
    /// What has become of those findings, and which round they are from.
    pub claim: Option<Claim>,
    pub of_round: Option<u32>,
    pub inherited: Inherited,
}

/// What a member's key says, given the value under it.
struct Member<'k> {
    meaning: KeyMeaning,
    /// The key names a bucket of findings of this severity.
    bucket: Option<Severity>,
    /// The key is the file that the findings under it are in.
    file: Option<&'k str>,
    /// The bucket is an array that stands directly in the review.
    is_bucket_of_review: bool,
}

impl Context {
    pub fn root(document: &Value, format: Format) -> Self {
        let is_list_of_findings = format == Format::CodeQuality
            || value::items(document).iter().any(|item| value::has(item, "severity"));
        let list = if is_list_of_findings { ListKind::Findings } else { ListKind::Remarks };
        Self { list, is_plainly_named: is_list_of_findings, ..Self::default() }
    }

    pub fn is_root(&self) -> bool {
        self.position == Position::Root
    }

    pub fn is_item(&self) -> bool {
        self.position == Position::Item
    }

    pub fn is_item_of_findings(&self) -> bool {
        self.is_item() && self.list == ListKind::Findings
    }

    /// Whether an id that is listed here names an earlier finding, whatever stands beside it.
    pub fn expects_answers(&self) -> bool {
        self.is_past || self.claim == Some(Claim::Unclear)
    }

    pub fn tense(&self) -> Tense {
        Tense::past_if(self.is_past)
    }

    /// Whether the verdict of an object here is the review's.
    pub fn speaks_for_review(&self, is_group: bool) -> bool {
        let is_of_this_round = !self.is_past && self.of_round.is_none();
        self.is_root() || (is_group && is_of_this_round && self.list != ListKind::Praise)
    }

    pub fn lists_sentences_as_findings(&self) -> bool {
        let is_closed = self.claim.is_some_and(Claim::closes);
        self.is_item()
            && self.list.holds_problems()
            && self.takes_sentences
            && !self.is_past
            && !is_closed
    }

    /// Whether a string here is a finding where it gives its own severity.
    pub fn may_list_rated_sentences(&self) -> bool {
        self.is_item()
            && self.takes_sentences
            && self.is_surely_review
            && !self.list.holds_no_problems()
            && !self.is_past
            && self.claim.is_none()
    }

    /// The context of each item of an array.
    pub fn of_item(&self) -> Self {
        Self { position: Position::Item, id_in_key: None, ..self.clone() }
    }

    /// What an object gives all its members. A group's file and severity pass to its findings.
    pub fn inside_object(&self, fields: &Fields, is_group: bool, format: Format) -> Self {
        let mut inside = self.clone();
        inside.is_in_review = self.is_root() || is_group || self.wraps_review;
        if inside.is_in_review {
            inside.is_surely_review |= is_group
                || fields.has(review_keys::VERDICT)
                || fields.has(review_keys::APPROVES)
                || fields.has(&["reviewer", "reviewername"]);
            if !self.list.holds_no_problems() {
                inside.list = ListKind::Unnamed;
            }
            if let Some(file) = fields.find(entry_keys::FILE_OF_GROUP, filled_text) {
                inside.inherited.file = Some(shared_path(file));
            }
            if let Some(severity) = fields.find(&["severity"], severity_of_group) {
                inside.inherited.severity = Some(severity);
            }
        }
        if format == Format::Rdjson
            && let Some(severity) = fields.find(&["severity"], severity_of_rdjson_group)
        {
            inside.inherited.severity = Some(severity);
        }
        inside
    }

    /// The context of one member, where `self` is the one inside its object.
    pub fn of_member(&self, key: &str, json: &Value, has_main_list: bool) -> Self {
        let member = self.describe_member(key, json);
        let meaning = &member.meaning;
        let key_names_findings = meaning.list == ListKind::Findings;
        let is_new_findings = key_names_findings && meaning.has_any(&["new"]);
        let ends_plainly = matches!(
            meaning.words.last().map(String::as_str),
            Some("findings" | "issues" | "diagnostics")
        );
        let inherits_sentences = self.is_divided_list()
            && self.takes_sentences
            && (member.bucket.is_some() || self.is_plainly_named);
        let mut context = Self {
            position: Position::Member,
            list: self.list_of_member(&member, has_main_list),
            key_names_findings,
            is_plainly_named: ends_plainly && (meaning.words.len() == 1 || is_new_findings),
            is_blocking: meaning.has_any(&["blocking", "blockers"])
                && !meaning.has_any(&["non", "not"]),
            is_beside_main_list: member.is_bucket_of_review && has_main_list,
            id_in_key: None,
            is_hearsay: self.is_hearsay || meaning.has_any(list_words::HEARSAY),
            takes_sentences: self.is_in_review || inherits_sentences,
            is_in_review: false,
            wraps_review: self.is_in_review
                && !has_main_list
                && json.is_object()
                && review_keys::WRAPPER.contains(&vocabulary::fold(key).as_str()),
            is_surely_review: self.is_surely_review,
            is_past: false,
            claim: None,
            of_round: self.of_round,
            inherited: self.inherited.clone(),
        };

        // `new_issues` are of this round, even inside an object about an earlier one.
        if !is_new_findings {
            let is_container = value::is_container(json);
            context.is_past = self.is_past || (meaning.is_past && is_container);
            context.claim = self.claim;
            let may_be_bare_ids = meaning.is_past || meaning.claim == Some(Claim::Unclear);
            if meaning.claim.is_some() && (is_container || may_be_bare_ids) {
                context.claim = meaning.claim;
            }
        }
        // `R2` is an id or a round, and never both.
        match self.id_in(key) {
            Some(id) if member.file.is_none() && member.bucket.is_none() => {
                context.id_in_key = Some(id.into());
            }
            Some(_) => {}
            None => context.of_round = round_named(&meaning.words).or(self.of_round),
        }
        context.inherited.severity = member.bucket.or(self.inherited.severity);
        if let Some(file) = member.file {
            context.inherited.file = Some(shared_path(file));
        }
        context
    }

    fn describe_member<'k>(&self, key: &'k str, json: &Value) -> Member<'k> {
        let meaning = KeyMeaning::of(key);
        if !value::is_container(json) {
            return Member { meaning, bucket: None, file: None, is_bucket_of_review: false };
        }
        let bucket = bucket_severity(&meaning.words);
        let file = if looks_like_path(key) { Some(key) } else { None };
        let is_bucket_of_review = bucket.is_some()
            && self.is_in_review
            && json.is_array()
            && meaning.list == ListKind::Unnamed;
        Member { meaning, bucket, file, is_bucket_of_review }
    }

    /// Whether this object is itself a list of problems, which its keys divide up.
    fn is_divided_list(&self) -> bool {
        self.list.holds_problems() && !self.is_item()
    }

    fn list_of_member(&self, member: &Member, has_main_list: bool) -> ListKind {
        let named = member.meaning.list;
        if self.list == ListKind::SetAside {
            return ListKind::SetAside;
        }
        if self.list == ListKind::Praise && named != ListKind::Findings {
            return ListKind::Praise;
        }
        if self.is_divided_list() {
            // One level of other names is allowed: categories, or the entries' own ids.
            let is_category =
                self.key_names_findings && matches!(named, ListKind::Unnamed | ListKind::Advice);
            if is_category || member.bucket.is_some() || member.file.is_some() {
                return self.list;
            }
        }
        let is_severe =
            member.bucket >= Some(Severity::High) && member.meaning.words != ["required"];
        if member.is_bucket_of_review && (is_severe || !has_main_list) {
            return ListKind::Findings;
        }
        let may_be_any_feedback = member.meaning.has_any(&["feedback"]) && !self.is_surely_review;
        if named == ListKind::Advice && (has_main_list || !self.is_in_review || may_be_any_feedback)
        {
            return ListKind::Remarks;
        }
        named
    }

    /// Among earlier findings, a bare number is an id too.
    fn id_in<'k>(&self, key: &'k str) -> Option<&'k str> {
        match leading_ids(key) {
            Some(leading) => Some(leading.ids),
            None if self.is_past && is_number(key) => Some(key),
            None => None,
        }
    }
}

fn filled_text(json: &Value) -> Option<&str> {
    json.as_str().filter(|text| !text.trim().is_empty())
}

fn severity_of_group(json: &Value) -> Option<Severity> {
    vocabulary::bare_severity(json.as_str()?)
}

fn severity_of_rdjson_group(json: &Value) -> Option<Severity> {
    rdjson_severity(&value::scalar(json)?)
}

/// A path that every finding below will copy. Just enough of a longer one is kept to refuse it.
fn shared_path(path: &str) -> Rc<str> {
    prefix(path, Limits::PATH_BYTES + 4).into()
}
