//! Where a NUL character shows that a body is not text that can be read.

pub const ADVICE: &str = "the text holds NUL characters, as UTF-16 without a byte order mark does; \
    save it as UTF-8, or as UTF-16 with the mark";

pub fn is_in_first_line(text: &str) -> bool {
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    first_line.contains('\0')
}

/// Whether NUL stands in more than one place. A stray one, or a run of padding, hides nothing.
pub fn is_scattered(text: &str) -> bool {
    let Some((_, after_first)) = text.split_once('\0') else { return false };
    after_first.trim_start_matches('\0').contains('\0')
}
