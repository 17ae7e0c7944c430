package codegen_test

import (
	"flag"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/codegen"
)

// writeModule makes a module of the systems in a folder of testdata and of the tests there, which call them as a user
// would.
func writeModule(t *testing.T, name string) (dir string) {
	dir = t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/"+name)))
	writeFile(t, dir, "go.mod", []byte("module "+name+"\n\ngo 1.26.0\n"))
	for _, program := range programsIn(t, name) {
		// With these thresholds, small arrays reach threads and the loops for data in memory.
		tuning := codegen.Tuning{MinShared: codegen.LeastShared, CachedBytes: 1 << 20}
		generated, err := program.Generate(codegen.Options{Package: name, ImportPath: name, Tuning: tuning})
		check(t, err)
		for _, file := range append(generated.Files, generated.Runtime...) {
			writeFile(t, dir, file.Path, file.Text)
		}
	}
	return dir
}

var huge = flag.Bool("huge", false, "try arrays of over 2^32 elements, which needs Linux and 5 GB of memory")

func TestHugeArrays(t *testing.T) {
	if !*huge {
		t.Skip("this needs -huge")
	}
	testOnEachBackEnd(t, writeModule(t, "huge"), "0")
}

// TestContract has one system for each way of using threads and memory.
func TestContract(t *testing.T) {
	dir := writeModule(t, "contract")
	t.Run("calls", func(t *testing.T) { testOnEachBackEnd(t, dir, "0") })
	t.Run("race", func(t *testing.T) {
		cgo, err := exec.Command("go", "env", "CGO_ENABLED").Output()
		check(t, err)
		if strings.TrimSpace(string(cgo)) != "1" || runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
			t.Skip("this machine has no race detector")
		}
		testOnEachBackEnd(t, dir, "1", "-race")
	})
	for _, platform := range []struct{ os, arch, experiment string }{
		{"linux", "amd64", "nosimd"}, {"linux", "386", "nosimd"}, {"darwin", "arm64", "simd"},
		{"windows", "amd64", "simd"}, {"js", "wasm", "nosimd"},
	} {
		t.Run(platform.os+"_"+platform.arch, func(t *testing.T) {
			load(t, dir, "GOOS="+platform.os, "GOARCH="+platform.arch,
				"GOEXPERIMENT="+platform.experiment, "CGO_ENABLED=0")
		})
	}
}
