//! Pages, and the opaque cursors between them.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::error::{Error, Result};

const MOST: usize = 500;

#[derive(Debug, Serialize, ToSchema)]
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

impl Paging {
    pub fn limit(&self) -> Result<usize> {
        limit(self.limit, 50)
    }

    pub fn after<C: DeserializeOwned>(&self) -> Result<Option<C>> {
        let read = |cursor: &String| {
            let text = String::from_utf8(hex::decode(cursor).ok()?)
                .ok()
                .filter(|text| !text.contains("\\u0000"))?;
            serde_json::from_str(&text).ok()
        };
        self.cursor
            .as_ref()
            .map(|cursor| {
                read(cursor).ok_or_else(|| {
                    Error::BadRequest("cursor: this is not one that this route gave".into())
                })
            })
            .transpose()
    }
}

pub fn limit(given: Option<usize>, default: usize) -> Result<usize> {
    match given {
        None => Ok(default),
        Some(limit @ 1..=MOST) => Ok(limit),
        Some(_) => Err(Error::BadRequest(format!("limit: give a number from 1 to {MOST}"))),
    }
}

pub fn encode(place: &impl Serialize) -> String {
    hex::encode(serde_json::to_vec(place).expect("a cursor has text keys"))
}

/// Makes a page of up to `limit + 1` rows: the extra one shows that there are more.
pub fn page<R, T, C: Serialize>(
    mut rows: Vec<R>,
    limit: usize,
    place: impl Fn(&R) -> C,
    view: impl FnMut(R) -> T,
) -> Page<T> {
    let next_cursor = (rows.len() > limit).then(|| encode(&place(&rows[limit - 1])));
    rows.truncate(limit);
    Page { items: rows.into_iter().map(view).collect(), next_cursor }
}
