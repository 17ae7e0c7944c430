package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/gotooltest"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/scandetect/scandetect/internal/cache"
	"github.com/scandetect/scandetect/internal/launch"
	"github.com/scandetect/scandetect/internal/release"
	"github.com/scandetect/scandetect/internal/tune"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"scandetect": main, "untested": untested})
}

// untested runs the command as if the last release that was tested, and the newest that is known, were other ones.
func untested() {
	release.LastTested, release.Newest = os.Getenv("LAST_TESTED"), os.Getenv("NEWEST")
	main()
}

func TestScripts(t *testing.T) { runScripts(t, "testdata") }

// newerGo is the variable that may name the root of a Go release after the one that runs the tests.
const newerGo = "SCANDETECT_NEWER_GOROOT"

// runScripts runs the command as a user does. Each script starts with the systems of testdata/systems, in $WORK.
func runScripts(t *testing.T, folder string) {
	params := testscript.Params{
		Dir:                 folder,
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "parses": parses, "mpirun": mpirun,
		},
		Condition: func(name string) (bool, error) {
			switch name {
			case "mpi":
				return launch.Available() == nil, nil
			case "newer":
				return os.Getenv(newerGo) != "", nil
			}
			return false, fmt.Errorf("there is no condition %q", name)
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv(cache.Variable, filepath.Join(env.WorkDir, "cache"))
			env.Setenv(tune.Variable, filepath.Join(env.WorkDir, "config", "machine.tune"))
			command, err := exec.LookPath("scandetect")
			if err != nil {
				return err
			}
			env.Setenv("SCANDETECT", command)
			env.Setenv(newerGo, os.Getenv(newerGo))
			env.Setenv("PKG_CONFIG_PATH", os.Getenv("PKG_CONFIG_PATH")) // the library must be that of the mpirun on PATH
			return os.CopyFS(env.WorkDir, os.DirFS("testdata/systems"))
		},
	}
	if err := gotooltest.Setup(&params); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, params)
}

// exits runs `exits STATUS PROGRAM ARGS...`, for a status that is not 0.
func exits(script *testscript.TestScript, _ bool, args []string) {
	err := script.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		script.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// mpirun runs `mpirun RANKS PROGRAM ARGS...` on this machine, with the settings that `run --ranks` uses.
func mpirun(script *testscript.TestScript, _ bool, args []string) {
	count, err := strconv.Atoi(args[0])
	script.Check(err)
	command, err := launch.Ranks{Count: count}.Command(context.Background(), args[1], args[2:]...)
	script.Check(err)
	command.Dir, command.Stdout, command.Stderr = script.MkAbs("."), script.Stdout(), script.Stderr()
	command.Env = append(command.Env, "MPIEXEC_TIMEOUT=600")
	script.Check(command.Run())
}
