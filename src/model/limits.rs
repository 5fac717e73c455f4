//! How much one request, and one review, may hold.

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// The size of a body, after decompression.
    pub body_bytes: usize,
    /// The entries of one result.
    pub findings: usize,
    /// The levels of nesting in JSON.
    pub nesting: usize,
    pub name_bytes: usize,
    pub rounds: u32,
    /// The occurrences of one review. It also bounds its results, declarations and actions.
    pub occurrences: usize,
    /// The text of one review, as [`super::Review::text_bytes`] counts it.
    pub review_bytes: usize,
}

impl Limits {
    pub const DEFAULT: Self = Self {
        body_bytes: 16 << 20,
        findings: 10_000,
        nesting: 64,
        name_bytes: 512,
        rounds: 1_000,
        occurrences: 200_000,
        review_bytes: 72 << 20,
    };

    /// Paths are indexed, and PostgreSQL refuses index entries over about 2,700 bytes.
    pub const PATH_BYTES: usize = 2_048;

    /// Reasons, comments, titles and other text that a person types.
    pub const NOTE_BYTES: usize = 65_536;

    /// A parsed value takes far more memory than its text, so their number is bounded too.
    pub fn json_values(&self) -> usize {
        self.findings.max(Self::DEFAULT.findings) * 75
    }
}
