//! The routes of a project's webhooks.

use axum::extract::State;
use axum::http::StatusCode;

use crate::error::Result;
use crate::http::App;
use crate::http::body::JsonBody;
use crate::http::extract::{IdPath, ProjectPath};
use crate::http::query::Query;
use crate::http::replies::Json;
use crate::service::{Caller, NewWebhook, Page, Paging, Retried, Retry};
use crate::view::{FailedDelivery, WebhookView};

/// List webhooks
#[utoipa::path(
    get,
    path = "/projects/{project}/webhooks",
    tag = "webhooks",
    params(ProjectPath, Paging),
    responses((status = 200, description = "Oldest first", body = Page<WebhookView>)),
)]
pub async fn list_webhooks(
    State(app): State<App>,
    caller: Caller,
    ProjectPath { project }: ProjectPath,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<WebhookView>>> {
    Ok(Json(app.service.list_webhooks(&caller, &project, &paging).await?))
}

/// Add a webhook
///
/// It is told of what happens from now on, in messages that follow Standard Webhooks.
#[utoipa::path(
    post,
    path = "/projects/{project}/webhooks",
    tag = "webhooks",
    params(ProjectPath),
    request_body = NewWebhook,
    responses((status = 201, description = "The webhook, with its secret", body = WebhookView)),
)]
pub async fn create_webhook(
    State(app): State<App>,
    caller: Caller,
    ProjectPath { project }: ProjectPath,
    JsonBody(new): JsonBody<NewWebhook>,
) -> Result<(StatusCode, Json<WebhookView>)> {
    Ok((StatusCode::CREATED, Json(app.service.add_webhook(&caller, &project, new).await?)))
}

/// Delete a webhook
///
/// Its messages that have not arrived are dropped.
#[utoipa::path(
    delete,
    path = "/projects/{project}/webhooks/{id}",
    tag = "webhooks",
    params(ProjectPath, IdPath),
    responses((status = 204, description = "Deleted")),
)]
pub async fn delete_webhook(
    State(app): State<App>,
    caller: Caller,
    ProjectPath { project }: ProjectPath,
    IdPath { id }: IdPath,
) -> Result<StatusCode> {
    app.service.delete_webhook(&caller, &project, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List a webhook's failures
///
/// These are the messages that have failed, and have not arrived since.
#[utoipa::path(
    get,
    path = "/projects/{project}/webhooks/{id}/failures",
    tag = "webhooks",
    params(ProjectPath, IdPath, Paging),
    responses((status = 200, description = "Oldest first", body = Page<FailedDelivery>)),
)]
pub async fn list_webhook_failures(
    State(app): State<App>,
    caller: Caller,
    ProjectPath { project }: ProjectPath,
    IdPath { id }: IdPath,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<FailedDelivery>>> {
    Ok(Json(app.service.list_failed_deliveries(&caller, &project, id, &paging).await?))
}

/// Send a webhook's failures again
///
/// This also turns on a webhook whose receiver had answered 410.
#[utoipa::path(
    post,
    path = "/projects/{project}/webhooks/{id}/retry",
    tag = "webhooks",
    params(ProjectPath, IdPath),
    request_body = Retry,
    responses((status = 200, description = "They are due", body = Retried)),
)]
pub async fn retry_webhook(
    State(app): State<App>,
    caller: Caller,
    ProjectPath { project }: ProjectPath,
    IdPath { id }: IdPath,
    JsonBody(retry): JsonBody<Retry>,
) -> Result<Json<Retried>> {
    Ok(Json(app.service.retry_deliveries(&caller, &project, id, retry).await?))
}
