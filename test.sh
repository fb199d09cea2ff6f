#!/usr/bin/env bash
# Runs the tests of every module. Arguments go to go test, as in ./test.sh -race.
# .ci/run has the slower checks.
set -euo pipefail
cd "$(dirname "$0")"

for module in . stress/cmd/soak bench; do
	go -C "$module" test "$@" ./...
done
