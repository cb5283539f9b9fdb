terraform=${TERRAFORM:-terraform}
steps=$(cd "$(dirname "$0")/steps" && pwd) && work=$(mktemp -d) && cd "$work" && mkdir provider || exit 2
printf 'provider_installation {\n  dev_overrides {\n    "%s" = "%s"\n  }\n}\n' "$source" "$work/provider" > cli.tfrc
export TF_CLI_CONFIG_FILE="$work/cli.tfrc" TF_INPUT=0 TF_CLI_ARGS=-no-color CHECKPOINT_DISABLE=1
export AWS_EC2_METADATA_DISABLED=true
limit= hung= child=

use() { ln -sf "$1" "provider/terraform-provider-$name"; }
in_turn() { export TF_CLI_ARGS_apply=-parallelism=1 TF_CLI_ARGS_plan=-parallelism=1 TF_CLI_ARGS_destroy=-parallelism=1; }
step() { cp "$steps/$1" main.tf; }
run() {
  echo "\$ terraform $*"
  if [ -n "$limit" ]; then run_within_limit "$@"; else "$terraform" "$@" > last.log 2>&1; fi
  status=$?
  cat last.log
}
ends_within() { for _ in $(seq "$1"); do sleep 1; kill -0 "$pid" 2> /dev/null || return 0; done; false; }
run_within_limit() {
  "$terraform" "$@" > last.log 2>&1 &
  pid=$!
  ends_within "$limit" || { hung=1; kill "$pid"; ends_within 10 || kill "$pid"; }
  wait "$pid"
}
failed() { [ "$status" != 0 ] && grep -q '^Error: ' last.log; }
in_state() { "$terraform" state list 2> /dev/null | grep -qxF "$1"; }
by_hand() { printf '%s, then press Enter. ' "$1"; read -r _; }
text() { echo "base64encode(nonsensitive($1))" | "$terraform" console | tail -n 1 | tr -d '"' | base64 -d; }
value() { text "jsonencode($1)"; }
backdate() {
  sed "s/\"schema_version\": $(($1 + 1)),/\"schema_version\": $1,/" terraform.tfstate > backdated.tfstate
  cp terraform.tfstate kept.tfstate && mv backdated.tfstate terraform.tfstate
}
import_by_identity() {
  "$terraform" show -json | jq --arg at "$1" '.values.root_module.resources[] | select(.address == $at).identity' > identity.json
  cp terraform.tfstate kept.tfstate && run state rm "$1"
  printf '\nimport {\n  to       = %s\n  identity = jsondecode(file("identity.json"))\n}\n' "$1" >> main.tf
}
verdict() {
  sign=$1
  shift
  if "$@"; then echo "Reproduced: $sign."; else echo "Not reproduced: expected that $sign."; exit 1; fi
}
clean_up() {
  for state in terraform.tfstate kept.tfstate; do
    [ -f "$state" ] && "$terraform" destroy -auto-approve -state="$state" > destroy.log 2>&1 && destroyed=1
  done
  if [ -z "$destroyed" ] && [ -n "$child" ] && "$terraform" state rm "$child" > destroy.log 2>&1; then
    "$terraform" destroy -auto-approve > destroy.log 2>&1 && destroyed=1
  fi
  if [ -n "$destroyed" ] || [ ! -f terraform.tfstate ]; then rm -rf "$work"; else echo "Could not destroy: see $work"; fi
}
trap clean_up EXIT
