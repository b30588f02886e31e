# What the checks share: servers that stop on exit, requests to $url, and assertions.
cuvee=$(cd "$(dirname "$0")/.." && pwd)/bin/cuvee
work=$(mktemp -d)
pids=()

stop_servers() {
  for ((i = ${#pids[@]} - 1; i >= 0; i--)); do
    kill "${pids[i]}" || true
    wait "${pids[i]}" || true
  done
  pids=()
}
trap 'stop_servers; rm -rf "$work"' EXIT

fail() {
  echo "FAILED: $1" >&2
  tail -n 30 "$work"/*.log >&2
  exit 1
}

expect() { # what, expected, actual
  [[ $3 == "$2" ]] || fail "$1: expected $2, got $3"
}

await() { # expected, command...
  for _ in {1..600}; do
    [[ $("${@:2}") == "$1" ]] && return
    sleep 0.1
  done
  expect "${*:2}" "$1" "$("${@:2}")"
}

serve() { # arguments of cuvee; sets $address
  local log
  log=$(mktemp "$work/$1-XXXX.log")
  "$cuvee" "$@" >"$log" 2>&1 &
  pids+=($!)
  await 1 grep -c 'is ready at' "$log"
  address=$(sed -n 's/.* is ready at //p' "$log")
}

get() { curl -sS --fail-with-body "$url$1" | jq -c "$2"; }
sql() { jq -n --arg sql "$1" '{$sql}' | curl -sS --fail-with-body -d @- "$url/sql" | jq -c "$2"; }
