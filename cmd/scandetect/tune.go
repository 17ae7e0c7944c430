package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"strings"
	"text/tabwriter"

	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/tune"
)

type tuneCommand struct {
	File string `arg:"" optional:"" help:"A .sys file, or loop code. Without one, it measures the machine."`
	funcFlag
	dataFlags
	compileFlags
	Audit bool `help:"Write nothing; compare the file's tuning with trying everything, at sizes that were not sampled."`
}

func (tuneCommand) Help() string {
	return "It writes FILE.tune, or the machine's file: " + tune.Variable + ", or else scandetect/machine.tune in " +
		"your configuration folder. With no sizes given, it tunes for all. Keep the machine quiet meanwhile."
}

func (c tuneCommand) Validate() error {
	if c.File == "" && (c.Audit || c.Strict || c.Func != "" || len(c.Disable)+len(c.Input) > 0) {
		return errors.New("these flags need a FILE; the machine is measured with none")
	}
	return nil
}

func (c tuneCommand) Run() error {
	debug.SetGCPercent(400) // generating variants makes much garbage
	status := showStatus("")
	defer status.clear()
	if c.File == "" {
		return tuneMachine(status)
	}
	source, err := open(c.File, c.Func)
	if err != nil {
		return err
	}
	given, err := data.Open(source.System, c.Input, c.Values)
	if err != nil {
		return err
	}
	defer given.Close()
	if c.Audit {
		return c.audit(source, given, status)
	}
	report, err := tune.Tune(source, c.options(), given, status.showBar)
	if status.clear(); err != nil {
		return err
	}
	printNotes(report.Notes)
	return printTuning(source, report)
}

func newTable(heading ...string) *tabwriter.Writer {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.Join(heading, "\t"))
	return table
}

func tuneMachine(status *status) error {
	path, err := tune.MachinePath()
	if err != nil {
		return err
	}
	machine, figures, err := tune.Install(path, status.showBar)
	if status.clear(); err != nil {
		return err
	}
	fmt.Printf("%s, %d threads\n\n", machine.Processor, machine.Threads)
	table := newTable("figure", "chosen", "time with each value, against the default")
	for _, figure := range figures {
		var costs []string
		for k, value := range figure.Values {
			costs = append(costs, fmt.Sprintf("%d: %.2f", value, figure.Costs[k]))
		}
		fmt.Fprintf(table, "%s\t%d\t%s\n", figure.Name, figure.Values[figure.Chosen], strings.Join(costs, "  "))
	}
	fmt.Fprintf(table, "\nWrote %s\n", path)
	return table.Flush()
}

func printTuning(source *load.Source, report *tune.Report) error {
	table := newTable("size", "predicted ns", "measured ns", "default ns", "gain", "variant")
	var gains, misses float64
	const mostShown = 24
	for k, row := range report.Rows {
		predicted := "-"
		if len(report.Rows) > 1 {
			predicted = fmt.Sprintf("%.1f", row.Predicted)
		}
		if (len(report.Rows)-1-k)%(1+len(report.Rows)/mostShown) == 0 {
			fmt.Fprintf(table, "%s\t%12s\t%11.1f\t%10.1f\t%.2fx\t%v\n", data.FormatParams(source.System, row.Params),
				predicted, row.Measured, row.Default, row.Default/row.Measured, row.Choice)
		}
		gains, misses = gains+math.Log(row.Default/row.Measured), misses+math.Abs(row.Predicted/row.Measured-1)
	}
	rows := float64(len(report.Rows))
	fmt.Fprintf(table, "\nOf %d choices, the best are %.2fx as fast as the default.\n",
		report.Tried, math.Exp(gains/rows))
	if rows > 1 {
		fmt.Fprintf(table, "That is a geometric mean over %d sizes. Each is predicted from the others with "+
			"a mean error of %.1f%%,\nby polynomials of degree %d through the nearest %d.\n",
			len(report.Rows), 100*misses/rows, report.Degree, report.Neighbours)
	}
	fmt.Fprintln(table)
	for _, rule := range report.Rules {
		fmt.Fprintf(table, "%s\t%v\n", cmp.Or(rule.When, "otherwise"), rule.Choice)
	}
	fmt.Fprintf(table, "\nWrote %s\n", tune.PathFor(source))
	return table.Flush()
}

func (c tuneCommand) audit(source *load.Source, given *data.Inputs, status *status) error {
	audit, err := tune.RunAudit(source, c.options(), given, status.showBar)
	if status.clear(); err != nil {
		return err
	}
	printNotes(audit.Notes)
	table := newTable("size", "default ns", "tuned ns", "best ns", "behind", "best variant")
	var tuned, untuned, worst float64
	near := 0
	for _, row := range audit.Rows {
		behind := row.Tuned / row.Best
		fmt.Fprintf(table, "%s\t%10.1f\t%8.1f\t%7.1f\t%+5.1f%%\t%v\n", data.FormatParams(source.System, row.Params),
			row.Default, row.Tuned, row.Best, 100*(behind-1), row.Winner)
		tuned, untuned, worst = tuned+math.Log(behind), untuned+math.Log(row.Default/row.Best), max(worst, behind)
		if behind <= 1.05 {
			near++
		}
	}
	mean := func(logs float64) float64 { return 100 * math.Expm1(logs/float64(len(audit.Rows))) }
	fmt.Fprintf(table, "\nAgainst the best of %d variants, the tuned code takes %+.1f%% on average.\n"+
		"It takes %+.1f%% at worst, and is within 5%% at %d of %d sizes. The default takes %+.1f%% on average.\n",
		audit.Tried, mean(tuned), 100*(worst-1), near, len(audit.Rows), mean(untuned))
	return table.Flush()
}
