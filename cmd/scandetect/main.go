// Scandetect finds the scans and reductions in a system of equations, and compiles it to vector, threaded Go.
//
// Run scandetect --help for its commands, which docs/commands.md describes.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/scandetect/scandetect/internal/cache"
)

// The exit statuses.
const (
	exitFault = 1 // in the program or its data
	exitUsage = 2
)

const description = `Finds the scans and reductions in a system of equations (a .sys file), and compiles it to vector,
threaded Go. With files and no command, it reports on each recurrence:

  scandetect smooth.sys
  scandetect run smooth.sys k=0.1 'x=[1, 2, 3]'
  scandetect bench smooth.sys
  scandetect gen smooth.sys -o filters

Threads follow GOMAXPROCS. GODEBUG=cpu.avx512f=off selects AVX2, and adding cpu.avx2=off selects portable code.
` + cache.Variable + ` names the folder for cached builds.

The exit status is 0 when done, 1 for a fault in the program or its data, and 2 for a wrong command line.`

type commands struct {
	Report   reportCommand   `cmd:"" default:"withargs" help:"Say what each recurrence is, or why it stays sequential."`
	Check    checkCommand    `cmd:"" help:"Parse and check systems."`
	Fmt      fmtCommand      `cmd:"" help:"Print systems in canonical form, keeping their comments."`
	Detect   detectCommand   `cmd:"" help:"Print a system rewritten with Scan."`
	Schedule scheduleCommand `cmd:"" help:"Print the time base of each branch, and the loop structure."`
	Graph    graphCommand    `cmd:"" help:"Print the dependence graph as DOT."`
	Gen      genCommand      `cmd:"" help:"Write systems as functions of a Go package."`
	Run      runCommand      `cmd:"" help:"Run a system on data."`
	Verify   verifyCommand   `cmd:"" help:"Compare every back end with plain evaluation, on random and awkward data."`
	Bench    benchCommand    `cmd:"" help:"Time the generated code beside the plain Go loop."`
}

func main() {
	parser := kong.Must(new(commands), kong.Name("scandetect"), kong.Description(description), flagHelp(),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 120}))
	ctx, err := parser.Parse(os.Args[1:])
	if err != nil {
		help := "scandetect"
		if wrong, ok := errors.AsType[*kong.ParseError](err); ok && wrong.Context != nil {
			if command := wrong.Context.Selected(); command != nil && slices.Contains(os.Args[1:], command.Name) {
				help += " " + command.Name
			}
		}
		fmt.Fprintf(os.Stderr, "scandetect: %v\nRun `%s --help` for usage.\n", err, help)
		os.Exit(exitUsage)
	}
	if err := nameLimit("", ctx.Run()); err != nil {
		fmt.Fprintln(os.Stderr, strings.TrimRight(err.Error(), "\n"))
		os.Exit(exitFault)
	}
}
