//! The map as a figure for a paper.

use itertools::Itertools;

use super::colouring::{Colouring, GREY};
use super::map::Plane;
use crate::domain::clusters::Atlas;
use crate::report::chart::{Anchor, Canvas, Chart, Font, Ink};
use crate::report::table::Table;

const MARGIN: f64 = 12.0;
const TALLEST: f64 = 480.0;
const LEGEND_LINE: f64 = 19.0;

pub struct MapFigure {
    plane: Plane,
    classes: Colouring,
}

impl MapFigure {
    pub fn new(atlas: &Atlas) -> Self {
        Self {
            plane: Plane::of(atlas),
            classes: Colouring::by_class(atlas),
        }
    }
}

impl Chart for MapFigure {
    fn draw(&self, _: &Table, canvas: &mut Canvas) -> f64 {
        let [width, height] = self.plane.size.map(f64::from);
        let scale = ((canvas.width - 2.0 * MARGIN) / width).min(TALLEST / height);
        let left = (canvas.width - width * scale) / 2.0;
        let place =
            |&[x, y]: &[u32; 2]| (left + f64::from(x) * scale, MARGIN + f64::from(y) * scale);
        let diameter =
            (0.2 * canvas.width / (self.plane.points.len() as f64).sqrt()).clamp(1.8, 7.0);

        // Grey goes underneath. One path of round dots per colour keeps 20,000 points small.
        let swatches = self.classes.swatches.iter().enumerate();
        for (index, swatch) in swatches.sorted_by_key(|(_, swatch)| swatch.colour != GREY) {
            let points = self.plane.points.iter().zip(&self.classes.points);
            let points = points.filter(|&(_, &swatch)| swatch == index);
            let dots = points.map(|(point, _)| place(point));
            let path = dots
                .map(|(x, y)| format!("M{x:.0} {y:.0}h.01"))
                .unique()
                .join("");
            canvas.raw(&dot_path(&path, swatch.colour, diameter));
        }
        let number = Font::SMALL.bold().inked(Ink::Text).anchored(Anchor::Middle);
        for (index, centre) in self.plane.centres.iter().enumerate() {
            canvas.dot(place(centre), 9.0, Ink::Text);
            canvas.dot(place(centre), 8.3, Ink::Paper);
            canvas.text(place(centre), &(index + 1).to_string(), number);
        }

        let columns = if canvas.is_narrow() { 1 } else { 2 };
        let column = canvas.width / columns as f64;
        let rows = self.classes.swatches.len().div_ceil(columns);
        let top = height * scale + 2.0 * MARGIN + LEGEND_LINE / 2.0;
        for (index, swatch) in self.classes.swatches.iter().enumerate() {
            let x = (index / rows) as f64 * column + 6.0;
            let y = top + (index % rows) as f64 * LEGEND_LINE;
            canvas.raw(&dot_path(
                &format!("M{x:.0} {y:.0}h.01"),
                swatch.colour,
                10.0,
            ));
            let name = Font::LABEL.fit(&swatch.name, column - 24.0);
            canvas.text((x + 11.0, y), &name, Font::LABEL);
        }
        top + (rows as f64 - 0.5) * LEGEND_LINE
    }
}

fn dot_path(path: &str, colour: &str, diameter: f64) -> String {
    format!(
        "<path d=\"{path}\" stroke=\"{colour}\" stroke-width=\"{diameter:.1}\" \
         stroke-linecap=\"round\"/>\n"
    )
}
