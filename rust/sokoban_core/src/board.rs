//! A board as text, checked to be a level.

use std::fmt;

/// The most rows or columns that a board may have.
pub const MAX_SIDE: usize = 128;

pub(crate) const WALL: u8 = 1;
pub(crate) const BOX: u8 = 2;
pub(crate) const GOAL: u8 = 4;
pub(crate) const PLAYER: u8 = 8;
const FOREIGN: u8 = 16;

/// Each tile's symbol and what stands on it.
const SYMBOLS: [(u8, u8); 7] = [
    (b' ', 0),
    (b'#', WALL),
    (b'$', BOX),
    (b'.', GOAL),
    (b'*', BOX | GOAL),
    (b'@', PLAYER),
    (b'+', PLAYER | GOAL),
];

const TILE_OF_BYTE: [u8; 256] = {
    let mut tiles = [FOREIGN; 256];
    let mut index = 0;
    while index < SYMBOLS.len() {
        tiles[SYMBOLS[index].0 as usize] = SYMBOLS[index].1;
        index += 1;
    }
    tiles
};

pub(crate) fn is_symbol(byte: u8) -> bool {
    TILE_OF_BYTE[byte as usize] != FOREIGN
}

/// Why a text is no level. Rows and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BoardError {
    #[error("row {row} has the character {found:?}; use only # $ . * @ + and space")]
    Foreign { row: usize, found: char },
    #[error("the board is {height}x{width}; the most is {MAX_SIDE}x{MAX_SIDE}")]
    TooLarge { height: usize, width: usize },
    #[error("the board has {0} players; it needs exactly one (@ or +)")]
    Players(usize),
    #[error("the board has {boxes} boxes and {goals} goals; it needs as many of each")]
    Unbalanced { boxes: usize, goals: usize },
    #[error("the player can walk off the board at row {row}, column {column}; close it with #")]
    Open { row: usize, column: usize },
}

impl BoardError {
    /// The row at fault, where there is one.
    pub fn row(&self) -> Option<usize> {
        match *self {
            Self::Foreign { row, .. } | Self::Open { row, .. } => Some(row),
            _ => None,
        }
    }
}

/// A level: one player, whom walls keep off the border, and as many boxes as goals.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    pub(crate) height: usize,
    pub(crate) width: usize,
    /// In reading order. Short rows are padded with floor.
    pub(crate) tiles: Vec<u8>,
}

impl Board {
    /// Read a board. Blank lines around it and spaces after a row do not count.
    pub fn parse(text: &str) -> Result<Self, BoardError> {
        let mut rows = Vec::with_capacity(16);
        let lines = text.trim_ascii_end().split('\n').map(str::trim_ascii_end);
        rows.extend(lines.skip_while(|row| row.is_empty()));
        let board = Self::unchecked(&rows)?;
        board.check()?;
        Ok(board)
    }

    /// The tiles of these rows, which need not make a level.
    pub(crate) fn unchecked(rows: &[&str]) -> Result<Self, BoardError> {
        let height = rows.len();
        let width = rows.iter().map(|row| row.len()).max().unwrap_or(0);
        if height.max(width) > MAX_SIDE {
            return Err(BoardError::TooLarge { height, width });
        }
        let mut tiles = vec![0; height * width];
        for (index, row) in rows.iter().enumerate() {
            for (tile, byte) in tiles[index * width..].iter_mut().zip(row.bytes()) {
                *tile = TILE_OF_BYTE[byte as usize];
            }
        }
        let board = Self {
            height,
            width,
            tiles,
        };
        if board.count(FOREIGN) > 0 {
            check_symbols(rows)?;
        }
        Ok(board)
    }

    pub(crate) fn check(&self) -> Result<(), BoardError> {
        let (players, boxes, goals) = (self.count(PLAYER), self.count(BOX), self.count(GOAL));
        if players != 1 {
            return Err(BoardError::Players(players));
        }
        if boxes != goals {
            return Err(BoardError::Unbalanced { boxes, goals });
        }
        match self.gap_in_border().and_then(|_| self.way_out()) {
            Some((row, column)) => Err(BoardError::Open {
                row: row + 1,
                column: column + 1,
            }),
            None => Ok(()),
        }
    }

    pub(crate) fn count(&self, piece: u8) -> usize {
        self.tiles
            .iter()
            .map(|tile| u16::from(tile & piece != 0))
            .sum::<u16>()
            .into()
    }

    /// The row and column of a border tile that is no wall.
    pub(crate) fn gap_in_border(&self) -> Option<(usize, usize)> {
        let is_gap =
            |&(row, column): &(usize, usize)| self.tiles[row * self.width + column] != WALL;
        let across = |row| (0..self.width).map(|column| (row, column)).find(is_gap);
        let down = |column| (0..self.height).map(|row| (row, column)).find(is_gap);
        across(0)
            .or_else(|| down(0))
            .or_else(|| down(self.width - 1))
            .or_else(|| across(self.height - 1))
    }

    /// The row and column of a border tile that the player could reach without the boxes.
    fn way_out(&self) -> Option<(usize, usize)> {
        let mut closed: Vec<bool> = self.tiles.iter().map(|&tile| tile == WALL).collect();
        let mut open = Vec::from_iter(self.tiles.iter().position(|tile| tile & PLAYER != 0));
        while let Some(at) = open.pop() {
            if std::mem::replace(&mut closed[at], true) {
                continue;
            }
            let (row, column) = (at / self.width, at % self.width);
            if row == 0 || column == 0 || row == self.height - 1 || column == self.width - 1 {
                return Some((row, column));
            }
            open.extend([at - 1, at + 1, at - self.width, at + self.width]);
        }
        None
    }
}

pub(crate) fn check_symbols(rows: &[&str]) -> Result<(), BoardError> {
    for (row, text) in (1..).zip(rows) {
        if let Some(found) = text
            .chars()
            .find(|&c| !u8::try_from(c).is_ok_and(is_symbol))
        {
            return Err(BoardError::Foreign { row, found });
        }
    }
    Ok(())
}

impl fmt::Display for Board {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut symbols = [' '; FOREIGN as usize];
        for (symbol, tile) in SYMBOLS {
            symbols[tile as usize] = symbol.into();
        }
        let mut text = String::with_capacity(self.tiles.len() + self.height);
        for row in self.tiles.chunks(self.width) {
            text.extend(row.iter().map(|&tile| symbols[tile as usize]));
            text.push('\n');
        }
        formatter.write_str(text.trim_end_matches('\n'))
    }
}
