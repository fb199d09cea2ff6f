#!/usr/bin/env bash
# Runs the tests of both modules. Arguments go to go test, as in ./test.sh -race.
# .ci/run has the slower checks.
set -euo pipefail
cd "$(dirname "$0")"

go test "$@" ./...
go -C bench test "$@" ./...
