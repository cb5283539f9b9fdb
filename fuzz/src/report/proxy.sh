# planproof stands between the provider and its API. It takes one request a line, and answers each with one.
ask() { printf '%s\n' "$*" >&3 && IFS= read -r answer <&4 || exit 2; printf '%s\n' "$answer"; }
start_proxy() {
  mkfifo to-proxy from-proxy
  "$PLANPROOF" proxy "$@" < to-proxy > from-proxy &
  exec 3> to-proxy 4< from-proxy
}
allow() { ask allow "$1" > /dev/null; eval "$(ask environment)"; }
route() { while IFS= read -r line || [ -n "$line" ]; do ask route "$line"; done; }
step() { route < "$steps/$1" > main.tf; }
watch() {
  ask arm "$1" > /dev/null
  shift
  run "$@"
  changes=$(ask disarm)
}
