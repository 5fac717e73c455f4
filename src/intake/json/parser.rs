//! A JSON parser that mends the slips with only one reading, and never guesses at the rest.
//!
//! Repair crates close whatever is open at the end of the text, which would read a truncated review
//! as a whole one. This parser reads each byte once, and on failure says how far it got.

use serde_json::{Map, Number, Value};

use super::slips::{Slip, Slips};
use crate::model::names::is_number;

/// How often one key may stand in an object.
const MAX_USES_OF_KEY: usize = 8;

#[derive(Debug, PartialEq)]
pub enum ParseError {
    Truncated,
    Expected(&'static str),
    TooDeep,
    TooManyValues,
}

type ParseResult<T> = Result<T, ParseError>;

pub struct Parser<'a> {
    text: &'a str,
    /// How far the text has been read, in bytes.
    pub offset: usize,
    depth_left: usize,
    pub values_left: usize,
    pub slips: Slips,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, offset: usize, max_depth: usize, max_values: usize) -> Self {
        let slips = Slips::default();
        Self { text, offset, depth_left: max_depth, values_left: max_values, slips }
    }

    /// Reads one value, and leaves whatever follows it.
    pub fn value(&mut self) -> ParseResult<Value> {
        if self.values_left == 0 {
            return Err(ParseError::TooManyValues);
        }
        self.values_left -= 1;
        match self.peek()? {
            '{' => self.object(),
            '[' => self.array(),
            '-' | '0'..='9' => self.number(),
            quote if is_opening_quote(quote) => Ok(Value::String(self.string_value(quote)?)),
            _ => self.literal(),
        }
    }

    fn array(&mut self) -> ParseResult<Value> {
        let mut items = Vec::new();
        self.enter_brackets()?;
        while self.peek()? != ']' {
            items.push(self.value()?);
            self.comma_unless(
                ']',
                "`,` or `]`; a comma may be missing, or a quote inside a string not escaped",
            )?;
        }
        self.leave_brackets();
        Ok(Value::Array(items))
    }

    fn object(&mut self) -> ParseResult<Value> {
        let mut object = Map::new();
        self.enter_brackets()?;
        while self.peek()? != '}' {
            let key = self.unused_key(&object)?;
            if self.peek()? != ':' {
                return Err(ParseError::Expected("`:` after the key"));
            }
            self.offset += 1;
            object.insert(key, self.value()?);
            self.comma_unless(
                '}',
                "`,` or `}`; a comma may be missing, or a quote inside a string not escaped",
            )?;
        }
        self.leave_brackets();
        Ok(Value::Object(object))
    }

    fn enter_brackets(&mut self) -> ParseResult<()> {
        if self.depth_left == 0 {
            return Err(ParseError::TooDeep);
        }
        self.depth_left -= 1;
        self.offset += 1;
        Ok(())
    }

    fn leave_brackets(&mut self) {
        self.depth_left += 1;
        self.offset += 1;
    }

    /// Reads the comma that must follow a member, unless the closing bracket does.
    fn comma_unless(&mut self, close: char, expected: &'static str) -> ParseResult<()> {
        let next = self.peek()?;
        if next == close {
            return Ok(());
        }
        if next != ',' {
            return Err(ParseError::Expected(expected));
        }
        self.offset += 1;
        if self.peek()? == close {
            self.note(Slip::TrailingComma);
        }
        Ok(())
    }

    /// A key that repeats gets a space added. Keys are compared without their spaces, so both
    /// values are read.
    fn unused_key(&mut self, object: &Map<String, Value>) -> ParseResult<String> {
        let mut key = self.key()?;
        let mut earlier_uses = 0;
        while object.contains_key(&key) {
            earlier_uses += 1;
            if earlier_uses == MAX_USES_OF_KEY {
                return Err(ParseError::Expected("a key that this object has not used yet"));
            }
            self.note(Slip::RepeatedKey);
            key.push(' ');
        }
        Ok(key)
    }

    fn key(&mut self) -> ParseResult<String> {
        let first = self.peek()?;
        if is_opening_quote(first) {
            return self.string(first);
        }
        self.note(Slip::BareKey);
        match self.take_while(|c| c.is_ascii_alphanumeric() || c == '_') {
            "" => Err(ParseError::Expected("a key in double quotes")),
            key => Ok(key.to_owned()),
        }
    }

    fn literal(&mut self) -> ParseResult<Value> {
        let word = self.take_while(|c| c.is_ascii_alphabetic());
        let value = match word {
            "true" | "True" | "TRUE" => Value::Bool(true),
            "false" | "False" | "FALSE" => Value::Bool(false),
            "null" | "NULL" | "None" | "NaN" | "Infinity" | "undefined" => Value::Null,
            _ => return Err(self.bad_token(word, "a value; text needs double quotes")),
        };
        if !matches!(word, "true" | "false" | "null") {
            self.note(Slip::Literal);
        }
        Ok(value)
    }

    fn number(&mut self) -> ParseResult<Value> {
        let token = self.take_while(|c| matches!(c, '0'..='9' | '-' | '+' | '.' | 'e' | 'E'));
        // As a number it would be rounded to a float, and lose digits.
        if is_integer_beyond_64_bits(token) {
            return Ok(Value::String(token.to_owned()));
        }
        if let Ok(number) = token.parse::<Number>() {
            return Ok(Value::Number(number));
        }
        if token == "-" && self.rest().starts_with("Infinity") {
            return self.literal();
        }
        // What is left to mend is `007` and `10-12`, which are both kept as text.
        let slip = match token.split_once('-') {
            None if is_number(token) => Slip::Literal,
            Some((first, last)) if is_number(first) && is_number(last) => Slip::Range,
            _ => return Err(self.bad_token(token, "a number")),
        };
        self.note(slip);
        Ok(Value::String(token.to_owned()))
    }

    /// A bad token at the very end is most likely a good one, cut short.
    fn bad_token(&mut self, token: &str, expected: &'static str) -> ParseError {
        if self.rest().is_empty() {
            return ParseError::Truncated;
        }
        self.offset -= token.len();
        ParseError::Expected(expected)
    }

    /// Reads a string that is no key. It may quote words without escaping the quotes.
    fn string_value(&mut self, open: char) -> ParseResult<String> {
        let mut text = self.string(open)?;
        while open == '"'
            && let Some(quoted) = unescaped_quotation(&text, self.rest())
        {
            self.note(Slip::InnerQuotes);
            self.offset += quoted.len() + 1;
            text.extend(["\"", quoted, "\""]);
            text.push_str(&self.rest_of_string('"')?);
        }
        Ok(text)
    }

    fn string(&mut self, open: char) -> ParseResult<String> {
        if open != '"' {
            self.note(Slip::Quotes);
        }
        self.offset += open.len_utf8();
        self.rest_of_string(if open == '“' { '”' } else { open })
    }

    fn rest_of_string(&mut self, close: char) -> ParseResult<String> {
        let mut text = String::new();
        loop {
            text.push_str(self.take_while(|c| c != close && c != '\\' && c >= ' '));
            let mut character = self.next_character()?;
            self.offset += character.len_utf8();
            if character == close {
                return Ok(text);
            }
            if character == '\r' && self.rest().starts_with('\n') {
                continue;
            }
            if character == '\\' {
                character = self.escape(close)?;
            } else if character != '\0' {
                self.note(Slip::ControlCharacter);
            }
            // PostgreSQL cannot store NUL, whether it was raw or escaped.
            if character == '\0' {
                self.note(Slip::Nul);
                character = char::REPLACEMENT_CHARACTER;
            }
            text.push(character);
        }
    }

    /// Reads what follows a backslash.
    fn escape(&mut self, close: char) -> ParseResult<char> {
        let letter = self.next_character()?;
        let meaning = match letter {
            'n' => '\n',
            't' => '\t',
            'r' => '\r',
            'b' => '\u{8}',
            'f' => '\u{c}',
            '"' | '\\' | '/' => letter,
            _ if letter == close => letter,
            '\'' => {
                self.note(Slip::Backslash);
                letter
            }
            _ => {
                if let Some(character) = self.unicode_escape() {
                    return Ok(character);
                }
                self.note(Slip::Backslash);
                return Ok('\\');
            }
        };
        self.offset += letter.len_utf8();
        Ok(meaning)
    }

    /// Reads `uXXXX`, and the second half of a surrogate pair with it.
    fn unicode_escape(&mut self) -> Option<char> {
        let first = escaped_code_unit(self.rest())?;
        self.offset += "uXXXX".len();
        if let Some(character) = char::from_u32(first.into()) {
            return Some(character);
        }
        if let Some(second) = self.rest().strip_prefix('\\').and_then(escaped_code_unit)
            && let Some(Ok(character)) = char::decode_utf16([first, second]).next()
        {
            self.offset += "\\uXXXX".len();
            return Some(character);
        }
        self.note(Slip::Surrogate);
        Some(char::REPLACEMENT_CHARACTER)
    }

    /// Skips space and comments, and gives the character after them.
    fn peek(&mut self) -> ParseResult<char> {
        loop {
            self.take_while(|c| c.is_whitespace() || c == '\u{feff}');
            let comment_end = match self.rest().as_bytes() {
                [b'/', b'/', ..] => "\n",
                [b'/', b'*', ..] => "*/",
                _ => return self.next_character(),
            };
            self.note(Slip::Comment);
            self.offset += "//".len();
            match self.rest().find(comment_end) {
                Some(length) => self.offset += length + comment_end.len(),
                None => self.offset = self.text.len(),
            }
        }
    }

    fn next_character(&self) -> ParseResult<char> {
        self.rest().chars().next().ok_or(ParseError::Truncated)
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !keep(c)).unwrap_or(rest.len());
        self.offset += length;
        &rest[..length]
    }

    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    fn note(&mut self, slip: Slip) {
        self.slips.add(slip, self.offset);
    }
}

fn is_opening_quote(character: char) -> bool {
    matches!(character, '"' | '\'' | '“')
}

/// The quoted words that `after` starts with, where the quote before it cannot have ended a string.
///
/// A quotation is never followed by a colon, so a missing quote or comma cannot swallow a key. And
/// the string must go on to end on the same line.
fn unescaped_quotation<'t>(before: &str, after: &'t str) -> Option<&'t str> {
    let may_follow_string = |c: char| c.is_whitespace() || matches!(c, ',' | ':' | '}' | ']');
    if after.starts_with(may_follow_string) || after.starts_with("//") || after.starts_with("/*") {
        return None;
    }
    let (quoted, rest) = split_at_quote_on_line(after)?;
    let is_missing_comma = quoted.is_empty() && !before.ends_with([' ', '=', '(']);
    if is_missing_comma || quoted.ends_with('\\') || rest.trim_start().starts_with(':') {
        return None;
    }
    split_at_quote_on_line(rest)?;
    Some(quoted)
}

fn split_at_quote_on_line(text: &str) -> Option<(&str, &str)> {
    let (before, rest) = text.split_at(text.find(|c| c == '"' || c < ' ')?);
    Some((before, rest.strip_prefix('"')?))
}

fn is_integer_beyond_64_bits(token: &str) -> bool {
    let digits = token.strip_prefix('-').unwrap_or(token);
    is_number(digits)
        && !digits.starts_with('0')
        && token.parse::<u64>().is_err()
        && token.parse::<i64>().is_err()
}

/// The number in a text that starts with `uXXXX`.
fn escaped_code_unit(text: &str) -> Option<u16> {
    let digits = text.strip_prefix('u')?.get(..4)?;
    // `from_str_radix` would also take a sign.
    if !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    u16::from_str_radix(digits, 16).ok()
}
