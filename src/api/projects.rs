//! Projects and their settings.

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, header};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::App;
use super::body::{self, Payload, assign, nullable};
use super::cursor::{self, Page, Paging};
use super::extract::{ProjectPath, Query};
use crate::audit::{Draft, EventType, Note};
use crate::error::{Error, Fault, Result};
use crate::intake::decode;
use crate::model::{Caller, Dedup, Limits, Settings, Severity, names};
use crate::view::ProjectView;

/// Fields that are left out stay as they are. Rounds that are already open keep their settings.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"agents": ["security", "correctness"], "confirm_fixes_at": "critical"}))]
pub struct SettingsPatch {
    dedup: Option<Dedup>,
    #[serde(default, deserialize_with = "nullable")]
    block_at: Option<Option<Severity>>,
    #[serde(default, deserialize_with = "nullable")]
    changes_at: Option<Option<Severity>>,
    #[serde(default, deserialize_with = "nullable")]
    confirm_fixes_at: Option<Option<Severity>>,
    #[serde(default, deserialize_with = "nullable")]
    agents: Option<Option<Vec<String>>>,
    footer: Option<String>,
    extensions: Option<String>,
    risk_patterns: Option<String>,
    prompts_dir: Option<String>,
    rules_dir: Option<String>,
    project_brief_file: Option<String>,
}

impl SettingsPatch {
    fn apply(self, settings: &mut Settings, limits: &Limits) -> Result<()> {
        let mut faults = Vec::new();
        for (pointer, pattern) in
            [("/extensions", &self.extensions), ("/risk_patterns", &self.risk_patterns)]
        {
            let wrong = pattern.as_deref().and_then(|pattern| Settings::pattern(pattern).err());
            faults.extend(wrong.map(|why| {
                Fault::new(pointer, format!("this is not a regular expression: {why}"))
            }));
        }
        let clean = |agents: Option<_>| {
            body::clean_all(
                "/agents",
                agents.unwrap_or_default(),
                |name| names::agent(name, limits),
                &mut faults,
            )
        };
        assign(&mut settings.agents, self.agents.map(clean));
        assign(&mut settings.dedup, self.dedup);
        assign(&mut settings.block_at, self.block_at);
        assign(&mut settings.changes_at, self.changes_at);
        assign(&mut settings.confirm_fixes_at, self.confirm_fixes_at);
        assign(&mut settings.footer, self.footer);
        assign(&mut settings.extensions, self.extensions);
        assign(&mut settings.risk_patterns, self.risk_patterns);
        assign(&mut settings.prompts_dir, self.prompts_dir);
        assign(&mut settings.rules_dir, self.rules_dir);
        assign(&mut settings.project_brief_file, self.project_brief_file);
        Error::unless_empty(faults)
    }
}

/// A `raven.toml`, whose `[review]` table holds settings.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "it only describes a body")]
struct RavenToml(Vec<u8>);

/// The `[review]` table of a `raven.toml`. Its other tables are Raven's own.
fn review_table(bytes: &[u8]) -> Result<Value> {
    let file: Value = toml::from_str(&decode::text(bytes).text)
        .map_err(|why| Error::BadRequest(format!("the body is not valid TOML: {why}")))?;
    file.get("review")
        .cloned()
        .ok_or_else(|| Error::invalid("/review", "the file has no [review] table"))
}

/// List projects
#[utoipa::path(get, path = "/projects", tag = "projects", security(("token" = ["read"])), params(Paging),
    responses((status = 200, description = "By name", body = Page<ProjectView>)))]
pub async fn list_projects(
    State(app): State<App>,
    caller: Caller,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<ProjectView>>> {
    let projects = app.store.projects(&caller, paging.after()?, paging.limit()? + 1).await?;
    Ok(Json(cursor::page(
        projects,
        paging.limit()?,
        |project| project.name.clone(),
        ProjectView::from,
    )))
}

/// Read a project's settings
#[utoipa::path(get, path = "/projects/{project}", tag = "projects", security(("token" = ["read"])), params(ProjectPath),
    responses((status = 200, description = "The project", body = ProjectView)))]
pub async fn get_project(
    State(app): State<App>,
    ProjectPath { project }: ProjectPath,
) -> Result<Json<ProjectView>> {
    Ok(Json(app.store.project(&project).await?.into()))
}

/// Create a project, or change its settings
#[utoipa::path(patch, path = "/projects/{project}", tag = "projects", security(("token" = ["admin"])), params(ProjectPath),
    request_body(content((SettingsPatch = "application/json"), (RavenToml = "application/toml"))),
    responses((status = 200, description = "The project", body = ProjectView)))]
pub async fn update_project(
    State(app): State<App>,
    caller: Caller,
    ProjectPath { project }: ProjectPath,
    headers: HeaderMap,
    payload: Payload,
) -> Result<Json<ProjectView>> {
    caller.require_person("change settings")?;
    let is_toml = headers
        .get(header::CONTENT_TYPE)
        .and_then(|value| value.to_str().ok())
        .is_some_and(|kind| kind.contains("toml"));
    let patch: SettingsPatch =
        body::parse(if is_toml { review_table(&payload.bytes)? } else { payload.json()? })?;
    let updated = app.store.update_project(&project, &caller, |project| {
        let before = json!(project.settings);
        patch.apply(&mut project.settings, &app.store.limits)?;
        let mut details = json!(project.settings).as_object().cloned().unwrap_or_default();
        details.retain(|name, value| before[name] != *value);
        Ok(Draft { kind: EventType::ProjectUpdated, note: Note { details, ..Note::default() } })
    });
    Ok(Json(updated.await?.into()))
}
