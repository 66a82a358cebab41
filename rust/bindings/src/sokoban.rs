#[pyo3::pymodule(submodule)]
pub mod sokoban {
    use std::borrow::Cow;
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    use pyo3::exceptions::PyValueError;
    use pyo3::prelude::*;
    use pyo3::types::PyString;
    use sokoban_core::{Board, Format, Limits, Outcome, Solver};

    use crate::batch;

    #[pymodule_export]
    const MAX_SIDE: usize = sokoban_core::MAX_SIDE;

    /// A search this small ends within milliseconds, so it needs no thread to watch for Ctrl-C.
    const QUICK_STATES: u32 = 5_000;
    /// Tries at one level before its rules count as impossible.
    const MAX_TRIES: usize = 20_000;

    /// The fields of `verirl.sokoban.Rules`, which has checked them.
    #[derive(FromPyObject)]
    struct Rules {
        height: usize,
        width: usize,
        boxes: usize,
        min_pushes: usize,
        max_pushes: usize,
        max_states: u32,
    }

    impl Rules {
        fn format(&self) -> Format {
            Format {
                height: self.height,
                width: self.width,
                boxes: self.boxes,
            }
        }
    }

    /// An outcome as its index in `verirl.sokoban.SolveStatus`, and its solution.
    fn split<Solution>(outcome: Outcome<Solution>) -> (u8, Option<Solution>) {
        match outcome {
            Outcome::Solved(solution) => (0, Some(solution)),
            Outcome::Unsolvable => (1, None),
            Outcome::Undecided => (2, None),
        }
    }

    /// Run `search` on each text's board. A lone easy one stays on this thread, since starting
    /// another costs more than it does.
    fn search_each<Solution: Send, Kept: Send, Fault: Send>(
        py: Python<'_>,
        texts: &[Bound<'_, PyString>],
        max_states: Option<u32>,
        threads: Option<i64>,
        read: impl Fn(&str) -> Result<Board, Fault> + Sync,
        search: impl Fn(&mut Solver, &Board, Limits<'_>) -> (Outcome<Solution>, Kept) + Sync,
    ) -> PyResult<Vec<Searched<Solution, Kept, Fault>>> {
        // Lossy, so that a lone surrogate is a foreign character like any other.
        let texts: Vec<Cow<'_, str>> = texts.iter().map(|text| text.to_string_lossy()).collect();
        let job = |solver: &mut Solver, text: &str, most: u32, stop: &AtomicBool| {
            let board = read(text)?;
            let max_states = max_states
                .unwrap_or(Solver::default_max_states(&board))
                .min(most);
            Ok(search(solver, &board, Limits { max_states, stop }))
        };
        if let ([text], None | Some(1..)) = (&texts[..], threads) {
            let quick = || {
                job(
                    &mut Solver::default(),
                    text,
                    QUICK_STATES,
                    &AtomicBool::new(false),
                )
            };
            match py.detach(quick) {
                Ok((Outcome::Undecided, _)) => {}
                settled => return Ok(vec![settled]),
            }
        }
        batch::map(
            py,
            &texts,
            threads,
            Solver::default,
            |solver, text, stop| job(solver, text, u32::MAX, stop),
        )
    }

    type Searched<Solution, Kept, Fault> = Result<(Outcome<Solution>, Kept), Fault>;
    type Solved = (u8, Option<usize>, Option<String>);

    #[pyfunction]
    fn solve_many(
        py: Python<'_>,
        boards: Vec<Bound<'_, PyString>>,
        max_states: Option<u32>,
        threads: Option<i64>,
    ) -> PyResult<Vec<Solved>> {
        let results = search_each(
            py,
            &boards,
            max_states,
            threads,
            Board::parse,
            |solver, board, limits| (solver.solve(board, limits), ()),
        )?;
        let rows = results
            .into_iter()
            .enumerate()
            .map(|(index, result)| match result {
                Ok((outcome, ())) => {
                    let (status, solution) = split(outcome);
                    let (pushes, moves) = solution.unzip();
                    Ok((status, pushes, moves))
                }
                Err(error) if boards.len() == 1 => Err(format!("This is no level: {error}.")),
                Err(error) => Err(format!("boards[{index}] is no level: {error}.")),
            });
        rows.collect::<Result<_, _>>()
            .map_err(PyValueError::new_err)
    }

    /// The search's status (`None` if off format), the pushes, and the board or its fault.
    type Graded = (Option<u8>, Option<usize>, String);

    #[pyfunction]
    fn grade_many(
        py: Python<'_>,
        completions: Vec<Bound<'_, PyString>>,
        rules: Rules,
        threads: Option<i64>,
    ) -> PyResult<Vec<Graded>> {
        let read = |text: &str| rules.format().read(text).map_err(|error| error.to_string());
        let results = search_each(
            py,
            &completions,
            Some(rules.max_states),
            threads,
            read,
            |solver, board, limits| (solver.pushes(board, limits), board.to_string()),
        )?;
        let rows = results.into_iter().map(|result| match result {
            Ok((outcome, board)) => {
                let (status, pushes) = split(outcome);
                (Some(status), pushes, board)
            }
            Err(fault) => (None, None, fault),
        });
        Ok(rows.collect())
    }

    /// Why a text is no level, and the row at fault if there is one.
    #[pyfunction]
    fn fault(board: &Bound<'_, PyString>) -> Option<(String, Option<usize>)> {
        Board::parse(&board.to_string_lossy())
            .err()
            .map(|error| (error.to_string(), error.row()))
    }

    /// The levels with these indices, or `None` if the rules allow too few to find one.
    #[pyfunction]
    fn generate(
        py: Python<'_>,
        indices: Vec<u64>,
        seed: u64,
        rules: Rules,
        in_range: bool,
        threads: Option<i64>,
    ) -> PyResult<Option<Vec<String>>> {
        let failed = AtomicBool::new(false);
        let range = rules.min_pushes..=rules.max_pushes;
        let boards = batch::map(
            py,
            &indices,
            threads,
            Solver::default,
            |solver, &index, stop| {
                let limits = Limits {
                    max_states: rules.max_states,
                    stop,
                };
                let mut is_in_range = |board: &Board| matches!(solver.pushes(board, limits), Outcome::Solved(n) if range.contains(&n));
                let board = sokoban_core::generate(rules.format(), seed, index)
                    .take(MAX_TRIES)
                    .take_while(|_| !stop.load(Relaxed) && !failed.load(Relaxed))
                    .flatten()
                    .find(|board| !in_range || is_in_range(board));
                if board.is_none() {
                    failed.store(true, Relaxed);
                }
                board.map(|board| board.to_string())
            },
        )?;
        Ok(boards.into_iter().collect())
    }
}
