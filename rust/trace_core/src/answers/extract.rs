//! Finding the answers that a text marks as such.

use memchr::memmem;

use crate::syntax::Span;
use crate::words;

/// Only the last few marks of each kind can matter, and a text may hold any number.
const MAX_MARKS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    Boxed,
    Ans,
    Hashes,
    Tag,
    Phrase,
}

#[derive(Clone, Copy, Debug)]
pub struct Mark<'a> {
    pub marker: Marker,
    /// The marker and its answer.
    pub span: Span,
    /// `None` if the marker is never closed.
    pub answer: Option<&'a str>,
}

/// The text that counts, which is what follows the thinking; `None` if that never ends.
pub fn visible(completion: &str) -> Option<&str> {
    if memchr::memchr(b'<', completion.as_bytes()).is_none() {
        return Some(completion);
    }
    let (before, after) = match completion.rsplit_once("</think>") {
        Some((thinking, after)) => (
            thinking
                .split_once("<think>")
                .map_or("", |(before, _)| before),
            after,
        ),
        None => ("", completion),
    };
    let is_answered_before = !before.is_empty() && marks(after).is_empty();
    (!after.contains("<think>")).then_some(if is_answered_before { before } else { after })
}

/// The answer in a gold text, which may be a whole worked solution.
pub fn gold(text: &str) -> &str {
    explicit_marks(text)
        .last()
        .and_then(|mark| mark.answer)
        .unwrap_or(text)
        .trim()
}

/// The last few marked answers, in order. "The answer is" counts only if nothing else is marked.
pub fn marks(text: &str) -> Vec<Mark<'_>> {
    let marks = explicit_marks(text);
    if !marks.is_empty() {
        return marks;
    }
    let bytes = text.as_bytes();
    let is_answer = |at: &usize| {
        *at >= 3
            && bytes
                .get(at - 3..at + 3)
                .is_some_and(|word| word.eq_ignore_ascii_case(b"answer"))
    };
    let places = memchr::memrchr2_iter(b'w', b'W', bytes).filter(is_answer);
    let mut marks: Vec<_> = places
        .filter_map(|at| phrase(text, at - 3))
        .take(MAX_MARKS)
        .collect();
    marks.reverse();
    marks
}

fn explicit_marks(text: &str) -> Vec<Mark<'_>> {
    let bytes = text.as_bytes();
    let boxes = memchr::memrchr_iter(b'\\', bytes).filter_map(|at| boxed(text, at));
    let tags = memchr::memrchr_iter(b'<', bytes).filter_map(|at| tagged(text, at));
    let keywords = memchr::memrchr_iter(b':', bytes).filter_map(|at| keyword(text, at));
    let hashes = memchr::memrchr_iter(b'#', bytes).filter_map(|at| hashed(text, at));
    let mut marks: Vec<_> = (boxes.take(MAX_MARKS))
        .chain(tags.take(MAX_MARKS))
        .chain(keywords.take(MAX_MARKS))
        .chain(hashes.take(MAX_MARKS))
        .collect();
    marks.sort_by_key(|mark| mark.span.start);
    // A box inside a box is part of the outer answer. Any other marker gives way to one inside it.
    marks.dedup_by(|inner, outer| {
        let is_inside = inner.span.start < outer.span.end && outer.answer.is_some();
        if is_inside && outer.marker != Marker::Boxed {
            *outer = *inner;
        }
        is_inside
    });
    marks
}

fn mark(marker: Marker, start: usize, end: usize, answer: Option<&str>) -> Option<Mark<'_>> {
    Some(Mark {
        marker,
        span: Span { start, end },
        answer: answer.map(str::trim),
    })
}

fn boxed(text: &str, start: usize) -> Option<Mark<'_>> {
    let command = &text[start + 1..];
    let after = command
        .strip_prefix("boxed")
        .or_else(|| command.strip_prefix("fbox"))
        .or_else(|| command.strip_prefix("framebox"))?;
    let Some(inside) = after.trim_start_matches(' ').strip_prefix('{') else {
        // `\boxed 5$`
        let bare = after.strip_prefix(' ')?;
        let length = bare
            .bytes()
            .take(40)
            .position(|byte| byte == b'$')
            .filter(|_| !bare.starts_with(char::is_alphabetic))?;
        return mark(
            Marker::Boxed,
            start,
            text.len() - bare.len() + length,
            Some(&bare[..length]),
        );
    };
    let (mut depth, mut escaped) = (1, false);
    let length = inside.bytes().position(|byte| {
        depth += if escaped {
            0
        } else {
            isize::from(byte == b'{') - isize::from(byte == b'}')
        };
        escaped = !escaped && byte == b'\\';
        depth == 0
    });
    match length {
        // "I put my answer in \boxed{}" gives no answer.
        Some(length) if inside[..length].trim().is_empty() => None,
        Some(length) => mark(
            Marker::Boxed,
            start,
            text.len() - inside.len() + length + 1,
            Some(&inside[..length]),
        ),
        None => mark(Marker::Boxed, start, text.len(), None),
    }
}

fn tagged(text: &str, start: usize) -> Option<Mark<'_>> {
    let inside = text[start..].strip_prefix("<answer>")?;
    match memmem::find(inside.as_bytes(), b"</answer>") {
        Some(length) => mark(
            Marker::Tag,
            start,
            start + "<answer></answer>".len() + length,
            Some(&inside[..length]),
        ),
        None => mark(Marker::Tag, start, text.len(), None),
    }
}

/// The rest of the line at `start`, and where it ends.
fn line_from(text: &str, start: usize) -> (&str, usize) {
    let end = memchr::memchr2(b'\n', b'\r', &text.as_bytes()[start..])
        .map_or(text.len(), |length| start + length);
    (&text[start..end], end)
}

fn keyword(text: &str, colon: usize) -> Option<Mark<'_>> {
    let before = text[..colon].trim_end_matches([' ', '\t']);
    let start = before.len().checked_sub(3)?;
    let is_keyword = before.get(start..)?.eq_ignore_ascii_case("ans")
        && !before[..start].ends_with(char::is_alphanumeric);
    let (answer, end) = is_keyword.then(|| line_from(text, colon + 1))?;
    mark(Marker::Ans, start, end, Some(answer))
}

/// `#### 18`, but not a Markdown heading such as `#### Step 2` or `#### 3. Check the result`.
fn hashed(text: &str, start: usize) -> Option<Mark<'_>> {
    let after = text[start..]
        .strip_prefix("####")
        .filter(|after| !after.starts_with('#'))?;
    let opening = after[..after.floor_char_boundary(80)]
        .lines()
        .next()?
        .trim_start_matches([' ', '\t', '*']);
    let unnumbered = opening.trim_start_matches(|c: char| c.is_ascii_digit());
    let title = unnumbered
        .strip_prefix(['.', ')', ':'])
        .map_or(opening, |title| title.trim_start_matches([' ', '*']));
    let is_title = title.starts_with(|c: char| c.is_alphabetic() || c > '\u{2600}')
        && (!title.is_ascii() || title.chars().take(2).all(char::is_alphabetic))
        && title.len() > 1;
    let is_last_word = after.len() < 40 && after.split_whitespace().nth(1).is_none();
    if opening.is_empty()
        || (is_title
            && !(is_last_word
                && (title.starts_with(char::is_lowercase) || !text[..start].contains("\\boxed"))))
    {
        return None;
    }
    let (answer, end) = line_from(text, start + 4);
    mark(Marker::Hashes, start, end, Some(answer))
}

fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let rest = text
        .get(word.len()..)
        .filter(|rest| !rest.starts_with(char::is_alphanumeric))?;
    text[..word.len()]
        .eq_ignore_ascii_case(word)
        .then_some(rest)
}

/// "The answer is 5." or "Final answer: 5", up to the end of the statement.
fn phrase(text: &str, start: usize) -> Option<Mark<'_>> {
    const LINKS: [&str; 5] = [
        "is",
        "to this question is",
        "to the question is",
        "to the problem is",
        "to this problem is",
    ];
    const DOUBTS: [&str; 11] = [
        "if",
        "whether",
        "unless",
        "suppose",
        "assume",
        "doubt",
        "not",
        "t",
        "wrong",
        "incorrect",
        "never",
    ];
    const LONGEST: usize = 50_000;
    let after = text[start + "answer".len()..].trim_start_matches([' ', '*']);
    let after = LINKS
        .iter()
        .find_map(|link| strip_word(after, link))
        .or_else(|| after.strip_prefix([':', '\n']))?;
    let lead = &text[text.floor_char_boundary(start.saturating_sub(40))..start];
    let clause = lead.rsplit([',', '.', '\n', ':', ';', '!', '?']).next()?;
    let is_heading = text[..text.len() - after.len()].ends_with('\n');
    let is_doubted = clause
        .split(|c: char| !c.is_alphabetic())
        .any(|word| words::is_among(word, &DOUBTS));
    if is_doubted
        || (is_heading && !words::is_among(clause.trim_matches(['#', '*', ' ']), &["", "final"]))
    {
        return None;
    }
    let rest = after.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, ':' | '*'));
    let window = &rest[..rest.floor_char_boundary(LONGEST)];
    let display = [("\\[", "\\]"), ("$$", "$$")]
        .into_iter()
        .find_map(|(open, close)| Some(window.strip_prefix(open)?.find(close)? + 4));
    let statement = display.map_or_else(|| statement(window), |length| &window[..length]);
    let end = text.len() - rest.len() + statement.len();
    mark(
        Marker::Phrase,
        start,
        end,
        Some(statement).filter(|statement| statement.len() < LONGEST - 4),
    )
}

/// The start of `text`, up to the end of its sentence or the reason given for it.
fn statement(text: &str) -> &str {
    const REASONS: [&str; 9] = [
        " because ",
        " since ",
        ", which ",
        ", as ",
        ", so ",
        " as required",
        " as expected",
        ", and this ",
        ", and that ",
    ];
    let line = line_from(text, 0).0;
    let is_stop = |&(at, stop): &(usize, &str)| {
        line[at + 1..].starts_with(' ')
            && (stop == "." || line[at + 2..].starts_with(char::is_uppercase))
    };
    let sentence = line
        .match_indices(['.', '!'])
        .find(is_stop)
        .map_or(line, |(at, _)| &line[..at]);
    let end = REASONS
        .iter()
        .filter_map(|reason| sentence.find(reason))
        .min();
    let claim = &sentence[..end.unwrap_or(sentence.len())];
    // "15 (three boxes of 5)" explains; "15 (or 12)" and "15 (times 2)" do not.
    let explains = |aside: &str| {
        let mut said = aside
            .split(|c: char| !c.is_alphabetic())
            .filter(|word| word.len() > 1);
        said.clone().count() > 2 && !said.any(words::is_qualifier)
    };
    claim
        .split_once(" (")
        .filter(|(_, aside)| explains(aside))
        .map_or(claim, |(claim, _)| claim)
}
