package driver

import (
	"bytes"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/scandetect/scandetect/internal/atomicfile"
	"github.com/scandetect/scandetect/internal/release"
)

const oldestGo = "1.26.0"

// Flavour is a way of building generated code.
type Flavour string

// The flavours.
const (
	Portable Flavour = "portable" // as a plain `go build` does
	SIMD     Flavour = "simd"     // with GOEXPERIMENT=simd, where the toolchain and the processor's family have it
	MPI      Flavour = "mpi"      // as SIMD, and with cgo and the tag mpi
)

// ErrNoToolchain reports that generated code cannot be built on this machine.
var ErrNoToolchain = errors.New("building generated code needs the go command, which is not on PATH: " +
	"install Go " + oldestGo + " or later from https://go.dev/dl, or use `run --engine eval`, which needs no toolchain")

// Go runs the go command in a module's folder, for this machine and whatever the user's own Go settings are.
func Go(dir string, flavour Flavour, args ...string) error {
	toolchain, err := toolchainIn(dir, goSettings())
	if err != nil {
		return err
	}
	experiment := ""
	if toolchain.IsTested() {
		experiment = "nosimd"
		if flavour != Portable && len(BackEnds()) > 0 {
			experiment = "simd"
		}
	}
	settings := []string{"GOEXPERIMENT=" + experiment}
	if flavour == MPI {
		settings = append(settings, "CGO_ENABLED=1", "GOFLAGS=-mod=mod -tags=mpi")
	}
	_, err = goCommand(dir, "go", settings, args...)
	return err
}

// goSettings overrules the user's own. An empty setting would let one made by `go env -w` through.
func goSettings() []string {
	return append(thisMachine(), "GOFLAGS=-mod=mod", "GOWORK=off", "GO111MODULE=on", "CGO_ENABLED=0",
		"GOEXPERIMENT=", "GOARCH="+architecture())
}

func goCommand(dir, program string, further []string, args ...string) (string, error) {
	failed := "go " + args[0] + " failed on the generated code, which `run --engine eval` does not need"
	return execute(dir, append(goSettings(), further...), program, args, failed)
}

// Toolchain is an installed Go, building for the architecture of the drivers.
type Toolchain struct {
	release.Build
	Version, root string
}

// IsFinal reports whether it is no candidate or development build, whose API may still change under the same build tag.
func (t Toolchain) IsFinal() bool { return version.Compare(t.Version, t.Release+".0") >= 0 }

// UsersToolchain returns the one that builds the user's code in a folder, where go.mod or go.work may choose it.
func UsersToolchain(dir string) (Toolchain, error) { return toolchainIn(dir, nil) }

func toolchainIn(dir string, settings []string) (Toolchain, error) {
	output, err := execute(dir, settings, "go", []string{"env", "GOVERSION", "GOROOT"}, "go env failed")
	name, root, _ := strings.Cut(output, "\n")
	name, _, _ = strings.Cut(strings.TrimSpace(name), " ")
	return Toolchain{release.Build{Release: version.Lang(name), Arch: architecture()}, name, root}, err
}

// Compile builds a module's driver in a folder, with vectors and with no experiment that those do not need.
func (t Toolchain) Compile(m *Module, dir string) (binary string, _ error) {
	if err := m.Write(dir); err != nil {
		return "", err
	}
	settings := []string{"GOTOOLCHAIN=local", "GOROOT=" + t.root, "GOEXPERIMENT=nosimd"}
	if t.NeedsExperiment() {
		settings = append(settings, "GOEXPERIMENT=simd")
	}
	binary = filepath.Join(dir, "driver.exe")
	_, err := goCommand(dir, filepath.Join(t.root, "bin", "go"), settings, buildArguments(binary, true)...)
	return binary, err
}

// thisMachine returns the settings that build for it. GOAMD64=v1 leaves the back end to GODEBUG, and fuses nothing.
func thisMachine() []string {
	return []string{"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH, "GOAMD64=v1", "GOMAXPROCS=", "GODEBUG="}
}

// UsersGo runs the go command on the user's own code: for this machine, and otherwise with their settings.
func UsersGo(dir string, args ...string) error {
	_, err := execute(dir, thisMachine(), "go", args, "go "+args[0]+" failed in "+dir)
	return err
}

// Run runs a program that has been built from the user's code, under the emulator if this program is under it too.
func Run(dir, binary string, args ...string) error {
	if emulator := os.Getenv(NEONVariable); emulator != "" && runtime.GOARCH == architecture() {
		binary, args = emulator, append([]string{binary}, args...)
	}
	_, err := execute(dir, nil, binary, args, "the original code stopped")
	return err
}

// execute returns what a program prints, or an error that starts with some words.
func execute(dir string, settings []string, program string, args []string, failed string) (string, error) {
	ctx, stop := atomicfile.HoldSignals()
	defer stop()
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = dir
	command.Env = append(command.Environ(), settings...)
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = time.Second
	var complaint bytes.Buffer
	command.Stderr = &complaint
	output, err := command.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", ErrNoToolchain
	case ctx.Err() != nil:
		return "", atomicfile.ErrInterrupted
	case err != nil:
		return "", fmt.Errorf("%s (%w):\n%.4000s", failed, err, bytes.TrimSpace(append(complaint.Bytes(), output...)))
	}
	return strings.TrimSpace(string(output)), nil
}

// UserEnablesSIMD reports whether the user's own builds have GOEXPERIMENT=simd, from the environment or `go env -w`.
func UserEnablesSIMD() bool {
	experiments := os.Getenv("GOEXPERIMENT")
	if experiments == "" {
		output, _ := exec.Command("go", "env", "GOEXPERIMENT").Output() // with no go command, it is not set
		experiments = strings.TrimSpace(string(output))
	}
	return slices.Contains(strings.Split(experiments, ","), "simd")
}
