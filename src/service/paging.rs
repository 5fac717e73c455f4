//! Pages of a list, and the cursors between them.
//!
//! A cursor is the sort key of a page's last item, as JSON in hex. Clients treat it as opaque.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::error::{Error, Result};

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 500;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Null on the last page.
    pub next_cursor: Option<String>,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// 50 by default.
    #[param(minimum = 1, maximum = 500)]
    pub limit: Option<usize>,
    /// The `next_cursor` of the page before.
    pub cursor: Option<String>,
}

impl<T> Page<T> {
    /// Makes a page of the first `limit` items. Any item beyond them shows that there are more.
    pub(super) fn of<Key: Serialize>(
        mut items: Vec<T>,
        limit: usize,
        sort_key: impl Fn(&T) -> Key,
    ) -> Self {
        if items.len() <= limit {
            return Self { items, next_cursor: None };
        }
        items.truncate(limit);
        let next_cursor = encode_cursor(&sort_key(&items[limit - 1]));
        Self { items, next_cursor: Some(next_cursor) }
    }

    pub(super) fn map<View>(self, view: impl FnMut(T) -> View) -> Page<View> {
        Page { items: self.items.into_iter().map(view).collect(), next_cursor: self.next_cursor }
    }
}

impl Paging {
    pub(super) fn limit(&self) -> Result<usize> {
        check_limit(self.limit, DEFAULT_LIMIT)
    }

    /// The sort key after which the page begins, or `None` for the first page.
    pub(super) fn after<Key: DeserializeOwned>(&self) -> Result<Option<Key>> {
        let Some(cursor) = &self.cursor else { return Ok(None) };
        match decode_cursor(cursor) {
            Some(key) => Ok(Some(key)),
            None => Err(Error::BadRequest("cursor: this is not one that this route gave".into())),
        }
    }
}

pub(super) fn check_limit(given: Option<usize>, default: usize) -> Result<usize> {
    match given {
        None => Ok(default),
        Some(limit @ 1..=MAX_LIMIT) => Ok(limit),
        Some(_) => Err(Error::BadRequest(format!("limit: give a number from 1 to {MAX_LIMIT}"))),
    }
}

pub(super) fn encode_cursor(sort_key: &impl Serialize) -> String {
    hex::encode(serde_json::to_vec(sort_key).expect("a cursor has text keys"))
}

fn decode_cursor<Key: DeserializeOwned>(cursor: &str) -> Option<Key> {
    let json = String::from_utf8(hex::decode(cursor).ok()?).ok()?;
    // PostgreSQL fails on text with a NUL, which no cursor of ours holds.
    if json.contains("\\u0000") {
        return None;
    }
    serde_json::from_str(&json).ok()
}
