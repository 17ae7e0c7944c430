// Package launch builds a distributed function into a program, and calls it on several ranks through mpirun.
package launch

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/distribute"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/ranks"
)

// ErrNoMPI reports that this machine cannot build or start ranks.
var ErrNoMPI = errors.New("running on ranks needs Open MPI, a C compiler and pkg-config: on Debian or Ubuntu, " +
	"`apt-get install openmpi-bin libopenmpi-dev gcc pkg-config`")

// Available says why ranks cannot be built and started here. That is ErrNoMPI if something that it names is missing.
func Available() error {
	if os.Getenv(driver.NEONVariable) != "" {
		return fmt.Errorf("ranks link this machine's MPI, so they cannot run in an emulator: unset %s", driver.NEONVariable)
	}
	if _, err := exec.LookPath("mpirun"); err != nil {
		return fmt.Errorf("mpirun is not on PATH; %w", ErrNoMPI)
	}
	if exec.Command("pkg-config", "--exists", "ompi-c").Run() != nil {
		return fmt.Errorf("pkg-config does not find ompi-c; %w", ErrNoMPI)
	}
	for _, compiler := range []string{"gcc", "clang"} {
		if _, err := exec.LookPath(compiler); err == nil {
			return nil
		}
	}
	return fmt.Errorf("neither gcc nor clang is on PATH; %w", ErrNoMPI)
}

// describeLibrary tells one installation of Open MPI from another. Under another's mpirun, ranks do not find each other.
func describeLibrary() (string, error) {
	var description []byte
	for _, flag := range []string{"--modversion", "--libs"} {
		said, err := exec.Command("pkg-config", flag, "ompi-c").Output()
		if err != nil {
			return "", fmt.Errorf("pkg-config %s ompi-c: %w", flag, err)
		}
		description = append(description, said...)
	}
	return string(description), nil
}

//go:embed rank/rank.go
var rankSource []byte

const mainTemplate = `package main

import (
	"log"

	"%[1]s/mpi"
	"%[1]s/rank"
%[2]s)

var plans = []*mpi.Plan{%[3]s}

func main() {
	ranks, err := mpi.Join()
	if err != nil {
		log.Fatal(err)
	}
	rank.Main(rank.Program{
		Rank: ranks.Rank(), Agree: ranks.Agree,
		Array: func(call rank.Call, k int) rank.Array {
			plan := plans[call.Function]
			a, part := plan.Arrays[k], plan.Part(ranks, call.Params, k)
			return rank.Array{Size: a.Size, Whole: a.Box(call.Params), Part: part, Shared: a.Layout == mpi.Whole}
		},
		Run: func(call rank.Call, parts [][]byte) error {
			ranks.Strip = call.Strip
			return plans[call.Function].Run(ranks, call.Params, parts...)
		},
		Traffic: func() rank.Traffic { return rank.Traffic(ranks.Traffic()) },
	})
	ranks.Close()
}
`

// Module is the source of a program for ranks, in which each function is a package.
type Module struct {
	Tuning codegen.Tuning // for the functions that are added while it is set

	files map[string][]byte
	count int
}

// Add generates the function for a plan of a program.
func (m *Module) Add(program *compiler.Program, plan *distribute.Plan) (driver.Function, error) {
	generated, err := program.GenerateMPI(plan, codegen.Options{
		Package: "kernel", ImportPath: driver.ModulePath, BackEnds: driver.BackEnds(), Tuning: m.Tuning,
	})
	if err != nil {
		return 0, err
	}
	for _, file := range generated.Runtime {
		if strings.Contains(file.Path, "/") {
			m.files[file.Path] = file.Text
		}
	}
	folder := fmt.Sprint("f", m.count, "/")
	for _, file := range generated.Files {
		m.files[folder+file.Path] = file.Text
	}
	m.files[folder+"plan.go"] = []byte("package kernel\n\nvar Plan = &" + ranks.PlanName(generated.Function) + "\n")
	m.count++
	return driver.Function(m.count - 1), nil
}

// Cached returns the path of the program that a key names, and calls fill only if that is not in the cache. The key
// must tell it apart from all others, as for [driver.Cached].
func Cached(key []string, fill func(*Module) error) (string, error) {
	if err := Available(); err != nil {
		return "", err
	}
	library, err := describeLibrary()
	if err != nil {
		return "", err
	}
	return driver.CachedFiles(append(slices.Clip(key), library), driver.MPI, func() (map[string][]byte, error) {
		m := Module{files: map[string][]byte{
			"rank/rank.go": rankSource,
			// Go's own cache does not look at what pkg-config says, but it does at this.
			"mpi/library.go": fmt.Appendf(nil, "package mpi // for %q\n", library),
		}}
		if err := fill(&m); err != nil {
			return nil, err
		} else if m.count == 0 {
			return nil, errors.New("there is no function to run on ranks")
		}
		var imports, plans strings.Builder
		for k := range m.count {
			fmt.Fprintf(&imports, "\tf%d \"%s/f%[1]d\"\n", k, driver.ModulePath)
			fmt.Fprintf(&plans, "f%d.Plan, ", k)
		}
		m.files["main.go"] = fmt.Appendf(nil, mainTemplate, driver.ModulePath, &imports, &plans)
		return m.files, nil
	})
}
