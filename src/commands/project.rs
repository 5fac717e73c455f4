//! Changes a project's name, settings and suppression rules. Each command gives the event to store.

use serde::Serialize;
use serde_json::{Map, Value};
use uuid::Uuid;

use crate::error::{Error, Result};
use crate::model::{EventType, NewEvent, Note, Project, Settings, Suppression};

/// The rules are few, as each round keeps a copy of those in force.
const MAX_SUPPRESSIONS: usize = 200;

pub fn change_settings(project: &mut Project, settings: Settings, actor: &str) -> NewEvent {
    let before = fields_of(&project.settings);
    let mut details = fields_of(&settings);
    details.retain(|name, value| before.get(name) != Some(value));
    project.settings = settings;
    NewEvent::new(EventType::ProjectUpdated, actor, Note { details, ..Note::default() })
}

pub fn rename(project: &mut Project, name: &str, actor: &str) -> NewEvent {
    let former_name = std::mem::replace(&mut project.name, name.to_owned());
    let mut note = Note::default();
    note.details.insert("name".into(), name.into());
    note.details.insert("former_name".into(), former_name.as_str().into());
    let former_names = project.former_names.get_or_insert_default();
    if !former_names.contains(&former_name) {
        former_names.push(former_name);
    }
    NewEvent::new(EventType::ProjectRenamed, actor, note)
}

pub fn add_suppression(project: &mut Project, rule: Suppression, actor: &str) -> Result<NewEvent> {
    if project.suppressions.len() >= MAX_SUPPRESSIONS {
        let message =
            format!("the project is at the limit of {MAX_SUPPRESSIONS} rules; delete one first");
        return Err(Error::invalid("", message));
    }
    let event = NewEvent::new(EventType::SuppressionCreated, actor, note_on(&rule));
    project.suppressions.push(rule);
    Ok(event)
}

pub fn delete_suppression(project: &mut Project, id: Uuid, actor: &str) -> Result<NewEvent> {
    let Some(index) = project.suppressions.iter().position(|rule| rule.id == id) else {
        return Err(Error::NotFound(format!("there is no suppression rule {id}")));
    };
    let rule = project.suppressions.remove(index);
    Ok(NewEvent::new(EventType::SuppressionDeleted, actor, note_on(&rule)))
}

fn note_on(rule: &Suppression) -> Note {
    Note {
        reason: Some(rule.reason.to_string()),
        comment: rule.comment.clone(),
        details: fields_of(rule),
        ..Note::default()
    }
}

fn fields_of(record: &impl Serialize) -> Map<String, Value> {
    match serde_json::to_value(record) {
        Ok(Value::Object(fields)) => fields,
        _ => unreachable!("settings and rules are structs"),
    }
}
