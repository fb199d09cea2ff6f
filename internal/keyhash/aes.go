//go:build !purego

package keyhash

import "golang.org/x/sys/cpu"

// hasAES reports whether hash/maphash runs on AES instructions.
var hasAES = cpu.X86.HasAES || cpu.ARM64.HasAES
