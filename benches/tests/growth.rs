//! Holds growth linear by counting allocations, which no other load on the machine can change.

use std::alloc::System;

use planproof_benches::{SHAPES, Shape};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const SMALL: usize = 50;
const FACTOR: usize = 8;

/// How often, and how many bytes.
fn allocations(shape: &Shape, size: usize) -> [usize; 2] {
    let region = Region::new(ALLOCATOR);
    shape.run(size);
    let change = region.change();
    [change.allocations + change.reallocations, change.bytes_allocated]
}

/// One test, because the counts are the whole process's.
#[test]
fn allocations_grow_no_faster_than_the_configuration() {
    for shape in &SHAPES {
        shape.run(2);
        let (small, large) = (allocations(shape, SMALL), allocations(shape, SMALL * FACTOR));
        for (unit, (small, large)) in ["allocations", "bytes"].iter().zip(small.into_iter().zip(large)) {
            let growth = large as f64 / small as f64;
            let name = shape.name;
            assert!(growth > 2.0, "{name}: {small} and {large} {unit}, so the size is not what is measured");
            assert!(growth < FACTOR as f64 * 1.3, "{name}: {FACTOR} times the size takes {growth:.1} times the {unit}");
        }
    }
}
