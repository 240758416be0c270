//! Draws refs on a screenshot. An overlay in the page would show to the user and to its scripts.

use std::ops::Range;

use image::{Rgb, RgbImage};

/// A box in image pixels, and its ref without the `@`.
pub struct Mark {
    pub left: i64,
    pub top: i64,
    pub width: i64,
    pub height: i64,
    pub label: String,
}

const COLOURS: [[u8; 3]; 4] = [[200, 0, 120], [0, 90, 200], [0, 120, 60], [170, 70, 0]];
/// Image pixels for a dot of a glyph.
const DOT: i64 = 2;
const ADVANCE: i64 = 6 * DOT;
const LABEL_HEIGHT: i64 = 9 * DOT;

/// Seven rows of five dots, for the digits and then `e`.
#[rustfmt::skip]
const GLYPHS: [[u8; 7]; 11] = [
    [14, 17, 17, 17, 17, 17, 14], [4, 12, 4, 4, 4, 4, 14], [14, 17, 1, 2, 4, 8, 31],
    [30, 1, 1, 14, 1, 1, 30], [2, 6, 10, 18, 31, 2, 2], [31, 16, 30, 1, 1, 17, 14],
    [6, 8, 16, 30, 17, 17, 14], [31, 1, 2, 4, 8, 8, 8], [14, 17, 17, 14, 17, 17, 14],
    [14, 17, 17, 15, 1, 2, 12], [0, 0, 14, 17, 31, 16, 14],
];

pub fn draw(image: &mut RgbImage, marks: &[Mark]) {
    let coloured = || marks.iter().zip(COLOURS.into_iter().cycle());
    for (Mark { left, top, width, height, .. }, colour) in coloured() {
        let (across, down) = (*left..left + width, *top..top + height);
        for x in [across.start - 1, across.end] {
            fill(image, x..x + 1, down.clone(), colour);
        }
        for y in [down.start - 1, down.end] {
            fill(image, across.clone(), y..y + 1, colour);
        }
    }
    let mut taken: Vec<(i64, i64, i64)> = Vec::new();
    for (mark, colour) in coloured() {
        let width = ADVANCE * mark.label.len() as i64 + DOT;
        let (left, top) = place(image, mark, width, marks, &taken);
        taken.push((left, top, width));
        fill(image, left..left + width, top..top + LABEL_HEIGHT, colour);
        for (letter, x) in mark.label.chars().zip((left + DOT..).step_by(ADVANCE as usize)) {
            for (row, y) in GLYPHS[letter.to_digit(10).unwrap_or(10) as usize]
                .iter()
                .zip((top + DOT..).step_by(DOT as usize))
            {
                for x in
                    (0..5).filter(|column| row & (16 >> column) != 0).map(|column| x + column * DOT)
                {
                    fill(image, x..x + DOT, y..y + DOT, [255; 3]);
                }
            }
        }
    }
}

/// The spot beside a box where its label hides the fewest labels and controls.
fn place(
    image: &RgbImage,
    mark: &Mark,
    width: i64,
    marks: &[Mark],
    taken: &[(i64, i64, i64)],
) -> (i64, i64) {
    let (right, bottom) = (mark.left + mark.width, mark.top + mark.height);
    let spots = [
        (mark.left, mark.top - LABEL_HEIGHT),
        (right, mark.top),
        (mark.left - width, mark.top),
        (mark.left, bottom),
    ];
    let inside = spots.map(|(x, y)| {
        (
            x.min(i64::from(image.width()) - width).max(0),
            y.min(i64::from(image.height()) - LABEL_HEIGHT).max(0),
        )
    });
    let shared = |start: i64, size: i64, other: i64, other_size: i64| {
        ((start + size).min(other + other_size) - start.max(other)).max(0)
    };
    let hidden = |&(x, y): &(i64, i64)| {
        let under = |left, top, wide, high| {
            shared(x, width, left, wide) * shared(y, LABEL_HEIGHT, top, high)
        };
        let labels: i64 =
            taken.iter().map(|(left, top, wide)| under(*left, *top, *wide, LABEL_HEIGHT)).sum();
        10 * labels
            + marks
                .iter()
                .map(|other| under(other.left, other.top, other.width, other.height))
                .sum::<i64>()
    };
    inside.into_iter().min_by_key(hidden).unwrap_or_default()
}

fn fill(image: &mut RgbImage, across: Range<i64>, down: Range<i64>, colour: [u8; 3]) {
    let within = |range: Range<i64>, size: u32| {
        range.start.clamp(0, size.into()) as u32..range.end.clamp(0, size.into()) as u32
    };
    for y in within(down, image.height()) {
        for x in within(across.clone(), image.width()) {
            image.put_pixel(x, y, Rgb(colour));
        }
    }
}
