//! A matrix whose cells darken with their value.

use super::{Anchor, Canvas, Chart, Font, Ink};
use crate::report::table::{Quantity, Table, Unit};

const ROW: f64 = 24.0;
const SLANT_DEGREES: f64 = 50.0;

/// Rows are labelled by the table's first column. Shade follows a share, and the square root of a
/// count, so that small counts stay apart from none.
pub struct Heat(pub Ink);

impl Chart for Heat {
    fn draw(&self, table: &Table, canvas: &mut Canvas) -> f64 {
        let language = canvas.language;
        let font = Font {
            size: 12.0,
            ..Font::LABEL
        };
        let short = |quantity: &Quantity| match quantity.unit {
            Unit::Share => format!("{:.0}%", 100.0 * quantity.value),
            Unit::Count if quantity.value >= 9_999.5 => format!("{:.0}k", quantity.value / 1000.0),
            Unit::Count => format!("{:.0}", quantity.value),
            _ => language.number(quantity.value),
        };
        let quantities = || (1..table.columns.len()).flat_map(|column| table.quantities(column));
        let largest = quantities()
            .map(|q| q.value)
            .fold(f64::MIN_POSITIVE, f64::max);
        let least_cell = quantities().map(|q| Font::SMALL.measure(&short(q)) + 6.0);
        let least_cell = least_cell.fold(24.0, f64::max);

        let labels: Vec<String> = table
            .rows
            .iter()
            .map(|row| row[0].plain(language))
            .collect();
        let widest = labels
            .iter()
            .map(|label| font.measure(label))
            .fold(0.0, f64::max);
        let left = widest.min(0.4 * canvas.width) + 10.0;
        let heads: Vec<String> = table.columns[1..]
            .iter()
            .map(|head| font.fit(head, 130.0))
            .collect();
        let longest = heads
            .iter()
            .map(|head| font.measure(head))
            .fold(0.0, f64::max);
        let count = heads.len().max(1) as f64;
        let upright = (longest + 8.0).max(least_cell) * count <= canvas.width - left;
        let (rise, run) = SLANT_DEGREES.to_radians().sin_cos();
        let last = heads.last().map_or(0.0, |head| font.measure(head));
        let (top, right) = if upright {
            (22.0, 0.0)
        } else {
            (longest * rise + 16.0, last * run)
        };
        let cell = ((canvas.width - left - right) / count)
            .min(140.0)
            .max(least_cell);
        canvas.width = canvas.width.max((left + cell * count + right).floor());

        // Where there is room, a share has its interval beneath it.
        let has_intervals =
            cell >= 48.0 && quantities().any(|q| q.unit == Unit::Share && q.interval.is_some());
        let row_height = if has_intervals { ROW + 12.0 } else { ROW };
        let middle = |column: usize| left + cell * (column as f64 + 0.5);
        for (column, head) in heads.iter().enumerate() {
            if upright {
                canvas.text((middle(column), 10.0), head, font.anchored(Anchor::Middle));
            } else {
                canvas.turned_text(
                    (middle(column) - 2.0, top - 7.0),
                    head,
                    font,
                    -SLANT_DEGREES,
                );
            }
        }
        for (index, (row, label)) in table.rows.iter().zip(&labels).enumerate() {
            let y = top + row_height * (index as f64 + 0.5);
            canvas.text(
                (left - 8.0, y),
                &font.fit(label, left - 10.0),
                font.anchored(Anchor::End),
            );
            for (column, content) in row[1..].iter().enumerate() {
                let corner = (
                    middle(column) - cell / 2.0 + 0.75,
                    y - row_height / 2.0 + 0.75,
                );
                let size = (cell - 1.5, row_height - 1.5);
                let Some(quantity) = content
                    .quantity()
                    .filter(|q| q.value > 0.0 || q.unit == Unit::Share)
                else {
                    canvas.rect(corner, size, Ink::Grid, 0.3);
                    continue;
                };
                let depth = match quantity.unit {
                    Unit::Share => quantity.value,
                    _ => (quantity.value / largest).sqrt(),
                };
                // No cell gets a middle shade, on which neither dark nor light digits can be read.
                let (opacity, ink) = match depth {
                    ..0.7 => (0.05 + 0.78 * depth, Ink::Text),
                    _ => (0.5 + 0.5 * depth, Ink::Paper),
                };
                let head = &table.columns[column + 1];
                let tooltip = format!("{label} × {head}: {}", quantity.written(language));
                canvas.mark(&tooltip, quantity.href.as_deref(), |canvas| {
                    canvas.rect(corner, size, self.0, opacity);
                    let digits = Font::SMALL.inked(ink).anchored(Anchor::Middle);
                    let Some((low, high)) = quantity.interval.filter(|_| has_intervals) else {
                        return canvas.text((middle(column), y), &short(quantity), digits);
                    };
                    canvas.text(
                        (middle(column), y - 6.5),
                        &short(quantity),
                        Font {
                            size: 12.5,
                            ..digits.bold()
                        },
                    );
                    let interval = format!("{:.0}–{:.0}", 100.0 * low, 100.0 * high);
                    canvas.text(
                        (middle(column), y + 8.0),
                        &interval,
                        Font {
                            size: 10.0,
                            ..digits
                        },
                    );
                });
            }
        }
        top + row_height * table.rows.len() as f64 + 2.0
    }
}
