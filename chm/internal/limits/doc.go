// Package limits holds the thresholds of the map that test builds shrink.
package limits
