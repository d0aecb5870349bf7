#!/usr/bin/env bash
# Does a flood job of the benchmark in a tmux server of its own, and prints the seconds.
set -eu
job=$1 file=$3
size=(-x 120 -y 40)
[ "$job" = large ] && size=(-x 300 -y 100)
tmux=(tmux -u -S "$file.socket" -f /dev/null)
"${tmux[@]}" start-server \; set -g exit-empty off \; set -g history-limit 10000
trap '"${tmux[@]}" kill-server' EXIT
began=$EPOCHREALTIME
"${tmux[@]}" new-session -d "${size[@]}" sh -c 'cat "$0"; tmux wait-for -S done' "$file" \; wait-for done
awk "BEGIN { print $EPOCHREALTIME - $began }"
