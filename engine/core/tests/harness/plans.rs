use crate::toy::Toy;

const BEFORE: &str = r#"
resource "toy_thing" "changed" {
  name   = "kept"
  zone   = "east"
  labels = ["a", "b", "c", "d"]
  rule { port = 1 }
  rule { port = 2 }
}
resource "toy_thing" "gone" { depends_on = [toy_thing.changed] }
resource "toy_thing" "moved" {
  zone       = "east"
  depends_on = [toy_thing.gone]
}
output "size" { value = 1 }
"#;

const AFTER: &str = r#"
resource "toy_thing" "changed" {
  name   = "kept"
  zone   = "east"
  labels = ["a", "x", "y", "c", "d"]
  rule { port = 1 }
  rule { port = 3 }
}
resource "toy_thing" "moved" { zone = "west" }
resource "toy_thing" "new" { pin = "1234" }
output "size" { value = 2 }
"#;

const TEXT: &str = r#"Terraform will perform the following actions:

  # toy_thing.changed will be updated in-place
  ~ resource "toy_thing" "changed" {
        id     = "thing-1"
      ~ labels = [
            "a",
          - "b",
          + "x",
          + "y",
            "c",
            # (1 unchanged element hidden)
        ]
        name   = "kept"
        # (1 unchanged attribute hidden)

      - rule {
          - port = 2 -> null
        }

      + rule {
          + port = 3
        }
        # (1 unchanged block hidden)
    }

  # toy_thing.gone will be destroyed
  # (because toy_thing.gone is not in configuration)
  - resource "toy_thing" "gone" {
      - id = "thing-2" -> null
    }

  # toy_thing.moved must be replaced
-/+ resource "toy_thing" "moved" {
      ~ id   = "thing-3" -> (known after apply)
      ~ zone = "east" -> "west" # forces replacement
    }

  # toy_thing.new will be created
  + resource "toy_thing" "new" {
      + id  = (known after apply)
      + pin = (sensitive value)
    }

Plan: 2 to add, 1 to change, 2 to destroy.

Changes to Outputs:
  ~ size = 1 -> 2
"#;

#[test]
fn a_plan_reads_like_terraforms() {
    let mut tf = Toy::new().harness();
    tf.apply(BEFORE);
    assert_eq!(tf.plan(AFTER).to_string(), TEXT);
    assert_eq!(tf.plan(BEFORE).to_string(), "No changes. Your infrastructure matches the configuration.\n");
}
