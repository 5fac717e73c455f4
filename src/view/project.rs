//! A project and its settings.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use crate::model::{Project, Settings};

#[derive(Debug, Serialize, ToSchema)]
pub struct ProjectView {
    pub name: String,
    #[serde(flatten)]
    pub settings: Settings,
    pub created_at: DateTime<Utc>,
}

impl From<Project> for ProjectView {
    fn from(project: Project) -> Self {
        Self { name: project.name, settings: project.settings, created_at: project.created_at }
    }
}
