//! The model's tests.
mod contract;
mod conversion;
mod numbers;
