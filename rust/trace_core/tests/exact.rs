//! The parser and the exact arithmetic, with no oracle behind them.

use std::cmp::Ordering;

use trace_core::exact::{Exact, Folder, Trouble, Value, sign};
use trace_core::syntax::{Commas, Dialect, Expr, ParseError, Span, lex, parse_expr};

fn parse(text: &str, dialect: Dialect) -> Result<Expr<'_>, ParseError> {
    parse_expr(&lex(
        text,
        Span {
            start: 0,
            end: text.len(),
        },
        dialect,
        Commas::Group,
    ))
}

fn fold(text: &str) -> Exact {
    Folder::default().fold(&parse(text, Dialect::Trace).expect(text), &mut Vec::new())
}

#[test]
fn each_rule_binds_as_usual() {
    let cases = [
        ("1 - 2 - 3", -4, 1),
        ("12/2*3", 18, 1),
        ("2 + 3*4", 14, 1),
        ("-2^2", -4, 1),
        ("2^3^2", 512, 1),
        ("2^-1*4", 2, 1),
        ("2(3)(4)", 24, 1),
        ("3!^2", 36, 1),
        ("50%*4", 2, 1),
        ("2|1 - |-4||", 6, 1),
        (r"-2\frac{3}{4}", -11, 4),
        (r"2\frac{3}{2}", 3, 1),
        (r"2^2\frac12", 2, 1),
        (r"\sqrt[3]{-8}", -2, 1),
        (r"0.1\overline{6}", 1, 6),
        ("1,200.5e-1", 2401, 20),
        ("gcd(12,180)", 12, 1),
        ("2x - x - x", 0, 1),
    ];
    for (text, above, below) in cases {
        assert_eq!(fold(text), Ok(Value::ratio(above, below)), "{text}");
    }
}

#[test]
fn an_error_points_at_its_token() {
    let at = |start, end| Span { start, end };
    let cases = [
        ("2 + * 3", ParseError::Unexpected(at(4, 5))),
        ("2 3", ParseError::Unexpected(at(2, 3))),
        ("(1 + 2]", ParseError::Unexpected(at(6, 7))),
        (r"5\foo", ParseError::Unexpected(at(1, 5))),
        ("total cost", ParseError::Unexpected(at(6, 10))),
        ("1 +", ParseError::Unfinished(at(2, 3))),
        (&"-".repeat(200), ParseError::TooDeep),
    ];
    for (text, error) in cases {
        assert_eq!(parse(text, Dialect::Trace).err(), Some(error), "{text}");
    }
}

#[test]
fn what_has_no_value_stays_apart_from_what_is_too_large() {
    for text in ["1/0", "0^-1", "sqrt(-4)", "ln(0)", "(-1)!", "asin(2)"] {
        assert_eq!(fold(text), Err(Trouble::Undefined), "{text}");
    }
    assert_eq!(fold("1e99999"), Err(Trouble::OutOfReach));
}

#[test]
fn an_enclosure_never_gives_zero_a_sign() {
    for n in (2..2_000).step_by(7) {
        let zeros = [
            format!("sqrt({n})^2 - {n}"),
            format!("sin({n})^2 + cos({n})^2 - 1"),
            format!("sin({n}*10^9*pi)"),
            format!("ln({n}^3) - 3ln({n})"),
            format!("(sqrt({n} + 1) - sqrt({n}))^-1 - sqrt({n} + 1) - sqrt({n})"),
        ];
        for text in zeros {
            let found = sign(&fold(&text).expect(&text));
            assert!(
                matches!(found, None | Some(Some(Ordering::Equal))),
                "{text}"
            );
        }
        let near = fold(&format!("sqrt({n})^2 - {n} + 1/10^6")).expect("a constant");
        assert_eq!(sign(&near), Some(Some(Ordering::Greater)));
    }
}
