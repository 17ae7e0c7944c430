package main

// The loops as a program in a module of its own.

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/codegen/emit"
	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/memory"
	"github.com/scandetect/scandetect/internal/gotext"
)

//go:embed testdata/timer.go
var timer []byte

// frame is the emit.Frame of a loop, whose ports are named by their Go and whose arrays are the timer's.
type frame struct {
	scope  *gotext.Scope
	tables *gotext.Writer
}

func (f frame) Scalar(w *gotext.Writer, _ string) *gotext.Scalar {
	return &gotext.Scalar{Writer: w, Scope: f.scope}
}
func (frame) Offset(_ memory.Address, counter string) gotext.Operand { return gotext.Atom(counter) }
func (frame) Cell(at memory.Address, counter string) string {
	return "arrays." + at.Array.Name + "[" + counter + "]"
}
func (frame) Port(port lir.Port, _ bool) string { return port.Variable }

func (f frame) Table(literal string) string {
	name := f.scope.Name("table")
	f.tables.Line("var ", name, " = ", literal)
	return name
}

func source(loops map[string]loop) ([]byte, error) {
	var w, list gotext.Writer
	f := frame{gotext.NewScope("lo", "hi", "i", "arrays", "seeds", "sinks", "scan", "vec"), &gotext.Writer{}}
	for _, name := range slices.Sorted(maps.Keys(loops)) {
		l, function := loops[name], strings.ReplaceAll(name, ".", "_")
		if err := l.kernel.Check(); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		w.Func(function+" is timed.", function+"(lo, hi int)", func() {
			emit.Print(&w, l.kernel, emit.Context{Frame: f, Scope: f.scope, Counter: "i"})
		})
		list.Line(fmt.Sprintf("{%q, %s, %d, %d},", name, function, l.points, l.count))
	}
	w.Append(f.tables)
	w.Line("const arrayLength = ", gotext.Int(arrayLength))
	w.Block("var loops = []loop", func() { w.Append(&list) })
	imports := [][]string{{"math", "simd/archsimd"}, {"loops/internal/scan", "loops/internal/vec"}}
	return gotext.File(codegen.Header, "main", imports, w.String())
}

const executable = "loops.exe" // a name that every system runs

func build(folder string, loops map[string]loop) error {
	text, err := source(loops)
	if err != nil {
		return err
	}
	files, err := codegen.Library(nil)
	if err != nil {
		return err
	}
	contents := map[string][]byte{"go.mod": []byte("module loops\n\ngo 1.26\n"), "loops.go": text, "timer.go": timer}
	for _, file := range files {
		contents[file.Path] = file.Text
	}
	for name, text := range contents {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, text, 0o666); err != nil {
			return err
		}
	}
	command := exec.Command("go", "build", "-buildvcs=false", "-o", executable)
	command.Dir, command.Env = folder, append(os.Environ(), "GOEXPERIMENT=simd", "GOWORK=off")
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("building the loops: %w\n%s", err, output)
	}
	return nil
}

// run returns the nanoseconds of each thing that a loop counts.
func run(folder string, rounds int) (times map[string]float64, _ error) {
	command := exec.Command("./"+executable, "-rounds", gotext.Int(rounds))
	command.Dir, command.Stderr = folder, os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("running the loops: %w", err)
	}
	err = json.Unmarshal(output, &times)
	return times, err
}
