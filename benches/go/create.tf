resource "bench_widget" "w" {
  name        = "first"
  region      = "north"
  description = "A widget"
  size        = 3
  ratio       = 0.5
  tags        = { team = "core", tier = "gold" }
  zones       = ["a", "b"]
}
