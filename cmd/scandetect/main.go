// Scandetect finds the scans and reductions in loop code or in a system of equations, and compiles them to vector,
// threaded Go.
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
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/survey"
)

// The exit statuses.
const (
	exitFault = 1 // in the program or its data
	exitUsage = 2
)

const description = `Finds the scans and reductions in loop code (.go, .c, .f, .f90) or in a system of equations (.sys),
and compiles them to vector, threaded Go. With files or Go packages and no command, it reports on each recurrence:

  scandetect example
  scandetect ./...
  scandetect gen ema.go --func Ema --regroup
  scandetect smooth.sys
  scandetect run smooth.sys k=0.1 'x=[1, 2, 3]'
  scandetect bench smooth.sys
  scandetect gen smooth.sys -o filters

Threads follow GOMAXPROCS. GODEBUG=cpu.avx512f=off selects AVX2, and adding cpu.avx2=off selects portable code.
` + cache.Variable + ` names the folder for cached builds.

The exit status is 0 when done, 1 for a fault in the program or its data, and 2 for a wrong command line.`

type commands struct {
	Report   reportCommand   `cmd:"" default:"withargs" help:"Say what each recurrence is, or why it stays sequential."`
	Check    checkCommand    `cmd:"" help:"Parse and check systems, or see that loop code can be modelled."`
	Fmt      fmtCommand      `cmd:"" help:"Print systems in canonical form, keeping their comments."`
	Detect   detectCommand   `cmd:"" help:"Print a system rewritten with Scan."`
	Schedule scheduleCommand `cmd:"" help:"Print the time base of each branch, and the loop structure."`
	Graph    graphCommand    `cmd:"" help:"Print the dependence graph as DOT."`
	Explain  explainCommand  `cmd:"" help:"Write one web page that shows every stage of the compiler."`
	Gen      genCommand      `cmd:"" help:"Write a faster drop-in for a Go function, or systems as a Go package."`
	Run      runCommand      `cmd:"" help:"Run a system or loop code on data."`
	Verify   verifyCommand   `cmd:"" help:"Compare every back end with plain evaluation, on random and awkward data."`
	Bench    benchCommand    `cmd:"" help:"Time the generated code beside the plain Go loop."`
	Tune     tuneCommand     `cmd:"" help:"Measure this machine, or find the fastest way to run one system on it."`

	Example    exampleCommand    `cmd:"" aliases:"examples" help:"List the examples, or print one."`
	Completion completionCommand `cmd:"" help:"Print the lines that set up completion in your shell."`
	Version    kong.VersionFlag  `help:"Print the version."`
}

func newParser() *kong.Kong {
	return kong.Must(new(commands), kong.Name("scandetect"), kong.Description(description), flagHelp(),
		kong.Vars{"version": version()}, kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 120}))
}

func main() {
	if survey.IsVetting(os.Args[1:]) {
		if err := survey.Vet(os.Args[1:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(exitFault)
		}
		return
	}
	parser := newParser()
	if isCompleting() {
		parser.FatalIfErrorf(printCompletions(parser))
		return
	}
	args := os.Args[1:]
	if len(args) > 0 && args[0] == "help" {
		args = slices.Concat(args[1:], []string{"--help"})
	}
	ctx, err := parser.Parse(flagsLast(parser.Model, args))
	if err != nil {
		if len(args) == 0 {
			err = errors.New("give a command, files or Go packages; `scandetect example` lists some files to try")
		}
		help := "scandetect"
		if wrong, ok := errors.AsType[*kong.ParseError](err); ok && wrong.Context != nil {
			if command := wrong.Context.Selected(); command != nil && slices.Contains(args, command.Name) {
				help += " " + command.Name
			}
		}
		fmt.Fprintf(os.Stderr, "scandetect: %v\nRun `%s --help` for usage.\n", err, help)
		os.Exit(exitUsage)
	}
	if err := nameLimit("", ctx.Run()); err != nil {
		fmt.Fprintln(os.Stderr, strings.TrimRight(err.Error(), "\n"))
		if _, wrongName := errors.AsType[*load.ChoiceError](err); wrongName {
			os.Exit(exitUsage)
		}
		os.Exit(exitFault)
	}
}
