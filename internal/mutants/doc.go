// Package mutants checks the checks. Each mutant removes one rule that the map
// or its lock relies on, and names a test that must then fail. The edits reach
// the compiler as an overlay, so the product has no switches for them.
//
//	go test ./internal/mutants -v -mutate
package mutants
