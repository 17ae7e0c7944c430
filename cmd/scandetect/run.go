package main

import (
	"os"

	"github.com/scandetect/scandetect"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/run"
	"github.com/scandetect/scandetect/internal/tune"
)

type runCommand struct {
	oneFile
	dataFlags
	tunedFlags
	Output string `short:"o" placeholder:"FILE" help:"Write a .npz, .npy, .json or .csv file instead of printing JSON."`
	Engine string `enum:"go,eval" default:"go" help:"go builds generated code; eval needs no Go toolchain."`
	ranksFlags
}

func (c runCommand) Validate() error {
	if err := c.ranksFlags.check(c.Engine == "eval"); err != nil {
		return err
	}
	if c.Output == "" {
		return nil
	}
	return data.CheckOutputPath(c.Output)
}

func (c runCommand) Run() error {
	const doing = "building and running"
	status := showStatus(doing)
	outputs, err := run.Job{
		Path: c.File, Func: c.Func, Options: c.options(), Evaluate: c.Engine == "eval",
		Files: c.Input, Assignments: c.Values, Output: c.Output,
		Ranks: c.ranks(func(notes []string) {
			status.clear()
			defer status.show(doing)
			printNotes(notes)
		}),
		Tune: func(source *scandetect.Source) (scandetect.Options, error) {
			status.clear()
			defer status.show(doing)
			return c.tuned(source, tune.ThisMachine)
		},
	}.Run()
	status.clear()
	if err != nil || c.Output != "" {
		return err
	}
	return data.WriteJSON(os.Stdout, outputs)
}
