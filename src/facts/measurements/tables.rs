//! Measurements in tables, whose unit and meaning stand in a header or at the start of the row.

use super::cues::{Cues, Unit, convert, last_cue};
use super::quantity::token;
use super::{
    DECODE, FIRST_TOKEN, LATENCY, LOAD, MEMORY, MOST_READINGS, POWER, Reading, TEMPERATURE,
};
use crate::domain::protocol::filter::Zone;
use crate::text::document::{Document, Phrase};
use crate::text::tokens::Kind;

/// Adds the cells that are measurements. Each replaces what was read of it without its header.
pub fn read(document: &Document, cues: &Cues, readings: &mut Vec<Reading>) {
    let rows =
        (0..document.sentences.len()).filter(|&row| document.sentences[row].zone == Zone::Table);
    let mut rows = rows.map(|row| (row, cells(document, row))).peekable();
    let mut header: Vec<Phrase> = Vec::new();
    let mut found = Vec::new();
    while let Some((row, cells)) = rows.next().filter(|_| found.len() < MOST_READINGS) {
        let is_rule = |cells: &[Phrase]| cells.iter().all(|cell| cell.range().is_empty());
        if rows
            .peek()
            .is_some_and(|(next, below)| *next == row + 1 && is_rule(below))
        {
            header = cells;
            continue;
        }
        let mut inline: Vec<_> = readings
            .iter_mut()
            .filter(|reading| reading.phrase.sentence == row)
            .collect();
        for (index, &cell) in cells.iter().enumerate() {
            let column = header
                .get(index)
                .copied()
                .filter(|_| header.len() == cells.len());
            let reading = read_cell(document, cues, cell, column, cells[0]);
            let within = inline
                .iter_mut()
                .filter(|reading| cell.contains(reading.phrase));
            within.for_each(|reading| reading.column = column);
            found.extend(reading.map(|reading| Reading { column, ..reading }));
        }
    }
    readings.splice(0..0, found);
}

fn cells(document: &Document, row: usize) -> Vec<Phrase> {
    let (whole, tokens) = (document.whole(row), document.tokens(row));
    let is_bar =
        |&at: &usize| tokens[at].kind == Kind::Break && document.text(token(whole, at)) == "|";
    let mut cells = Vec::new();
    let mut start = 0;
    for end in whole.range().filter(is_bar).chain([whole.end]) {
        if end > 0 && start < whole.end {
            cells.push(Phrase {
                start,
                end,
                ..whole
            });
        }
        start = end + 1;
    }
    cells
}

fn read_cell(
    document: &Document,
    cues: &Cues,
    cell: Phrase,
    column: Option<Phrase>,
    first: Phrase,
) -> Option<Reading> {
    let value = document
        .number(cell.sentence, cell.start)
        .filter(|_| cell.start < cell.end)?;
    let number = token(cell, cell.start);
    let spread = document.after(cues.spread, number)?;
    let own = cues.unit_after(document, spread);
    if own.map_or(spread.end, |(.., words)| words.end) < cell.end {
        return None;
    }
    let row = document.whole(cell.sentence);
    let labels = || column.into_iter().chain((first != cell).then_some(first));
    let says = |cue| labels().any(|label| document.holds(cue, label));
    let benchmark =
        column.is_none() && spread.end > number.end && document.holds(cues.bench_test, row);
    let (unit, scale) = (own.map(|(unit, scale, _)| (unit, scale)))
        .or_else(|| labels().find_map(|label| cues.unit_in(document, label)))
        .or(benchmark.then_some((Unit::Rate, 1.0)))?;
    let unit = if unit == Unit::Seconds && says(cues.per_token_label) {
        Unit::SecondsPerToken
    } else {
        unit
    };
    let kind = match unit {
        Unit::Rate | Unit::SecondsPerToken => {
            let mut places = column.into_iter().chain([Phrase {
                end: cell.start,
                ..row
            }]);
            places
                .find_map(|label| last_cue(document, &cues.phases(), label))
                .unwrap_or(Some(DECODE))?
        }
        Unit::Seconds if says(cues.log_first_token) => FIRST_TOKEN,
        Unit::Seconds if says(cues.load) => LOAD,
        Unit::Seconds if says(cues.latency_label) => LATENCY,
        Unit::Mebibytes if says(cues.memory_label) => MEMORY,
        Unit::Watts if column.is_some() => POWER,
        Unit::Celsius if column.is_some() => TEMPERATURE,
        _ => return None,
    };
    Some(Reading::new(kind, convert(value, unit, scale), cell))
}
