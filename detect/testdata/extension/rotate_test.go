package extension_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/extension"

	"github.com/scandetect/scandetect"
	"github.com/scandetect/scandetect/codegen"
	"github.com/scandetect/scandetect/detect"
)

// caller compares the generated function with the loop.
const caller = `package main

import (
	"log"
	"math/bits"

	"caller/kernel"
)

func main() {
	const n = 1_000_003
	x, h := make([]uint32, n), make([]uint32, n)
	for i := range x {
		x[i] = uint32(i*i) * 2654435761
	}
	kernel.SetMaxThreads(4)
	if err := kernel.Buzhash(n, x, h); err != nil {
		log.Fatal(err)
	}
	var want uint32
	for i := range x {
		if want = bits.RotateLeft32(want, 5) ^ x[i]; h[i] != want {
			log.Fatalf("h[%d] is %x, want %x", i, h[i], want)
		}
	}
}
`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRotations(t *testing.T) {
	sys, err := scandetect.Load("buzhash.sys")
	check(t, err)
	before, err := scandetect.Detect(sys, scandetect.Options{})
	check(t, err)
	if kind := before.Findings[0].Kind; kind != detect.Sequential {
		t.Fatalf("a %s without the new algebra", kind)
	}

	detect.Register(extension.Rotations)
	program, err := scandetect.Compile(sys, scandetect.Options{})
	check(t, err)
	if f := program.Detection.Findings[0]; f.Kind != detect.Scan || f.Operator != "rotation" {
		t.Fatalf("found a %s of %q", f.Kind, f.Operator)
	}
	generated, err := program.Generate(codegen.Options{Package: "kernel", ImportPath: "caller/kernel"})
	check(t, err)
	ways := strings.Join(generated.Ways, "\n")
	if !regexp.MustCompile(`AVX-512: [^;]* lanes, threaded[^;]*; AVX2: [^;]* lanes, threaded`).MatchString(ways) {
		t.Errorf("not vectorised and threaded:\n%s", ways)
	}

	module := t.TempDir()
	write := func(path string, text []byte) {
		path = filepath.Join(module, filepath.FromSlash(path))
		check(t, os.MkdirAll(filepath.Dir(path), 0o777))
		check(t, os.WriteFile(path, text, 0o666))
	}
	write("go.mod", []byte("module caller\n\ngo 1.26\n"))
	write("main.go", []byte(caller))
	for _, file := range append(generated.Files, generated.Runtime...) {
		write("kernel/"+file.Path, file.Text)
	}
	run := exec.Command("go", "run", ".")
	run.Dir, run.Env = module, append(os.Environ(), "GOEXPERIMENT=simd")
	if output, err := run.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
