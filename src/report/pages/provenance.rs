//! How the issues were collected: the provenance note, named collections, and each repository's part.

use itertools::Itertools;
use jiff::Timestamp;
use jiff::tz::Offset;

use crate::domain::collection::{Coverage, Provenance, Route};
use crate::domain::issue::IssueKey;
use crate::domain::rater::RaterKind;
use crate::domain::table::counted;
use crate::report::Record;
use crate::report::chart::{Bars, Ink, Of, Panels};
use crate::report::exhibit::Exhibit;
use crate::report::language::Language::{self, English};
use crate::report::links::Selection;
use crate::report::page::Page;
use crate::report::site::Site;
use crate::report::table::{Cell, Table};
use crate::report::text::Text;
use crate::study::imports::ImportCounts;
use crate::{cells, say};

pub fn page(record: &Record, site: &mut Site) -> Page {
    let mut page = Page::new("collection", "Collection");
    let (issues, repositories) = (
        record.index.count(&Selection::all()),
        record.index.values("repo").len(),
    );
    site.number("issues collected", English.count(issues));
    site.number("repositories with issues", English.count(repositories));
    if issues == 0 {
        page.pending("The corpus", record.standing("issues"));
    } else {
        page.headline = format!(
            "{} from {}",
            English.issues(issues),
            English.repositories(repositories)
        );
        let comments: usize = record
            .coverage
            .iter()
            .map(|coverage| coverage.comments)
            .sum();
        let comments = counted(comments, "comment");
        page.lede = format!("The corpus holds their opening posts and {comments}.").into();
        page.show(by_repository(record, English));
        page.show(by_quarter(record));
    }
    let note = note(record, English);
    if !note.is_empty() {
        page.heading("Provenance");
        page.list(note);
    }
    let bisections = record.provenance.bisections.iter();
    let bisections = bisections.map(|b| {
        cells![
            &b.repo,
            Text::code(&b.query),
            b.hits,
            b.splits as usize,
            b.recovered
        ]
    });
    let bisections = Table::new(
        ["Repository", "Query", "Hits", "Splits", "Recovered"],
        bisections,
    );
    page.show(Exhibit::new(
        "bisections",
        "Searches that passed GitHub's cap and were split by date",
        bisections,
    ));
    if !record.collections.is_empty() {
        page.heading("Named collections");
        page.show(collections(record, site, English));
        for collection in &record.collections {
            page.subheading(&collection.name);
            let frozen = format!("Frozen on {}.", day(collection.frozen_at));
            page.paragraph(
                [frozen]
                    .into_iter()
                    .chain(mining_note(&collection.provenance, English))
                    .join(" "),
            );
        }
    }
    page.show(search_comparison(record, site));
    page
}

/// The provenance note, one point at a time.
pub fn note(record: &Record, language: Language) -> Vec<Text> {
    let mut points = mining_note(&record.provenance, language);
    if !record.imports.is_empty() {
        let sum = |count: fn(&ImportCounts) -> usize| {
            record
                .imports
                .iter()
                .map(|import| count(&import.counts))
                .sum::<usize>()
        };
        let files = record
            .imports
            .iter()
            .map(|import| &import.file)
            .sorted()
            .dedup()
            .collect_vec();
        let named = match files.len() {
            ..=8 => language.list(files),
            many => language.counted(many, "file", ["arquivo", "arquivos"]),
        };
        let added = language.issues(sum(|counts| counts.added));
        let mut point = say!(
            language,
            "Imports from {named} added {added}.",
            "As importações de {named} acrescentaram {added}."
        );
        let left_out = [
            (
                sum(|counts| counts.pull_requests),
                "pull request",
                ["pull request", "pull requests"],
            ),
            (
                sum(|counts| counts.bad),
                "unreadable record",
                ["registro ilegível", "registros ilegíveis"],
            ),
        ];
        let left_out = left_out.into_iter().filter(|(count, ..)| *count > 0);
        let left_out = language.list(
            left_out
                .map(|(count, english, portuguese)| language.counted(count, english, portuguese)),
        );
        if !left_out.is_empty() {
            point += &say!(
                language,
                " They left out {left_out}.",
                " Ficaram de fora {left_out}."
            );
        }
        points.push(point);
    }
    let unfinished = record
        .coverage
        .iter()
        .filter(|coverage| !coverage.complete)
        .collect_vec();
    if !unfinished.is_empty() {
        let names = language.list(unfinished.iter().map(|coverage| &coverage.repo));
        points.push(say!(
            language,
            "Mining is unfinished for {names}.",
            "A mineração não terminou em {names}."
        ));
    }
    points.into_iter().map(Text::from).collect()
}

fn mining_note(log: &Provenance, language: Language) -> Vec<String> {
    let Some((began, ended)) = log.began.map(day).zip(log.ended.map(day)) else {
        return Vec::new();
    };
    let when = match began == ended {
        true => say!(language, "on {began}", "em {began}"),
        false => say!(
            language,
            "between {began} and {ended}",
            "entre {began} e {ended}"
        ),
    };
    let routes = language.list(log.routes.iter().map(|&route| route_name(route, language)));
    let requests = language.counted(
        log.requests as usize,
        "request",
        ["requisição", "requisições"],
    );
    let runs = language.counted(log.runs, "run", ["execução", "execuções"]);
    let hosts = language.list(&log.hosts);
    let mut points = vec![say!(
        language,
        "Issues were mined from {hosts} {when} ({routes}), with {requests} in {runs}.",
        "As issues foram mineradas de {hosts} {when} ({routes}), com {requests} em {runs}."
    )];
    let window = log.window;
    points.extend(window.from.map(|from| {
        say!(
            language,
            "Issues opened before {from} were left out.",
            "As issues abertas antes de {from} ficaram de fora."
        )
    }));
    points.extend(window.until.map(|until| {
        say!(
            language,
            "Issues opened after {until} were left out.",
            "As issues abertas depois de {until} ficaram de fora."
        )
    }));
    points.extend(window.closed.map(|closed| {
        say!(
            language,
            "The collection closed on {closed}.",
            "A coleta foi encerrada em {closed}."
        )
    }));
    if log.queries_run + log.queries_skipped > 0 {
        let (run, skipped) = (
            language.counted(log.queries_run, "query", ["consulta", "consultas"]),
            language.count(log.queries_skipped),
        );
        points.push(say!(
            language,
            "The search sent {run} and skipped {skipped} whose terms share no issue.",
            "A busca enviou {run} e dispensou {skipped} cujos termos não têm issue em comum."
        ));
    }
    if !log.bisections.is_empty() {
        let queries = language.counted(log.bisections.len(), "query", ["consulta", "consultas"]);
        let recovered = language.count(
            log.bisections
                .iter()
                .map(|bisection| bisection.recovered)
                .sum(),
        );
        points.push(say!(language,
            "Splitting {queries} by date recovered {recovered} hits past GitHub's cap on results.",
            "A divisão de {queries} por data recuperou {recovered} resultados além do limite do GitHub."));
    }
    points.extend(log.renames.iter().map(|rename| {
        say!(
            language,
            "{} had been renamed, and was followed to {}.",
            "{} mudou de nome e foi acompanhado como {}.",
            rename.from,
            rename.to
        )
    }));
    if log.retries > 0 || log.interrupted > 0 {
        let (retries, interrupted) = (
            language.count(log.retries as usize),
            language.count(log.interrupted),
        );
        points.push(say!(
            language,
            "Requests repeated: {retries}. Runs interrupted: {interrupted}.",
            "Requisições repetidas: {retries}. Execuções interrompidas: {interrupted}."
        ));
    }
    if log.deleted > 0 {
        let deleted = language.issues(log.deleted);
        points.push(say!(
            language,
            "The corpus keeps {deleted} that GitHub no longer has.",
            "O corpus mantém {deleted} que o GitHub não tem mais."
        ));
    }
    points.extend(log.failures.iter().map(|failure| {
        say!(
            language,
            "Mining {} failed: {}.",
            "A mineração de {} falhou: {}.",
            failure.repo,
            failure.reason.trim_end_matches('.')
        )
    }));
    points
}

pub fn by_repository(record: &Record, language: Language) -> Exhibit {
    let index = &record.index;
    let of = |coverage: &Coverage| Selection::all().with("repo", &coverage.repo);
    let kept = |coverage: &Coverage| of(coverage).with("retained", "true");
    let ranked = record
        .coverage
        .iter()
        .sorted_by_cached_key(|c| std::cmp::Reverse((index.count(&kept(c)), c.issues)))
        .collect_vec();
    let rows = ranked.iter().map(|coverage| {
        let unfinished = if coverage.complete {
            ""
        } else {
            language.pick(", unfinished", ", incompleto")
        };
        cells![
            &coverage.repo,
            format!("{}{unfinished}", route_name(coverage.route, language)),
            index.cell(&of(coverage)),
            index.cell(&of(coverage).with("grid_hit", "true")),
            index.cell(&kept(coverage)),
            Cell::fraction(index.count(&kept(coverage)), coverage.issues),
        ]
    });
    let columns = language.pick(
        [
            "Repository",
            "Source",
            "Collected",
            "Hit by the grid",
            "Kept",
            "Share kept",
        ],
        [
            "Repositório",
            "Origem",
            "Coletadas",
            "Achadas pela grade",
            "Mantidas",
            "Proporção mantida",
        ],
    );
    let total = index.count(&Selection::kept());
    let title = match ranked.as_slice() {
        [first, _, ..] if total > 0 => {
            let (name, share) = (
                &first.repo,
                language.fraction(index.count(&kept(first)), total),
            );
            say!(
                language,
                "{name} supplies {share} of the kept issues",
                "{name} fornece {share} das issues mantidas"
            )
        }
        _ => say!(language, "Issues by repository", "Issues por repositório"),
    };
    Exhibit::new("issues-by-repository", title, Table::new(columns, rows))
        .note(say!(
            language,
            "Issues collected from each repository, and those that the filter keeps.",
            "Issues coletadas de cada repositório e as que o filtro mantém."
        ))
        .basis(RaterKind::Rule)
        .chart(Bars::of(2, Ink::Neutral).and(4, Ink::Rule).first(10))
}

fn by_quarter(record: &Record) -> Exhibit {
    let index = &record.index;
    let quarters = index.values("quarter").into_iter().map(|quarter| {
        let of = Selection::all().with("quarter", quarter);
        (
            quarter.to_owned(),
            cells![index.cell(&of), index.cell(&of.with("retained", "true"))],
        )
    });
    let mut rows = super::every_period(quarters);
    for row in &mut rows {
        row.resize(3, 0.into());
    }
    if rows.len() < 3 {
        rows.clear();
    }
    let kept = |row: &&Vec<Cell>| row[2].quantity().map_or(0, |count| count.value as usize);
    let title = match rows.iter().max_set_by_key(kept).as_slice() {
        [peak] => format!("Kept issues peak in {}", peak[0].plain(English)),
        _ => "Kept issues by quarter".to_owned(),
    };
    let charted = Table::new(
        ["Quarter", "Kept"],
        rows.iter().map(|row| vec![row[0].clone(), row[2].clone()]),
    );
    Exhibit::new(
        "issues-by-quarter",
        title,
        Table::new(["Quarter", "Collected", "Kept"], rows),
    )
    .note("By the quarter in which each was opened. The first and the last quarter may be partial.")
    .basis(RaterKind::Rule)
    .chart(Of(charted, Panels(Ink::Rule)))
}

/// The collections side by side, each as it was when it was frozen.
pub fn collections(record: &Record, site: &mut Site, language: Language) -> Exhibit {
    let all = record.collections.as_slice();
    let rows = all
        .iter()
        .zip(&record.members)
        .map(|(collection, members)| {
            let (name, funnel) = (&collection.name, collection.funnel);
            let issues = record.items(members.iter(), &format!("collection {name}"), site);
            let repositories = language.repositories(funnel.repositories_with_issues);
            cells![
                name,
                repositories,
                issues,
                funnel.grid_hits,
                funnel.retained,
                Cell::fraction(funnel.retained, funnel.issues)
            ]
        });
    let columns = language.pick(
        [
            "Collection",
            "From",
            "Collected",
            "Hit by the grid",
            "Kept",
            "Share kept",
        ],
        [
            "Coleta",
            "De",
            "Coletadas",
            "Achadas pela grade",
            "Mantidas",
            "Proporção mantida",
        ],
    );
    let title = match all {
        [first, .., last] => {
            let (from, to) = (
                language.issues(first.funnel.issues),
                language.count(last.funnel.issues),
            );
            say!(
                language,
                "From {from} in {} to {to} in {}",
                "De {from} em {} para {to} em {}",
                first.name,
                last.name
            )
        }
        _ => say!(
            language,
            "The collection as it was frozen",
            "A coleta tal como foi congelada"
        ),
    };
    Exhibit::new("collections", title, Table::new(columns, rows))
        .note(say!(
            language,
            "Each as it stood when it was named, under the rules of that day.",
            "Cada coleta tal como estava ao receber o nome, com as regras daquele dia."
        ))
        .basis(RaterKind::Rule)
        .chart(
            Bars::of(2, Ink::Neutral)
                .and(3, Ink::Neutral)
                .and(4, Ink::Rule)
                .noted(1),
        )
}

fn search_comparison(record: &Record, site: &mut Site) -> Exhibit {
    let all = &record.search_comparisons;
    let differing = all
        .iter()
        .filter(|c| !c.only_github.is_empty() || !c.only_local.is_empty())
        .collect_vec();
    let rows = differing.iter().map(|comparison| {
        let mut listed = |ids: &[String], finder: &str| {
            let keys = ids.iter().filter_map(|id| id.parse::<IssueKey>().ok());
            Cell::count(
                ids.len(),
                site.set(&format!("{}, found only by {finder}", comparison.id), keys)
                    .href(),
            )
        };
        cells![
            Text::code(&comparison.id),
            comparison.both,
            listed(&comparison.only_github, "GitHub"),
            listed(&comparison.only_local, "local matching"),
        ]
    });
    let table = Table::new(["Term or query", "Both", "Only GitHub", "Only local"], rows);
    let title = format!(
        "GitHub's search and local matching differ on {} of {} terms and queries",
        differing.len(),
        all.len()
    );
    Exhibit::new("search-comparison", title, table)
        .note("Among the issues held of the repositories that were searched.")
}

fn route_name(route: Route, language: Language) -> &'static str {
    match route {
        Route::Imported => language.pick("imported", "importado"),
        Route::Searched => language.pick("by search", "por busca"),
        Route::Mirrored => language.pick("whole tracker", "todas as issues"),
    }
}

fn day(moment: Timestamp) -> jiff::civil::Date {
    Offset::UTC.to_datetime(moment).date()
}
