#!/usr/bin/env bash
# Checks that skhost works from any directory, both after go install and out of the archive from just dist.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
name=skhost-$(go env GOOS)-$(go env GOARCH)

GOBIN=$scratch/installed go install ./cmd/skhost
tar -C "$scratch" -xzf "dist/$name.tar.gz"
mkdir "$scratch/elsewhere"
cd "$scratch/elsewhere"
for skhost in "$scratch/installed/skhost" "$scratch/$name/skhost"; do
  "$skhost" "$scratch/$name/scripts/examples/hello.lua"
  "$skhost" -e 'require "sk.test" require "sk.ghostty" require "sk.vscode"
    assert(require("sk.shell").start():run "echo ok" == "ok\n")'
done
