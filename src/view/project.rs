//! A project and its settings.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::model::{Project, Settings, Warning};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ProjectView {
    pub name: String,
    #[serde(flatten)]
    pub settings: Settings,
    pub created_at: DateTime<Utc>,
    /// The names that it has had, oldest first. They still lead to it.
    #[serde(default)]
    pub former_names: Vec<String>,
    /// Only in the answer to a change.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
}

impl From<Project> for ProjectView {
    fn from(project: Project) -> Self {
        let Project { name, settings, created_at, former_names, .. } = project;
        let former_names = former_names.unwrap_or_default();
        Self { name, settings, created_at, former_names, warnings: Vec::new() }
    }
}
