//! A stored result: its view, its exact bytes, the verbose Markdown that explains it, and its
//! retraction.

use serde::Deserialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Caller, HEAVY_TEXT_BYTES, Operation, Service, access, run_blocking};
use crate::commands::retract::retract;
use crate::commands::submit::attach_verbose;
use crate::error::{Error, Result};
use crate::intake::verbose;
use crate::model::names::fold_local_id;
use crate::model::{ResultId, Review, ReviewKey};
use crate::store::{DocumentReader, StoredReview};
use crate::view::{OccurrenceView, ResultView};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"reason": "Posted to the wrong review."}))]
pub struct NewRetraction {
    pub reason: String,
}

/// A document that is read from the database as the client takes it.
pub struct Download {
    pub reader: DocumentReader,
    pub is_utf8: bool,
}

impl Service {
    pub async fn result(&self, caller: &Caller, id: Uuid) -> Result<ResultView> {
        let (key, result) = self.locate_result(caller, Operation::ReadResult, id).await?;
        self.result_view(&key, result).await
    }

    /// The bytes of a result as they were sent, after decompression.
    pub async fn raw_body(&self, caller: &Caller, id: Uuid) -> Result<Download> {
        let (key, result) = self.locate_result(caller, Operation::ReadResult, id).await?;
        let stored = self.store.review(&key).await?;
        let document = stored.review.results[result].raw;
        let reader = self.store.open_document(&stored, document).await?;
        let _turn = self.workload.turn_to_read(reader.size > HEAVY_TEXT_BYTES).await?;
        let is_utf8 = str::from_utf8(&self.store.document(&stored, document).await?).is_ok();
        Ok(Download { reader, is_utf8 })
    }

    /// A result's verbose Markdown.
    pub async fn verbose(&self, caller: &Caller, id: Uuid) -> Result<Download> {
        let (key, result) = self.locate_result(caller, Operation::ReadResult, id).await?;
        let stored = self.store.review(&key).await?;
        let Some(document) = stored.review.results[result].verbose else {
            return Err(Error::NotFound("the result has no verbose text".into()));
        };
        Ok(Download { reader: self.store.open_document(&stored, document).await?, is_utf8: true })
    }

    /// Stores a result's verbose Markdown. The same text again changes nothing.
    pub async fn store_verbose(
        &self,
        caller: &Caller,
        id: Uuid,
        bytes: &[u8],
    ) -> Result<ResultView> {
        let (key, result) = self.locate_result(caller, Operation::StoreVerbose, id).await?;
        let markdown = verbose::read(bytes)?;
        let is_retry =
            self.stored_verbose(&key, result).await?.as_deref() == Some(markdown.as_bytes());
        if !is_retry {
            let author = caller.clone();
            let write = self.store.write(&key, &caller.name, move |draft, context| {
                access::check_speaks_for(&author, &draft.review().results[result].agent)?;
                attach_verbose(draft, result, &markdown, context)
            });
            write.await?;
        }
        self.result_view(&key, result).await
    }

    /// Takes back a result that was posted by mistake. To do so again changes nothing.
    pub async fn retract_result(
        &self,
        caller: &Caller,
        id: Uuid,
        new: NewRetraction,
    ) -> Result<ResultView> {
        let (key, result) = self.locate_result(caller, Operation::RetractResult, id).await?;
        if new.reason.trim().is_empty() {
            return Err(Error::invalid("/reason", "say why the result is retracted"));
        }
        let write = self.store.write(&key, &caller.name, move |draft, context| {
            retract(draft, result, &new.reason, context);
            Ok(())
        });
        write.await?;
        self.result_view(&key, result).await
    }

    /// Authorises the caller and finds a result. One in another project is said not to exist.
    async fn locate_result(
        &self,
        caller: &Caller,
        operation: Operation,
        id: Uuid,
    ) -> Result<(ReviewKey, ResultId)> {
        access::authorise(caller, operation)?;
        match self.store.locate_result(id).await? {
            Some((key, result)) if access::sees_project(caller, &key.project) => Ok((key, result)),
            _ => Err(Error::NotFound(format!("there is no result {id}"))),
        }
    }

    async fn result_view(&self, key: &ReviewKey, result: ResultId) -> Result<ResultView> {
        let stored = self.store.review(key).await?;
        let review = &stored.review;
        let mut view = run_blocking(review.is_large(), || ResultView::of(review, result));
        self.add_verbose_sections(&stored, review, &mut view.occurrences).await?;
        Ok(view)
    }

    async fn stored_verbose(&self, key: &ReviewKey, result: ResultId) -> Result<Option<Vec<u8>>> {
        let stored = self.store.review(key).await?;
        match stored.review.results[result].verbose {
            Some(document) => Ok(Some(self.store.document(&stored, document).await?)),
            None => Ok(None),
        }
    }

    /// Gives each occurrence its section of its result's verbose Markdown. `review` is the stored
    /// review, or an earlier state of it.
    pub(super) async fn add_verbose_sections(
        &self,
        stored: &StoredReview,
        review: &Review,
        occurrences: &mut [OccurrenceView],
    ) -> Result<()> {
        for result in review.results.iter() {
            let Some(document) = result.verbose else { continue };
            if !occurrences.iter().any(|occurrence| occurrence.result_id == result.uuid) {
                continue;
            }
            let bytes = self.store.document(stored, document).await?;
            let markdown = String::from_utf8(bytes).map_err(Error::internal)?;
            let sections =
                run_blocking(markdown.len() > HEAVY_TEXT_BYTES, || verbose::sections(&markdown));
            for occurrence in occurrences.iter_mut() {
                if occurrence.result_id == result.uuid
                    && let Some(local_id) = &occurrence.local_id
                    && let Some(section) = sections.get(&fold_local_id(local_id))
                {
                    occurrence.verbose = Some(section.to_string());
                }
            }
        }
        Ok(())
    }
}
