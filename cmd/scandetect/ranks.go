package main

// The flags of gen and run for MPI.

import (
	"errors"
	"os"
	"strconv"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/distribute"
	"github.com/scandetect/scandetect/internal/launch"
	"github.com/scandetect/scandetect/internal/launch/rank"
	"github.com/scandetect/scandetect/internal/run"
)

type redistributeFlag struct {
	Redistribute bool `group:"MPI" help:"Move whole arrays between sweeps, where they would otherwise form a pipeline."`
}

type mpiFlags struct {
	MPI bool `group:"MPI" name:"mpi" help:"Also write a function that each rank of an MPI job calls on its own block."`
	redistributeFlag
}

// forRanks generates the further code that the flags ask for.
func (f mpiFlags) forRanks(program *compiler.Program, options codegen.Options) (*codegen.Package, error) {
	if !f.MPI {
		return nil, nil
	}
	plan, err := program.Distribute(f.Redistribute)
	if err != nil {
		return nil, err
	}
	printNotes(plan.Waiting())
	return program.GenerateMPI(plan, options)
}

type ranksFlags struct {
	Ranks    *int   `group:"MPI" placeholder:"N" help:"Run on N processes, through Open MPI's mpirun."`
	Hostfile string `group:"MPI" placeholder:"FILE" help:"A host file for mpirun. The hosts must share this folder."`
	Strip    int    `group:"MPI" placeholder:"ROWS" help:"The rows of a pipeline that a rank runs between messages."`
	redistributeFlag
}

// check is given whether other flags have chosen another way to run.
func (f ranksFlags) check(otherWay bool) error {
	switch {
	case f.Ranks == nil && f != ranksFlags{}:
		return errors.New("--hostfile, --strip and --redistribute need --ranks")
	case f.Ranks == nil:
		return nil
	case *f.Ranks < 1:
		return errors.New("--ranks takes a number of processes, at least 1")
	case f.Strip < 0:
		return errors.New("--strip takes a number of rows")
	case otherWay:
		return errors.New("--ranks cannot go with --chunk or --engine eval")
	}
	return nil
}

func (f ranksFlags) ranks(print func(notes []string)) *run.Ranks {
	if f.Ranks == nil {
		return nil
	}
	threads, _ := strconv.Atoi(os.Getenv("GOMAXPROCS"))
	warn := func(note string) { print([]string{note}) }
	return &run.Ranks{
		Ranks:        launch.Ranks{Count: *f.Ranks, HostFile: f.Hostfile, Warn: warn},
		Settings:     rank.Settings{Strip: f.Strip, Threads: max(threads, 0)},
		Redistribute: f.Redistribute,
		Planned:      func(plan *distribute.Plan) { print(plan.Waiting()) },
	}
}
