//! Rewrites a PDF's glyph widths into the form that the library reads rightly. It misreads a range
//! of equal widths and a default that is no whole number, and then puts spaces into words.

use pdf_extract::{Dictionary, Document, Object};

const LAST_GLYPH: i64 = 0xffff;

pub fn spell_out(document: &mut Document) {
    let is_font = |font: &Dictionary| {
        let subtype = font.get(b"Subtype").and_then(Object::as_name);
        subtype.is_ok_and(|name| name.starts_with(b"CIDFontType"))
    };
    let fonts = document.objects.iter().filter_map(|(id, object)| {
        let font = object.as_dict().ok().filter(|font| is_font(font))?;
        let widths = font.get_deref(b"W", document).and_then(Object::as_array).ok();
        let default = font.get_deref(b"DW", document).and_then(Object::as_float).ok();
        Some((*id, widths.map(|widths| without_ranges(document, widths)), default))
    });
    for (id, widths, default) in fonts.collect::<Vec<_>>() {
        let Ok(font) = document.get_dictionary_mut(id) else { continue };
        widths.into_iter().for_each(|widths| font.set("W", widths));
        default.into_iter().for_each(|default| font.set("DW", default.round() as i64));
    }
}

/// An entry is `first [width width …]` or `first last width`.
fn without_ranges(document: &Document, entries: &[Object]) -> Vec<Object> {
    let mut entries = entries.iter().filter_map(|entry| Some(document.dereference(entry).ok()?.1));
    let (mut listed, mut room) = (Vec::new(), LAST_GLYPH + 1);
    while let (Some(&Object::Integer(first)), Some(next)) = (entries.next(), entries.next()) {
        let widths = match next {
            Object::Array(widths) => widths.clone(),
            Object::Integer(last) => {
                let count = last.saturating_sub(first).saturating_add(1).clamp(0, room);
                room -= count;
                entries.next().map(|width| vec![width.clone(); count as usize]).unwrap_or_default()
            }
            _ => break,
        };
        listed.extend([first.into(), widths.into()]);
    }
    listed
}
