//! A JSON parser that mends the slips with only one reading, and never guesses at the rest.
//!
//! Repair crates close whatever is open at the end of the text, which would read a truncated review as a whole one.
//! This parser reads each byte once, and on failure says how far it got.

use serde_json::{Map, Number, Value};

/// How often one key may repeat in an object.
const MOST_REPEATS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Slip {
    TrailingComma,
    Comment,
    Quotes,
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
    pub fn describe(self) -> &'static str {
        match self {
            Self::TrailingComma => "a trailing comma",
            Self::Comment => "a comment",
            Self::Quotes => "a string in single or curly quotes",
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

#[derive(Debug, PartialEq)]
pub enum Stop {
    Truncated,
    Expected(&'static str),
    TooDeep,
    TooManyValues,
}

pub struct Parser<'a> {
    text: &'a str,
    pub at: usize,
    depth_left: usize,
    pub values_left: usize,
    /// The first slip of each kind, with its offset.
    pub slips: Vec<(Slip, usize)>,
}

type Parsed<T> = Result<T, Stop>;

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, at: usize, nesting: usize, values_left: usize) -> Self {
        Self { text, at, depth_left: nesting, values_left, slips: Vec::new() }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn slip(&mut self, slip: Slip) {
        if self.slips.iter().all(|&(known, _)| known != slip) {
            self.slips.push((slip, self.at));
        }
    }

    /// The next character that is not space or comment.
    fn peek(&mut self) -> Parsed<char> {
        loop {
            let rest =
                self.rest().trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            self.at = self.text.len() - rest.len();
            let end = match rest.as_bytes() {
                [b'/', b'/', ..] => "\n",
                [b'/', b'*', ..] => "*/",
                _ => return rest.chars().next().ok_or(Stop::Truncated),
            };
            self.slip(Slip::Comment);
            self.at = rest[2..]
                .find(end)
                .map_or(self.text.len(), |length| self.at + 2 + length + end.len());
        }
    }

    pub fn value(&mut self) -> Parsed<Value> {
        self.values_left = self.values_left.checked_sub(1).ok_or(Stop::TooManyValues)?;
        match self.peek()? {
            '{' => self.object(),
            '[' => self.array(),
            '-' | '0'..='9' => self.number(),
            quote if closing_quote(quote).is_some() => self.string(quote).map(Value::String),
            _ => self.literal(),
        }
    }

    /// Calls `item` for each member of an object or array.
    fn members(
        &mut self,
        close: char,
        expected: &'static str,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        self.depth_left = self.depth_left.checked_sub(1).ok_or(Stop::TooDeep)?;
        self.at += 1;
        while self.peek()? != close {
            item(self)?;
            match self.peek()? {
                ',' => self.at += 1,
                next if next == close => break,
                _ => return Err(Stop::Expected(expected)),
            }
            if self.peek()? == close {
                self.slip(Slip::TrailingComma);
            }
        }
        self.at += 1;
        self.depth_left += 1;
        Ok(())
    }

    fn array(&mut self) -> Parsed<Value> {
        let mut items = Vec::new();
        self.members(
            ']',
            "`,` or `]`; a comma may be missing, or a quote inside a string not escaped",
            |parser| parser.value().map(|item| items.push(item)),
        )?;
        Ok(Value::Array(items))
    }

    fn object(&mut self) -> Parsed<Value> {
        let mut object = Map::new();
        self.members(
            '}',
            "`,` or `}`; a comma may be missing, or a quote inside a string not escaped",
            |parser| {
                let mut key = parser.key()?;
                // Names are compared without their spaces, so both values are read.
                let mut repeats = 0;
                while object.contains_key(&key) {
                    repeats += 1;
                    if repeats == MOST_REPEATS {
                        return Err(Stop::Expected("a key that this object has not used yet"));
                    }
                    parser.slip(Slip::RepeatedKey);
                    key.push(' ');
                }
                if parser.peek()? != ':' {
                    return Err(Stop::Expected("`:` after the key"));
                }
                parser.at += 1;
                object.insert(key, parser.value()?);
                Ok(())
            },
        )?;
        Ok(Value::Object(object))
    }

    fn key(&mut self) -> Parsed<String> {
        let first = self.peek()?;
        if closing_quote(first).is_some() {
            return self.string(first);
        }
        self.slip(Slip::BareKey);
        match self.take_while(|c| c.is_ascii_alphanumeric() || c == '_') {
            "" => Err(Stop::Expected("a key in double quotes")),
            key => Ok(key.to_owned()),
        }
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !keep(c)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    /// A bad token at the very end is most likely a good one, cut short.
    fn bad_token(&mut self, token: &str, expected: &'static str) -> Stop {
        if self.rest().is_empty() {
            return Stop::Truncated;
        }
        self.at -= token.len();
        Stop::Expected(expected)
    }

    fn literal(&mut self) -> Parsed<Value> {
        let word = self.take_while(|c| c.is_ascii_alphabetic());
        let value = match word {
            "true" | "True" | "TRUE" => Value::Bool(true),
            "false" | "False" | "FALSE" => Value::Bool(false),
            "null" | "NULL" | "None" | "NaN" | "Infinity" | "undefined" => Value::Null,
            _ => return Err(self.bad_token(word, "a value; text needs double quotes")),
        };
        if !matches!(word, "true" | "false" | "null") {
            self.slip(Slip::Literal);
        }
        Ok(value)
    }

    fn number(&mut self) -> Parsed<Value> {
        let token =
            self.take_while(|c| c.is_ascii_digit() || matches!(c, '-' | '+' | '.' | 'e' | 'E'));
        if let Ok(number) = token.parse::<Number>() {
            return Ok(Value::Number(number));
        }
        if token == "-" && self.rest().starts_with("Infinity") {
            return self.literal();
        }
        let digits = crate::model::names::is_number;
        if !(digits(token)
            || token.split_once('-').is_some_and(|(from, to)| digits(from) && digits(to)))
        {
            return Err(self.bad_token(token, "a number"));
        }
        self.slip(if digits(token) { Slip::Literal } else { Slip::Range });
        Ok(Value::String(token.to_owned()))
    }

    fn string(&mut self, open: char) -> Parsed<String> {
        let close = closing_quote(open).unwrap_or(open);
        if open != '"' {
            self.slip(Slip::Quotes);
        }
        self.at += open.len_utf8();
        let mut text = String::new();
        loop {
            text.push_str(self.take_while(|c| c != close && c != '\\' && c >= ' '));
            let c = self.rest().chars().next().ok_or(Stop::Truncated)?;
            self.at += c.len_utf8();
            let decoded = match c {
                _ if c == close => return Ok(text),
                '\\' => self.escape(close)?,
                '\r' if self.rest().starts_with('\n') => continue,
                '\0' => '\0',
                _ => {
                    self.slip(Slip::ControlCharacter);
                    c
                }
            };
            if decoded == '\0' {
                self.slip(Slip::Nul);
            }
            text.push(if decoded == '\0' { char::REPLACEMENT_CHARACTER } else { decoded });
        }
    }

    fn escape(&mut self, close: char) -> Parsed<char> {
        let c = self.rest().chars().next().ok_or(Stop::Truncated)?;
        let decoded = match c {
            'n' => '\n',
            't' => '\t',
            'r' => '\r',
            'b' => '\u{8}',
            'f' => '\u{c}',
            '"' | '\\' | '/' => c,
            _ if c == close => c,
            '\'' => {
                self.slip(Slip::Backslash);
                c
            }
            _ => {
                return Ok(self.unicode_escape().unwrap_or_else(|| {
                    self.slip(Slip::Backslash);
                    '\\'
                }));
            }
        };
        self.at += c.len_utf8();
        Ok(decoded)
    }

    fn unicode_escape(&mut self) -> Option<char> {
        let unit = |text: &str| {
            let digits = text
                .strip_prefix('u')?
                .get(..4)
                .filter(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
            u16::from_str_radix(digits, 16).ok()
        };
        let first = unit(self.rest())?;
        self.at += "uXXXX".len();
        let second = self.rest().strip_prefix('\\').and_then(unit);
        let Some(Ok(c)) = char::decode_utf16([first].into_iter().chain(second)).next() else {
            self.slip(Slip::Surrogate);
            return Some(char::REPLACEMENT_CHARACTER);
        };
        self.at += (c.len_utf16() - 1) * "\\uXXXX".len();
        Some(c)
    }
}

fn closing_quote(open: char) -> Option<char> {
    match open {
        '"' | '\'' => Some(open),
        '“' => Some('”'),
        _ => None,
    }
}

/// `line 3, column 14`, for a byte offset.
pub fn position(text: &str, at: usize) -> String {
    let before = crate::text::prefix(text, at);
    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    format!(
        "line {}, column {}",
        before.matches('\n').count() + 1,
        before[line_start..].chars().count() + 1
    )
}
