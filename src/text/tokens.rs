//! Cuts text into words, numbers and the few signs that carry meaning.
//!
//! Letters and digits part, so `RTX3090`, `rtx-3090` and `RTX 3090` give the same two tokens.

use std::ops::Range;

use super::vocabulary::{CASE_BIT, Symbol, UNKNOWN, Vocabulary, each_byte, eight_bytes};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token {
    pub start: u32,
    pub end: u32,
    pub symbol: Symbol,
    pub kind: Kind,
    pub joint: Joint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// Digits, with any points and commas between them.
    Number,
    /// One of `/ % ? + ° ±`, or one character of a script that is written without spaces.
    Sign,
    /// A comma, a semicolon or a table's bar, which no gap in a pattern crosses.
    Break,
}

/// What stands between a token and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Joint {
    /// Nothing, within a run of letters and digits. No match starts here.
    Fused,
    /// Punctuation at most.
    Joined,
    Spaced,
}

impl Token {
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Appends the tokens of `text[range]`.
pub fn tokenize(text: &str, range: Range<usize>, vocabulary: &Vocabulary, tokens: &mut Vec<Token>) {
    let bytes = &text.as_bytes()[..range.end];
    let (mut at, mut joint) = (range.start, Joint::Spaced);
    while let Some(&byte) = bytes.get(at) {
        let (kind, end) = if byte.is_ascii_alphabetic() {
            (Kind::Word, word_end(text, bytes, at))
        } else if byte.is_ascii_digit() {
            (Kind::Number, number_end(bytes, at))
        } else {
            match other(text, bytes, at) {
                (Some(kind), end) => (kind, end),
                (None, end) => {
                    let blank = byte <= b' ' || (byte >= 0x80 && text[at..end].trim().is_empty());
                    (at, joint) = (
                        end,
                        joint.max(if blank { Joint::Spaced } else { Joint::Joined }),
                    );
                    continue;
                }
            }
        };
        let times = (byte == b'x') & (joint == Joint::Fused) && is_multiplier(bytes, at, end);
        let end = if times { at + 1 } else { end };
        let symbol = match kind {
            Kind::Break if byte == b'|' => UNKNOWN,
            Kind::Break => vocabulary.comma(),
            _ => vocabulary.symbol(text, at..end, kind),
        };
        let least = if matches!(kind, Kind::Word | Kind::Number) {
            Joint::Fused
        } else {
            Joint::Joined
        };
        tokens.push(Token {
            start: at as u32,
            end: end as u32,
            symbol,
            kind,
            joint: joint.max(least),
        });
        // One separator follows most tokens. It is passed without a branch, which would mispredict.
        let after = JOINTS[usize::from(bytes.get(end).copied().unwrap_or(b'a'))];
        at = end + usize::from(after != Joint::Fused);
        joint = after.max(if times { Joint::Joined } else { least });
    }
}

/// What each byte puts between two tokens; `Fused` for one that may start a token.
const JOINTS: [Joint; 256] = {
    let mut joints = [Joint::Fused; 256];
    let mut byte = 0_u8;
    while byte < 0x80 {
        joints[byte as usize] = match byte {
            ..=b' ' => Joint::Spaced,
            _ if byte.is_ascii_alphanumeric() || ascii_sign(byte).is_some() => Joint::Fused,
            _ => Joint::Joined,
        };
        byte += 1;
    }
    joints
};

const fn ascii_sign(byte: u8) -> Option<Kind> {
    match byte {
        b'/' | b'%' | b'?' | b'+' => Some(Kind::Sign),
        b',' | b';' | b'|' => Some(Kind::Break),
        _ => None,
    }
}

/// The token, if any, that starts with something other than an ASCII letter or digit, and its end.
#[inline]
fn other(text: &str, bytes: &[u8], at: usize) -> (Option<Kind>, usize) {
    if bytes[at].is_ascii() {
        // Logs pad with runs of one character.
        let kind = ascii_sign(bytes[at]);
        let run = (eight_bytes(&bytes[at..]) ^ each_byte(bytes[at])).trailing_zeros() as usize / 8;
        return (kind, at + if kind.is_some() { 1 } else { run });
    }
    let character = text[at..].chars().next().unwrap_or_default();
    let kind = match character {
        '，' | '；' | '、' => Some(Kind::Break),
        '°' | '±' | '？' | '％' | '℃' => Some(Kind::Sign),
        _ if is_letter(character) => return (Some(Kind::Word), word_end(text, bytes, at)),
        _ => character.is_alphabetic().then_some(Kind::Sign),
    };
    (kind, at + character.len_utf8())
}

/// The value of a number as people type it: `17,000`, `2,6`, `1,234.5`. A version has none.
pub fn number_value(number: &str) -> Option<f64> {
    let thousands = !number.starts_with('0')
        && (number.split(',').skip(1))
            .all(|group| group.split('.').next().map(str::len) == Some(3));
    let plain = number.replace(',', if thousands { "" } else { "." });
    plain.parse().ok().filter(|value: &f64| value.is_finite())
}

/// Whether a word that starts with `x` after a number is the `x` of `2x3090` or starts with that of `4xA100`.
fn is_multiplier(bytes: &[u8], start: usize, end: usize) -> bool {
    let hexadecimal = bytes[start - 1] == b'0' && !(start > 1 && bytes[start - 2].is_ascii_digit());
    !hexadecimal && (end == start + 1 || bytes.get(end).is_some_and(u8::is_ascii_digit))
}

/// Whether the character belongs to a script that parts its words with spaces.
fn is_letter(character: char) -> bool {
    character.is_alphabetic() && !matches!(character, '\u{2100}'..'\u{AC00}' | '\u{F900}'..)
}

/// A word takes in the `'t` of a negation, so that `doesn't` and `doesnt` are one word.
#[inline(always)]
fn word_end(text: &str, bytes: &[u8], mut at: usize) -> usize {
    loop {
        let letters = leading_letters(eight_bytes(&bytes[at..]));
        at += letters;
        if letters == 8 {
            continue;
        }
        match bytes[at..] {
            [b'\'', b't', ..] if bytes[at - 1] == b'n' => at += 2,
            [0xE2, 0x80, 0x99, b't', ..] if bytes[at - 1] == b'n' => at += 4,
            [0x80..=0xFF, ..] => match text[at..].chars().next().filter(|&c| is_letter(c)) {
                Some(letter) => at += letter.len_utf8(),
                None => return at,
            },
            _ => return at,
        }
    }
}

/// How many of eight bytes are ASCII letters before the first that is not, found with no branch.
#[inline]
fn leading_letters(bytes: u64) -> usize {
    let lower = (bytes | each_byte(CASE_BIT)) & each_byte(0x7F);
    let (from_a, past_z) = (
        lower + each_byte(0x80 - b'a'),
        lower + each_byte(0x7F - b'z'),
    );
    let others = !(from_a & !past_z & !bytes) & each_byte(0x80);
    others.trailing_zeros() as usize / 8
}

#[inline]
fn number_end(bytes: &[u8], mut at: usize) -> usize {
    loop {
        match bytes[at..] {
            [b'0'..=b'9', ..] => at += 1,
            [b'.' | b',', b'0'..=b'9', ..] => at += 2,
            _ => return at,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<&str> {
        let mut tokens = Vec::new();
        tokenize(text, 0..text.len(), &Vocabulary::default(), &mut tokens);
        tokens.iter().map(|token| &text[token.range()]).collect()
    }

    #[test]
    fn letters_digits_and_ideographs_part() {
        assert_eq!(
            words("Llama-3.2_1b.Q4"),
            ["Llama", "3.2", "1", "b", "Q", "4"]
        );
        assert_eq!(
            words("4xA100, 5t/s"),
            ["4", "x", "A", "100", ",", "5", "t", "/", "s"]
        );
        assert_eq!(
            words("内存8G didn’t mémoire"),
            ["内", "存", "8", "G", "didn’t", "mémoire"]
        );
    }

    #[test]
    fn numbers_are_read_with_either_separator() {
        for (typed, value) in [
            ("2,6", 2.6),
            ("17,000", 17e3),
            ("1,234.5", 1234.5),
            ("0,125", 0.125),
        ] {
            assert_eq!(number_value(typed), Some(value));
        }
        assert_eq!(number_value("1.12.2"), None);
    }
}
