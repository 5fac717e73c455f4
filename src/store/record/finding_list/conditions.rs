//! A filter as the `WHERE` clause of a query in which the findings have the alias `f`.

use super::{Extent, FindingFilter};
use crate::error::Result;
use crate::model::{Dismissal, ReviewId};
use crate::store::db::{Connection, RowReader, Sql, sql};
use crate::store::derived::search;
use crate::store::record::projects::ResolvedScope;
use crate::store::record::tables::IDS_PER_REVIEW;
use crate::text::search::SearchWord;

/// A filter whose names have been looked up.
pub struct Conditions<'f> {
    pub filter: &'f FindingFilter,
    pub project: ResolvedScope,
    /// The reviews with the filter's name, of which several projects may each have one.
    pub reviews: Vec<ReviewId>,
    pub terms: Vec<SearchWord>,
    /// Check the terms on each row that is walked, and do not list all that have them.
    pub checks_terms_row_by_row: bool,
}

impl<'f> Conditions<'f> {
    /// `None` where nothing can match.
    pub async fn of(
        connection: &mut Connection,
        filter: &'f FindingFilter,
    ) -> Result<Option<Self>> {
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
        let terms = filter.terms.clone().unwrap_or_default();
        Ok(Some(Self { filter, project, reviews, terms, checks_terms_row_by_row: false }))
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

    pub fn all(&self, connection: &Connection) -> Sql {
        self.all_but_file(connection).append(self.file_condition())
    }

    pub fn all_but_file(&self, connection: &Connection) -> Sql {
        let filter = self.filter;
        let in_state = "f.review_id IN (SELECT id FROM reviews WHERE state = ?)";
        let started_since = "f.review_id IN (SELECT id FROM reviews WHERE started_at >= ?)";
        let left_out = filter.without_false_positives.then_some(Dismissal::FalsePositive);
        sql(" WHERE f.listed = 1")
            .append(self.project.condition("f.project_id"))
            .and_in("f.status", &filter.statuses)
            .and_in("f.severity", &filter.severities)
            .and("f.category = ?", filter.category.as_ref())
            .and("f.uuid LIKE '%' || ?", filter.id_suffix.as_ref())
            .and("f.opened_at >= ?", filter.since.as_ref())
            .and("f.opened_at < ?", filter.until.as_ref())
            .and("f.dismissal = ?", filter.reason.as_ref())
            .and("COALESCE(f.dismissal, '') <> ?", left_out.as_ref())
            .and(started_since, filter.review_started_since.as_ref())
            .append(self.extent_condition())
            .append(self.agent_condition(connection))
            .and(in_state, filter.review_state.as_ref())
            .append(self.review_condition())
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

    /// Agents are kept as a JSON list. With its `[` turned into a comma, each name follows a comma
    /// and a quote, which cannot happen inside a name, where a quote is escaped.
    fn agent_condition(&self, connection: &Connection) -> Sql {
        let Some(agent) = &self.filter.agent else { return Sql::default() };
        let find = if connection.is_postgres() { "strpos" } else { "instr" };
        let needle = format!(",{}", serde_json::Value::from(agent.as_str()));
        sql(format!(" AND {find}(',' || substr(f.agents, 2), ?) > 0")).bind(&needle)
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

    fn search_condition(&self, connection: &Connection) -> Sql {
        if self.terms.is_empty() {
            Sql::default()
        } else if self.checks_terms_row_by_row {
            sql(" AND ").append(search::finding_has_terms(&self.terms))
        } else {
            sql(" AND f.id IN (")
                .append(search::findings_with_terms(connection, &self.terms))
                .push(")")
        }
    }
}

/// The first path with a prefix, and the first beyond it.
fn bounds_of(prefix: &str) -> (String, String) {
    (prefix.to_owned(), format!("{prefix}{}", char::MAX))
}
