//! Replaces logins by each person's place in a thread: its author is `user_1`, the next `user_2`.
//!
//! A pseudonym owes nothing to the login, so no list of logins reverses it, and it links no two
//! threads. Replacing twice changes nothing more. So stages that read only replaced text give the
//! same results on a corpus and on its archive.

use std::ops::Range;

use memchr::memmem;

use super::issue::{Issue, IssueHead};

/// What every pseudonym starts with. No login on github.com has an underscore.
pub const PREFIX: &str = "user_";

/// A login of letters alone that is shorter than this may be an ordinary word, such as `memory`.
const DISTINCTIVE_LETTERS: usize = 8;

/// What shows that the next word is a person, even if it is an ordinary one.
const BEFORE_A_PERSON: [&str; 7] = [
    "@",
    "/home/",
    "Users/",
    "Users\\",
    "Users\\\\",
    ".com/",
    ".co/",
];

/// Replaces the authors, every `@mention`, and the authors' logins elsewhere in the text.
pub fn pseudonymise(issue: &mut Issue) {
    let mut people = People::of_head(&mut issue.head);
    for comment in &mut issue.comments {
        people.replace_author(&mut comment.author);
    }
    people.replace_in(&mut issue.body);
    for comment in &mut issue.comments {
        people.replace_in(&mut comment.body);
    }
}

/// Does to the author and the title exactly what [`pseudonymise`] does.
pub fn pseudonymise_head(head: &mut IssueHead) {
    People::of_head(head);
}

/// Replaces the `@mentions` in a text that is part of no thread.
pub fn without_mentions(text: &str) -> String {
    let mut text = text.to_owned();
    People::default().replace_in(&mut text);
    text
}

#[derive(Default)]
struct People {
    /// In lower case, in the order of their pseudonyms.
    logins: indexmap::IndexSet<String>,
    /// The spellings under which the thread's authors are looked for in its text.
    authors: Vec<String>,
}

impl People {
    fn of_head(head: &mut IssueHead) -> Self {
        let mut people = Self::default();
        people.replace_author(&mut head.author);
        people.replace_in(&mut head.title);
        people
    }

    fn pseudonym(&mut self, login: &str) -> String {
        let (index, _) = self.logins.insert_full(login.to_lowercase());
        format!("{PREFIX}{}", index + 1)
    }

    fn replace_author(&mut self, author: &mut Option<String>) {
        let is_pseudonym = |login: &str| {
            login
                .strip_prefix(PREFIX)
                .is_some_and(|n| n.parse::<u32>().is_ok())
        };
        let is_person = |login: &&mut String| {
            !(login.is_empty() || login.ends_with("[bot]") || is_pseudonym(login))
        };
        let Some(login) = author.as_mut().filter(is_person) else {
            return;
        };
        for spelling in [login.clone(), login.to_lowercase()] {
            if !self.authors.contains(&spelling) {
                self.authors.push(spelling);
            }
        }
        *login = self.pseudonym(login);
    }

    fn replace_in(&mut self, text: &mut String) {
        let mut found = mentions(text);
        found.extend(
            self.authors
                .iter()
                .flat_map(|login| occurrences(login, text)),
        );
        if found.is_empty() {
            return;
        }
        found.sort_by_key(|range| (range.start, std::cmp::Reverse(range.end)));
        let (mut replaced, mut done) = (String::with_capacity(text.len()), 0);
        for range in found {
            if range.start >= done {
                replaced += &text[done..range.start];
                done = range.end;
                replaced += &self.pseudonym(&text[range]);
            }
        }
        *text = replaced + &text[done..];
    }
}

/// The names after `@`, except in code and where they are a package, a decorator or a quantity.
fn mentions(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut fences: Option<Vec<usize>> = None;
    let mention = |at: usize| {
        let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
        let end = at + 1 + bytes[at + 1..].iter().take_while(is_part).count();
        // Markdown's emphasis closes with underscores.
        let name = text[at + 1..end].trim_end_matches('_');
        let unit = name.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_quantity = unit.len() < name.len()
            && unit.len() <= 4
            && !unit.contains(|c: char| c.is_ascii_digit());
        let follows_word =
            matches!(bytes[..at], [.., last] if last.is_ascii_alphanumeric() || last == b'`');
        let is_code = matches!(bytes[end..], [b'(', ..] | [b'.' | b'/', b'a'..=b'z', ..]);
        let is_name = name.starts_with(char::is_alphanumeric) && !name.contains('_');
        if !is_name || is_quantity || follows_word || is_code {
            return None;
        }
        let fences = fences.get_or_insert_with(|| memmem::find_iter(bytes, "```").collect());
        let in_fence = fences.partition_point(|&fence| fence < at) % 2 == 1;
        (!in_fence).then_some(at + 1..at + 1 + name.len())
    };
    memchr::memchr_iter(b'@', bytes)
        .filter_map(mention)
        .collect()
}

/// Where `login` stands in `text` as a word that names the person.
fn occurrences<'a>(login: &'a str, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let letters = login.bytes().filter(u8::is_ascii_alphabetic).count();
    let distinctive = letters >= DISTINCTIVE_LETTERS || (letters >= 3 && letters < login.len());
    let ranges = memmem::find_iter(text.as_bytes(), login).map(|start| start..start + login.len());
    ranges.filter(move |range| {
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let is_word = |c: char| c.is_ascii_alphanumeric();
        let is_marked =
            || after.starts_with('@') || BEFORE_A_PERSON.iter().any(|mark| before.ends_with(mark));
        !before.ends_with(is_word) && !after.starts_with(is_word) && (distinctive || is_marked())
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::domain::issue::Comment;

    fn thread(title: &str, posts: &[(&str, &str)]) -> Issue {
        let mut issue = Issue::new("o/r#1".parse().unwrap(), title, posts[0].1);
        issue.head.author = Some(posts[0].0.to_owned());
        let comment = |&(author, body): &(&str, &str)| Comment {
            github_id: None,
            author: Some(author.to_owned()),
            created_at: None,
            body: body.to_owned(),
        };
        issue.comments = posts[1..].iter().map(comment).collect();
        issue
    }

    #[test]
    fn people_are_numbered_within_their_thread() {
        let mut issue = thread(
            "Slow since @Coder's change",
            &[
                (
                    "First-Poster",
                    "first-poster@pi:/home/first-poster$ run, cc @0day1 and _@tester_.",
                ),
                ("dev", "@first-poster see C:\\Users\\dev\\log, says @coder"),
                ("stale[bot]", "First-Poster has not replied"),
                ("First-Poster", "Thanks @DEV!"),
            ],
        );
        pseudonymise(&mut issue);
        let expected = thread(
            "Slow since @user_2's change",
            &[
                (
                    "user_1",
                    "user_1@pi:/home/user_1$ run, cc @user_4 and _@user_5_.",
                ),
                ("user_3", "@user_1 see C:\\Users\\user_3\\log, says @user_2"),
                ("stale[bot]", "user_1 has not replied"),
                ("user_1", "Thanks @user_3!"),
            ],
        );
        assert_eq!(issue, expected);
    }

    #[test]
    fn code_quantities_and_ordinary_words_stay() {
        let body = "Out of memory @4096 ctx, i7 @3GHz, @Q4_K_M, npm i @mlc-ai/web-llm, me@host, \
                    `@property`\n@torch.no_grad()\n```\n@dataclass\n```";
        let mut issue = thread("memory leak", &[("memory", body)]);
        pseudonymise(&mut issue);
        assert_eq!(issue, thread("memory leak", &[("user_1", body)]));
    }

    proptest! {
        #![proptest_config(crate::seeded::cases(512))]

        #[test]
        fn a_second_pass_changes_nothing_and_the_head_agrees(
            authors in prop::collection::vec("al|abc1|user|user_2|x-|12|é", 2),
            texts in prop::collection::vec("(@|al|abc1|user|_|2|x|-|```|/home/|\\.| |é){0,12}", 3),
        ) {
            let mut issue = thread(&texts[0], &[(&authors[0], &texts[1]), (&authors[1], &texts[2])]);
            let mut head = issue.head.clone();
            pseudonymise_head(&mut head);
            pseudonymise(&mut issue);
            prop_assert_eq!(&head, &issue.head);
            let mut again = issue.clone();
            pseudonymise(&mut again);
            prop_assert_eq!(again, issue);
        }
    }
}
