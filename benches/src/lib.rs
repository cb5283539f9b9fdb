//! The work that the benchmarks time, and that the growth test counts allocations in.

mod provider;
mod shapes;

use planproof::Harness;
pub use provider::{api_calls, factory};
pub use shapes::{SHAPES, Shape};

/// Create, empty plan, update, empty plan, verified import and destroy, from the text and no provider.
pub fn lifecycle() {
    let mut tf = Harness::new().provider("bench", factory());
    tf.apply(include_str!("../go/create.tf"));
    tf.apply(include_str!("../go/update.tf"));
    tf.verify_import("bench_widget.w");
    tf.destroy();
}
