//! Words and sentences, through `tokenize` and `count`.
