//! Reads the pattern language of docs/rules.md into nodes.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Node, Part, Pattern, Shape, openers};
use crate::domain::protocol::filter::Texts;
use crate::text::tokens::{Kind, tokenize};
use crate::text::vocabulary::{SHORTEST_STEM, folded};

const LONGEST_GAP: u32 = 30;
const DEEPEST_NESTING: usize = 16;
const LARGEST_PATTERN: usize = 200_000;
const SPECIAL: [char; 12] = ['(', ')', '[', ']', '<', '>', '|', '#', '*', '^', '$', '\\'];

pub(super) struct Parser<'a> {
    pub nodes: Vec<Node>,
    /// The words and stems that the nodes name, folded.
    pub entries: IndexSet<String, FxBuildHasher>,
    lists: &'a BTreeMap<String, Texts>,
    /// The lists that have been met; `None` while one is being read.
    read: FxHashMap<&'a str, Option<Pattern>>,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(lists: &'a BTreeMap<String, Texts>) -> Self {
        Self {
            nodes: Vec::new(),
            entries: IndexSet::default(),
            lists,
            read: FxHashMap::default(),
            depth: 0,
        }
    }

    /// One node for all of `texts`. A line break parts alternatives, as `|` does.
    pub fn parse(&mut self, texts: &[impl AsRef<str>]) -> Result<Pattern> {
        let mut options = Vec::new();
        let lines = texts.iter().flat_map(|text| text.as_ref().lines());
        for line in lines.map(str::trim).filter(|line| !line.is_empty()) {
            let mut rest = line;
            let parsed = self.options(&mut rest, None);
            options.extend(parsed.with_context(|| format!("in the pattern `{line}`"))?);
        }
        let pattern = self.choice(options, false);
        let Node { size, depth, .. } = self.nodes[pattern.0];
        // A level of brackets is a choice and a sequence.
        ensure!(
            depth <= 2 * DEEPEST_NESTING + 2,
            "brackets and lists nest more than {DEEPEST_NESTING} deep"
        );
        ensure!(
            size <= LARGEST_PATTERN,
            "with its lists written out, the pattern has more than {LARGEST_PATTERN} parts"
        );
        Ok(pattern)
    }

    pub fn list(&mut self, name: &str) -> Result<Pattern> {
        let Some((name, texts)) = self.lists.get_key_value(name) else {
            bail!(
                "there is no word list `{name}`{}",
                super::suggestion(name, self.lists.keys())
            );
        };
        if let Some(known) = self.read.get(name.as_str()) {
            return known.ok_or_else(|| anyhow!("the word list `{name}` contains itself"));
        }
        self.read.insert(name, None);
        let list = self.parse(&texts.0);
        let list = list.with_context(|| format!("in the word list `{name}`"))?;
        self.read.insert(name, Some(list));
        Ok(list)
    }

    /// Reads alternatives up to the closing bracket, or without one up to the end.
    fn options(&mut self, rest: &mut &str, close: Option<char>) -> Result<Vec<Pattern>> {
        self.depth += 1;
        ensure!(
            self.depth <= DEEPEST_NESTING,
            "brackets and lists nest more than {DEEPEST_NESTING} deep"
        );
        let mut options = vec![self.sequence(rest)?];
        while let Some(after) = rest.strip_prefix('|') {
            *rest = after;
            options.push(self.sequence(rest)?);
        }
        self.depth -= 1;
        match (rest.chars().next(), close) {
            (None, None) => {}
            (found, _) if found == close => *rest = &rest[1..],
            (_, Some(close)) => bail!("a `{close}` is missing"),
            (Some(found), None) => bail!("`{found}` closes nothing"),
        }
        Ok(options)
    }

    fn sequence(&mut self, rest: &mut &str) -> Result<Pattern> {
        let mut parts: Vec<Part> = Vec::new();
        let mut separator = None;
        *rest = rest.trim_start();
        while let Some(next) = rest.chars().next().filter(|c| !")]>|".contains(*c)) {
            let after = &rest[next.len_utf8()..];
            let literal = !SPECIAL.contains(&next) && !rest.starts_with("..");
            let node = if literal {
                let Some(word) = self.word(rest) else {
                    (separator, *rest) = (Some(next), after);
                    continue;
                };
                word
            } else {
                *rest = after;
                self.special(next, rest)?
            };
            let is_optional = |part: &Part| self.nodes[part.node.0].optional;
            let tight = separator.is_none()
                && parts
                    .last()
                    .is_some_and(|last| !is_optional(last) && self.can_fuse(last.node))
                && self.can_fuse(node);
            let variable = match &self.nodes[node.0].shape {
                Shape::Word { stem, .. } => *stem,
                Shape::Start | Shape::End => false,
                _ => true,
            };
            parts.push(Part {
                node,
                separator: separator.take(),
                tight,
                variable,
            });
        }
        ensure!(
            !parts.is_empty(),
            "an alternative is empty; is there a stray `|`?"
        );
        if let [
            Part {
                node,
                separator: None,
                variable: false,
                ..
            },
        ] = parts[..]
        {
            return Ok(node);
        }
        let optional = parts.iter().all(|part| self.nodes[part.node.0].optional);
        Ok(self.push(Shape::Sequence(parts), optional))
    }

    fn special(&mut self, sign: char, rest: &mut &str) -> Result<Pattern> {
        Ok(match sign {
            '(' | '[' => {
                let options = self.options(rest, Some(if sign == '(' { ')' } else { ']' }))?;
                self.choice(options, sign == '[')
            }
            '<' => {
                let (name, after) = rest.split_once('>').context("a `>` is missing")?;
                *rest = after;
                self.list(name.trim())?
            }
            '#' => self.push(Shape::Number, false),
            '^' => self.push(Shape::Start, true),
            '$' => self.push(Shape::End, true),
            '.' => {
                let after = rest[1..].trim_start_matches(|c: char| c.is_ascii_digit());
                let most = rest[1..rest.len() - after.len()].parse().unwrap_or(0);
                ensure!(
                    (1..=LONGEST_GAP).contains(&most),
                    "write a gap as `..3`, with a number from 1 to {LONGEST_GAP}"
                );
                *rest = after;
                self.push(Shape::Gap(most as usize), true)
            }
            '*' => bail!("`*` must follow the first {SHORTEST_STEM} or more letters of a word"),
            _ => bail!("patterns are words, not regular expressions: `{sign}` has no meaning"),
        })
    }

    /// Takes the token that `rest` starts with, if it starts with one.
    fn word(&mut self, rest: &mut &str) -> Option<Pattern> {
        if rest.starts_with(' ') {
            return None;
        }
        let end = rest.find(|c: char| c.is_whitespace() || SPECIAL.contains(&c));
        let mut tokens = Vec::new();
        tokenize(rest, 0..end.unwrap_or(rest.len()), &mut tokens);
        let token = tokens.first().filter(|token| token.start == 0)?;
        let (spelling, mut after) = rest.split_at(token.end as usize);
        let mut entry = folded(spelling);
        let stem =
            token.kind == Kind::Word && entry.len() >= SHORTEST_STEM && after.starts_with('*');
        if stem {
            entry.push('*');
            after = &after[1..];
        }
        *rest = after;
        let shape = Shape::Word {
            entry: self.entries.insert_full(entry).0,
            stem,
            spelling: spelling.to_owned(),
            kind: token.kind,
        };
        Some(self.push(shape, false))
    }

    /// Signs match with or without spaces around them, however the pattern has them.
    fn can_fuse(&self, node: Pattern) -> bool {
        match self.nodes[node.0].shape {
            Shape::Word { kind, .. } => matches!(kind, Kind::Word | Kind::Number),
            Shape::Start | Shape::End | Shape::Gap(_) => false,
            _ => true,
        }
    }

    /// The options that are one word each become one node, which takes one test however many they are.
    fn choice(&mut self, options: Vec<Pattern>, skippable: bool) -> Pattern {
        let is_word = |option: &Pattern| matches!(self.nodes[option.0].shape, Shape::Word { .. });
        let (mut words, mut options): (Vec<_>, Vec<_>) = options.into_iter().partition(is_word);
        if words.len() > 1 && !options.is_empty() {
            words = vec![self.choice(words, false)];
        }
        options.extend(words);
        let optional = skippable || options.iter().any(|option| self.nodes[option.0].optional);
        self.push(Shape::Choice { options, skippable }, optional)
    }

    fn push(&mut self, shape: Shape, optional: bool) -> Pattern {
        let starts_with_gap = matches!(shape, Shape::Gap(_))
            || openers(&self.nodes, &shape).any(|part| self.nodes[part.0].starts_with_gap);
        let parts = match &shape {
            Shape::Sequence(parts) => parts.iter().map(|part| part.node).collect(),
            Shape::Choice { options, .. } => options.clone(),
            _ => Vec::new(),
        };
        let parts = parts.iter().map(|part| &self.nodes[part.0]);
        let (size, depth) = parts.fold((1_usize, 0), |(size, depth), part| {
            (size.saturating_add(part.size), depth.max(part.depth + 1))
        });
        self.nodes.push(Node {
            shape,
            optional,
            starts_with_gap,
            size,
            depth,
        });
        Pattern(self.nodes.len() - 1)
    }
}
