//! The form of a project's settings.

use std::collections::BTreeMap;

use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::{Value, json};

use super::see;
use crate::audit::sha256;
use crate::error::{Error, Result};
use crate::http::body::Form;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::pages::settings as page;
use crate::http::dashboard::parts::menu;
use crate::http::dashboard::visit::Visit;
use crate::http::extract::ProjectPath;
use crate::model::{Dedup, Dismissal, GateOn, Settings, Severity, Word};
use crate::service::{Operation, SettingsPatch, from_json};

/// The settings as their fields hold them. A blank field clears its setting.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Input {
    block_at: Option<Severity>,
    changes_at: Option<Severity>,
    confirm_fixes_at: Option<Severity>,
    gate_on: Option<GateOn>,
    dedup: Option<Dedup>,
    expected_agents: String,
    max_severity: String,
    require_verdict: bool,
    remember_false_positive: bool,
    remember_wont_fix: bool,
    remember_deferred: bool,
    extensions: String,
    risk_patterns: String,
    footer: String,
    /// Stands for the settings that the page showed.
    version: String,
}

impl Input {
    pub fn of(settings: &Settings) -> Self {
        let caps = settings.max_severity.iter().map(|(agent, cap)| format!("{agent}={cap}"));
        Self {
            block_at: settings.block_at,
            changes_at: settings.changes_at,
            confirm_fixes_at: settings.confirm_fixes_at,
            gate_on: Some(settings.gate_on),
            dedup: Some(settings.dedup),
            expected_agents: settings.agents.join(", "),
            max_severity: caps.collect::<Vec<_>>().join(", "),
            require_verdict: settings.require_verdict,
            remember_false_positive: settings.remember.contains(&Dismissal::FalsePositive),
            remember_wont_fix: settings.remember.contains(&Dismissal::WontFix),
            remember_deferred: settings.remember.contains(&Dismissal::Deferred),
            extensions: settings.extensions.clone(),
            risk_patterns: settings.risk_patterns.clone(),
            // A browser drops the line breaks of a one-line field.
            footer: settings.footer.replace(['\r', '\n'], ""),
            version: version_of(settings),
        }
    }

    /// A field cannot hold every setting as it is, so one that was left alone is not sent.
    fn patch(&self, stored: &Settings) -> Result<SettingsPatch> {
        let shown = Self::of(stored).to_json().unwrap_or_default();
        let mut fields = self.to_json()?;
        if let Some(fields) = fields.as_object_mut() {
            fields.retain(|name, value| shown.get(name) != Some(value));
        }
        from_json(fields)
    }

    fn to_json(&self) -> Result<Value> {
        let mut caps = BTreeMap::new();
        for cap in items(&self.max_severity) {
            let (agent, severity) = cap.rsplit_once('=').ok_or_else(|| {
                Error::invalid("/max_severity", "write each as agent=severity, with commas between")
            })?;
            caps.insert(agent, severity);
        }
        let remembered =
            [self.remember_false_positive, self.remember_wont_fix, self.remember_deferred];
        let remember = Dismissal::ALL.iter().zip(remembered).filter(|&(_, is_on)| is_on);
        Ok(json!({
            "block_at": self.block_at,
            "changes_at": self.changes_at,
            "confirm_fixes_at": self.confirm_fixes_at,
            "gate_on": self.gate_on,
            "dedup": self.dedup,
            "agents": items(&self.expected_agents),
            "max_severity": caps,
            "require_verdict": self.require_verdict,
            "remember": remember.map(|(reason, _)| reason).collect::<Vec<_>>(),
            "extensions": self.extensions,
            "risk_patterns": self.risk_patterns,
            "footer": self.footer,
        }))
    }
}

fn items(list: &str) -> Vec<&str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
}

fn version_of(settings: &Settings) -> String {
    sha256(json!(settings).to_string().as_bytes())
}

/// Whoever may not change the settings reads them in the same fields.
pub fn form(visit: &Visit, project: &str, input: &Input) -> Markup {
    let may_change = visit.may(Operation::ChangeSettings);
    let floor = |label, name, chosen: Option<Severity>| {
        menu::select(label, name, chosen.map(Word::as_str), &menu::words_after::<Severity>("never"))
    };
    html! {
        form method="post" action=(visit.link_to(project, Section::SETTINGS, &[])) {
            fieldset.stack disabled[!may_change] {
                div.filters {
                    (floor("Block from", "block_at", input.block_at))
                    (floor("Need changes from", "changes_at", input.changes_at))
                    (floor("Have fixes confirmed from", "confirm_fixes_at", input.confirm_fixes_at))
                    (menu::select("Count findings in", "gate_on", input.gate_on.map(Word::as_str), &menu::words::<GateOn>()))
                    (menu::select("Join reports that are", "dedup", input.dedup.map(Word::as_str), &menu::words::<Dedup>()))
                }
                div.filters {
                    (menu::text_input("Expected agents, with commas", "expected_agents", Some(&input.expected_agents)))
                    (menu::text_input("An agent's highest severity, as linter=low", "max_severity", Some(&input.max_severity)))
                }
                div.filters {
                    (menu::text_input("Files in scope (regular expression)", "extensions", Some(&input.extensions)))
                    (menu::text_input("High-risk files (regular expression)", "risk_patterns", Some(&input.risk_patterns)))
                    (menu::text_input("Last line of the summary", "footer", Some(&input.footer)))
                }
                div.filters {
                    (menu::checkbox("A result must state a verdict", "require_verdict", input.require_verdict))
                    (menu::checkbox("Remember false positives", "remember_false_positive", input.remember_false_positive))
                    (menu::checkbox("Remember won't fix", "remember_wont_fix", input.remember_wont_fix))
                    (menu::checkbox("Remember deferred", "remember_deferred", input.remember_deferred))
                }
                input type="hidden" name="version" value=(input.version);
                @if may_change { p { button.primary { "Save" } } }
            }
        }
    }
}

pub async fn save(
    mut visit: Visit,
    ProjectPath { project }: ProjectPath,
    Form(mut input): Form<Input>,
) -> Result<Response> {
    let stored = visit.service.project(&visit.caller, &project).await?.settings;
    let version = version_of(&stored);
    let outcome = async {
        if input.version != version {
            let message = "somebody else has changed the settings; save again to replace theirs";
            return Err(Error::Stale(message.into()));
        }
        visit.service.update_project(&visit.caller, &project, input.patch(&stored)?).await
    };
    let outcome = outcome.await;
    if visit.unless_refused(outcome)?.is_some() {
        return Ok(see(&visit, &Section::SETTINGS.path(Some(&project))));
    }
    input.version = version;
    page::render(visit, &project, Some(input), &Default::default()).await
}
