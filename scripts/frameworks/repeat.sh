#!/usr/bin/env bash
# repeat.sh RUNS APP...: repeats the apps' suites side by side with CI=true, idle and then with a busy loop on every core.
set -uo pipefail
runs=$1 skhost=$PWD/bin/skhost apps=${SKHOST_FRAMEWORKS:-/opt/skhost-ci/frameworks} status=0
shift
export CI=true PATH=$apps/python/bin:$PATH
scratch=$(mktemp -d) loops=()
trap 'kill "${loops[@]}" 2>/dev/null; rm -rf "$scratch"' EXIT
cp -R scripts/frameworks/. "$scratch"
ln -s "$apps/node_modules" "$scratch"
go -C "$scratch/bubbletea" build || exit

for load in ${LOADS:-idle loaded}; do
  if [ "$load" = loaded ]; then
    for _ in $(seq "$(getconf _NPROCESSORS_ONLN)"); do
      while :; do :; done &
      loops+=($!)
    done
  fi
  suites=()
  for app; do
    (cd "$scratch/$app" && exec "$skhost" test --repeat "$runs" >report 2>&1) &
    suites+=($!)
  done
  for suite in "${suites[@]}"; do wait "$suite" || status=1; done
  for app; do
    echo "== $app, $load"
    cat "$scratch/$app/report"
  done
done
exit $status
