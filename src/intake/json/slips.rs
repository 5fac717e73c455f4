//! The slips in JSON that the parser mends, and the warnings that tell of them.

use crate::intake::notes::Notes;
use crate::model::WarningCode;
use crate::text::prefix;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Slip {
    TrailingComma,
    Comment,
    Quotes,
    InnerQuotes,
    BareKey,
    Literal,
    Range,
    Backslash,
    ControlCharacter,
    Surrogate,
    Nul,
    RepeatedKey,
}

impl Slip {
    fn description(self) -> &'static str {
        match self {
            Self::TrailingComma => "a trailing comma",
            Self::Comment => "a comment",
            Self::Quotes => "a string in single or curly quotes",
            Self::InnerQuotes => "a pair of quotes inside a string that are not escaped",
            Self::BareKey => "a key without quotes",
            Self::Literal => "a value that is not spelled as in JSON",
            Self::Range => "a range of numbers without quotes",
            Self::Backslash => "a backslash that escapes nothing",
            Self::ControlCharacter => "a line break or control character in a string",
            Self::Surrogate => "half of a surrogate pair, which becomes U+FFFD",
            Self::Nul => "a NUL character, which becomes U+FFFD",
            Self::RepeatedKey => "a key that repeats in one object",
        }
    }
}

/// The first slip of each kind, with its offset in the text.
#[derive(Default)]
pub struct Slips(Vec<(Slip, usize)>);

impl Slips {
    pub fn add(&mut self, slip: Slip, offset: usize) {
        if !self.0.iter().any(|&(known, _)| known == slip) {
            self.0.push((slip, offset));
        }
    }

    pub fn add_all(&mut self, later: Self) {
        for (slip, offset) in later.0 {
            self.add(slip, offset);
        }
    }

    pub fn report(&self, text: &str, notes: &mut Notes) {
        for &(slip, offset) in &self.0 {
            let code = match slip {
                Slip::Nul => WarningCode::NulReplaced,
                _ => WarningCode::JsonRepaired,
            };
            let position = line_and_column(text, offset);
            let message = format!("the JSON has {}, first at {position}", slip.description());
            notes.repair(code, "", message);
        }
    }
}

/// `line 3, column 14`, for a byte offset.
pub fn line_and_column(text: &str, offset: usize) -> String {
    let before = prefix(text, offset);
    let line = before.matches('\n').count() + 1;
    let line_start = before.rfind('\n').map_or(0, |line_break| line_break + 1);
    let column = before[line_start..].chars().count() + 1;
    format!("line {line}, column {column}")
}
