package main

import (
	"cmp"
	"errors"
	"os"

	"golang.org/x/term"

	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/run"
	"github.com/scandetect/scandetect/internal/tune"
)

type runCommand struct {
	oneFile
	dataFlags
	tunedFlags
	Output string `short:"o" placeholder:"FILE" help:"${output}"`
	Chunk  *int64 `placeholder:"N" help:"${chunk}"`
	Engine string `enum:"go,eval" default:"go" help:"go builds generated code; eval needs no Go toolchain."`
	ranksFlags
}

func (c runCommand) Validate() error {
	if err := c.ranksFlags.check(c.Engine == "eval" || c.Chunk != nil); err != nil {
		return err
	}
	if c.Chunk != nil && *c.Chunk < 1 {
		return errors.New("--chunk takes a number of rows, at least 1")
	} else if c.Output == "" {
		return nil
	}
	return data.CheckOutputPath(c.Output)
}

func (c runCommand) Run() error {
	const doing = "building and running"
	status := showStatus(doing)
	progress := status.streaming()
	if c.Output == data.Standard && term.IsTerminal(int(os.Stdout.Fd())) {
		status.clear() // the rows themselves show progress
		status.silent = true
	}
	outputs, err := run.Job{
		Path: c.File, Func: c.Func, Options: c.options(), Evaluate: c.Engine == "eval",
		Files: c.Input, Assignments: c.Values, Output: c.Output,
		Ranks: c.ranks(func(notes []string) {
			status.clear()
			defer status.show(doing)
			printNotes(notes)
		}),
		Chunk: *cmp.Or(c.Chunk, new(int64)), Progress: progress,
		Tune: func(source *load.Source) (compiler.Options, error) {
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
