//! `reviewdb settings`: shows and changes a project's settings.

use std::process::ExitCode;

use anyhow::Context;
use clap::Args;
use reqwest::Method;
use serde_json::{Map, Value, json};

use super::target::ProjectArgs;
use super::{CommandResult, JsonFlag, display, terminal};
use crate::client::{self, Client};
use crate::model::Settings;
use crate::text::{one_line, quote};
use crate::view::ProjectView;

const AFTER_HELP: &str = "\
A list takes commas, and a table JSON. `null` turns a threshold off.

Examples:
  reviewdb settings
  reviewdb settings agents=security,correctness block_at=high remember=false_positive
  reviewdb settings 'max_severity={\"ruff\": \"medium\"}'";

/// Show or change a project's settings
#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct ChangeSettings {
    /// The settings to change
    #[arg(value_name = "NAME=VALUE")]
    changes: Vec<String>,
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    json: JsonFlag,
}

impl ChangeSettings {
    pub async fn run(self, client: &Client) -> CommandResult {
        let path = client::project_path(&self.project.resolve()?);
        let reply = if self.changes.is_empty() {
            client.read(&path, &[]).await?
        } else {
            client.change(Method::PATCH, &path, &self.patch()?).await?
        };
        if self.json.print_if_set(&reply)? {
            return Ok(ExitCode::SUCCESS);
        }
        let project: ProjectView = reply.json()?;
        for warning in &project.warnings {
            terminal::warn(&format!("warning: {}", warning.message));
        }
        let settings = json!(project.settings);
        for (name, value) in settings.as_object().into_iter().flatten() {
            display::line("", &format!("{}={}", display::bold(name), one_line(&as_typed(value))))?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn patch(&self) -> anyhow::Result<Value> {
        let mut defaults = json!(Settings::default());
        defaults["name"] = json!("");
        let mut patch = Map::new();
        for change in &self.changes {
            let (name, text) = change
                .split_once('=')
                .with_context(|| format!("{} is not of the form NAME=VALUE", quote(change)))?;
            patch.insert(name.to_owned(), parse_like(&defaults[name], text));
        }
        Ok(patch.into())
    }
}

/// Reads a value as one of its setting's kind. The server refuses what does not fit.
fn parse_like(default: &Value, text: &str) -> Value {
    match default {
        Value::Array(_) if !text.starts_with('[') => {
            text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
        }
        Value::String(_) if text != "null" => text.into(),
        _ => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
    }
}

/// A value as `parse_like` reads it.
fn as_typed(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(as_typed).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}
