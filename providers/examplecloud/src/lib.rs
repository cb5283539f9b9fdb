//! An example provider whose API upper-cases a word.
