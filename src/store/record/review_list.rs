//! Lists reviews, without loading any of them whole.

use rustc_hash::FxHashMap;

use super::projects::{self, ProjectScope, ResolvedScope};
use super::tables::{IDS_PER_REVIEW, Record};
use crate::error::Result;
use crate::model::names::is_number;
use crate::model::{ReviewHeader, ReviewId, ReviewState, Severity, Time, Verdict};
use crate::store::Store;
use crate::store::db::{Connection, RowReader, Sql, sql};
use crate::view::RoundSummary;

const FROM: &str = " FROM reviews r LEFT JOIN merges m ON m.id = r.id WHERE TRUE";
const IS_EXCEPTION: &str = "(m.passed_the_gate = 0 OR COALESCE(m.gravest_open, -1) >= ?)";
const IS_HELD_BACK: &str =
    "CASE WHEN r.state = 'open' AND r.verdict <> 'APPROVED' THEN 1 ELSE 0 END = ?";
const BY_ACTIVITY: &str = " ORDER BY r.active_at DESC, r.id DESC";

#[derive(Debug, Clone, Copy, Default)]
pub struct ReviewFilter {
    pub state: Option<ReviewState>,
    pub verdict: Option<Verdict>,
}

#[derive(Debug, Clone)]
pub struct ReviewSearch {
    pub project: ProjectScope,
    pub filter: ReviewFilter,
    pub author: Option<String>,
    /// The review's number, or a part of its name or its title.
    pub text: Option<String>,
    pub started_since: Option<Time>,
    pub held_back: Option<bool>,
    pub merged_since: Option<Time>,
    pub merged_until: Option<Time>,
    pub merge_verdict: Option<Verdict>,
    pub overridden: Option<bool>,
    pub open_at_merge: Option<Severity>,
    /// With this, `open_at_merge` only says which open findings make an exception.
    pub exceptions: Option<bool>,
}

pub struct ListedReview {
    pub id: ReviewId,
    pub project: String,
    pub header: ReviewHeader,
    /// In the order of their numbers.
    pub rounds: Vec<RoundSummary>,
}

/// How a project's reviews stand.
pub struct ProjectActivity {
    pub name: String,
    pub open_reviews: usize,
    pub held_back: usize,
    /// The merges since some time that did not pass the gate, or left a grave finding open.
    pub exceptions: usize,
    pub active_at: Option<Time>,
}

impl ReviewFilter {
    fn conditions(self) -> Sql {
        Sql::default()
            .and("r.state = ?", self.state.as_ref())
            .and("r.verdict = ?", self.verdict.as_ref())
    }
}

impl ReviewSearch {
    /// All but the project and the text.
    fn conditions(&self) -> Sql {
        self.review_conditions().append(self.merge_conditions())
    }

    fn review_conditions(&self) -> Sql {
        self.filter
            .conditions()
            .and("lower(r.author) = lower(?)", self.author.as_ref())
            .and("r.started_at >= ?", self.started_since.as_ref())
            .and(IS_HELD_BACK, self.held_back.as_ref())
    }

    /// A review that has not been merged passes none of these.
    fn merge_conditions(&self) -> Sql {
        let conditions = Sql::default()
            .and("m.merged_at >= ?", self.merged_since.as_ref())
            .and("m.merged_at < ?", self.merged_until.as_ref())
            .and("m.verdict = ?", self.merge_verdict.as_ref())
            .and("m.overridden = ?", self.overridden.as_ref());
        let Some(wants_exceptions) = self.exceptions else {
            return conditions.and("m.gravest_open >= ?", self.open_at_merge.as_ref());
        };
        conditions
            .push(" AND m.id IS NOT NULL AND ")
            .push(if wants_exceptions { "" } else { "NOT " })
            .push(IS_EXCEPTION)
            .bind(&self.open_at_merge.unwrap_or(Severity::Info))
    }
}

impl Store {
    /// A page of a project's reviews, newest first.
    pub async fn reviews(
        &self,
        project: &str,
        filter: ReviewFilter,
        before: Option<ReviewId>,
        limit: usize,
    ) -> Result<Vec<ListedReview>> {
        let mut snapshot = self.database.snapshot().await?;
        let project = projects::id_of(&mut snapshot, project).await?;
        let rest = filter
            .conditions()
            .and("r.project_id = ?", Some(&project))
            .and("r.id < ?", before.as_ref())
            .push(" ORDER BY r.id DESC LIMIT ?")
            .bind(&limit);
        list(&mut snapshot, rest).await
    }

    /// A page of reviews, that with the latest activity first.
    pub async fn search_reviews(
        &self,
        search: &ReviewSearch,
        after: Option<(Time, ReviewId)>,
        limit: usize,
    ) -> Result<Vec<ListedReview>> {
        let mut snapshot = self.database.snapshot().await?;
        let scope = search.project.resolve(&mut snapshot).await?;
        let mut conditions = search.conditions().append(scope.condition("r.project_id"));
        // SQLite merges the projects' runs of an index only if they are named.
        if scope == ResolvedScope::All && !snapshot.is_postgres() {
            conditions = conditions.push(" AND r.project_id IN (SELECT id FROM projects)");
        }
        if let Some((active_at, id)) = after {
            conditions =
                conditions.push(" AND (r.active_at, r.id) < (?, ?)").bind(&active_at).bind(&id);
        }
        if let Some(text) = &search.text {
            let ids = ids_with_text(&mut snapshot, conditions, text, limit).await?;
            if ids.is_empty() {
                return Ok(Vec::new());
            }
            conditions = Sql::default().and_in("r.id", &ids);
        }
        list(&mut snapshot, conditions.push(BY_ACTIVITY).push(" LIMIT ?").bind(&limit)).await
    }

    pub async fn count_reviews(&self, search: &ReviewSearch) -> Result<usize> {
        let mut connection = self.database.read().await?;
        let scope = search.project.resolve(&mut connection).await?;
        let conditions = search.conditions().append(scope.condition("r.project_id"));
        if let Some(text) = &search.text {
            return Ok(ids_with_text(&mut connection, conditions, text, usize::MAX).await?.len());
        }
        // Without the join, an index alone gives most counts.
        let counted = if search.merge_conditions().is_empty() {
            sql(" FROM reviews r WHERE TRUE").append(conditions)
        } else if search.review_conditions().is_empty() {
            sql(" FROM merges m WHERE TRUE")
                .append(search.merge_conditions())
                .append(scope.condition("m.project_id"))
        } else {
            sql(FROM).append(conditions)
        };
        connection.scalar(sql("SELECT COUNT(*)").append(counted).plan_each_time()).await
    }

    /// By name. An open finding makes a merge an exception from `min_severity` up.
    pub async fn project_activity(
        &self,
        scope: &ProjectScope,
        merged_since: Time,
        min_severity: Severity,
    ) -> Result<Vec<ProjectActivity>> {
        let mut connection = self.database.read().await?;
        let scope = scope.resolve(&mut connection).await?;
        let select = sql(format!(
            "SELECT p.name, COUNT(*) FILTER (WHERE r.state = 'open'),
                 COUNT(*) FILTER (WHERE {IS_HELD_BACK}),
                 COUNT(*) FILTER (WHERE m.merged_at >= ? AND {IS_EXCEPTION}), MAX(r.active_at)
             FROM projects p LEFT JOIN reviews r ON r.project_id = p.id
             LEFT JOIN merges m ON m.id = r.id WHERE TRUE"
        ));
        let select = select.bind(&true).bind(&merged_since).bind(&min_severity);
        let read = |row: &mut RowReader| {
            Ok(ProjectActivity {
                name: row.take()?,
                open_reviews: row.take()?,
                held_back: row.take()?,
                exceptions: row.take()?,
                active_at: row.take()?,
            })
        };
        let select =
            select.append(scope.condition("p.id")).push(" GROUP BY p.name ORDER BY p.name");
        connection.all(select, read).await
    }
}

/// The two databases fold the case of letters beyond ASCII in different ways, so this does it here.
async fn ids_with_text(
    connection: &mut Connection,
    conditions: Sql,
    text: &str,
    limit: usize,
) -> Result<Vec<ReviewId>> {
    let text = text.to_lowercase();
    let select =
        sql("SELECT r.id, r.name, r.title").push(FROM).append(conditions).push(BY_ACTIVITY);
    let mut ids = Vec::new();
    let check = |row: &mut RowReader| {
        let id = row.take()?;
        let name = row.take::<String>()?.to_lowercase();
        let title = row.take::<Option<String>>()?.unwrap_or_default().to_lowercase();
        // Review 38 is not review 138.
        let is_named = if is_number(&text) { name == text } else { name.contains(&text) };
        if ids.len() < limit && (is_named || title.contains(&text)) {
            ids.push(id);
        }
        Ok(())
    };
    connection.each(select.plan_each_time(), check).await?;
    Ok(ids)
}

/// `rest` holds the conditions, the order and the limit.
async fn list(connection: &mut Connection, rest: Sql) -> Result<Vec<ListedReview>> {
    let fields = ReviewHeader::TABLE.select_list("r");
    let project = "(SELECT name FROM projects WHERE id = r.project_id)";
    let select = sql(format!("SELECT r.id, {project}, {fields}, m.record{FROM}")).append(rest);
    let read = |row: &mut RowReader| {
        let id = row.take()?;
        let project = row.take()?;
        let mut header = ReviewHeader::read(row)?;
        // The row of a review that 0.1.0 marked as merged lacks the record.
        header.merge = header.merge.or(row.take()?);
        Ok(ListedReview { id, project, header, rounds: Vec::new() })
    };
    let mut reviews = connection.all(select.plan_each_time(), read).await?;
    let ids: Vec<_> = reviews.iter().map(|review| review.id).collect();
    let mut rounds = rounds_of(connection, &ids).await?;
    for review in &mut reviews {
        review.rounds = rounds.remove(&review.id).unwrap_or_default();
    }
    Ok(reviews)
}

async fn rounds_of(
    connection: &mut Connection,
    reviews: &[ReviewId],
) -> Result<FxHashMap<ReviewId, Vec<RoundSummary>>> {
    let mut by_review: FxHashMap<ReviewId, Vec<RoundSummary>> = FxHashMap::default();
    if reviews.is_empty() {
        return Ok(by_review);
    }
    let select = sql(format!(
        "SELECT r.id, o.number, o.\"commit\", o.outcome FROM reviews r JOIN rounds o
         ON o.id BETWEEN r.id * {IDS_PER_REVIEW} AND (r.id + 1) * {IDS_PER_REVIEW} - 1
         WHERE TRUE"
    ));
    let add = |row: &mut RowReader| {
        let rounds = by_review.entry(row.take()?).or_default();
        rounds.push(RoundSummary {
            number: row.take()?,
            commit: row.take()?,
            outcome: row.take()?,
        });
        Ok(())
    };
    connection.each(select.and_in("r.id", reviews).push(" ORDER BY o.number"), add).await?;
    Ok(by_review)
}
