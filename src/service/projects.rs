//! Projects and their settings.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::input::{Faults, from_json, nullable};
use super::{Caller, Operation, Page, Paging, Service, access};
use crate::commands::project::change_settings;
use crate::error::{Error, Result};
use crate::intake::decode;
use crate::model::{
    Dedup, Dismissal, GateOn, Limits, Settings, Severity, Warning, WarningCode, names,
};
use crate::view::ProjectView;

/// Fields that are left out stay as they are. Rounds that are already open keep their settings.
#[derive(Clone, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"agents": ["security", "correctness"], "confirm_fixes_at": "critical"}))]
pub struct SettingsPatch {
    /// Renames the project. Its former names, and the tokens that are bound to them, keep working.
    pub name: Option<String>,
    pub dedup: Option<Dedup>,
    #[serde(default, deserialize_with = "nullable")]
    pub block_at: Option<Option<Severity>>,
    #[serde(default, deserialize_with = "nullable")]
    pub changes_at: Option<Option<Severity>>,
    #[serde(default, deserialize_with = "nullable")]
    pub confirm_fixes_at: Option<Option<Severity>>,
    #[serde(default, deserialize_with = "nullable")]
    pub agents: Option<Option<Vec<String>>>,
    pub gate_on: Option<GateOn>,
    /// It replaces the whole table.
    #[serde(default, deserialize_with = "nullable")]
    pub max_severity: Option<Option<BTreeMap<String, Severity>>>,
    pub require_verdict: Option<bool>,
    #[serde(default, deserialize_with = "nullable")]
    pub remember: Option<Option<Vec<Dismissal>>>,
    pub footer: Option<String>,
    pub extensions: Option<String>,
    pub risk_patterns: Option<String>,
    pub prompts_dir: Option<String>,
    pub rules_dir: Option<String>,
    pub project_brief_file: Option<String>,
}

impl SettingsPatch {
    /// Reads the `[review]` table of a `raven.toml`. Its other tables are Raven's own.
    pub fn from_raven_toml(bytes: &[u8]) -> Result<Self> {
        let file: Value = toml::from_str(&decode::text(bytes).text)
            .map_err(|why| Error::BadRequest(format!("the body is not valid TOML: {why}")))?;
        match file.get("review") {
            Some(table) if table.get("name").is_some() => {
                Err(Error::invalid("/review/name", "this file cannot rename a project"))
            }
            Some(table) => from_json(table.clone()),
            None => Err(Error::invalid("/review", "the file has no [review] table")),
        }
    }

    /// Gives the settings that this patch makes of the old ones.
    fn apply(self, old: Settings, limits: &Limits) -> Result<Settings> {
        let mut faults = Faults::default();
        check_pattern("/extensions", self.extensions.as_deref(), &mut faults);
        check_pattern("/risk_patterns", self.risk_patterns.as_deref(), &mut faults);
        let agents = match self.agents {
            None => old.agents,
            Some(None) => Vec::new(),
            Some(Some(agents)) => {
                faults.clean_list("/agents", &agents, |name| names::agent(name, limits))
            }
        };
        let max_severity = match self.max_severity {
            None => old.max_severity,
            Some(caps) => clean_caps(caps.unwrap_or_default(), limits, &mut faults),
        };
        let mut remember = self.remember.map_or(old.remember, Option::unwrap_or_default);
        remember.sort_unstable();
        remember.dedup();
        faults.finish()?;
        Ok(Settings {
            dedup: self.dedup.unwrap_or(old.dedup),
            block_at: self.block_at.unwrap_or(old.block_at),
            changes_at: self.changes_at.unwrap_or(old.changes_at),
            confirm_fixes_at: self.confirm_fixes_at.unwrap_or(old.confirm_fixes_at),
            agents,
            gate_on: self.gate_on.unwrap_or(old.gate_on),
            max_severity,
            require_verdict: self.require_verdict.unwrap_or(old.require_verdict),
            remember,
            footer: self.footer.unwrap_or(old.footer),
            extensions: self.extensions.unwrap_or(old.extensions),
            risk_patterns: self.risk_patterns.unwrap_or(old.risk_patterns),
            prompts_dir: self.prompts_dir.unwrap_or(old.prompts_dir),
            rules_dir: self.rules_dir.unwrap_or(old.rules_dir),
            project_brief_file: self.project_brief_file.unwrap_or(old.project_brief_file),
        })
    }
}

fn clean_caps(
    caps: BTreeMap<String, Severity>,
    limits: &Limits,
    faults: &mut Faults,
) -> BTreeMap<String, Severity> {
    let mut cleaned = BTreeMap::new();
    for (agent, severity) in caps {
        if let Some(agent) = faults.check("/max_severity", names::agent(&agent, limits)) {
            cleaned.insert(agent, severity);
        }
    }
    cleaned
}

fn check_pattern(pointer: &str, pattern: Option<&str>, faults: &mut Faults) {
    if let Some(pattern) = pattern
        && let Err(why) = Settings::pattern(pattern)
    {
        faults.add(pointer, format!("this is not a regular expression: {why}"));
    }
}

impl Service {
    /// Lists the projects that the caller can see, by name.
    pub async fn list_projects(
        &self,
        caller: &Caller,
        paging: &Paging,
    ) -> Result<Page<ProjectView>> {
        access::authorise(caller, Operation::ListProjects)?;
        let after = paging.after()?;
        let limit = paging.limit()?;
        let scope = access::project_scope(caller, None);
        let projects = self.store.projects(&scope, after, limit + 1).await?;
        Ok(Page::of(projects, limit, |project| project.name.clone()).map(ProjectView::from))
    }

    pub async fn project(&self, caller: &Caller, project: &str) -> Result<ProjectView> {
        let name = self.authorise_in_project(caller, Operation::ReadProject, project)?;
        Ok(self.store.project(&name).await?.into())
    }

    /// Changes a project's settings, and creates the project if need be.
    pub async fn update_project(
        &self,
        caller: &Caller,
        project: &str,
        mut patch: SettingsPatch,
    ) -> Result<ProjectView> {
        let mut name = self.authorise_in_project(caller, Operation::ChangeSettings, project)?;
        let new_name = self.clean_optional_name(patch.name.take().as_deref(), names::project)?;
        if let Some(new_name) = new_name.filter(|new_name| *new_name != name) {
            access::authorise(caller, Operation::RenameProject)?;
            // A patch that is refused must not have renamed the project.
            patch.clone().apply(Settings::default(), self.limits())?;
            self.store.rename_project(&name, &new_name, &caller.name).await?;
            name = new_name;
        }
        let update = self.store.update_project(&name, &caller.name, |project| {
            let settings = patch.apply(project.settings.clone(), self.limits())?;
            Ok(change_settings(project, settings, &caller.name))
        });
        let project = ProjectView::from(update.await?);
        Ok(ProjectView { warnings: self.warnings_on_name(caller, &name).await?, ..project })
    }

    /// Lets a caller, and the token that it bears, go on using the former names of projects.
    pub async fn with_current_names(&self, mut caller: Caller) -> Result<Caller> {
        caller.current_names = self.store.current_project_names().await?.into();
        caller.project = caller.project.clone().map(|name| caller.current_name(name));
        Ok(caller)
    }

    /// A slip of the shift key makes a new project, which has none of the other's settings.
    pub(super) async fn warnings_on_name(
        &self,
        caller: &Caller,
        name: &str,
    ) -> Result<Vec<Warning>> {
        let mut warnings = Vec::new();
        for other in self.store.names_beside_new_project(name).await? {
            let is_twin = other != name && other.to_lowercase() == name.to_lowercase();
            if is_twin && access::sees_project(caller, &other) {
                let message = format!(
                    "{name} is another project than {other}, from which it differs only in letter case"
                );
                warnings.push(Warning::new(WarningCode::SimilarProject, "", message));
            }
        }
        Ok(warnings)
    }
}
