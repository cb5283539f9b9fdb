resource "bench_widget" "w" {
  name        = "second"
  region      = "north"
  description = "A widget"
  size        = 4
  ratio       = 0.5
  tags        = { team = "core", tier = "gold" }
  zones       = ["a", "b", "c"]
}
