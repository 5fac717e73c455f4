//! Tolerant readers of one JSON value: a number may be in quotes, and a key in any spelling.

use serde_json::Value;

use crate::text::prefix;

/// A SARIF rule is searched once for each of its results, so a miss must be cheap.
const MAX_KEYS_SEARCHED: usize = 128;
/// A longer key is no name of anything, and would be copied into every pointer below it.
const MAX_POINTER_KEY_BYTES: usize = 512;
const MAX_BOOLEAN_BYTES: usize = 15;

/// One field of an object, by a name in any spelling.
pub fn get<'v>(object: &'v Value, name: &str) -> Option<&'v Value> {
    let object = object.as_object()?;
    if let Some(value) = object.get(name) {
        return Some(value);
    }
    let max_key_bytes = 2 * name.len() + 4;
    for (key, value) in object.iter().take(MAX_KEYS_SEARCHED) {
        if key.len() <= max_key_bytes && letters(key).eq(letters(name)) {
            return Some(value);
        }
    }
    None
}

fn letters(key: &str) -> impl Iterator<Item = u8> {
    let unseparated = key.bytes().filter(|byte| !matches!(byte, b'_' | b'-' | b' '));
    unseparated.map(|byte| byte.to_ascii_lowercase())
}

pub fn has(object: &Value, name: &str) -> bool {
    get(object, name).is_some()
}

/// A value several objects deep, or null where the path ends early.
pub fn dig<'v>(object: &'v Value, path: &[&str]) -> &'v Value {
    let mut current = object;
    for name in path {
        let Some(inner) = get(current, name) else { return &Value::Null };
        current = inner;
    }
    current
}

/// The JSON Pointer to an object's member.
pub fn child_pointer(pointer: &str, key: &str) -> String {
    let escaped = prefix(key, MAX_POINTER_KEY_BYTES).replace('~', "~0").replace('/', "~1");
    format!("{pointer}/{escaped}")
}

/// The items of a list. Any other value has none.
pub fn items(list: &Value) -> &[Value] {
    match list {
        Value::Array(items) => items,
        _ => &[],
    }
}

pub fn is_empty_list(value: &Value) -> bool {
    matches!(value, Value::Array(items) if items.is_empty())
}

pub fn is_container(value: &Value) -> bool {
    value.is_array() || value.is_object()
}

pub fn as_container(value: &Value) -> Option<&Value> {
    if is_container(value) { Some(value) } else { None }
}

pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        _ => false,
    }
}

/// Text that is not blank, or a number as text.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !is_blank(value) => Some(text.trim().replace("\r\n", "\n")),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// Text, a list of lines, or SARIF's `{"text": …}`.
pub fn prose(value: &Value) -> Option<String> {
    match value {
        Value::String(_) => scalar(value),
        Value::Array(items) if items.iter().all(Value::is_string) => {
            let lines: Vec<String> = items.iter().filter_map(scalar).collect();
            if lines.is_empty() { None } else { Some(lines.join("\n")) }
        }
        Value::Object(object) if object.len() <= 2 => scalar(get(value, "text")?),
        _ => None,
    }
}

pub fn number(value: &Value) -> Option<f64> {
    let number: f64 = match value {
        Value::String(text) => text.trim().parse().ok()?,
        _ => value.as_f64()?,
    };
    if number.is_finite() { Some(number) } else { None }
}

pub fn boolean(value: &Value) -> Option<bool> {
    let Value::String(text) = value else { return value.as_bool() };
    if text.len() > MAX_BOOLEAN_BYTES {
        return None;
    }
    match text.trim().to_lowercase().as_str() {
        "true" | "yes" => Some(true),
        "false" | "no" => Some(false),
        _ => None,
    }
}

pub fn may_hold_json(text: &str) -> bool {
    text.contains("```") || text.contains("\":") || text.trim_start().starts_with(['{', '['])
}
