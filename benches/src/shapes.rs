//! Configurations that grow, each in a way that can make an engine quadratic.

use planproof::{Harness, Step};

use crate::factory;

/// A family of configurations. Each has a variable `revision`, whose change updates every instance.
pub struct Shape {
    pub name: &'static str,
    /// The blocks for about this many instances.
    blocks: fn(usize) -> String,
}

pub const SHAPES: [Shape; 10] = [
    Shape { name: "wide count", blocks: |size| counted("a", size, "var.revision", "") },
    Shape {
        name: "paired count",
        blocks: |size| {
            counted("a", size / 2, "var.revision", "")
                + &counted("b", size / 2, "terraform_data.a[count.index].output", "")
        },
    },
    Shape {
        name: "for_each over a resource",
        blocks: |size| {
            let keys = format!("toset([for n in {} : tostring(n)])", numbers(size / 2));
            data("a", &format!("for_each = {keys}\ninput = var.revision"))
                + &data("b", "for_each = terraform_data.a\ninput = each.value.output")
        },
    },
    Shape {
        name: "chain",
        blocks: |size| {
            let link = |n: usize| data(&format!("r{n}"), &format!("input = terraform_data.r{}.output", n - 1));
            data("r0", "input = var.revision") + &(1..size).map(link).collect::<String>()
        },
    },
    Shape {
        name: "module instances",
        blocks: |size| {
            format!("module \"m\" {{\nsource = \"./pair\"\ncount = {}\nrevision = var.revision\n}}\n", size / 2)
        },
    },
    Shape {
        name: "splat into an output",
        blocks: |size| {
            counted("a", size, "var.revision", "") + "output \"all\" { value = terraform_data.a[*].output }\n"
        },
    },
    Shape {
        name: "splat in each instance",
        blocks: |size| {
            let picks = "[element(terraform_data.a[*].output, count.index), terraform_data.a.*.id[count.index], \
                         [for a in terraform_data.a : a.input][count.index]]";
            counted("a", size / 2, "var.revision", "") + &counted("b", size / 2, picks, "")
        },
    },
    Shape {
        name: "depends_on",
        blocks: |size| {
            counted("a", size / 2, "var.revision", "")
                + &counted("b", size / 2, "var.revision", "depends_on = [terraform_data.a]")
        },
    },
    Shape { name: "list blocks", blocks: |size| rules("ordered", size) },
    Shape { name: "set blocks", blocks: |size| rules("unordered", size) },
];

const VARIABLE: &str = "variable \"revision\" { type = number }\n";

impl Shape {
    pub fn named(name: &str) -> Option<&'static Self> {
        SHAPES.iter().find(|shape| shape.name == name)
    }

    /// Paths and texts.
    pub fn files(&self, size: usize) -> [(&'static str, String); 2] {
        let pair = data("a", "input = var.revision") + &data("b", "input = terraform_data.a.output");
        let output = "output \"last\" { value = terraform_data.b.output }\n";
        [
            ("main.tf", format!("{VARIABLE}{}", (self.blocks)(size))),
            ("pair/main.tf", format!("{VARIABLE}{pair}{output}")),
        ]
    }

    /// Create, update and destroy, as a test file of two runs does.
    pub fn run(&self, size: usize) {
        let mut tf = Harness::new().provider("bench", factory()).prove_empty_plan(false);
        let files = Step::files(self.files(size));
        tf.apply(files.clone().var("revision", 1));
        tf.apply(files.var("revision", 2));
        tf.destroy();
    }
}

fn data(name: &str, body: &str) -> String {
    format!("resource \"terraform_data\" \"{name}\" {{\n{body}\n}}\n")
}

fn counted(name: &str, count: usize, input: &str, more: &str) -> String {
    data(name, &format!("count = {count}\ninput = {input}\n{more}"))
}

/// An expression for the numbers below `count`, which `range` alone stops giving at 1,024.
fn numbers(count: usize) -> String {
    format!("flatten([for high in range(0, {count}, 1000) : range(high, min(high + 1000, {count}))])")
}

fn rules(block: &str, size: usize) -> String {
    let content = format!("content {{\nport = {block}.value\nnote = \"revision ${{var.revision}}\"\n}}");
    format!(
        "resource \"bench_rules\" \"r\" {{\ndynamic \"{block}\" {{\nfor_each = {}\n{content}\n}}\n}}\n",
        numbers(size)
    )
}
