//! Which repositories are in the study, and why.

use itertools::Itertools;

use crate::domain::protocol::repositories::Requirement;
use crate::domain::rater::RaterKind;
use crate::domain::repository::{FunnelStep, Member, Membership, Source};
use crate::domain::round::ItemKind;
use crate::report::Record;
use crate::report::chart::{Bars, Ink};
use crate::report::exhibit::Exhibit;
use crate::report::language::Language::{self, English};
use crate::report::page::Page;
use crate::report::site::Site;
use crate::report::table::Table;
use crate::report::text::{Text, capitalised};
use crate::{cells, say};

pub fn page(record: &Record, site: &mut Site) -> Page {
    let mut page = Page::new("repositories", "Repositories");
    let selection = &record.selection;
    let included = selection.in_state(Membership::Included).count();
    site.number("repositories included", English.count(included));
    page.lede = passage(record, English).into();
    match &record.screening {
        Some(screening) => {
            let screened = screening.repositories.len();
            site.number("repositories screened", English.count(screened));
            page.headline = format!(
                "Screening {} leaves {} in the study",
                English.repositories(screened),
                English.count(included)
            );
            page.show(funnel(record, English));
            let searches = screening.searches.iter().map(|search| {
                cells![
                    Text::code(&search.query),
                    search.found,
                    search.bisections as usize,
                    search.unreachable
                ]
            });
            let searches = Table::new(
                ["Search", "Found", "Date bisections", "Unreachable"],
                searches,
            );
            page.show(Exhibit::new(
                "repository-searches",
                "The searches that found the candidates",
                searches,
            ));
        }
        None => page.pending(
            "The repository funnel",
            &record.awaiting("repositories", "stargazer repos discover"),
        ),
    }
    page.show(criteria(record, English));
    page.show(members(
        record,
        "repositories-chosen",
        "The repositories that are included or wait for a decision",
        |member| member.state != Membership::Dropped,
    ));
    let dropped = members(
        record,
        "repositories-dropped",
        "Why each of the others was dropped",
        |member| member.state == Membership::Dropped,
    );
    page.show(dropped.folded("The dropped repositories"));
    page
}

/// How the repositories were chosen.
pub fn passage(record: &Record, language: Language) -> String {
    let selection = &record.selection;
    let included = || selection.in_state(Membership::Included);
    let outside = included()
        .filter(|member| member.source != Source::Funnel)
        .count();
    let mut sentences = Vec::new();
    if let Some(screening) = &record.screening {
        let (date, screened) = (
            screening.date,
            language.repositories(screening.repositories.len()),
        );
        let passed = language.count(included().count() - outside);
        sentences.push(say!(
            language,
            "The screening of {date} covered {screened}, of which {passed} met every criterion.",
            "A triagem de {date} abrangeu {screened} e aprovou {passed} em todos os critérios."
        ));
    }
    let pending = selection.in_state(Membership::Pending).count();
    if pending > 0 {
        let pending = language.repositories(pending);
        sentences.push(say!(
            language,
            "The screeners have yet to decide on {pending}.",
            "Falta a decisão dos avaliadores sobre {pending}."
        ));
    }
    if outside > 0 {
        let outside = language.repositories(outside);
        sentences.push(say!(
            language,
            "The researchers named {outside} directly, outside the funnel.",
            "Os pesquisadores indicaram {outside} diretamente, fora do funil."
        ));
    }
    let chosen = |repo: &&str| included().any(|member| member.repo.eq_ignore_ascii_case(repo));
    let held = record.index.values("repo");
    let unchosen = held.iter().filter(|repo| !chosen(repo)).count();
    if unchosen > 0 {
        let unchosen = language.repositories(unchosen);
        sentences.push(say!(
            language,
            "The corpus holds issues of {unchosen} that this selection does not include.",
            "O corpus contém issues de {unchosen} que esta seleção não inclui."
        ));
    }
    if sentences.is_empty() {
        sentences.push(say!(
            language,
            "No repository has been chosen yet.",
            "Nenhum repositório foi escolhido ainda."
        ));
    }
    sentences.join(" ")
}

/// It has no rows without a screening.
pub fn funnel(record: &Record, language: Language) -> Exhibit {
    let steps = if record.screening.is_some() {
        record.selection.funnel.as_slice()
    } else {
        &[]
    };
    let dropped = |step: &FunnelStep| step.drops.iter().map(|drop| drop.count).sum::<usize>();
    let rows = steps.iter().enumerate().map(|(index, step)| {
        let changes = [
            (dropped(step), language.pick("dropped", "fora")),
            (step.pending, language.pick("undecided", "sem decisão")),
            (
                if index == 0 { 0 } else { step.added },
                language.pick("added", "a mais"),
            ),
        ];
        let changes = changes.into_iter().filter(|(count, _)| *count > 0);
        let changes = changes
            .map(|(count, what)| format!("{} {what}", language.count(count)))
            .join(", ");
        let change = [step.criterion.as_str(), &changes]
            .into_iter()
            .filter(|part| !part.is_empty())
            .join(": ");
        cells![step_label(record, step, language), change, step.remaining]
    });
    let columns = language.pick(
        ["Step", "Criterion and change", "Remaining"],
        ["Etapa", "Critério e variação", "Restantes"],
    );
    let title = match steps
        .iter()
        .filter(|step| dropped(step) > 0)
        .max_by_key(|step| dropped(step))
    {
        Some(step) => {
            let (label, count) = (
                step_label(record, step, language),
                language.repositories(dropped(step)),
            );
            say!(
                language,
                "The largest cut is “{label}”, which drops {count}",
                "O maior corte é “{label}”, que descarta {count}"
            )
        }
        None => say!(
            language,
            "No step has dropped a repository",
            "Nenhuma etapa descartou repositórios"
        ),
    };
    Exhibit::new("repository-funnel", title, Table::new(columns, rows))
        .note(say!(
            language,
            "Repositories that remain after each step.",
            "Repositórios restantes após cada etapa."
        ))
        .chart(Bars::of(2, Ink::Neutral).noted(1))
}

/// The criteria as they were at the screening, or else as the protocol has them.
pub fn criteria(record: &Record, language: Language) -> Exhibit {
    let planned = &record.protocol.repositories;
    let (automatic, manual) = match &record.screening {
        Some(screening) => (&screening.automatic, &screening.manual),
        None => (&planned.automatic, &planned.manual),
    };
    let automatic = automatic.iter().map(|c| {
        cells![
            &c.id,
            requirement(&c.require, language),
            language.pick("a program", "um programa")
        ]
    });
    let manual = manual.iter().map(|c| {
        cells![
            &c.id,
            format!(
                "{}. {}",
                record.quote(&c.name, language),
                record.quote(&c.question, language)
            ),
            language.pick("people", "pessoas")
        ]
    });
    let columns = language.pick(
        ["Id", "Criterion", "Decided by"],
        ["Id", "Critério", "Quem decide"],
    );
    let title = match record.screening {
        Some(_) => language.pick(
            "What a repository had to meet",
            "O que um repositório precisou atender",
        ),
        None => language.pick(
            "The protocol's criteria, which have not been applied",
            "Os critérios do protocolo, ainda não aplicados",
        ),
    };
    Exhibit::new(
        "repository-criteria",
        title,
        Table::new(columns, automatic.chain(manual)),
    )
}

fn members(record: &Record, id: &str, title: &str, wanted: impl Fn(&Member) -> bool) -> Exhibit {
    let members = record
        .selection
        .members
        .iter()
        .filter(|member| wanted(member));
    let rows = members.map(|member| {
        let screened = record
            .screening
            .iter()
            .flat_map(|screening| &screening.repositories);
        let facts = screened
            .filter(|s| s.name == member.repo)
            .find_map(|s| s.facts.as_ref());
        let name = match facts.filter(|_| !record.protocol.fictional) {
            Some(facts) => Text::link(&member.repo, &facts.url),
            None => (&member.repo).into(),
        };
        let state = match (member.state, member.source) {
            (Membership::Pending, _) => "undecided",
            (Membership::Dropped, _) => "dropped",
            (Membership::Included, Source::Funnel) => "passed the funnel",
            (Membership::Included, Source::Protocol) => "listed in the protocol",
            (Membership::Included, Source::Hand) => "added by hand",
        };
        let (stars, closed) = facts
            .map(|facts| (facts.stars as usize, facts.closed_issues as usize))
            .unzip();
        cells![
            name,
            state,
            member.reason.as_deref().map(capitalised),
            stars,
            closed
        ]
    });
    let table = Table::new(
        ["Repository", "Standing", "Reason", "Stars", "Closed issues"],
        rows,
    );
    let exhibit = Exhibit::new(id, title, table.without_empty_columns());
    match record.rounds_of(ItemKind::Repository).next() {
        Some(_) => exhibit.basis(RaterKind::Human),
        None => exhibit,
    }
}

fn step_label(record: &Record, step: &FunnelStep, language: Language) -> String {
    let mut automatic = record
        .screening
        .iter()
        .flat_map(|screening| &screening.automatic);
    if let Some(criterion) = automatic.find(|criterion| criterion.id == step.criterion) {
        return requirement(&criterion.require, language);
    }
    let portuguese = match step.label.as_str() {
        "Unique repositories" => "Repositórios distintos",
        "Readable" => "Acessíveis",
        "Included by the screeners" => "Incluídos pelos avaliadores",
        "Not removed by hand" => "Não removidos manualmente",
        "Added by hand, outside the funnel" => "Com os indicados fora do funil",
        other => other,
    };
    language.pick(&step.label[..], portuguese).to_owned()
}

fn requirement(requirement: &Requirement, language: Language) -> String {
    let portuguese = match requirement {
        Requirement::NotFork => "Não é um fork".to_owned(),
        Requirement::NotArchived => "Não está arquivado".to_owned(),
        Requirement::IssuesEnabled => "Issues habilitadas".to_owned(),
        Requirement::Stars(least) => format!("Pelo menos {least} estrelas"),
        Requirement::ClosedIssues(least) => format!("Pelo menos {least} issues fechadas"),
        Requirement::IssueActivityMonths(months) => {
            format!("Issues ativas nos últimos {months} meses")
        }
        Requirement::PushActivityMonths(months) => format!("Push nos últimos {months} meses"),
        Requirement::Languages(names) => format!("Escrito em {}", names.join(" ou ")),
    };
    language.pick(requirement.label(), portuguese)
}
