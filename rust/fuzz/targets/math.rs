//! Any text gets a verdict from both linters and the answer checker, with spans inside the text.
#![no_main]

use trace_core::logic::{Question, Reply};
use trace_core::syntax::with_plain_spaces;
use trace_core::{Oracle, answers, prose, trace};

/// Gives each of the replies in turn, so that the code behind all of them runs.
struct Erratic(usize);

impl Oracle for Erratic {
    fn ask(&mut self, _: &Question) -> Reply {
        use Reply::{No, Picks, Undefined, Unknown, Yes};
        self.0 += 1;
        [Yes, No, Picks, Undefined, Unknown][self.0 % 5]
    }

    fn is_exhausted(&self) -> bool {
        false
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let text = &*with_plain_spaces(text.into());
    let oracle = &mut Erratic(text.len());
    for report in [trace::lint(text, oracle), prose::lint(text, oracle)] {
        for line in report.lines {
            for span in line.bad_span.into_iter().chain([line.span]) {
                assert!(text.get(span.start..span.end).is_some());
            }
        }
    }
    let (answer, gold) = text.split_once('\t').unwrap_or((text, text));
    answers::check(answer, gold, oracle);
    answers::check(&format!("\\boxed{{{answer}}}"), gold, oracle);
});
