//! The English that the verifiers know: units, and words that change what a number means.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    Length,
    Area,
    Volume,
    Mass,
    Time,
    Money,
    Angle,
    Speed,
    Temperature,
}

/// A unit's one spelling, and what it measures.
pub fn unit(word: &str) -> Option<(&'static str, Dimension)> {
    use Dimension::*;
    // A capital M after a number is a million.
    let mut buffer = [0; 16];
    let word = lowercase(word, &mut buffer).filter(|_| word != "M")?;
    let find = |word: &str| {
        Some(match word {
            "mm" | "millimeter" | "millimetre" => ("mm", Length),
            "cm" | "centimeter" | "centimetre" => ("cm", Length),
            "dm" | "decimeter" | "decimetre" => ("dm", Length),
            "m" | "meter" | "metre" => ("m", Length),
            "km" | "kilometer" | "kilometre" => ("km", Length),
            "in" | "inch" | "inches" => ("in", Length),
            "ft" | "foot" | "feet" => ("ft", Length),
            "yd" | "yard" => ("yd", Length),
            "mi" | "mile" => ("mi", Length),
            "acre" => ("acre", Area),
            "hectare" => ("hectare", Area),
            "ml" | "milliliter" | "millilitre" => ("ml", Volume),
            "l" | "liter" | "litre" => ("l", Volume),
            "gal" | "gallon" => ("gal", Volume),
            "qt" | "quart" => ("qt", Volume),
            "pint" => ("pint", Volume),
            "cup" => ("cup", Volume),
            "tbsp" | "tablespoon" => ("tbsp", Volume),
            "tsp" | "teaspoon" => ("tsp", Volume),
            "mg" | "milligram" => ("mg", Mass),
            "g" | "gram" => ("g", Mass),
            "kg" | "kilogram" | "kilo" => ("kg", Mass),
            "oz" | "ounce" => ("oz", Mass),
            "lb" | "pound" | "£" => ("lb", Mass),
            "ton" | "tonne" => ("ton", Mass),
            "ms" | "millisecond" => ("ms", Time),
            "s" | "sec" | "second" => ("s", Time),
            "min" | "minute" => ("min", Time),
            "h" | "hr" | "hour" => ("h", Time),
            "day" => ("day", Time),
            "week" => ("week", Time),
            "month" => ("month", Time),
            "yr" | "year" => ("year", Time),
            "decade" => ("decade", Time),
            "century" | "centuries" => ("century", Time),
            "$" | "\\$" | "textdollar" | "usd" | "dollar" => ("dollar", Money),
            "¢" | "cent" | "penny" | "pennies" => ("cent", Money),
            "nickel" => ("nickel", Money),
            "dime" => ("dime", Money),
            "quarter" => ("quarter", Money),
            "€" | "eur" | "euro" => ("euro", Money),
            "¥" | "yen" => ("yen", Money),
            "₹" | "rupee" => ("rupee", Money),
            "°" | "º" | "deg" | "degree" | "textdegree" => ("degree", Angle),
            "rad" | "radian" => ("radian", Angle),
            "mph" => ("mi / h", Speed),
            "kph" | "kmh" | "kmph" => ("km / h", Speed),
            "celsius" => ("c", Temperature),
            "fahrenheit" => ("f", Temperature),
            _ => return None,
        })
    };
    find(word).or_else(|| find(word.strip_suffix('s').filter(|stem| stem.len() > 1)?))
}

/// Lower case without allocating; `None` for a word longer than any in these tables.
fn lowercase<'b>(word: &str, buffer: &'b mut [u8; 16]) -> Option<&'b str> {
    let copy = buffer.get_mut(..word.len())?;
    copy.copy_from_slice(word.as_bytes());
    copy.make_ascii_lowercase();
    str::from_utf8(copy).ok()
}

/// Whether `word` is in `list`, in any letter case.
pub fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn singular(word: &str) -> &str {
    word.strip_suffix(['s', 'S']).unwrap_or(word)
}

/// What a word such as "million" multiplies by.
pub fn scale(word: &str) -> Option<u64> {
    const SCALES: [(&str, u64); 6] = [
        ("dozen", 12),
        ("hundred", 100),
        ("thousand", 1_000),
        ("million", 1_000_000),
        ("billion", 1_000_000_000),
        ("trillion", 1_000_000_000_000),
    ];
    SCALES
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(singular(word)))
        .map(|(_, size)| *size)
}

/// The value of a number that is spelled in one word.
pub fn cardinal(word: &str) -> Option<usize> {
    const SMALL: [&str; 20] = [
        "zero",
        "one",
        "two",
        "three",
        "four",
        "five",
        "six",
        "seven",
        "eight",
        "nine",
        "ten",
        "eleven",
        "twelve",
        "thirteen",
        "fourteen",
        "fifteen",
        "sixteen",
        "seventeen",
        "eighteen",
        "nineteen",
    ];
    const TENS: [&str; 8] = [
        "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
    ];
    let find = |list: &[&str]| list.iter().position(|name| name.eq_ignore_ascii_case(word));
    find(&SMALL).or_else(|| Some(20 + 10 * find(&TENS)?))
}

/// A word that is a number or does arithmetic, and so cannot be dropped as a unit can.
pub fn is_quantity(word: &str) -> bool {
    const AMOUNTS: [&str; 31] = [
        "pi",
        "tau",
        "mil",
        "mn",
        "bn",
        "bil",
        "grand",
        "gross",
        "zillion",
        "half",
        "halve",
        "third",
        "fourth",
        "fifth",
        "sixth",
        "seventh",
        "eighth",
        "ninth",
        "tenth",
        "eleventh",
        "twelfth",
        "twentieth",
        "hundredth",
        "thousandth",
        "millionth",
        "billionth",
        "quadrillion",
        "quintillion",
        "lakh",
        "crore",
        "googol",
    ];
    const OPERATIONS: [&str; 23] = [
        "plus",
        "minus",
        "negative",
        "twice",
        "thrice",
        "double",
        "doubled",
        "triple",
        "tripled",
        "halved",
        "squared",
        "cubed",
        "factorial",
        "root",
        "sqrt",
        "power",
        "divided",
        "multiplied",
        "remainder",
        "mod",
        "modulo",
        "repeating",
        "recurring",
    ];
    scale(word).is_some()
        || cardinal(singular(word)).is_some()
        || word.contains(['百', '千', '万', '亿', '半'])
        || is_among(singular(word), &AMOUNTS)
        || is_among(word, &OPERATIONS)
}

/// A word that offers another answer, or takes back the one given.
pub fn is_hedge(word: &str) -> bool {
    is_among(
        word,
        &[
            "or",
            "either",
            "maybe",
            "perhaps",
            "possibly",
            "alternatively",
            "alternative",
            "might",
            "could",
            "may",
            "otherwise",
            "unless",
            "vs",
            "versus",
            "another",
            "或",
            "或者",
        ],
    )
}

/// A word that makes an answer a bound, a guess or a denial.
pub fn is_qualifier(word: &str) -> bool {
    is_hedge(word)
        || is_among(
            word,
            &[
                "not",
                "no",
                "never",
                "nor",
                "neither",
                "isn",
                "aren",
                "doesn",
                "don",
                "didn",
                "can",
                "also",
                "cannot",
                "except",
                "wrong",
                "false",
                "incorrect",
                "least",
                "most",
                "than",
                "over",
                "under",
                "above",
                "below",
                "between",
                "if",
                "something",
                "anything",
                "whatever",
                "etc",
                "ish",
                "multiple",
                "multiples",
                "infinity",
                "infinite",
                "imaginary",
                "undefined",
                "base",
                "but",
                "up",
                "beyond",
            ],
        )
}

/// Whether a run of letters in math is a word, as in `5 cm`, and not a product, as in `5xy`.
pub fn is_word_in_math(run: &str, spaced: bool) -> bool {
    const SHORT: [&str; 16] = [
        "or", "and", "no", "not", "is", "to", "of", "if", "sq", "am", "pm", "for", "all", "any",
        "per", "most",
    ];
    if run.chars().nth(1).is_none() {
        return false;
    }
    let is_known =
        unit(run).is_some() || is_among(run, &["th", "st", "nd", "rd", "inf", "infinity"]);
    let is_spelled = run.len() >= 3
        && (run.len() >= 5 || !run.as_bytes().is_sorted() || run.starts_with(char::is_uppercase))
        && run.contains(|c| "aeiouAEIOU".contains(c));
    let is_foreign = !run.is_ascii() && run.chars().all(|c| c > '\u{3ff}');
    is_known || is_foreign || (spaced && (is_spelled || is_among(run, &SHORT)))
}
