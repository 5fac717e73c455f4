//! Finds what the short form of an id names.

use anyhow::{bail, ensure};
use uuid::Uuid;

use super::Client;
use crate::model::names::SHORT_ID_DIGITS;
pub use crate::model::names::short_id as of;
use crate::service::Page;
use crate::text::quote;
use crate::view::FindingView;

const MIN_DIGITS: usize = 4;
/// The last group of a UUID has this many.
const MAX_DIGITS: usize = 12;
const MAX_RIVALS_SHOWN: usize = 5;

/// Where to look for a finding.
#[derive(Clone, Default)]
pub struct Scope {
    pub project: Option<String>,
    pub review: Option<String>,
}

/// Whether a text is an id, whole or in its short form.
pub fn names(text: &str, id: Uuid) -> bool {
    text.len() >= MIN_DIGITS && id.to_string().ends_with(&text.to_ascii_lowercase())
}

/// The finding that a whole or a short id names, in the first of the `scopes` that has one.
pub async fn find(client: &Client, text: &str, scopes: &[Scope]) -> anyhow::Result<Uuid> {
    if let Ok(id) = Uuid::parse_str(text) {
        return Ok(id);
    }
    ensure!(
        (MIN_DIGITS..=MAX_DIGITS).contains(&text.len())
            && text.bytes().all(|it| it.is_ascii_hexdigit()),
        "{} is no finding's id; give the {SHORT_ID_DIGITS} digits that a list of findings shows",
        quote(text)
    );
    for scope in scopes {
        let parameters = [
            ("id", Some(text.to_owned())),
            ("project", scope.project.clone()),
            ("review", scope.review.clone()),
            ("limit", Some(MAX_RIVALS_SHOWN.to_string())),
        ];
        let found: Page<FindingView> = client.read("/findings", &parameters).await?.json()?;
        match found.items.as_slice() {
            [] => {}
            [only] => return Ok(only.id),
            several => {
                let ids: Vec<_> = several.iter().map(|finding| finding.id.to_string()).collect();
                bail!("several findings end in {text}; give one of {}", ids.join(", "));
            }
        }
    }
    bail!("no listed finding's id ends in {text}; list the findings, and take an id from there")
}
