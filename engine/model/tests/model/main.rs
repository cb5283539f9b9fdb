//! The model's tests.
mod addresses;
mod contract;
mod conversion;
mod numbers;
mod sorted;
