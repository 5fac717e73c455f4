//! Trends and statistics.

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::IntoParams;

use super::extract::{Query, name_in, words_in};
use super::findings::ListFormat;
use super::{App, cursor};
use crate::analytics::agents::Scorecards;
use crate::analytics::calendar::{self, Interval};
use crate::analytics::hotspots::Hotspots;
use crate::analytics::reviews::ReviewStats;
use crate::analytics::trends::{Filter, GroupBy, Trends};
use crate::error::Result;
use crate::model::{Caller, ReviewState, names};
use crate::render::{CSV, csv};
use crate::store::Window;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Scope {
    project: Option<String>,
    review_state: Option<ReviewState>,
    /// A date or a timestamp, inclusive. By default, the earliest review.
    since: Option<String>,
    /// Exclusive. By default, now.
    until: Option<String>,
    /// The IANA time zone in which days begin. `UTC` by default.
    #[param(example = "Europe/Paris")]
    tz: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Buckets {
    /// `day` by default.
    interval: Option<Interval>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TrendQuery {
    /// Series by agent overlap, as a finding counts for each of its agents.
    group_by: Option<GroupBy>,
    /// One or more, with commas between.
    severity: Option<String>,
    category: Option<String>,
    agent: Option<String>,
    /// `csv` gives flat rows.
    format: Option<ListFormat>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Top {
    /// For each list. 20 by default.
    #[param(minimum = 1, maximum = 500)]
    limit: Option<usize>,
}

impl Scope {
    fn window(&self, app: &App, interval: Option<Interval>) -> Result<Window> {
        let zone = calendar::zone(self.tz.as_deref())?;
        Ok(Window {
            project: name_in(self.project.as_deref(), names::project, app)?,
            review_state: self.review_state,
            since: calendar::instant("since", self.since.as_deref(), zone)?,
            until: calendar::instant("until", self.until.as_deref(), zone)?,
            interval: interval.unwrap_or(Interval::Day),
            zone,
        })
    }
}

/// Findings opened and closed over time
///
/// Each move counts on the day that it happened, under today's grouping and severity. No bucket is left out.
#[utoipa::path(get, path = "/trends", tag = "statistics", security(("token" = ["read"])), params(Scope, Buckets, TrendQuery),
    responses((status = 200, description = "At most 5,000 points a series", content((Trends = "application/json"), (String = "text/csv")))))]
pub async fn get_trends(
    State(app): State<App>,
    caller: Caller,
    Query(scope): Query<Scope>,
    Query(buckets): Query<Buckets>,
    Query(query): Query<TrendQuery>,
) -> Result<Response> {
    let filter = Filter {
        severities: words_in("severity", query.severity.as_deref())?,
        category: query.category.as_deref().map(names::fold_category),
        agent: name_in(query.agent.as_deref(), names::agent, &app)?,
        group_by: query.group_by,
    };
    let trends = app.store.trends(&caller, &scope.window(&app, buckets.interval)?, filter).await?;
    Ok(match query.format {
        Some(ListFormat::Csv) => {
            ([(header::CONTENT_TYPE, CSV)], csv::trends(&trends)).into_response()
        }
        _ => Json(trends).into_response(),
    })
}

/// Verdicts, rounds to approval and time to fix, over time
#[utoipa::path(get, path = "/stats/reviews", tag = "statistics", security(("token" = ["read"])), params(Scope, Buckets),
    responses((status = 200, description = "For the whole range, and for each bucket", body = ReviewStats)))]
pub async fn get_review_stats(
    State(app): State<App>,
    caller: Caller,
    Query(scope): Query<Scope>,
    Query(buckets): Query<Buckets>,
) -> Result<Json<ReviewStats>> {
    app.store.review_stats(&caller, &scope.window(&app, buckets.interval)?).await.map(Json)
}

/// Scorecards, by agent and by model
#[utoipa::path(get, path = "/stats/agents", tag = "statistics", security(("token" = ["read"])), params(Scope),
    responses((status = 200, description = "Of the reviews that started in the range", body = Scorecards)))]
pub async fn get_agent_stats(
    State(app): State<App>,
    caller: Caller,
    Query(scope): Query<Scope>,
) -> Result<Json<Scorecards>> {
    app.store.scorecards(&caller, &scope.window(&app, None)?).await.map(Json)
}

/// Files, folders and categories that recur
#[utoipa::path(get, path = "/stats/hotspots", tag = "statistics", security(("token" = ["read"])), params(Scope, Top),
    responses((status = 200, description = "Of the reviews that started in the range", body = Hotspots)))]
pub async fn get_hotspots(
    State(app): State<App>,
    caller: Caller,
    Query(scope): Query<Scope>,
    Query(top): Query<Top>,
) -> Result<Json<Hotspots>> {
    app.store
        .hotspots(&caller, &scope.window(&app, None)?, cursor::limit(top.limit, 20)?)
        .await
        .map(Json)
}
