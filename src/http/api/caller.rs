//! The route that tells a client what its token is.

use crate::http::replies::Json;
use crate::service::Caller;
use crate::view::CallerView;

/// Read your own name and role
#[utoipa::path(
    get,
    path = "/caller",
    tag = "projects",
    responses((status = 200, description = "The caller", body = CallerView)),
)]
pub async fn get_caller(caller: Caller) -> Json<CallerView> {
    let Caller { name, role, project, agent, has_token, .. } = caller;
    Json(CallerView { name, role, project, agent, has_token })
}
