//! Input and results, wherever they are stored. Only this module opens their paths.

pub mod input;
pub mod output;
