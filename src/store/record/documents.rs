//! Raw bodies, verbose texts and diffs, which are stored compressed and read only on request.

use flate2::{Decompress, FlushDecompress};

use super::deflate::{damaged, deflate, inflate};
use super::load::StoredReview;
use super::tables::Record;
use crate::audit::ChainId;
use crate::error::{Error, Result};
use crate::model::{DocumentId, Position};
use crate::store::db::{Connection, Database, sql};
use crate::store::{Store, run_blocking};

/// A download holds at most two pieces of this size.
const PIECE_BYTES: usize = 256 << 10;

/// A document as it is stored.
pub struct Document {
    pub body: Vec<u8>,
    /// `None` where the body is not compressed.
    pub inflated_size: Option<usize>,
}

impl Document {
    pub fn of(bytes: &[u8]) -> Self {
        let body = deflate(bytes);
        if body.len() < bytes.len() {
            Self { body, inflated_size: Some(bytes.len()) }
        } else {
            Self { body: bytes.to_vec(), inflated_size: None }
        }
    }

    pub fn into_bytes(self) -> Result<Vec<u8>> {
        let Some(size) = self.inflated_size else { return Ok(self.body) };
        run_blocking(size > PIECE_BYTES, || inflate(&self.body, size))
    }
}

fn missing() -> Error {
    Error::internal("a stored document is missing")
}

pub async fn load(
    connection: &mut Connection,
    chain: ChainId,
    id: DocumentId,
) -> Result<Option<Vec<u8>>> {
    let select = sql("SELECT body, inflated_size FROM documents WHERE id = ?");
    let select = select.bind(&Document::TABLE.id(chain, id.index()));
    connection.optional(select, Document::read).await?.map(Document::into_bytes).transpose()
}

pub async fn replace(
    connection: &mut Connection,
    chain: ChainId,
    id: DocumentId,
    bytes: &[u8],
) -> Result<()> {
    let Document { body, inflated_size } = run_blocking(true, || Document::of(bytes));
    let update = sql("UPDATE documents SET body = ?, inflated_size = ? WHERE id = ?");
    let row_id = Document::TABLE.id(chain, id.index());
    connection.run(update.bind(&body).bind(&inflated_size).bind(&row_id)).await
}

/// Reads a document piece by piece, and holds no connection in between.
pub struct DocumentReader {
    database: Database,
    row_id: i64,
    chain: ChainId,
    /// A redaction changes it, and what is left of the document would then not fit what was sent.
    salt: String,
    /// The size of the whole document.
    pub size: usize,
    stored_size: usize,
    fetched: usize,
    given: usize,
    inflater: Option<Decompress>,
    /// What has been fetched, and not inflated yet.
    input: Vec<u8>,
}

impl DocumentReader {
    pub async fn next_piece(&mut self) -> Result<Option<Vec<u8>>> {
        while self.given < self.size {
            if self.input.is_empty() && self.fetched < self.stored_size {
                self.input = self.fetch().await?;
                self.fetched += self.input.len();
            }
            let piece = self.inflate()?;
            if !piece.is_empty() {
                self.given += piece.len();
                return Ok(Some(piece));
            }
        }
        Ok(None)
    }

    async fn fetch(&self) -> Result<Vec<u8>> {
        let select = sql(format!(
            "SELECT substr(body, CAST(? AS INTEGER), {PIECE_BYTES}) FROM documents
             WHERE id = ? AND ? = (SELECT salt FROM chains WHERE review_id = ? AND project_id = ?)"
        ));
        let select = select.bind(&(self.fetched + 1)).bind(&self.row_id).bind(&self.salt);
        let select = select.bind(&self.chain.review).bind(&self.chain.project);
        let piece = self.database.read().await?.optional(select, |row| row.take()).await?;
        piece.ok_or_else(|| Error::Unavailable("the document changed while it was read".into()))
    }

    /// Gives nothing where the input was too little, and has been used up.
    fn inflate(&mut self) -> Result<Vec<u8>> {
        let had_input = !self.input.is_empty();
        let mut piece = Vec::new();
        if let Some(inflater) = &mut self.inflater {
            piece.reserve_exact(PIECE_BYTES.min(self.size - self.given));
            let before = inflater.total_in();
            inflater
                .decompress_vec(&self.input, &mut piece, FlushDecompress::None)
                .map_err(damaged)?;
            self.input.drain(..(inflater.total_in() - before) as usize);
        } else {
            piece = std::mem::take(&mut self.input);
        }
        if piece.is_empty() && !(had_input && self.input.is_empty()) {
            return Err(damaged("it ends early"));
        }
        Ok(piece)
    }
}

impl Store {
    pub async fn document(&self, review: &StoredReview, id: DocumentId) -> Result<Vec<u8>> {
        load(&mut self.database.read().await?, review.chain.id, id).await?.ok_or_else(missing)
    }

    pub async fn open_document(
        &self,
        review: &StoredReview,
        id: DocumentId,
    ) -> Result<DocumentReader> {
        let row_id = Document::TABLE.id(review.chain.id, id.index());
        let select =
            sql("SELECT CAST(length(body) AS BIGINT), inflated_size FROM documents WHERE id = ?");
        let mut connection = self.database.read().await?;
        let sizes = connection.optional(select.bind(&row_id), |row| Ok((row.take()?, row.take()?)));
        let (stored_size, inflated_size): (usize, Option<usize>) =
            sizes.await?.ok_or_else(missing)?;
        Ok(DocumentReader {
            database: self.database.clone(),
            row_id,
            chain: review.chain.id,
            salt: review.chain.salt.clone(),
            size: inflated_size.unwrap_or(stored_size),
            stored_size,
            fetched: 0,
            given: 0,
            inflater: inflated_size.map(|_| Decompress::new(false)),
            input: Vec::new(),
        })
    }
}
