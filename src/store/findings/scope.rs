//! A filter as the conditions of a query, in which the findings have the alias `f`.

use super::FindingFilter;
use crate::error::Result;
use crate::model::Caller;
use crate::store::connection::Connection;
use crate::store::row::Row;
use crate::store::sql::{Sql, sql};
use crate::store::tables::SPAN;
use crate::store::{projects, search};

/// A filter, with its names looked up.
pub struct Scope<'f> {
    pub filter: &'f FindingFilter,
    pub project: Option<i64>,
    pub reviews: Vec<i64>,
    pub terms: Vec<String>,
    /// Search terms are checked on each row, in place of listing all their matches.
    pub checks_each_row: bool,
}

impl<'f> Scope<'f> {
    /// `None` where nothing can match.
    pub async fn of(
        connection: &mut Connection,
        caller: &Caller,
        filter: &'f FindingFilter,
    ) -> Result<Option<Self>> {
        let Some(project) = projects::scope(connection, caller, filter.project.as_deref()).await?
        else {
            return Ok(None);
        };
        let mut reviews = Vec::new();
        if let Some(name) = &filter.review {
            let select = sql(
                "SELECT r.id FROM projects p CROSS JOIN reviews r WHERE r.project_id = p.id AND r.name = ?",
            );
            reviews = connection
                .all(select.bind(name).and("p.id = ?", project.as_ref()), Row::take)
                .await?;
        }
        let is_hopeless = (filter.review.is_some() && reviews.is_empty())
            || filter.terms.as_ref().is_some_and(Vec::is_empty);
        Ok((!is_hopeless).then(|| Self {
            filter,
            project,
            reviews,
            terms: filter.terms.clone().unwrap_or_default(),
            checks_each_row: false,
        }))
    }

    /// The first path with the filter's prefix, and the first beyond it.
    pub fn file_bounds(&self) -> Option<(String, String)> {
        self.filter
            .file_prefix
            .as_ref()
            .map(|prefix| (prefix.clone(), format!("{prefix}{}", char::MAX)))
    }

    pub fn file_range(&self, select: Sql) -> Sql {
        let (first, beyond) = self.file_bounds().unzip();
        select.and("f.file >= ?", first.as_ref()).and("f.file < ?", beyond.as_ref())
    }

    pub fn conditions(&self, connection: &Connection) -> Sql {
        self.file_range(self.conditions_but_file(connection))
    }

    pub fn conditions_but_file(&self, connection: &Connection) -> Sql {
        let filter = self.filter;
        // Agents are kept as a JSON list, in which a name follows `[` or `,` and no quote stands unescaped.
        let agent = filter
            .agent
            .as_ref()
            .map(|agent| format!(",{}", serde_json::Value::from(agent.as_str())));
        let find = if connection.is_postgres() { "strpos" } else { "instr" };
        let mut select = sql(" WHERE f.listed = 1")
            .and("f.project_id = ?", self.project.as_ref())
            .and_in("f.status", &filter.statuses)
            .and_in("f.severity", &filter.severities)
            .and("f.category = ?", filter.category.as_ref())
            .and("f.opened_at >= ?", filter.since.as_ref())
            .and("f.opened_at < ?", filter.until.as_ref())
            .and(&format!("{find}(',' || substr(f.agents, 2), ?) > 0"), agent.as_ref())
            .and(
                "f.review_id IN (SELECT id FROM reviews WHERE state = ?)",
                filter.review_state.as_ref(),
            );
        select = match self.reviews[..] {
            [only] => select.push(" AND f.id BETWEEN ? AND ?").bind(&(only * SPAN)).bind(&(only * SPAN + SPAN - 1)),
            [] => select,
            _ => select
                .push(&format!(" AND f.id IN (SELECT own.id FROM reviews r JOIN findings own ON own.id BETWEEN r.id * {SPAN} AND r.id * {SPAN} + {SPAN} - 1 WHERE r.name = ?)"))
                .bind(&filter.review),
        };
        if self.terms.is_empty() {
            select
        } else if self.checks_each_row {
            select.push(" AND ").append(search::matches_finding(&self.terms))
        } else {
            select
                .push(" AND f.id IN (")
                .append(search::matching(connection, &self.terms))
                .push(")")
        }
    }
}
