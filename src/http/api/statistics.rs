//! The routes of trends and statistics.

use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};

use crate::analytics::agents::Scorecards;
use crate::analytics::hotspots::Hotspots;
use crate::analytics::recurring::Recurring;
use crate::analytics::reviews::ReviewStats;
use crate::analytics::trends::Trends;
use crate::error::Result;
use crate::http::App;
use crate::http::query::Query;
use crate::http::replies::Json;
use crate::render::{CSV, csv};
use crate::service::{
    Buckets, Caller, ListFormat, ScorecardBuckets, SeverityFloor, StatisticsQuery, TopLimit,
    TrendQuery,
};

/// Findings opened and closed over time
#[utoipa::path(
    get,
    path = "/trends",
    tag = "statistics",
    description = "Each move counts on the day that it happened, under today's grouping and \
        severity. No bucket is left out.",
    params(StatisticsQuery, Buckets, TrendQuery),
    responses((status = 200, description = "At most 5,000 points a series", content(
        (Trends = "application/json"),
        (String = "text/csv"),
    ))),
)]
pub async fn get_trends(
    State(app): State<App>,
    caller: Caller,
    Query(query): Query<StatisticsQuery>,
    Query(buckets): Query<Buckets>,
    Query(series): Query<TrendQuery>,
) -> Result<Response> {
    let trends = app.service.trends(&caller, &query, buckets, &series).await?;
    if series.format == Some(ListFormat::Csv) {
        return Ok(([(header::CONTENT_TYPE, CSV)], csv::trends(&trends)).into_response());
    }
    Ok(Json(trends).into_response())
}

/// Verdicts, rounds to approval and time to fix, over time
#[utoipa::path(
    get,
    path = "/stats/reviews",
    tag = "statistics",
    params(StatisticsQuery, Buckets, SeverityFloor),
    responses((
        status = 200,
        description = "For the whole range, and for each bucket",
        body = ReviewStats,
    )),
)]
pub async fn get_review_stats(
    State(app): State<App>,
    caller: Caller,
    Query(query): Query<StatisticsQuery>,
    Query(buckets): Query<Buckets>,
    Query(floor): Query<SeverityFloor>,
) -> Result<Json<ReviewStats>> {
    Ok(Json(app.service.review_stats(&caller, &query, buckets, floor).await?))
}

/// Scorecards, by agent and by model
#[utoipa::path(
    get,
    path = "/stats/agents",
    tag = "statistics",
    params(StatisticsQuery, ScorecardBuckets),
    responses((
        status = 200,
        description = "Of the reviews that started in the range",
        body = Scorecards,
    )),
)]
pub async fn get_agent_stats(
    State(app): State<App>,
    caller: Caller,
    Query(query): Query<StatisticsQuery>,
    Query(buckets): Query<ScorecardBuckets>,
) -> Result<Json<Scorecards>> {
    Ok(Json(app.service.scorecards(&caller, &query, buckets).await?))
}

/// Files, folders and categories that recur
#[utoipa::path(
    get,
    path = "/stats/hotspots",
    tag = "statistics",
    params(StatisticsQuery, TopLimit),
    responses((
        status = 200,
        description = "Of the reviews that started in the range",
        body = Hotspots,
    )),
)]
pub async fn get_hotspots(
    State(app): State<App>,
    caller: Caller,
    Query(query): Query<StatisticsQuery>,
    Query(top): Query<TopLimit>,
) -> Result<Json<Hotspots>> {
    Ok(Json(app.service.hotspots(&caller, &query, top).await?))
}

/// Kinds of problem that recur
///
/// Findings are grouped across files and reviews by the words of their titles.
#[utoipa::path(
    get,
    path = "/stats/recurring",
    tag = "statistics",
    params(StatisticsQuery, TopLimit),
    responses((
        status = 200,
        description = "Of the latest 5,000 findings that were opened in the range",
        body = Recurring,
    )),
)]
pub async fn get_recurring(
    State(app): State<App>,
    caller: Caller,
    Query(query): Query<StatisticsQuery>,
    Query(top): Query<TopLimit>,
) -> Result<Json<Recurring>> {
    Ok(Json(app.service.recurring(&caller, &query, top).await?))
}
