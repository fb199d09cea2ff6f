#!/usr/bin/env bash
# Runs the tests of every module. Arguments go to go test, as in ./test.sh -race.
# .ci/run has the slower checks.
set -euo pipefail
cd "$(dirname "$0")"

go test "$@" $(go list ./... | grep -v '/stress$')
# Its search for races takes several times as long on cores that it must share.
go test "$@" ./stress
go -C stress/cmd/soak test "$@" ./...
go -C bench test "$@" ./...
