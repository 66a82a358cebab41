//! What commands, function names and signs mean.

use super::{Bracket::*, Function, Infix, Kind, Relation::*};

pub fn function(name: &str) -> Option<Function> {
    use Function::*;
    Some(match name {
        "sin" => Sin,
        "cos" => Cos,
        "tan" => Tan,
        "cot" => Cot,
        "sec" => Sec,
        "csc" => Csc,
        "arcsin" | "asin" => Asin,
        "arccos" | "acos" => Acos,
        "arctan" | "atan" => Atan,
        "sinh" => Sinh,
        "cosh" => Cosh,
        "tanh" => Tanh,
        "exp" => Exp,
        "ln" => Ln,
        "log" => Log,
        "log2" => Log2,
        "log10" => Log10,
        "sqrt" => Root,
        "cbrt" => Cbrt,
        "abs" => Abs,
        "floor" => Floor,
        "ceil" => Ceil,
        "min" => Min,
        "max" => Max,
        "gcd" => Gcd,
        "lcm" => Lcm,
        "mod" => Mod,
        "factorial" => Factorial,
        "binomial" => Binomial,
        _ => return None,
    })
}

/// Names such as `min` and `floor` are also everyday variables, so they need their brackets.
pub fn needs_no_brackets(function: Function) -> bool {
    use Function::*;
    matches!(function, Sin | Cos | Tan | Ln | Log | Root)
}

const GREEK: [(char, &str); 17] = [
    ('α', "alpha"),
    ('β', "beta"),
    ('γ', "gamma"),
    ('δ', "delta"),
    ('ε', "epsilon"),
    ('ζ', "zeta"),
    ('η', "eta"),
    ('θ', "theta"),
    ('κ', "kappa"),
    ('λ', "lambda"),
    ('μ', "mu"),
    ('ρ', "rho"),
    ('σ', "sigma"),
    ('τ', "tau"),
    ('φ', "phi"),
    ('ψ', "psi"),
    ('ω', "omega"),
];

pub fn greek_name(letter: char) -> Option<&'static str> {
    GREEK
        .iter()
        .find(|(known, _)| *known == letter)
        .map(|(_, name)| *name)
}

pub enum Command {
    Token(Kind),
    /// A sign for a word.
    Word(&'static str),
    /// Spacing and sizing.
    Ignored,
    /// Its braces hold words.
    Text,
    /// Its braces hold math, in another font or a frame.
    Style,
}

/// The meaning of a backslash followed by `name`.
pub fn command(name: &str) -> Command {
    Command::Token(match name {
        "," | ";" | ":" | "!" | " " | "left" | "right" | "big" | "Big" | "bigg" | "Bigg"
        | "bigl" | "bigr" | "Bigl" | "Bigr" | "biggl" | "biggr" | "displaystyle" | "textstyle"
        | "middle" | "thinspace" | "nonumber" | "notag" | "bf" | "rm" => return Command::Ignored,
        "text" | "textbf" | "textit" | "textrm" | "textsf" | "texttt" | "textnormal" | "textup"
        | "mbox" | "hbox" | "mathrm" | "operatorname" | "emph" => return Command::Text,
        "mathbf" | "mathit" | "mathsf" | "boldsymbol" | "bm" | "boxed" | "fbox" | "underline" => {
            return Command::Style;
        }
        "frac" | "dfrac" | "tfrac" | "cfrac" | "nicefrac" => Kind::Frac,
        "binom" | "dbinom" | "tbinom" => Kind::Binom,
        "cdot" | "times" | "ast" => Kind::Times,
        "div" => Kind::Divide,
        "over" => Kind::Infix(Infix::Over),
        "choose" => Kind::Infix(Infix::Choose),
        "lor" | "vee" => return Command::Word("or"),
        "land" | "wedge" => return Command::Word("and"),
        "pm" => Kind::PlusMinus,
        "mp" => Kind::MinusPlus,
        "pi" => Kind::Pi,
        "%" => Kind::Percent,
        "$" | "pounds" | "euro" | "textdollar" => Kind::Currency,
        "degree" | "textdegree" => Kind::Degree,
        "approx" => Kind::Relation(About),
        "ne" | "neq" => Kind::Relation(Unequal),
        "lt" => Kind::Relation(Less),
        "gt" => Kind::Relation(Greater),
        "le" | "leq" | "leqslant" => Kind::Relation(AtMost),
        "ge" | "geq" | "geqslant" => Kind::Relation(AtLeast),
        "{" | "lbrace" => Kind::Open(Set),
        "}" | "rbrace" => Kind::Close(Set),
        "langle" => Kind::Open(Angle),
        "rangle" => Kind::Close(Angle),
        "lfloor" => Kind::Open(Floor),
        "rfloor" => Kind::Close(Floor),
        "lceil" => Kind::Open(Ceil),
        "rceil" => Kind::Close(Ceil),
        "vert" | "lvert" | "rvert" | "mid" => Kind::Bar,
        "\\" => Kind::RowEnd,
        "(" | ")" | "[" | "]" => Kind::Edge,
        "quad" | "qquad" | "implies" | "iff" | "Rightarrow" | "Longrightarrow"
        | "Leftrightarrow" | "rightarrow" | "therefore" => Kind::Break,
        "infty" => Kind::Infinity,
        "cup" => Kind::Union,
        "cap" => Kind::Intersection,
        "setminus" | "backslash" => Kind::SetMinus,
        "in" => Kind::In,
        "emptyset" | "varnothing" => Kind::EmptySet,
        _ if GREEK.iter().any(|(_, greek)| *greek == name) => Kind::Name,
        _ => function(name)
            .filter(|&f| f != Function::Mod)
            .map_or(Kind::Other, Kind::Function),
    })
}

/// The sign that `text` starts with, and its length.
pub fn sign(text: &str, first: char) -> (Kind, usize) {
    let kind = match text.as_bytes() {
        [b'*', b'*', ..] => return (Kind::Caret, 2),
        [b'=', b'=', ..] => return (Kind::Relation(Equal), 2),
        [b'~', b'=', ..] => return (Kind::Relation(About), 2),
        [b'!', b'=', ..] => return (Kind::Relation(Unequal), 2),
        [b'<', b'=', ..] => return (Kind::Relation(AtMost), 2),
        [b'>', b'=', ..] => return (Kind::Relation(AtLeast), 2),
        [b'=' | b'-', b'>', ..] => return (Kind::Break, 2),
        _ => character(first),
    };
    (kind, first.len_utf8())
}

fn character(sign: char) -> Kind {
    match sign {
        '+' => Kind::Plus,
        '-' | '−' | '–' | '‐' | '‑' | '－' => Kind::Minus,
        '*' | '×' | '·' | '⋅' | '∗' => Kind::Times,
        '/' | '÷' | '⁄' | '∕' => Kind::Divide,
        '^' => Kind::Caret,
        '_' => Kind::Underscore,
        '!' => Kind::Bang,
        '%' => Kind::Percent,
        '°' | 'º' => Kind::Degree,
        '$' | '€' | '£' | '¥' | '₹' | '¢' => Kind::Currency,
        '=' => Kind::Relation(Equal),
        '≈' => Kind::Relation(About),
        '≠' => Kind::Relation(Unequal),
        '<' => Kind::Relation(Less),
        '>' => Kind::Relation(Greater),
        '≤' | '⩽' => Kind::Relation(AtMost),
        '≥' | '⩾' => Kind::Relation(AtLeast),
        '(' => Kind::Open(Round),
        ')' => Kind::Close(Round),
        '[' => Kind::Open(Square),
        ']' => Kind::Close(Square),
        '{' => Kind::Open(Brace),
        '}' => Kind::Close(Brace),
        '⟨' => Kind::Open(Angle),
        '⟩' => Kind::Close(Angle),
        '⌊' => Kind::Open(Floor),
        '⌋' => Kind::Close(Floor),
        '⌈' => Kind::Open(Ceil),
        '⌉' => Kind::Close(Ceil),
        '|' => Kind::Bar,
        ',' => Kind::Comma,
        ';' => Kind::Semicolon,
        ':' => Kind::Colon,
        '.' => Kind::Period,
        '&' => Kind::Ampersand,
        '→' | '⇒' | '⟹' | '⇔' | '•' | '—' => Kind::Break,
        '±' => Kind::PlusMinus,
        '∓' => Kind::MinusPlus,
        'π' => Kind::Pi,
        '√' => Kind::Function(Function::Root),
        '∛' => Kind::Function(Function::Cbrt),
        '∞' => Kind::Infinity,
        '∪' => Kind::Union,
        '∩' => Kind::Intersection,
        '∖' => Kind::SetMinus,
        '∈' => Kind::In,
        '∅' => Kind::EmptySet,
        'ℝ' => Kind::Reals,
        '½' => Kind::Vulgar(1, 2),
        '⅓' => Kind::Vulgar(1, 3),
        '⅔' => Kind::Vulgar(2, 3),
        '¼' => Kind::Vulgar(1, 4),
        '¾' => Kind::Vulgar(3, 4),
        '⅕' => Kind::Vulgar(1, 5),
        '⅖' => Kind::Vulgar(2, 5),
        '⅗' => Kind::Vulgar(3, 5),
        '⅘' => Kind::Vulgar(4, 5),
        '⅙' => Kind::Vulgar(1, 6),
        '⅚' => Kind::Vulgar(5, 6),
        '⅛' => Kind::Vulgar(1, 8),
        '⅜' => Kind::Vulgar(3, 8),
        '⅝' => Kind::Vulgar(5, 8),
        '⅞' => Kind::Vulgar(7, 8),
        _ => Kind::Other,
    }
}
