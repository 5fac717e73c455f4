//! Reads the audit log.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::input::parse_words;
use super::paging::encode_cursor;
use super::{Caller, Operation, Paging, Service, access};
use crate::error::Result;
use crate::model::{EventId, names};
use crate::store::EventFilter;
use crate::view::EventView;

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct EventQuery {
    /// Its own events, and those of its reviews.
    pub project: Option<String>,
    pub review: Option<String>,
    pub finding: Option<Uuid>,
    /// One or more, with commas.
    #[serde(rename = "type")]
    #[param(example = "finding.dismissed,round.overridden")]
    pub types: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = EventPage)]
pub struct AuditPage {
    pub items: Vec<EventView>,
    /// Null on the last page.
    pub next_cursor: Option<String>,
    /// Always set. A poller that passes it as `cursor` never misses or repeats an event.
    pub resume_cursor: String,
}

impl Service {
    /// Lists the events that the caller may see, oldest first.
    pub async fn list_events(
        &self,
        caller: &Caller,
        query: &EventQuery,
        paging: &Paging,
    ) -> Result<AuditPage> {
        access::authorise(caller, Operation::ListEvents)?;
        let project = self.clean_optional_name(query.project.as_deref(), names::project)?;
        let filter = EventFilter {
            project: access::project_scope(caller, project),
            review: self.clean_optional_name(query.review.as_deref(), names::review)?,
            finding: query.finding,
            types: parse_words("type", query.types.as_deref())?,
            with_token_events: access::sees_token_events(caller),
        };
        let after = paging.after()?.unwrap_or(EventId::NONE);
        let page = self.store.events(&filter, after, paging.limit()?).await?;
        let resume_cursor = encode_cursor(&page.resume_after);
        Ok(AuditPage {
            items: page.events.into_iter().map(EventView::from).collect(),
            next_cursor: if page.has_more { Some(resume_cursor.clone()) } else { None },
            resume_cursor,
        })
    }
}
