//! The model's tests.
mod conversion;
mod numbers;
