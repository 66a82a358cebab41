//! Prose to one stream of tokens, in which `Break` is the only clean boundary.

use crate::syntax::{Bracket, Commas, Dialect, Kind, Relation, Span, Token, lex};

/// Inline math is never longer than this, which also keeps the search for its end linear.
const MAX_INLINE: usize = 1_000;
const MAX_DISPLAY: usize = 6_000;

/// Where the math that opens at `start` begins and ends, and where the text resumes.
fn math_at(text: &str, start: usize) -> Option<(Span, usize)> {
    let rest = &text[start..];
    let closed_by = |open: usize, close: &str, limit: usize| {
        let window = &rest.as_bytes()[open..rest.len().min(limit)];
        let end = start + open + memchr::memmem::find(window, close.as_bytes())?;
        Some((
            Span {
                start: start + open,
                end,
            },
            end + close.len(),
        ))
    };
    match rest.as_bytes() {
        [b'\\', b'(', ..] => closed_by(2, "\\)", MAX_INLINE),
        [b'\\', b'[', ..] => closed_by(2, "\\]", MAX_DISPLAY),
        [b'$', b'$', ..] => closed_by(2, "$$", MAX_DISPLAY),
        [b'$', ..] => dollar_math(text, start),
        _ => {
            let name = rest.strip_prefix("\\begin{")?;
            let name = &name[..name.bytes().take(16).position(|byte| byte == b'}')?];
            let (_, end) = closed_by(0, &format!("\\end{{{name}}}"), MAX_DISPLAY)?;
            Some((Span { start, end }, end))
        }
    }
}

/// `$x + 1$` is math, but `$3 + $4` and `3$ + 4$` are money.
fn dollar_math(text: &str, start: usize) -> Option<(Span, usize)> {
    let bytes = text.as_bytes();
    let window = &bytes[start + 1..bytes.len().min(start + MAX_INLINE)];
    let end = memchr::memchr_iter(b'$', window)
        .map(|at| start + 1 + at)
        .find(|&at| bytes[at - 1] != b'\\')?;
    let inner = &text[start + 1..end];
    let is_amount = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let is_padded = inner.starts_with(char::is_whitespace) || inner.ends_with(char::is_whitespace);
    let is_money = (start > 0 && is_amount(start - 1))
        || is_amount(end + 1)
        || (bytes.get(end + 1) == Some(&b'.') && is_amount(end + 2))
        || (!inner.contains(['\\', '^']) && (is_padded || inner.contains('\n')));
    (!is_money && !inner.contains("\n\n")).then_some((
        Span {
            start: start + 1,
            end,
        },
        end + 1,
    ))
}

/// Lex each stretch in its own dialect. Calculator notes, `<<48/2=24>>`, go to the end.
fn lex_stretches(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut notes, mut plain_start, mut skip_to) = (Vec::new(), Vec::new(), 0, 0);
    let edge = |kind, at| Token {
        kind,
        text: "",
        span: Span { start: at, end: at },
        spaced: true,
        dialect: Dialect::Latex,
    };
    let plain = |start, end| lex(text, Span { start, end }, Dialect::Text, Commas::Group);
    for at in memchr::memchr3_iter(b'$', b'\\', b'<', text.as_bytes()) {
        if at < skip_to {
            continue;
        }
        let rest = &text[at..];
        if let Some(note) = rest.strip_prefix("<<")
            && let Some(length) = note
                .bytes()
                .take(200)
                .position(|byte| matches!(byte, b'>' | b'<'))
            && note[length..].starts_with(">>")
        {
            tokens.extend(plain(plain_start, at));
            notes.push(Token {
                text: "\n",
                ..edge(Kind::Break, at)
            });
            notes.extend(plain(at + 2, at + 2 + length));
            plain_start = at + length + 4;
        } else if let Some((math, end)) = math_at(text, at) {
            tokens.extend(plain(plain_start, at));
            tokens.push(edge(Kind::Edge, at));
            tokens.extend(lex(text, math, Dialect::Latex, Commas::Group));
            tokens.push(edge(Kind::Edge, math.end));
            plain_start = end;
        }
        skip_to = plain_start.max(if rest.starts_with(['\\']) { at + 2 } else { 0 });
    }
    tokens.extend(plain(plain_start, text.len()));
    tokens.append(&mut notes);
    tokens
}

fn is_layout(token: &Token) -> bool {
    match token.kind {
        Kind::Begin | Kind::End => !token.text.contains("matrix") && !token.text.contains("array"),
        kind => {
            matches!(
                kind,
                Kind::Edge | Kind::Newline | Kind::RowEnd | Kind::Ampersand
            ) || matches!(token.text, "quad" | "qquad")
        }
    }
}

fn is_relation(token: &Token) -> bool {
    matches!(token.kind, Kind::Relation(_))
}

/// What a stretch of layout between two tokens amounts to: nothing, or a clean or murky boundary.
fn boundary(before: Option<&Token>, layout: &[Token], after: &[Token]) -> Option<Kind> {
    let has = |kind| layout.iter().any(|token| token.kind == kind);
    let (Some(before), Some(next)) = (before, after.first()) else {
        return Some(Kind::Break);
    };
    let is_unfinished = before.kind.is_operator();
    if is_relation(next) {
        None
    } else if has(Kind::Newline) {
        let goes_on = is_unfinished || matches!(next.kind, Kind::Plus | Kind::Divide);
        Some(if goes_on { Kind::Other } else { Kind::Break })
    } else if has(Kind::RowEnd) && !is_unfinished && !is_relation(before) {
        let mut row = after
            .iter()
            .take(200)
            .take_while(|token| !matches!(token.kind, Kind::RowEnd | Kind::End | Kind::Edge));
        match (next.kind.is_operator(), row.any(is_relation)) {
            (true, false) => None,
            (true, true) if next.kind != Kind::Minus => Some(Kind::Other),
            _ => Some(Kind::Break),
        }
    } else if before.kind == Kind::Word && next.kind == Kind::Minus {
        Some(Kind::Break)
    } else {
        (!is_unfinished && !is_relation(before) && !next.kind.is_operator()).then_some(Kind::Break)
    }
}

fn starts_amount(token: Option<&Token>) -> bool {
    token.is_some_and(|token| {
        token.kind == Kind::Currency || (token.kind.starts_operand() && token.kind != Kind::Name)
    })
}

/// The operator that the words at the start of `tokens` spell, and how many tokens that takes.
fn spelled_operator(done: &[Token], tokens: &[Token]) -> Option<(Kind, usize)> {
    let (word, last) = (&tokens[0], done.last()?);
    let is_share = last.kind == Kind::Percent
        || matches!(last.kind, Kind::Vulgar(..))
        || matches!(done, [.., slash, below] if slash.text == "/" && below.kind == Kind::Number && !below.spaced && !slash.spaced);
    let is_by = tokens.get(1).is_some_and(|next| next.is_word(&["by"]));
    let (kind, length) = match () {
        () if word.is_word(&["x", "times"]) || (is_share && word.is_word(&["of"])) => {
            (Kind::Times, 1)
        }
        () if word.is_word(&["plus"]) => (Kind::Plus, 1),
        () if word.is_word(&["minus"]) => (Kind::Minus, 1),
        () if word.is_word(&["divided"]) && is_by => (Kind::Divide, 2),
        () if word.is_word(&["multiplied"]) && is_by => (Kind::Times, 2),
        () => return None,
    };
    let follows_operand =
        last.kind.ends_operand() || matches!(last.kind, Kind::Word | Kind::Currency);
    // `3x(2 + 1)` may be algebra.
    let is_algebra = word.text.len() == 1
        && !word.spaced
        && tokens.get(1).is_some_and(|next| next.kind.nesting() > 0);
    (follows_operand && !is_algebra && starts_amount(tokens.get(length))).then_some((kind, length))
}

/// The tokens of `text`, with layout and emphasis gone, and operators in words made signs.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let raw = lex_stretches(text);
    let (mut done, mut at): (Vec<Token>, _) = (Vec::with_capacity(raw.len()), 0);
    while let Some(mut token) = raw.get(at).copied() {
        let (mut kind, mut length) = (Some(token.kind), 1);
        let (last, next) = (done.last(), raw.get(at + 1));
        match token.kind {
            _ if is_layout(&token) => {
                length = raw[at..]
                    .iter()
                    .take_while(|token| is_layout(token))
                    .count();
                let layout = &raw[at..at + length];
                kind = boundary(last, layout, &raw[at + length..]);
                token = *layout
                    .iter()
                    .rfind(|part| part.kind == Kind::Newline)
                    .unwrap_or(&token);
            }
            // `**` is a power only between operands, and spaced alike on both sides.
            Kind::Caret if token.text == "**" => {
                let is_power = last.is_some_and(|last| last.kind.ends_operand())
                    && next.is_some_and(|next| {
                        next.kind.starts_operand() && next.spaced == token.spaced
                    });
                kind = kind.filter(|_| is_power);
            }
            Kind::Word => {
                if let Some((operator, used)) = spelled_operator(&done, &raw[at..]) {
                    (kind, length) = (Some(operator), used);
                } else if token.is_word(&["percent"]) {
                    kind = Some(Kind::Percent);
                } else if token.is_word(&["equals"]) {
                    kind = Some(Kind::Relation(Relation::Equal));
                } else if is_variable(&token, last, next) {
                    kind = Some(Kind::Name);
                }
            }
            // An apostrophe or a hyphen inside a word, as in "Lisa's t-shirts" or "a 12-mile trip".
            Kind::Other | Kind::Minus
                if !token.spaced
                    && matches!(token.text, "'" | "’" | "-")
                    && last.is_some_and(|last| {
                        last.kind == Kind::Word || (last.kind == Kind::Number && token.text == "-")
                    })
                    && next.is_some_and(|next| {
                        next.kind == Kind::Word
                            && (token.text != "-" || (!next.spaced && next.text.len() > 1))
                    }) =>
            {
                kind = None;
            }
            // A colon or a point between digits: a time, a ratio or a date.
            Kind::Colon | Kind::Period | Kind::Comma
                if last.is_some_and(|last| last.kind.ends_operand())
                    && next.is_some_and(|next| {
                        next.kind == Kind::Number && next.spaced == token.spaced
                    }) =>
            {
                kind = Some(Kind::Other);
            }
            Kind::Colon if token.dialect == Dialect::Latex => kind = Some(Kind::Other),
            Kind::Period if next.is_some_and(|next| next.kind == Kind::Period) => {
                kind = Some(Kind::Other)
            }
            // The point of "5 ft. * 3".
            Kind::Period
                if last.is_some_and(|last| last.kind == Kind::Word)
                    && next.is_some_and(|next| next.kind.is_operator() || is_relation(next)) =>
            {
                kind = None;
            }
            Kind::Other if matches!(token.text, "\"" | "“" | "”" | "`" | "#" | "?" | "✓") => {
                kind = Some(Kind::Break)
            }
            Kind::Bang
                if token.dialect == Dialect::Text
                    && !next.is_some_and(|next| {
                        next.kind.is_operator() || is_relation(next) || next.kind.nesting() != 0
                    }) =>
            {
                kind = Some(Kind::Period);
            }
            _ => {}
        }
        done.extend(kind.map(|kind| token.with_kind(kind)));
        at += length;
    }
    pair_brackets(&mut done);
    done
}

/// A lone letter is a variable, unless it is the article, the pronoun, or part of a word.
fn is_variable(token: &Token, last: Option<&Token>, next: Option<&Token>) -> bool {
    let is_ending = !token.spaced && last.is_some_and(|last| last.kind == Kind::Word);
    let is_start = next.is_some_and(|next| next.text == "-" && !next.spaced) && token.text == "t";
    let is_article = token.is_word(&["a", "i"])
        && token.spaced
        && next.is_some_and(|next| matches!(next.kind, Kind::Word | Kind::Number | Kind::Currency));
    token.text.chars().count() == 1 && !is_ending && !is_start && !is_article
}

/// Brackets that are unmatched or hold a whole statement are boundaries; those around words go.
fn pair_brackets(tokens: &mut Vec<Token>) {
    let mut open: Vec<(usize, bool)> = Vec::new();
    let mut matched = vec![false; tokens.len()];
    let mut dropped = vec![false; tokens.len()];
    for index in 0..tokens.len() {
        match tokens[index].kind {
            Kind::Open(bracket) => open.push((index, bracket == Bracket::Round)),
            Kind::Close(_) => {
                let Some((start, only_words)) = open.pop() else {
                    continue;
                };
                (matched[start], matched[index]) = (true, true);
                // In `2(number of pens)` the words are a variable.
                let is_aside = tokens[start].spaced && tokens[start].dialect == Dialect::Text;
                if only_words && !is_aside {
                    (tokens[start].kind, tokens[index].kind) = (Kind::Other, Kind::Other);
                }
                (dropped[start], dropped[index]) = (only_words && is_aside, only_words && is_aside);
                open.last_mut()
                    .into_iter()
                    .for_each(|outer| outer.1 = false);
            }
            // The `=` of `\sum_{i=1}` is no claim.
            Kind::Relation(_)
                if open.last().is_some_and(|&(start, _)| {
                    tokens[start].kind == Kind::Open(Bracket::Brace)
                }) =>
            {
                tokens[index].kind = Kind::Other;
            }
            Kind::Relation(_) | Kind::Break | Kind::Period => open.clear(),
            Kind::Word | Kind::Divide => {}
            _ => open
                .last_mut()
                .into_iter()
                .for_each(|inner| inner.1 = false),
        }
    }
    for index in (0..tokens.len()).filter(|index| !matched[*index]) {
        let is_attached = |at: Option<usize>| {
            at.and_then(|at| tokens.get(at))
                .is_some_and(|token| token.kind.is_operator() || matches!(token.kind, Kind::Comma))
        };
        // `2 * (3 + 4 = 14` has lost a bracket, so neither part can be trusted.
        tokens[index].kind = match tokens[index].kind {
            Kind::Open(_)
                if is_attached(index.checked_sub(1))
                    || (!tokens[index].spaced
                        && index > 0
                        && tokens[index - 1].kind.ends_operand()) =>
            {
                Kind::Other
            }
            Kind::Close(_)
                if is_attached(Some(index + 1)) && tokens[index + 1].kind != Kind::Comma =>
            {
                Kind::Other
            }
            Kind::Open(_) | Kind::Close(_) => Kind::Break,
            kind => kind,
        };
    }
    let mut dropped = dropped.into_iter();
    tokens.retain(|_| dropped.next() == Some(false));
}
