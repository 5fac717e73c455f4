//! The sums of many reviews, as a tree in the order in which the reviews started.
//!
//! A leaf sums up some reviews, and a branch sums up its children. A review that changes
//! costs its leaf and the branches above that. A range of time is made of a few whole nodes, and of
//! the reviews in the leaves at its two ends.

use rustc_hash::FxHashSet;

use super::calendar::Calendar;
use crate::model::{ReviewId, Time};

const MAX_CHILDREN: usize = 12;

/// What some reviews add up to.
pub trait Summary: Default + Send + Sync + 'static {
    /// Larger leaves take less memory, and longer to sum up again.
    const MAX_REVIEWS_IN_LEAF: usize = 64;

    fn absorb(&mut self, other: &Self);

    fn sum_of<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::default();
        for part in parts {
            sum.absorb(part);
        }
        sum.compact();
        sum
    }

    /// Called once all has been added, before the summary is kept.
    fn compact(&mut self) {}

    /// Whether it has added up what lies in two buckets, or partly outside the range.
    fn is_cut_by(&self, _calendar: &Calendar) -> bool {
        false
    }

    /// Roughly the memory that it has allocated.
    fn bytes(&self) -> usize {
        0
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ReviewStart {
    pub started_at: Time,
    pub id: ReviewId,
}

/// Which reviews a query counts, and how it divides time.
#[derive(Clone, Copy, Default)]
pub struct ReviewRange<'a> {
    pub started_since: Option<Time>,
    pub started_until: Option<Time>,
    pub calendar: Option<&'a Calendar>,
}

impl ReviewRange<'_> {
    fn is_too_early(&self, member: ReviewStart) -> bool {
        self.started_since.is_some_and(|since| member.started_at < since)
    }

    fn is_too_late(&self, member: ReviewStart) -> bool {
        self.started_until.is_some_and(|until| member.started_at >= until)
    }

    fn includes(&self, member: ReviewStart) -> bool {
        !self.is_too_early(member) && !self.is_too_late(member)
    }
}

/// Each review of a range is in one of the summaries, or else among the single reviews.
pub struct Cover<'a, S> {
    pub summaries: Vec<&'a S>,
    pub single_reviews: Vec<ReviewId>,
}

#[derive(Default)]
pub struct Rollup<S> {
    root: Option<Node<S>>,
}

/// No node is empty.
pub struct Node<S> {
    /// `None` where a review has changed since it was made.
    summary: Option<S>,
    bytes: usize,
    content: Content<S>,
}

enum Content<S> {
    Leaf(Vec<ReviewStart>),
    Branch(Vec<Node<S>>),
}

impl<S: Summary> Rollup<S> {
    pub fn of(mut members: Vec<ReviewStart>) -> Self {
        members.sort_unstable();
        let mut rollup = Self::default();
        for member in members {
            rollup.insert(member);
        }
        rollup
    }

    /// Notes that some reviews have changed. `members` are those of them that belong here now.
    pub fn update(&mut self, changed: &FxHashSet<ReviewId>, members: Vec<ReviewStart>) {
        if let Some(root) = &mut self.root {
            root.remove(changed);
        }
        self.root.take_if(|root| root.is_empty());
        for member in members {
            self.insert(member);
        }
    }

    fn insert(&mut self, member: ReviewStart) {
        let Some(mut root) = self.root.take() else {
            self.root = Some(Node::new(Content::Leaf(vec![member])));
            return;
        };
        if let Some(sibling) = root.insert(member) {
            root = Node::new(Content::Branch(vec![root, sibling]));
        }
        self.root = Some(root);
    }

    pub fn earliest_start(&self) -> Option<Time> {
        self.root.as_ref().map(|root| root.first().started_at)
    }

    /// The leaves that wait for [`Node::set_summary`].
    pub fn unsummed_leaves(&mut self) -> Vec<&mut Node<S>> {
        let mut leaves = Vec::new();
        let mut to_visit = Vec::from_iter(&mut self.root);
        while let Some(node) = to_visit.pop() {
            if node.summary.is_some() {
                continue;
            }
            match node {
                Node { content: Content::Branch(children), .. } => to_visit.extend(children),
                leaf => leaves.push(leaf),
            }
        }
        leaves
    }

    /// Call this once every leaf has its summary.
    pub fn sum_branches(&mut self) {
        if let Some(root) = &mut self.root {
            root.sum_branch();
        }
    }

    pub fn cover(&self, range: ReviewRange) -> Cover<'_, S> {
        let mut cover = Cover { summaries: Vec::new(), single_reviews: Vec::new() };
        if let Some(root) = &self.root {
            root.cover(range, &mut cover);
        }
        cover
    }

    /// Roughly the memory that it takes, once its branches are summed.
    pub fn bytes(&self) -> usize {
        self.root.as_ref().map_or(0, |root| root.bytes)
    }
}

impl<S: Summary> Node<S> {
    fn new(content: Content<S>) -> Self {
        Self { summary: None, bytes: 0, content }
    }

    /// A branch has none of its own.
    pub fn members(&self) -> &[ReviewStart] {
        match &self.content {
            Content::Leaf(members) => members,
            Content::Branch(_) => &[],
        }
    }

    /// Gives roughly the memory that the node then takes.
    pub fn set_summary(&mut self, mut summary: S) -> usize {
        summary.compact();
        let below = match &self.content {
            Content::Leaf(members) => size_of_val(members.as_slice()),
            Content::Branch(children) => children.iter().map(|child| child.bytes).sum(),
        };
        self.bytes = below + summary.bytes();
        self.summary = Some(summary);
        self.bytes
    }

    fn is_empty(&self) -> bool {
        match &self.content {
            Content::Leaf(members) => members.is_empty(),
            Content::Branch(children) => children.is_empty(),
        }
    }

    fn first(&self) -> ReviewStart {
        match &self.content {
            Content::Leaf(members) => members[0],
            Content::Branch(children) => children[0].first(),
        }
    }

    fn last(&self) -> ReviewStart {
        match &self.content {
            Content::Leaf(members) => members[members.len() - 1],
            Content::Branch(children) => children[children.len() - 1].last(),
        }
    }

    /// Says whether it held any of them.
    fn remove(&mut self, reviews: &FxHashSet<ReviewId>) -> bool {
        let mut held_any = false;
        match &mut self.content {
            Content::Leaf(members) => {
                let count = members.len();
                members.retain(|member| !reviews.contains(&member.id));
                held_any = members.len() < count;
            }
            Content::Branch(children) => {
                for child in children.iter_mut() {
                    held_any |= child.remove(reviews);
                }
                children.retain(|child| !child.is_empty());
            }
        }
        if held_any {
            self.summary = None;
        }
        held_any
    }

    /// A node that overflows gives its later part, which is to follow it.
    fn insert(&mut self, member: ReviewStart) -> Option<Self> {
        self.summary = None;
        let later_part = match &mut self.content {
            Content::Leaf(members) => {
                let index = members.partition_point(|other| *other < member);
                members.insert(index, member);
                Content::Leaf(split_if_over(members, S::MAX_REVIEWS_IN_LEAF, index)?)
            }
            Content::Branch(children) => {
                let index = children.partition_point(|it| it.first() < member).saturating_sub(1);
                let sibling = children[index].insert(member)?;
                children.insert(index + 1, sibling);
                Content::Branch(split_if_over(children, MAX_CHILDREN, index + 1)?)
            }
        };
        Some(Self::new(later_part))
    }

    fn sum_branch(&mut self) {
        let (None, Content::Branch(children)) = (&self.summary, &mut self.content) else { return };
        let mut sum = S::default();
        for child in children {
            child.sum_branch();
            sum.absorb(child.summary.as_ref().expect("every leaf has been summed"));
        }
        self.set_summary(sum);
    }

    fn cover<'a>(&'a self, range: ReviewRange, cover: &mut Cover<'a, S>) {
        if range.is_too_early(self.last()) || range.is_too_late(self.first()) {
            return;
        }
        if let Some(summary) = &self.summary
            && range.includes(self.first())
            && range.includes(self.last())
            && !range.calendar.is_some_and(|calendar| summary.is_cut_by(calendar))
        {
            cover.summaries.push(summary);
            return;
        }
        match &self.content {
            Content::Leaf(members) => {
                let included = members.iter().filter(|&&member| range.includes(member));
                cover.single_reviews.extend(included.map(|member| member.id));
            }
            Content::Branch(children) => {
                for child in children {
                    child.cover(range, cover);
                }
            }
        }
    }
}

/// Reviews mostly arrive in order. So a list that grew at its end stays nearly full, and any other
/// is halved.
fn split_if_over<T>(items: &mut Vec<T>, limit: usize, added_at: usize) -> Option<Vec<T>> {
    if items.len() <= limit {
        return None;
    }
    let kept = if added_at == limit { limit * 3 / 4 } else { limit / 2 };
    Some(items.split_off(kept))
}
