//! Models and word processors write no-break, thin and wide spaces where they mean a space.

use std::borrow::Cow;

fn is_typographic(c: char) -> bool {
    matches!(
        c,
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}'
    )
}

/// The rest of the crate expects text that has been through this.
pub fn with_plain_spaces(text: Cow<'_, str>) -> Cow<'_, str> {
    let mut starts = memchr::memchr3_iter(0xc2, 0xe2, 0xe3, text.as_bytes());
    if starts.any(|at| text[at..].starts_with(is_typographic)) {
        text.replace(is_typographic, " ").into()
    } else {
        text
    }
}
