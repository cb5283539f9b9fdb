//! An example provider that uses every feature of protocol 6.11.
