package mapbench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/bench/internal/rig"
)

const (
	library = "github.com/concurrent/concurrent"
	module  = library + "/bench"
)

// A workshop compiles packages that exist only in an overlay of this module.
// They can import its internal packages, and their paths are the same from run
// to run, so Go's cache serves them.
type workshop struct {
	moduleDir, scratch string
	flags              []string
	overlay            map[string]string // from the path that Go sees to the real one
}

// withWorkshop builds against the library in checkout, or beside this module if that is empty.
func withWorkshop(checkout string, f func(*workshop) error) error {
	scratch, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	w := &workshop{scratch: scratch, overlay: map[string]string{}}
	dir, err := w.run("list", "-m", "-f", "{{.Dir}}", module)
	if err != nil {
		return fmt.Errorf("the contenders are built from source, so run this in the bench directory: %w", err)
	}
	w.moduleDir = strings.TrimSpace(dir.output)
	if checkout != "" {
		if err := w.useLibrary(checkout); err != nil {
			return err
		}
	}
	return f(w)
}

func (w *workshop) useLibrary(checkout string) error {
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(w.moduleDir, name))
		if err == nil {
			err = os.WriteFile(filepath.Join(w.scratch, name), text, 0o644)
		}
		if err != nil {
			return err
		}
	}
	modFile := filepath.Join(w.scratch, "go.mod")
	w.flags = []string{"-mod=mod", "-modfile", modFile}
	_, err := w.run("mod", "edit", "-replace", library+"="+checkout, modFile)
	return err
}

// link puts a real file at a path in the module.
func (w *workshop) link(name, file string) { w.overlay[filepath.Join(w.moduleDir, name)] = file }

// write puts text at a path in the module.
func (w *workshop) write(name, text string) error {
	file := filepath.Join(w.scratch, strings.ReplaceAll(name, "/", "_"))
	w.link(name, file)
	return os.WriteFile(file, []byte(text), 0o644)
}

// compile runs a go command that takes build flags.
func (w *workshop) compile(command string, args ...string) (outcome, error) {
	overlay, err := json.Marshal(map[string]any{"Replace": w.overlay})
	if err != nil {
		return outcome{}, err
	}
	file := filepath.Join(w.scratch, "overlay.json")
	if err := os.WriteFile(file, overlay, 0o644); err != nil {
		return outcome{}, err
	}
	return w.run(slices.Concat([]string{command, "-overlay", file}, w.flags, args)...)
}

type outcome struct {
	output string
	*os.ProcessState
}

func (w *workshop) run(args ...string) (outcome, error) {
	var stderr bytes.Buffer
	command := exec.Command("go", args...)
	command.Dir, command.Stderr = w.moduleDir, &stderr
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("go %s: %w\n%s", args[0], err, &stderr)
	}
	return outcome{string(output), command.ProcessState}, err
}

// checkoutOf returns the library that the contender is built against, for withWorkshop.
func checkoutOf(contender string, o measure.Options) string {
	if contender == against {
		return o.Against
	}
	return ""
}

// buildProgram makes a contender's program, with a copy of package subject for each shape.
func buildProgram(binary, contender string, tags, shapes []string, o measure.Options) error {
	return withWorkshop(checkoutOf(contender, o), func(w *workshop) error {
		sources, err := filepath.Glob(filepath.Join(w.moduleDir, "internal", "subject", "*.go"))
		if err != nil {
			return err
		}
		main := "programs/" + contender
		var imports, subjects strings.Builder
		for i, shape := range shapes {
			dir := main + "/" + shape
			for _, source := range sources {
				w.link(dir+"/"+filepath.Base(source), source)
			}
			if err := w.write(dir+"/shape.go", shapeSource(rig.ShapeNamed(shape), contender, o.Interface)); err != nil {
				return err
			}
			fmt.Fprintf(&imports, "import shape%d %q\n", i, module+"/"+dir)
			fmt.Fprintf(&subjects, "%q: shape%d.Subject, ", shape, i)
		}
		source := fmt.Sprintf("package main\nimport %q\n%sfunc main() { rig.Main(map[string]any{%s}) }\n", module+"/internal/rig", &imports, &subjects)
		if err := w.write(main+"/main.go", source); err != nil {
			return err
		}
		list := "bench"
		for _, tag := range tags {
			list += ",bench_" + tag
		}
		_, err = w.compile("build", "-tags", list, "-o", binary, module+"/"+main)
		return err
	})
}

// shapeSource is the shape.go of a copy of package subject.
func shapeSource(shape rig.Shape, contender string, throughInterface bool) string {
	var imports []string
	for _, t := range []reflect.Type{shape.Key, shape.Value} {
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if t.PkgPath() != "" {
			imports = append(imports, fmt.Sprintf("import %s %q\n", path.Base(t.PkgPath()), t.PkgPath()))
		}
	}
	handle := "table"
	if throughInterface {
		handle = "anyTable"
	}
	return fmt.Sprintf("package subject\n%stype (K = %v; V = %v; handle = %s)\nconst contender = %q\n",
		strings.Join(slices.Compact(imports), ""), shape.Key, shape.Value, handle, contender)
}
