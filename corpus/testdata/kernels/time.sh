#!/usr/bin/env bash
# Writes a drop-in for each function here in a scratch module, tests them, and times each beside its original.
# Further arguments go to go test, such as -count 5 for benchstat.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

go build -C "$here/../../.." -o "$scratch/scandetect" ./cmd/scandetect
cd "$scratch"
cp "$here"/*.go .
go mod init kernels
export GOEXPERIMENT=simd
for file in *.go; do
  for function in $(sed -n 's/^func \([A-Za-z]*\).*/\1/p' "$file"); do
    ./scandetect gen "$file" --func "$function" --regroup
  done
done
go test -bench . -benchtime 50ms "$@"
