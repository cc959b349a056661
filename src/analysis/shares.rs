//! Shares: how the kept issues divide among the values of a field.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Material, Variant};
use crate::domain::answers::{
    Condition, Count, Figures, Finding, IssueSet, Note, ShareGroup, ShareRow, Shares,
};
use crate::domain::issue::IssueKey;
use crate::domain::protocol::analysis::Share;
use crate::domain::rater::RaterKind;

/// Stands for the value of an issue that has none.
const NONE: &str = "(none)";

/// The fields whose groups read best in their own order, not by size.
const TIMES: [&str; 2] = ["year", "quarter"];

/// The two fields of one table.
#[derive(Clone, Copy)]
pub(super) struct Breakdown<'a> {
    pub of: &'a str,
    pub by: Option<&'a str>,
}

/// An issue that a table counts, with its values of the table's two fields.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry<'a> {
    pub of: Vec<&'a str>,
    /// A single `None` in a table with no `by`.
    pub by: Vec<Option<&'a str>>,
}

pub(super) fn findings(
    material: &Material,
    share: &Share,
    variants: &[Variant],
) -> (Vec<Finding>, Vec<Note>) {
    let (mut findings, mut notes) = (Vec::new(), Vec::new());
    for by in [None]
        .into_iter()
        .chain(share.by.iter().map(|by| Some(by.as_str())))
    {
        let breakdown = Breakdown { of: &share.of, by };
        let before = findings.len();
        let by_people = |&variant: &Variant| material.sample?.shares(material, breakdown, variant);
        findings.extend(variants.iter().filter_map(by_people));
        if by.is_none() && findings.is_empty() {
            notes.push(Note::NoHumanLabels);
        }
        findings.extend(
            variants
                .iter()
                .filter_map(|&variant| by_rules(material, breakdown, variant)),
        );
        if findings.len() == before {
            let mut fields = [breakdown.of].into_iter().chain(by);
            let field = fields.find(|field| material.cases.field(field).is_none());
            notes.extend(field.map(|field| Note::NeedsHumanLabels {
                field: field.to_owned(),
            }));
        }
    }
    notes.dedup();
    (findings, notes)
}

impl<'a> Entry<'a> {
    pub fn new(of: Vec<&'a str>, by: Option<Vec<&'a str>>) -> Self {
        let filled = |values: Vec<&'a str>| {
            if values.is_empty() {
                vec![NONE]
            } else {
                values
            }
        };
        Self {
            of: filled(of),
            by: by.map_or(vec![None], |by| filled(by).into_iter().map(Some).collect()),
        }
    }
}

/// Counts `entries` by group and value, and estimates nothing yet. Each `declared` value has a row
/// even where no issue has it.
pub(super) fn tabulate<'a>(
    material: &Material,
    breakdown: Breakdown,
    entries: &[(&IssueKey, Entry<'a>)],
    declared: impl Iterator<Item = &'a str>,
) -> Shares {
    let mut totals: BTreeMap<&str, usize> = declared.map(|value| (value, 0)).collect();
    type Keys<'k> = Vec<&'k IssueKey>;
    let mut groups: BTreeMap<Option<&str>, (Keys, BTreeMap<&str, Keys>)> = BTreeMap::new();
    for (key, entry) in entries {
        entry
            .of
            .iter()
            .for_each(|value| *totals.entry(value).or_default() += 1);
        for group in &entry.by {
            let (all, by_value) = groups.entry(*group).or_default();
            all.push(key);
            entry
                .of
                .iter()
                .for_each(|value| by_value.entry(value).or_default().push(key));
        }
    }
    let values = totals
        .keys()
        .sorted_by_key(|value| Reverse(totals[*value]))
        .collect_vec();
    let group = |(group, (all, by_value)): (Option<&str>, (Keys, BTreeMap<&str, Keys>))| {
        let row = |value: &&&str| ShareRow {
            value: value.to_string(),
            count: Count::of(by_value.get(*value).into_iter().flatten().copied()),
            share: None,
            powered: None,
        };
        ShareGroup {
            group: group.map(str::to_owned),
            n: Count::of(all),
            rows: values.iter().map(row).collect(),
        }
    };
    let mut groups = groups.into_iter().map(group).collect_vec();
    if let Some(by) = breakdown.by {
        let cases = material.cases;
        if TIMES.contains(&by) || material.analysis.bands.contains_key(by) {
            let level = |group: &ShareGroup| cases.level(by, group.group.as_ref()?);
            groups.sort_by(|a, b| match (level(a), level(b)) {
                (Some(a), Some(b)) => cases.order(a, b),
                (a, b) => a.is_none().cmp(&b.is_none()),
            });
        } else {
            groups.sort_by_key(|group| Reverse(group.n.n));
        }
    }
    Shares {
        of: breakdown.of.to_owned(),
        by: breakdown.by.map(str::to_owned),
        powered_by: None,
        groups,
    }
}

/// `None` where the rules do not label one of the fields.
fn by_rules(material: &Material, breakdown: Breakdown, variant: Variant) -> Option<Finding> {
    let cases = material.cases;
    let of = cases.field(breakdown.of)?;
    let by = match breakdown.by {
        Some(by) => Some(cases.field(by)?),
        None => None,
    };
    let kept = material.cases_of(variant).filter(|case| case.kept);
    let entries = kept
        .map(|case| {
            (
                &case.key,
                Entry::new(cases.values(case, of), by.map(|by| cases.values(case, by))),
            )
        })
        .collect_vec();
    let mut shares = tabulate(material, breakdown, &entries, cases.declared(of));

    // Conditions are shorter than keys, and tell a reader of the explorer what is listed.
    let condition = |field: &str, value: &str, negated| {
        let is_plain = cases.field(field).is_none_or(|field| cases.is_plain(field));
        (is_plain && value != NONE).then(|| Condition {
            field: field.to_owned(),
            value: value.to_owned(),
            negated,
        })
    };
    let describe = |count: &mut Count, values: &[(Option<&str>, Option<&str>)]| {
        let own = values
            .iter()
            .filter_map(|&(field, value)| Some(condition(field?, value?, false)));
        let without = variant
            .without
            .map(|without| condition(&without.field, &without.value, true));
        let all = [condition("retained", "true", false)]
            .into_iter()
            .chain(without)
            .chain(own);
        let names_each_field_once = |all: &Vec<Condition>| {
            all.iter()
                .filter(|c| !c.negated)
                .map(|c| &c.field)
                .all_unique()
        };
        if let Some(conditions) = all.collect::<Option<_>>().filter(names_each_field_once) {
            count.issues = IssueSet::Where(conditions);
        }
    };
    for group in &mut shares.groups {
        let in_group = (breakdown.by, group.group.as_deref());
        describe(&mut group.n, &[in_group]);
        for row in &mut group.rows {
            describe(
                &mut row.count,
                &[in_group, (Some(breakdown.of), Some(&row.value))],
            );
            row.share = material.simple_share(row.count.n, group.n.n);
        }
    }
    let mut n = Count::of(entries.iter().map(|(key, _)| *key));
    describe(&mut n, &[]);
    Some(variant.finding(RaterKind::Rule, n, Vec::new(), Figures::Shares(shares)))
}
