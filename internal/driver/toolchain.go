package driver

import (
	"bytes"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/scandetect/scandetect/internal/atomicfile"
)

const oldestGo = "1.26.0"

// simdReleases are the releases whose simd/archsimd the generated code knows.
var simdReleases = []string{"go1.26", "go1.27"}

// Flavour is a way of building generated code.
type Flavour string

// The flavours.
const (
	Portable Flavour = "portable" // as a plain `go build` does
	SIMD     Flavour = "simd"     // with GOEXPERIMENT=simd, where the toolchain and the processor's family have it
)

// ErrNoToolchain reports that generated code cannot be built on this machine.
var ErrNoToolchain = errors.New("building generated code needs the go command, which is not on PATH: " +
	"install Go " + oldestGo + " or later from https://go.dev/dl, or use `run --engine eval`, which needs no toolchain")

// Go runs the go command in a module's folder, for this machine and whatever the user's own Go settings are.
func Go(dir string, flavour Flavour, args ...string) error {
	release, err := goCommand(dir, "", "env", "GOVERSION")
	if err != nil {
		return err
	}
	experiment := ""
	if release, _, _ = strings.Cut(release, " "); slices.Contains(simdReleases, version.Lang(release)) {
		experiment = "nosimd"
		if flavour == SIMD && runtime.GOARCH == "amd64" {
			experiment = "simd"
		}
	}
	_, err = goCommand(dir, experiment, args...)
	return err
}

func goCommand(dir, experiment string, args ...string) (string, error) {
	ctx, stop := atomicfile.HoldSignals()
	defer stop()
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir = dir
	// An empty setting would let one made by `go env -w` through. GOAMD64=v1 leaves the back end to GODEBUG.
	command.Env = append(command.Environ(), "GOFLAGS=-mod=mod", "GOWORK=off", "GO111MODULE=on", "CGO_ENABLED=0",
		"GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH, "GOAMD64=v1", "GOEXPERIMENT="+experiment,
		"GOMAXPROCS=", "GODEBUG=")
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
		return "", fmt.Errorf("go %s failed on the generated code (%w); `run --engine eval` does not need it:\n%s",
			args[0], err, bytes.TrimSpace(complaint.Bytes()))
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
