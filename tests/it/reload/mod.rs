//! Swapping a running agent's tree.

mod random_edits;
