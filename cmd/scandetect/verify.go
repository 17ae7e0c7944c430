package main

import (
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/scandetect/scandetect"
	"github.com/scandetect/scandetect/internal/verify"
)

type verifyCommand struct {
	oneFile
	compileFlags
	Seed uint64 `default:"1" help:"The seed of the random data."`
}

func (c verifyCommand) Run() error {
	sys, err := scandetect.Load(c.File)
	if err != nil {
		return err
	}
	status := showStatus("building")
	summary, err := verify.Run(sys, c.options(), c.Seed, func(done float64) {
		status.show(fmt.Sprintf("comparing: %.0f%%", 100*done))
	})
	status.clear()
	if err != nil {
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
	return table.Flush()
}
