//go:build purego

package keyhash

var hasAES = false
