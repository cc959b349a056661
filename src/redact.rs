//! Removes access tokens and e-mail addresses from text before it is stored.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::domain::issue::Issue;

/// An issue whose text has been cleaned. The corpus stores nothing else.
#[derive(Clone, Debug)]
pub struct Redacted(Issue);

/// Keys that their issuer marks with a prefix.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = [
        r"gh[pousr]_[A-Za-z0-9]{20,}",
        r"github_pat_[A-Za-z0-9_]{20,}",
        r"glpat-[A-Za-z0-9_-]{20,}",
        r"hf_[A-Za-z0-9]{30,}",
        r"gsk_[A-Za-z0-9]{30,}",
        r"npm_[A-Za-z0-9]{30,}",
        r"sk-(?:(?:proj|ant|or|svcacct|admin)-[A-Za-z0-9_-]{20,}|[A-Za-z0-9]{20,})",
        r"nvapi-[A-Za-z0-9_-]{30,}",
        r"pypi-AgE[A-Za-z0-9_-]{30,}",
        r"xox[abeprs]-[A-Za-z0-9-]{10,}",
        r"A[KS]IA[A-Z0-9]{16}",
        r"AIza[A-Za-z0-9_-]{35}",
        r"eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}",
        r"(?:Bearer|bearer|ion: token) [A-Za-z0-9._~+/-]{20,}=*",
        r"-----BEGIN [A-Z ]*PRIVATE KEY-----[A-Za-z0-9+/=\r\n ]{40,}(?:-----END [A-Z ]*-----)?",
    ];
    Regex::new(&shapes.join("|")).expect("the token shapes are valid")
});

static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\p{Latin}0-9._%+-]+@(?:[\p{Latin}0-9-]+\.)+([A-Za-z]{2,})")
        .expect("the address shape is valid")
});

impl Redacted {
    pub fn new(mut issue: Issue) -> Self {
        let comments = issue.comments.iter_mut();
        let texts = comments
            .flat_map(|c| [Some(&mut c.body), c.author.as_mut()])
            .flatten();
        let head = &mut issue.head;
        let own = [&mut head.title, &mut issue.body]
            .into_iter()
            .chain(&mut head.author);
        for text in own.chain(&mut head.labels).chain(texts) {
            if let Cow::Owned(clean) = redact(text) {
                *text = clean;
            }
        }
        Self(issue)
    }

    pub fn issue(&self) -> &Issue {
        &self.0
    }

    pub fn into_issue(self) -> Issue {
        self.0
    }
}

/// `text` with each token replaced by `[token]` and each address by `[email]`.
pub fn redact(text: &str) -> Cow<'_, str> {
    let without_tokens = TOKEN.replace_all(text, |found: &Captures| {
        let whole = found.get_match();
        match whole.as_str().split_once(' ') {
            Some((scheme @ ("Bearer" | "bearer"), _)) => format!("{scheme} [token]"),
            Some(("ion:", _)) => "ion: token [token]".to_owned(),
            // The tail of a word such as `task-` or `disk-` is no key.
            _ if whole.as_str().starts_with("sk-") && ends_in_word(&text[..whole.start()]) => {
                whole.as_str().to_owned()
            }
            _ => "[token]".to_owned(),
        }
    });
    if memchr::memchr(b'@', without_tokens.as_bytes()).is_none() {
        return without_tokens;
    }
    let clean = ADDRESS.replace_all(&without_tokens, |found: &Captures| {
        let names_no_person = found[0].starts_with("git@")
            || matches!(
                &found[1],
                "png" | "jpg" | "so" | "service" | "local" | "dylib"
            );
        if names_no_person {
            found[0].to_owned()
        } else {
            "[email]".to_owned()
        }
    });
    match clean {
        Cow::Owned(clean) => Cow::Owned(clean),
        Cow::Borrowed(_) => without_tokens,
    }
}

/// Whether `text` ends in a letter that is not part of an escape such as `\n`.
fn ends_in_word(text: &str) -> bool {
    match text.as_bytes() {
        [.., b'\\', _] | [.., b'%', _, _] | [] => false,
        [.., last] => last.is_ascii_alphabetic(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_and_addresses_go() {
        let tail = "a1B2".repeat(9);
        for (text, clean) in [
            (format!("GH_TOKEN=ghp_{tail} run"), "GH_TOKEN=[token] run"),
            (format!("login(\"hf_{tail}\")"), "login(\"[token]\")"),
            (format!("key:\\nsk-proj-{tail}"), "key:\\n[token]"),
            (
                format!("Authorization: Bearer {tail}"),
                "Authorization: Bearer [token]",
            ),
            (
                format!("Authorization: token {tail}"),
                "Authorization: token [token]",
            ),
            (
                "write to usuário.s+x@mail.example.org.".to_owned(),
                "write to [email].",
            ),
            ("邮箱a@example.cn谢谢".to_owned(), "邮箱[email]谢谢"),
        ] {
            assert_eq!(redact(&text), clean);
        }
    }

    #[test]
    fn look_alikes_stay() {
        for text in [
            "git clone git@github.com:o/r.git",
            "npm i web-llm@0.2.79, cc @someone, icon@2x.png, me@host:~$",
            "task-0123456789abcdef0123456789 and hf_hub_download",
        ] {
            assert_eq!(redact(text), text);
        }
    }
}
