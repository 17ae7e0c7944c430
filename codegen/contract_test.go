package codegen_test

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/codegen"
)

// writeContract makes a module of the systems in testdata/contract and of the tests there, which call them as a user
// would.
func writeContract(t *testing.T) (dir string) {
	dir = t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/contract")))
	writeFile(t, dir, "go.mod", []byte("module contract\n\ngo 1.26.0\n"))
	for _, program := range contractPrograms(t) {
		generated, err := program.Generate(codegen.Options{Package: "contract", ImportPath: "contract"})
		check(t, err)
		for _, file := range append(generated.Files, generated.Runtime...) {
			writeFile(t, dir, file.Path, file.Text)
		}
	}
	return dir
}

func TestContract(t *testing.T) {
	dir := writeContract(t)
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
