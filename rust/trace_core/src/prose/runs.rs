//! Cutting a stream of tokens into the expressions that stand in it, with their units set aside.

use std::ops::Range;

use crate::syntax::{Bracket, Dialect, Kind, Relation, Token};
use crate::words;

/// More words than this after a number are a sentence, not its unit.
const MAX_UNIT_WORDS: usize = 6;

/// A known unit.
pub struct Measure {
    pub name: &'static str,
    pub dimension: words::Dimension,
    /// It stands after a slash or "per".
    pub is_rate: bool,
}

/// A stretch of math, such as the `5 * 3` of "5 boxes * 3 pens per box".
#[derive(Default)]
pub struct Run<'a> {
    pub math: Vec<Token<'a>>,
    pub units: Vec<Measure>,
    /// Where its math lies in the stream.
    pub place: Range<usize>,
    /// The relation that joins it to the run before.
    pub joined_by: Option<Relation>,
    /// It may be only part of what was meant, so it can pass but never fail.
    pub doubtful: bool,
    /// It is certainly only a part.
    pub broken: bool,
    /// Words stand in it or after it.
    pub has_words: bool,
    /// Words stand straight before it.
    pub has_lead: bool,
    /// It comes after a dash that may be a bullet or a minus sign.
    pub bullet: Option<Token<'a>>,
}

#[derive(Default)]
struct Cutter<'a> {
    runs: Vec<Run<'a>>,
    run: Run<'a>,
    /// Words since the last math token.
    words: Vec<Token<'a>>,
    depth: isize,
}

pub fn runs<'a>(tokens: &[Token<'a>]) -> Vec<Run<'a>> {
    let mut cutter = Cutter::default();
    for index in 0..tokens.len() {
        cutter.take(tokens, index);
    }
    cutter.close();
    cutter.runs
}

/// Whether these words, coming before a calculation, may be part of it: "half of", "twice".
fn leads_into_calculation(words: &[Token]) -> bool {
    const OPERATORS: [&str; 17] = [
        "cis",
        "times",
        "than",
        "average",
        "mean",
        "square",
        "cube",
        "if",
        "whether",
        "suppose",
        "assume",
        "reciprocal",
        "log",
        "sin",
        "cos",
        "tan",
        "over",
    ];
    let near = words
        .iter()
        .rev()
        .filter(|word| !word.is_word(&["of", "the", "by", "that", "as"]))
        .take(1);
    near.into_iter()
        .any(|word| word.is_word(&OPERATORS) || words::is_quantity(word.text))
}

impl<'a> Cutter<'a> {
    fn last(&self) -> Option<Kind> {
        self.run.math.last().map(|token| token.kind)
    }

    fn close(&mut self) {
        if !self.run.math.is_empty() {
            // "3 million", "2 and a half", "3 remainder 2"
            let mut after = self
                .words
                .iter()
                .filter(|word| !word.is_word(&["and", "a", "with"]));
            self.run.doubtful |= after
                .next()
                .is_some_and(|word| words::is_quantity(word.text));
            self.runs.push(std::mem::take(&mut self.run));
        }
        (self.run, self.depth) = (Run::default(), 0);
    }

    fn note_unit(&mut self, text: &str, is_rate: bool) {
        self.run
            .units
            .extend(words::unit(text).map(|(name, dimension)| Measure {
                name,
                dimension,
                is_rate,
            }));
    }

    fn take(&mut self, tokens: &[Token<'a>], index: usize) {
        let (token, before, next) = (
            tokens[index],
            index.checked_sub(1).map(|at| &tokens[at]),
            tokens.get(index + 1),
        );
        let after_operand = self.last().is_some_and(Kind::ends_operand);
        match token.kind {
            Kind::Currency => self.note_unit(token.text, false),
            Kind::Word => self.word(token, before, next),
            // The slash of "$3/bag", and the power of "cm^2".
            Kind::Divide
                if after_operand
                    && token.text == "/"
                    && next.is_some_and(|next| {
                        next.kind == Kind::Word
                            || (next.kind == Kind::Name
                                && !self.words.is_empty()
                                && words::unit(next.text).is_some())
                    }) =>
            {
                let has_unit = !self.words.is_empty() || !self.run.units.is_empty();
                self.run.doubtful |=
                    !has_unit && next.is_some_and(|next| words::unit(next.text).is_none());
            }
            Kind::Superscript | Kind::Caret
                if after_operand
                    && self
                        .words
                        .last()
                        .is_some_and(|word| words::unit(word.text).is_some()) => {}
            Kind::Number
                if !self.words.is_empty()
                    && before.is_some_and(|before| before.kind == Kind::Caret) => {}
            Kind::Name if after_operand && self.is_letter_unit(token, before, next) => {
                self.word(token.with_kind(Kind::Word), before, next)
            }
            Kind::Relation(relation) => {
                let is_joined = !self.run.math.is_empty() && relation.is_equation();
                self.run.doubtful |= self.words.iter().any(|word| {
                    words::is_quantity(word.text)
                        || word.is_word(&[
                            "and", "is", "are", "so", "then", "off", "discount", "less", "more",
                            "increase", "decrease",
                        ])
                });
                self.close();
                self.words.clear();
                self.run.joined_by = is_joined.then_some(relation);
            }
            Kind::Comma if self.depth > 0 => self.math(token, index),
            Kind::Break | Kind::Period | Kind::Comma | Kind::Colon | Kind::Semicolon => {
                self.close();
                // The words before inline math still lead into it.
                if !(token.kind == Kind::Break && token.text.is_empty()) {
                    self.words.clear();
                }
            }
            kind if kind.starts_operand() => self.operand(token, next, index),
            kind if self.run.math.is_empty() && kind.is_operator() => {
                self.leading_sign(token, before, next, index)
            }
            kind if kind.is_operator() || kind.ends_operand() || kind == Kind::Underscore => {
                // In "he has 3, so it is -4 + 5" the sign starts a new calculation.
                let is_sign =
                    kind == Kind::Minus && token.spaced && next.is_some_and(|next| !next.spaced);
                if is_sign
                    && self.words.last().is_some_and(|word| {
                        word.is_word(&[
                            "is", "get", "have", "of", "to", "and", "so", "then", "be", "was",
                        ])
                    })
                {
                    self.close();
                }
                self.math(token, index);
            }
            _ => {
                self.run.broken |= self.words.is_empty();
                self.close();
                self.words.clear();
                self.run.broken = true;
            }
        }
    }

    /// The `m` of "5 m", and the `h` of "km/h". In `2m + 3` it is a variable.
    fn is_letter_unit(&self, token: Token, before: Option<&Token>, next: Option<&Token>) -> bool {
        let is_apart = token.spaced
            || !self.words.is_empty()
            || before.is_some_and(|before| before.kind == Kind::Divide);
        token.dialect == Dialect::Text
            && is_apart
            && words::unit(token.text).is_some()
            && next.is_none_or(|next| !next.kind.starts_operand())
    }

    fn word(&mut self, word: Token<'a>, before: Option<&Token>, next: Option<&Token>) {
        match self.last() {
            None => {
                // "= about 5" is still joined; "= the cost of 5" is not.
                if self.run.joined_by.is_some()
                    && word.is_word(&["about", "approximately", "roughly", "around"])
                {
                    self.run.joined_by = Some(Relation::About);
                    return;
                }
                self.run = Run::default();
            }
            Some(last) if !last.ends_operand() => {
                self.run.broken = true;
                self.close();
            }
            Some(_) if self.words.len() == MAX_UNIT_WORDS => self.close(),
            Some(_) => {
                let is_rate = before.is_some_and(|before| {
                    before.kind == Kind::Divide
                        || before.is_word(&["per", "a", "an", "each", "every"])
                });
                let is_preposition = word.is_word(&["in"])
                    && next.is_some_and(|next| matches!(next.kind, Kind::Word | Kind::Number));
                // Further on, "hours" is part of the sentence.
                if !is_preposition && self.words.len() < 2 + usize::from(is_rate) {
                    self.note_unit(word.text, is_rate);
                }
                self.run.has_words = true;
                self.run.doubtful |= word.is_word(&["am", "pm"]);
            }
        }
        if self.words.len() > MAX_UNIT_WORDS {
            self.words.remove(0);
        }
        self.words.push(word);
    }

    fn leading_sign(
        &mut self,
        token: Token<'a>,
        before: Option<&Token>,
        next: Option<&Token>,
        index: usize,
    ) {
        let starts_line = before
            .is_none_or(|before| before.kind == Kind::Break && before.dialect == Dialect::Text);
        let is_glued = next.is_some_and(|next| !next.spaced);
        if starts_line
            && !is_glued
            && token.dialect == Dialect::Text
            && matches!(token.text, "-" | "*")
        {
            self.run.bullet = Some(token).filter(|token| token.kind == Kind::Minus);
            return;
        }
        let is_sign = token.kind == Kind::Minus
            && (self.words.is_empty()
                || token.dialect == Dialect::Latex
                || (token.spaced && is_glued));
        self.run.broken |= !is_sign;
        self.math(token, index);
    }

    fn operand(&mut self, token: Token<'a>, next: Option<&Token>, index: usize) {
        let after_operand =
            self.last().is_some_and(Kind::ends_operand) && self.last() != Some(Kind::Bar);
        let is_argument = token.kind == Kind::Open(Bracket::Brace)
            || self
                .run
                .math
                .iter()
                .rev()
                .take(5)
                .any(|t| matches!(t.kind, Kind::Frac | Kind::Binom | Kind::Function(_)));
        if after_operand && !self.words.is_empty() {
            // "1 hour 30 minutes", "3 R 2", "4 and 1/2", "20% of the 50"
            let is_compound = matches!(&self.words[..], [unit] | [unit, _] if words::unit(unit.text).is_some() && (self.words.len() == 1 || self.words[1].is_word(&["and"])))
                || matches!(&self.words[..], [word] if word.is_word(&["and", "with", "to", "by", "of", "from", "off", "less", "at"]) );
            let is_share = self.words[0].is_word(&["of", "off", "more", "less", "out"])
                && self.words.len() <= 3
                && !self
                    .words
                    .iter()
                    .any(|word| word.is_word(&["so", "is", "then"]))
                && self
                    .run
                    .math
                    .iter()
                    .rev()
                    .take(7)
                    .any(|t| matches!(t.kind, Kind::Percent | Kind::Divide | Kind::Frac));
            let (is_cut, is_result) = (self.depth > 0, self.run.joined_by.is_some());
            let is_fraction =
                token.kind != Kind::Number || next.is_some_and(|next| next.text == "/");
            let is_list = is_result
                && !is_fraction
                && self.words[0].is_word(&["and"])
                && self.words.len() == 1;
            self.run.doubtful |= is_compound && !is_list;
            self.close();
            self.run.doubtful = (is_compound && !is_list) || (is_share && !is_result);
            self.run.broken = is_cut;
        } else if after_operand && token.kind == Kind::Number && !is_argument {
            self.run.doubtful = true;
            self.close();
            self.run.doubtful = true;
        } else if after_operand {
            // "12 (3 each)" may be no product, and `1/2\pi` may divide by both.
            let is_aside =
                token.spaced && token.dialect == Dialect::Text && token.kind.nesting() > 0;
            self.run.doubtful |= is_aside
                || matches!(self.run.math[..], [.., slash, _] if slash.kind == Kind::Divide);
        }
        if self.run.math.is_empty() {
            self.run.doubtful |= leads_into_calculation(&self.words);
            self.run.has_lead = !self.words.is_empty() && token.dialect == Dialect::Text;
            self.words.clear();
        }
        self.math(token, index);
    }

    fn math(&mut self, token: Token<'a>, index: usize) {
        if self.run.math.is_empty() {
            self.run.place.start = index;
        } else {
            self.run.doubtful |= self.words.iter().any(|word| words::is_quantity(word.text));
        }
        self.run.place.end = index + 1;
        self.run.math.push(token);
        self.words.clear();
        self.depth += token.kind.nesting();
    }
}
