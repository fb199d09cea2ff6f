//go:build !chm_sched

package chm_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var machineCode = flag.Bool("machinecode", false, "build programs for three processors, and read their machine code")

// An instruction is a line of go tool objdump.
type instruction struct{ file, op, operands string }

var (
	// decoration is a symbol's folders, its type arguments and its ABI.
	decoration      = regexp.MustCompile(`^[^\[]*/|\[.*\]|(\.abi0)?\(SB\).*`)
	instructionLine = regexp.MustCompile(`(?m)^\s+(\S+):\d+\s+0x\w+\s+\w+\s+(\S+) *(.*?)\s*$`)
)

// A function is one instantiation, such as typed.Load for one type of key.
type function struct {
	name, symbol string
	code         []instruction
}

// disassemble builds a program of testdata, and returns its functions and the map's.
func disassemble(t *testing.T, program, arch string) (all []function) {
	if !*machineCode {
		t.Skip("needs -machinecode")
	}
	binary := filepath.Join(t.TempDir(), program)
	build := exec.CommandContext(t.Context(), "go", "build", "-o", binary, "./testdata/"+program)
	build.Env = append(os.Environ(), "GOOS=linux", "GOARCH="+arch)
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)
	out, err = exec.CommandContext(t.Context(), "go", "tool", "objdump", "-s", `^main\.|/concurrent/chm/`, binary).Output()
	require.NoError(t, err)
	for _, text := range strings.Split(string(out), "TEXT ")[1:] {
		symbol, _, _ := strings.Cut(text, "(SB)")
		f := function{name: decoration.ReplaceAllString(symbol, ""), symbol: symbol}
		for _, line := range instructionLine.FindAllStringSubmatch(text, -1) {
			if line[2] != "NOOP" {
				f.code = append(f.code, instruction{line[1], line[2], line[3]})
			}
		}
		all = append(all, f)
	}
	return all
}

func named(t *testing.T, all []function, name string) []function {
	found := slices.DeleteFunc(slices.Clone(all), func(f function) bool { return f.name != name })
	require.NotEmpty(t, found, "the program has no function %s", name)
	return found
}

const functionValue = "a function value"

// callees leaves out the runtime's checks and barriers, and on 386 its copying loops.
func (f function) callees() (names []string) {
	bookkeeping := regexp.MustCompile(`^runtime\.(morestack|gcWriteBarrier|wb|panic|duff)|^0x`)
	for _, in := range f.code {
		switch {
		case in.op != "CALL" || bookkeeping.MatchString(in.operands):
		case strings.HasSuffix(in.operands, "(SB)"):
			names = append(names, decoration.ReplaceAllString(in.operands, ""))
		default:
			names = append(names, functionValue)
		}
	}
	return names
}

// Generic code is compiled in the user's package, where a helper that inlines for
// an importer of chm may be a call. So these programs do not import chm.
func TestHotPathsMakeOnlyTheIntendedCalls(t *testing.T) {
	// The function values are the hash and the equality of uncommon keys.
	probe := []string{"keyhash.Short", "keyhash.EqualShort", functionValue}
	intended := map[string][]string{
		"main.use":     {"typed.Load", "typed.Store", "typed.Delete", "cache.(*Cache).Load"},
		"main.sum":     {"engine.(*Scanner).StartAnywhere", "engine.(*Scanner).Next"},
		"typed.Load":   append([]string{"typed.search"}, probe...),
		"typed.Locate": probe,
		"typed.Store":  {"typed.Locate", "bin.Place.ReplaceAndUnlock", "engine.(*Map).TryInsert", "engine.(*Map).Store", "engine.(*Map).Resize"},
		"typed.Delete": {"typed.Locate", "engine.(*Map).TryRemove", "engine.(*Map).Delete"},
	}
	for arch, alsoAllowed := range map[string][]string{
		"amd64": nil,
		"arm64": nil,
		// Atomics are calls here, which takes the helpers that use them over the budget for inlining.
		"386": {"atomic.LoadPointer", "atomic.LoadUint64", "binlock.TryLockAt", "bin.SecondLook", "engine.Slab", "engine.IsAbsent"},
	} {
		for _, program := range []string{"throughxsync", "throughwrapper"} {
			t.Run(arch+"/"+program, func(t *testing.T) {
				all := disassemble(t, program, arch)
				for name, allowed := range intended {
					for _, f := range named(t, all, name) {
						assert.Subset(t, slices.Concat(allowed, alsoAllowed), f.callees(), f.symbol)
					}
				}
			})
		}
	}
}

// accesses spells out what an arm64 function does to memory that it may share, in
// the order of its code:
//
//	r  a racy read of a slot         w  a racy write
//	f  seam.Reload's store-release   s  any other store-release
//	l  a load-acquire                a  an atomic addition
//	c  a call
func (f function) accesses() string {
	var letters strings.Builder
	for _, in := range f.code {
		racy := in.file == "racy.go" && strings.Contains(in.operands, "(R") && !strings.Contains(in.operands, "(RSP)")
		switch {
		case strings.HasPrefix(in.op, "STLR") && in.file == "fence.go":
			letters.WriteByte('f')
		case strings.HasPrefix(in.op, "STLR"):
			letters.WriteByte('s')
		case strings.HasPrefix(in.op, "LDAR"):
			letters.WriteByte('l')
		case in.op == "STLXR": // of the loop for older processors; objdump cannot read the one instruction beside it
			letters.WriteByte('a')
		case in.op == "CALL" && !strings.HasPrefix(in.operands, "runtime."):
			letters.WriteByte('c')
		case racy && regexp.MustCompile(`^[^,]*\(R`).MatchString(in.operands) && !strings.HasPrefix(in.op, "ST"):
			letters.WriteByte('r')
		case racy && !strings.HasPrefix(in.operands, "$"):
			letters.WriteByte('w')
		}
	}
	return letters.String()
}

// Go has no fence, so seam makes one of a store-release and a load-acquire whose
// results nobody uses. A compiler might drop either, and qemu would not notice.
func TestFencesAreInTheMachineCodeForArm64(t *testing.T) {
	all := disassemble(t, "throughxsync", "arm64")
	for _, c := range []struct{ function, instance, order, what string }{
		{"typed.Load", "", `rfl`, "a hit takes its second look after the copy"},
		{"typed.Load", "", `^[^r]*(r+fl[^r]*)+$`, "no copy escapes a second look"},
		{"typed.Load", "", `(fl.*){3}`, "so do both kinds of miss"},
		{"typed.Locate", "string", `rfl`, "a key is compared after a second look"},
		{"typed.Delete", "", `fl`, "a miss takes a second look"},
		{"bin.(*Cursor).Find", "", `fll`, "the full second look loads the tags, then the version"},
		{"bin.(*Batch).copyTag", "", `fll`, "so does a copy by tag"},
		{"bin.(*Batch).CopyChains", "", `fl`, "a copy of a chain takes a second look"},
		{"bin.(*Layout).add", "", `sl$`, "the tag is published after the slot is filled"},
		{"bin.(*Layout).withdraw", "", `slc$`, "the tag is withdrawn before the slot is cleared"},
		{"bin.(*Layout).replaceValue", "", `^lsl[rw]*w$`, "the value is stored after a publish"},
		{"bin.(*Layout).replaceViaSpare", "", `sl`, "the tags are swapped by a publish"},
		{"bin.(*Cursor).visit", "", `^al`, "a load follows the advance between callbacks"},
		{"bin.(*Cursor).Split", "", `al.*al`, "and both advances of a compaction"},
	} {
		checked := 0
		for _, f := range named(t, all, c.function) {
			if strings.Contains(f.symbol, c.instance) {
				assert.Regexp(t, c.order, f.accesses(), "%s: %s", f.symbol, c.what)
				checked++
			}
		}
		assert.Positive(t, checked, c.function)
	}
}
