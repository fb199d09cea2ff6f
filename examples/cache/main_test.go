package main

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

func TestOutput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		run(&out)
		assert.Equal(t, `the first caller leaves: ["context deadline exceeded" "3"], queries: 1
a hit: ["3"], queries: 0
a shared failure: ["no such item" "no such item" "no such item"], queries: 1
the loader's timeout: ["query: context deadline exceeded"], queries: 1
invalidated during a query: ["2" "4"], queries: 2
`, out.String())
	})
}
