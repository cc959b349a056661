//! Draws a table as SVG. A chart is laid out twice, for a column of text and for a phone.

mod bars;
mod canvas;
mod heat;
mod panels;
mod scale;

pub use bars::Bars;
pub use canvas::{Anchor, Canvas, Font, Ink};
pub use heat::Heat;
pub use panels::Panels;

use super::table::Table;

pub trait Chart {
    /// Draws `table` down from the top of `canvas`, and returns the height that it took.
    fn draw(&self, table: &Table, canvas: &mut Canvas) -> f64;
}
