//! Bounds on a text's length in tokens, for a model whose tokenizer is not at hand.

/// A count that small vocabularies seldom exceed: they spend a token on each digit, on most signs
/// and on each byte or two of other scripts.
pub fn at_most(text: &str) -> usize {
    let mut letters = 0;
    let mut count = 0;
    let mut previous = ' ';
    for character in text.chars() {
        if character.is_ascii_alphabetic() {
            if character.is_ascii_uppercase() && previous.is_ascii_lowercase() {
                letters = 0;
            }
            count += usize::from(letters == 0);
            letters = (letters + if character.is_ascii_uppercase() { 2 } else { 1 }) % 6;
        } else {
            letters = 0;
            count += match character {
                ' ' => usize::from(previous == ' '),
                '0'..='9' => 1 + usize::from(previous == ' '),
                _ => character.len_utf8().min(character.len_utf8() / 2 + 1),
            };
        }
        previous = character;
    }
    count
}

/// A count that no tokenizer goes below: one token for each word.
pub fn at_least(text: &str) -> usize {
    let is_word = |part: &&str| part.contains(char::is_alphanumeric);
    text.split_whitespace().filter(is_word).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_other_scripts_cost_more_than_words() {
        assert_eq!(at_most("it is slow"), 3);
        assert_eq!(at_most("took 1234.5 ms"), 9);
        assert_eq!(at_most("内存不足"), 8);
        assert_eq!(at_least("took 1234.5 ms | -"), 3);
    }
}
