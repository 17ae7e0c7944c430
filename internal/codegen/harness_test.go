package codegen_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/lang"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func compile(t *testing.T, name string, source []byte, options compiler.Options) *compiler.Program {
	t.Helper()
	sys, err := lang.Parse(name, source)
	check(t, err)
	program, err := compiler.Compile(sys, options)
	check(t, err)
	return program
}

// programsIn compiles the systems in a folder of testdata.
func programsIn(t *testing.T, folder string) []*compiler.Program {
	t.Helper()
	paths, err := filepath.Glob("testdata/" + folder + "/*.sys")
	check(t, err)
	var programs []*compiler.Program
	for _, path := range paths {
		source, err := os.ReadFile(path)
		check(t, err)
		programs = append(programs, compile(t, path, source, compiler.Options{}))
	}
	return programs
}

func writeFile(t *testing.T, dir, path string, text []byte) {
	t.Helper()
	path = filepath.Join(dir, filepath.FromSlash(path))
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, text, 0o666))
}

// environment is that of a user who builds with the vector back ends, and with some further settings.
func environment(settings ...string) []string {
	return append(append(os.Environ(), "GOFLAGS=", "GOWORK=off", "GOAMD64=v1", "GOEXPERIMENT=simd"), settings...)
}

// testOnEachBackEnd builds the tests of a generated package, and runs them on each back end that this machine has.
func testOnEachBackEnd(t *testing.T, dir, cgo string, flags ...string) {
	t.Helper()
	run := func(setting, name string, args ...string) {
		command := exec.CommandContext(t.Context(), name, args...)
		command.Dir, command.Env = dir, environment(setting)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s %v: %v\n%.6000s", setting, command, err, output)
		}
	}
	binary := filepath.Join(t.TempDir(), "tests.exe")
	// With -trimpath, Go's cache serves the packages whatever their folder.
	run("CGO_ENABLED="+cgo, "go", append([]string{"test", "-c", "-trimpath", "-vet=off", "-o", binary}, flags...)...)
	for _, processor := range []string{"", "cpu.avx512f=off", "cpu.avx512f=off,cpu.avx2=off"} {
		run("GODEBUG="+processor, binary, "-test.timeout=5m")
	}
}
