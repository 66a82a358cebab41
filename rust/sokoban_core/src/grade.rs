//! Finds the one board in a model's completion and holds it to the required format.

use crate::board::{BOX, Board, BoardError, GOAL, check_symbols, is_symbol};

/// A longer completion is refused unread.
pub const MAX_COMPLETION_BYTES: usize = 1 << 20;

/// The exact shape that a board must have. The size includes the wall border.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub height: usize,
    pub width: usize,
    pub boxes: usize,
}

/// Why a completion is off format. Lines, rows and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error("the completion is longer than {MAX_COMPLETION_BYTES} bytes")]
    TooLong,
    #[error("there is no board")]
    NoBoard,
    #[error("a second board or a stray row starts at line {0}")]
    SecondBoard(usize),
    #[error("the board has {found} rows, not {wanted}")]
    Height { found: usize, wanted: usize },
    #[error("row {row} has {found} squares, not {wanted}")]
    Width {
        row: usize,
        found: usize,
        wanted: usize,
    },
    #[error("row {0} is indented differently from the row above")]
    Indent(usize),
    #[error("the border has no wall at row {row}, column {column}")]
    Border { row: usize, column: usize },
    #[error("the board has {found} {pieces}, not {wanted}")]
    Count {
        pieces: &'static str,
        found: usize,
        wanted: usize,
    },
    #[error(transparent)]
    Board(#[from] BoardError),
}

impl Format {
    /// The board in `completion`. Prose and code fences may surround it on lines of their own.
    pub fn read(&self, completion: &str) -> Result<Board, FormatError> {
        if completion.len() > MAX_COMPLETION_BYTES {
            return Err(FormatError::TooLong);
        }
        let mut rows = board_lines(completion)?;
        if rows.len() != self.height {
            return Err(FormatError::Height {
                found: rows.len(),
                wanted: self.height,
            });
        }
        // The first row is exempt: chat templates and tokenizers add or strip space before it.
        let indent = |row: &str| row.len() - row.trim_ascii_start().len();
        let askew = (2..rows.len()).find(|&row| indent(rows[row]) != indent(rows[row - 1]));
        rows.iter_mut().for_each(|row| *row = row.trim_ascii());
        if let Some(row) = rows.iter().position(|row| row.len() != self.width) {
            // A foreign character may take several bytes, and is then the real fault.
            check_symbols(&rows)?;
            let (found, wanted) = (rows[row].len(), self.width);
            return Err(FormatError::Width {
                row: row + 1,
                found,
                wanted,
            });
        }
        if let Some(row) = askew {
            return Err(FormatError::Indent(row + 1));
        }
        let board = Board::unchecked(&rows)?;
        if let Some((row, column)) = board.gap_in_border() {
            return Err(FormatError::Border {
                row: row + 1,
                column: column + 1,
            });
        }
        for (pieces, found) in [("boxes", board.count(BOX)), ("goals", board.count(GOAL))] {
            if found != self.boxes {
                return Err(FormatError::Count {
                    pieces,
                    found,
                    wanted: self.boxes,
                });
            }
        }
        board.check()?;
        Ok(board)
    }
}

/// The only run of row-like lines that has a wall in it.
fn board_lines(completion: &str) -> Result<Vec<&str>, FormatError> {
    let mut board = None;
    let mut run = Vec::with_capacity(16);
    for (number, line) in (1..).zip(completion.split('\n').chain([""])) {
        if is_row_like(line.trim_ascii()) {
            run.push(line);
        } else if run.iter().any(|row| row.contains('#')) {
            if board.is_some() {
                return Err(FormatError::SecondBoard(number - run.len()));
            }
            board = Some(std::mem::take(&mut run));
        } else {
            run.clear();
        }
    }
    board.ok_or(FormatError::NoBoard)
}

/// Whether a line is an attempt at a row, however flawed, and not prose or a Markdown heading.
fn is_row_like(line: &str) -> bool {
    if line.starts_with('#') && line.ends_with('#') {
        return true;
    }
    let pieces = line
        .bytes()
        .filter(|&byte| byte != b' ' && is_symbol(byte))
        .count();
    let others = line.chars().filter(|&c| c != ' ').count() - pieces;
    pieces > others && (others == 0 || line.contains('#'))
}
