//! A filter as the `WHERE` clause of a query in which the findings have the alias `f`.

use super::{Extent, FindingFilter};
use crate::error::Result;
use crate::model::{Dismissal, ReviewId, Severity, Status, Word};
use crate::store::db::{Connection, RowReader, Sql, sql};
use crate::store::derived::{search, search_queries};
use crate::store::record::projects::ResolvedScope;
use crate::store::record::tables::IDS_PER_REVIEW;
use crate::text::search::SearchWord;

/// A filter whose names have been looked up.
#[derive(Clone)]
pub struct ResolvedFilter {
    /// With the conditions that the others imply, by which an index can narrow it.
    pub filter: FindingFilter,
    pub project: ResolvedScope,
    /// The reviews with the filter's name, of which several projects may each have one.
    pub reviews: Vec<ReviewId>,
    /// For SQLite, the words of the search. They are no part of the clause, as `keys` chooses how
    /// to check them.
    pub words: Vec<SearchWord>,
}

impl ResolvedFilter {
    /// `None` where nothing can match.
    pub async fn of(connection: &mut Connection, filter: &FindingFilter) -> Result<Option<Self>> {
        let project = filter.project.resolve(connection).await?;
        if project == ResolvedScope::Nothing || filter.terms.as_ref().is_some_and(Vec::is_empty) {
            return Ok(None);
        }
        let mut reviews = Vec::new();
        if let Some(name) = &filter.review {
            let select = sql("
                SELECT r.id FROM projects p CROSS JOIN reviews r
                WHERE r.project_id = p.id AND r.name = ?");
            let select = select.bind(name).append(project.condition("p.id"));
            reviews = connection.all(select, RowReader::take).await?;
            if reviews.is_empty() {
                return Ok(None);
            }
        }
        let words = if connection.is_postgres() { None } else { filter.terms.clone() };
        let mut filter = filter.clone();
        if filter.reason.is_some() && filter.statuses.is_empty() {
            filter.statuses.push(Status::Dismissed);
        }
        // A review starts no later than its first finding.
        filter.since = filter.since.max(filter.review_started_since);
        Ok(Some(Self { filter, project, reviews, words: words.unwrap_or_default() }))
    }

    /// The bounds of the filter's prefix, where it has exactly one.
    pub fn file_bounds(&self) -> Option<(String, String)> {
        let [prefix] = self.filter.file_prefixes.as_slice() else { return None };
        Some(bounds_of(prefix))
    }

    pub fn file_condition(&self) -> Sql {
        if self.filter.file_prefixes.is_empty() {
            return Sql::default();
        }
        let mut condition = sql(" AND (");
        for (index, prefix) in self.filter.file_prefixes.iter().enumerate() {
            let (first, beyond) = bounds_of(prefix);
            let within = sql("f.file >= ? AND f.file < ?").bind(&first).bind(&beyond);
            condition = condition.push(if index == 0 { "" } else { " OR " }).append(within);
        }
        condition.push(")")
    }

    pub fn state_condition(&self) -> Sql {
        self.project
            .condition("f.project_id")
            .and_in("f.status", &self.filter.statuses)
            .and_in("f.severity", &self.filter.severities)
    }

    /// Whether any condition is on more than the index `findings_by_state` holds.
    pub fn needs_rows(&self) -> bool {
        let filter = &self.filter;
        !filter.file_prefixes.is_empty()
            || filter.review_state.is_some()
            || filter.category.is_some()
            || filter.agent.is_some()
            || filter.reason.is_some()
            || filter.id_suffix.is_some()
    }

    /// SQLite merges the runs of an index only if each value of its first columns is named.
    pub fn every_state(&self) -> Sql {
        let mut condition = Sql::default();
        if self.project == ResolvedScope::All {
            condition = condition.push(" AND f.project_id IN (SELECT id FROM projects)");
        }
        if self.filter.statuses.is_empty() {
            condition = condition.and_in("f.status", Status::ALL);
        }
        if self.filter.severities.is_empty() {
            condition = condition.and_in("f.severity", Severity::ALL);
        }
        condition
    }

    /// `None` where the filter leaves that severity out.
    pub fn of_severity(&self, severity: Severity) -> Option<Self> {
        let severities = &self.filter.severities;
        if !severities.is_empty() && !severities.contains(&severity) {
            return None;
        }
        let mut narrowed = self.clone();
        narrowed.filter.severities = vec![severity];
        Some(narrowed)
    }

    pub fn all(&self, connection: &Connection) -> Sql {
        self.all_but_file(connection).append(self.file_condition())
    }

    pub fn all_but_file(&self, connection: &Connection) -> Sql {
        let filter = &self.filter;
        let in_state = "EXISTS (SELECT 1 FROM reviews r WHERE r.id = f.review_id AND r.state = ?)";
        let started_since =
            "EXISTS (SELECT 1 FROM reviews r WHERE r.id = f.review_id AND r.started_at >= ?)";
        let left_out = filter.without_false_positives.then_some(Dismissal::FalsePositive);
        sql(" WHERE f.listed = 1")
            .append(self.state_condition())
            .and("f.uuid LIKE '%' || ?", filter.id_suffix.as_ref())
            .and("f.opened_at >= ?", filter.since.as_ref())
            .and("f.opened_at < ?", filter.until.as_ref())
            .and("f.dismissal = ?", filter.reason.as_ref())
            .and("COALESCE(f.dismissal, '') <> ?", left_out.as_ref())
            .and(started_since, filter.review_started_since.as_ref())
            .append(self.extent_condition())
            .and(in_state, filter.review_state.as_ref())
            .append(self.review_condition())
            .and("f.category = ?", filter.category.as_ref())
            .append(self.agent_condition(connection))
            .append(self.search_condition(connection))
    }

    fn extent_condition(&self) -> Sql {
        let Some(prefix) = self.filter.file_prefixes.first() else { return Sql::default() };
        match self.filter.extent {
            Extent::All => Sql::default(),
            Extent::OnlyItself => sql(" AND f.file = ?").bind(prefix),
            Extent::OneFolder => {
                let rest = prefix.chars().count() + 1;
                sql(format!(" AND substr(f.file, {rest}) NOT LIKE '%/%'"))
            }
        }
    }

    fn review_condition(&self) -> Sql {
        match self.reviews[..] {
            [] => Sql::default(),
            [ReviewId(only)] => {
                let first = only * IDS_PER_REVIEW;
                sql(" AND f.id BETWEEN ? AND ?").bind(&first).bind(&(first + IDS_PER_REVIEW - 1))
            }
            _ => sql(format!(
                " AND f.id IN (
                    SELECT own.id FROM reviews r JOIN findings own
                    ON own.id BETWEEN r.id * {IDS_PER_REVIEW} AND (r.id + 1) * {IDS_PER_REVIEW} - 1
                    WHERE r.name = ?
                )"
            ))
            .bind(&self.filter.review),
        }
    }

    /// Agents are kept as a JSON list. With its `[` turned into a comma, each name follows a comma
    /// and a quote, which cannot happen inside a name, where a quote is escaped.
    fn agent_condition(&self, connection: &Connection) -> Sql {
        let Some(agent) = &self.filter.agent else { return Sql::default() };
        let find = if connection.is_postgres() { "strpos" } else { "instr" };
        let needle = format!(",{}", serde_json::Value::from(agent.as_str()));
        sql(format!(" AND {find}(',' || substr(f.agents, 2), ?) > 0")).bind(&needle)
    }

    fn search_condition(&self, connection: &Connection) -> Sql {
        match &self.filter.terms {
            Some(words) if connection.is_postgres() => {
                sql(" AND f.id IN (").append(search_queries::postgres_matches(words)).push(")")
            }
            _ => Sql::default(),
        }
    }

    /// The terms by which SQLite's search index finds the filter's agent and category.
    pub fn terms_of_names(&self) -> Vec<SearchWord> {
        let agent = self.filter.agent.as_deref().map(search::agent_term);
        let category = self.filter.category.as_deref().map(search::category_term);
        agent.into_iter().chain(category).map(SearchWord::of_term).collect()
    }
}

/// The first path with a prefix, and the first beyond it.
fn bounds_of(prefix: &str) -> (String, String) {
    (prefix.to_owned(), format!("{prefix}{}", char::MAX))
}
