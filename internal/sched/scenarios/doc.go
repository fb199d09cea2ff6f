// Package scenarios runs package chm under the deterministic scheduler. It
// holds only tests, which need the chm_sched build tag.
package scenarios
