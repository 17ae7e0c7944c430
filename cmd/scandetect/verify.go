package main

import (
	"errors"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/internal/tune"
	"github.com/scandetect/scandetect/internal/verify"
	"github.com/scandetect/scandetect/lang/ir"
)

type verifyCommand struct {
	someFiles
	funcFlag
	tunedFlags
	Original bool   `help:"Only compare the equations of Go functions with the functions: all those of files or packages."`
	Seed     uint64 `default:"1" help:"The seed of the random data."`
	Save     string `placeholder:"FILE" help:"Where to write the inputs that show a difference, for run --input."`
}

func (c verifyCommand) Validate() error {
	if len(c.Files) > 1 && !c.Original {
		return errors.New("verify takes one file, unless it is given --original")
	}
	return nil
}

func (c verifyCommand) Run() error {
	if c.Original {
		return c.compareAllOriginals()
	}
	if c.Save != "" {
		if err := data.CheckOutputPath(c.Save); err != nil {
			return err
		}
	}
	source, err := open(c.Files[0], c.Func)
	if err != nil {
		return err
	}
	if source.File != nil && source.File.Go != nil {
		if err := c.compareOriginals(source.File.Go, []*golang.Function{source.Function.Go}); err != nil {
			return err
		}
	}
	options, err := c.tuned(source, tune.ThisMachine)
	if err != nil {
		return err
	}
	return c.compareBackEnds(source.System, options)
}

func (c verifyCommand) compareBackEnds(sys *ir.System, options compiler.Options) error {
	status := showStatus("building")
	summary, err := verify.Run(sys, options, c.Seed, func(done float64) {
		status.show(fmt.Sprintf("comparing: %.0f%%", 100*done))
	})
	status.clear()
	if failure, ok := errors.AsType[*verify.Failure](err); ok {
		return fmt.Errorf("%w\n%s", err, c.keepInputs(failure))
	} else if err != nil {
		return err
	}
	fmt.Printf("%s agrees with plain evaluation on %d sets of data at %d sizes, on 1, 2 and 5 threads.\n",
		sys.Name, summary.Trials, summary.Sizes)
	if summary.Faults > 0 {
		fmt.Printf("%d of the sets end in a run-time error, so their values were not compared.\n", summary.Faults)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "\nback end\tcalls\tblocks replayed: ordinary data\tawkward data\t\n")
	for k, ordinary := range summary.Ordinary {
		awkward := summary.Awkward[k]
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t\n",
			ordinary.BackEnd, ordinary.Calls+awkward.Calls, ordinary.Replayed, awkward.Replayed)
	}
	if err := table.Flush(); err != nil || len(summary.Accuracy) == 0 {
		return err
	}
	fmt.Printf("\nThe largest error with %s, against 100-bit arithmetic, as a share of the largest value:\n\n",
		data.FormatParams(sys, summary.Largest))
	fmt.Fprint(table, "output\tplain loop\t")
	for _, tally := range summary.Ordinary {
		fmt.Fprint(table, tally.BackEnd, "\t")
	}
	for _, accuracy := range summary.Accuracy {
		fmt.Fprintf(table, "\n%s\t%.1e\t", accuracy.Output, accuracy.Plain)
		for _, share := range accuracy.Generated {
			fmt.Fprintf(table, "%.1e\t", share)
		}
	}
	fmt.Fprintln(table)
	return table.Flush()
}

// keepInputs says what the inputs of a failure are, or saves them if it was asked to.
func (c verifyCommand) keepInputs(failure *verify.Failure) string {
	if c.Save != "" {
		if err := data.Write(c.Save, failure.Inputs()); err != nil {
			return err.Error()
		}
		return "The inputs are in " + c.Save + "."
	}
	if text, short := failure.Spelling(); short {
		return "The inputs are " + text
	}
	return "Add --save FILE.npz to keep the inputs."
}
