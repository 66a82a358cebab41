//! Sokoban boards, push-optimal search and a level generator.
