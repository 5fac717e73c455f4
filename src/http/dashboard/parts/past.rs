//! The control that shows a review or a finding as it stood.

use chrono::{NaiveDateTime, TimeZone};
use maud::{Markup, html};

use crate::error::Result;
use crate::http::dashboard::visit::Visit;
use crate::model::zone::parse_instant;
use crate::model::{Time, time};
use crate::service::AsOf;

const LOCAL_TIME: &str = "%Y-%m-%dT%H:%M:%S";

/// A browser sends a time with no zone, and leaves out seconds that are zero.
pub fn chosen_time(visit: &Visit) -> Result<Option<Time>> {
    let Some(text) = visit.parameter("as_of") else { return Ok(None) };
    let zone = visit.period.zone;
    let local =
        [LOCAL_TIME, "%Y-%m-%dT%H:%M"].map(|form| NaiveDateTime::parse_from_str(&text, form));
    match local.into_iter().flatten().find_map(|local| zone.from_local_datetime(&local).latest()) {
        Some(time) => Ok(Some(time.to_utc())),
        None => parse_instant("as_of", Some(&text), zone),
    }
}

pub fn as_of(time: Option<Time>) -> AsOf {
    AsOf { as_of: time.map(time::rfc3339) }
}

pub fn control(visit: &Visit, time: Option<Time>) -> Markup {
    let local = time.map(|time| time.with_timezone(&visit.period.zone).format(LOCAL_TIME));
    html! {
        details open[visit.parameter("as_of").is_some()] {
            summary { "Show it as it stood" }
            form.filters action=(visit.uri.path()) {
                label { "At" input type="datetime-local" step="1" name="as_of" value=[local]; }
                (visit.period.fields_without_days())
                button { "Show" }
            }
        }
    }
}

pub fn notice(visit: &Visit, time: Option<Time>) -> Markup {
    html! {
        @if let Some(time) = time {
            p.notice #past {
                "This is how it stood at " (visit.time(time)) ". "
                a href=(visit.link_with(&[("as_of", ""), ("round", "")])) { "Show it as it is now" }
            }
        }
    }
}
