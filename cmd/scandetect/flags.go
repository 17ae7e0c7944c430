package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/scandetect/scandetect/internal/atomicfile"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/tune"
	"github.com/scandetect/scandetect/lang/poly"
)

// flagHelp returns the texts that are too long for a tag, or are computed.
func flagHelp() kong.Vars {
	var passes []string
	for _, pass := range compiler.Passes() {
		passes = append(passes, fmt.Sprintf("%s: %s.", pass.Name, pass.Doc))
	}
	return kong.Vars{
		"passes": "Turn passes off, for experiments.\n\n" + strings.Join(passes, "\n\n"),
		"values": "Parameters and inputs, each a number, a JSON array, @FILE (.npy, .csv) or @FILE.csv:COLUMN. " +
			"Parameters that the shapes determine need not be given.",
		"stream": "The type that takes the data chunk by chunk, for a system that runs forwards: plain runs " +
			"the plain loop; fast has vectors and threads, for twice the code; none leaves it out.",
		"chunk": "Stream N rows at a time, in bounded memory. Data that would not fit is streamed anyway.",
		"input": "Read parameters and inputs by name from a .npz, .json or .csv file, or with - from CSV on " +
			"standard input. May be repeated.",
		"output": "Write a .npz, .npy, .json or .csv file, or with - print CSV, instead of printing JSON.",
	}
}

// flagsLast moves the flags behind the other words, since kong ends a list of files or assignments at the first flag.
func flagsLast(app *kong.Application, args []string) []string {
	command := app.DefaultCmd
	for _, child := range app.Children {
		if len(args) > 0 && child.Name == args[0] {
			command = child
		}
	}
	takesValue := map[string]bool{}
	for _, flag := range command.Flags {
		takesValue["--"+flag.Name], takesValue["-"+string(flag.Short)] = !flag.IsBool(), !flag.IsBool()
	}
	var words, flags []string
	for len(args) > 0 && args[0] != "--" {
		taken := 1
		if takesValue[args[0]] {
			taken = min(2, len(args))
		}
		if strings.HasPrefix(args[0], "-") && args[0] != "-" {
			flags = append(flags, args[:taken]...)
		} else {
			words = append(words, args[0])
		}
		args = args[taken:]
	}
	return slices.Concat(words, flags, args)
}

type funcFlag struct {
	Func string `placeholder:"NAME" help:"The function of loop code to take, such as Ema, Filter.Run or Sum[int32]."`
}

// BeforeApply refuses a second name, which would silently take the place of the first.
func (funcFlag) BeforeApply(context *kong.Context) error {
	count := 0
	for _, word := range context.Path {
		if word.Flag != nil && word.Flag.Name == "func" {
			count++
		}
	}
	if count > 1 {
		return errors.New("only gen takes --func more than once")
	}
	return nil
}

type oneFile struct {
	File string `arg:"" help:"A .sys file, or loop code: .go, .c, .f or .f90."`
	funcFlag
}

func (f oneFile) open() (*load.Source, error) { return open(f.File, f.Func) }

// open also passes on what a front end has to say.
func open(path, function string) (*load.Source, error) {
	source, err := load.Open(path, function)
	if err == nil && source.Function != nil {
		printNotes(source.Function.Outcome().Notes)
	}
	return source, err
}

func printNotes(notes []string) {
	for _, note := range notes {
		fmt.Fprintln(os.Stderr, "note:", note)
	}
}

type someFiles struct {
	Files []string `arg:"" name:"file" help:"One or more files."`
}

// isPattern reports whether a word names Go packages and not a file.
func isPattern(word string) bool {
	if info, err := os.Stat(word); err == nil {
		return info.IsDir()
	}
	extension := filepath.Ext(word)
	return word == "std" || word == "all" || strings.Contains(word, "...") ||
		strings.Contains(word, "/") && extension != ".sys" && !load.IsLoopCode(word)
}

// split parts the files from the patterns.
func (f someFiles) split() (files someFiles, patterns []string) {
	for _, word := range f.Files {
		info, err := os.Stat(word)
		if err == nil && info.IsDir() && filepath.IsLocal(word) && !strings.HasPrefix(word, ".") {
			word = "./" + word
		}
		if isPattern(word) {
			patterns = append(patterns, word)
		} else {
			files.Files = append(files.Files, word)
		}
	}
	return files, patterns
}

// each goes on past a file that fails, so that one run reports on them all.
func (f someFiles) each(do func(path string) error) error {
	var faults []error
	for _, path := range f.Files {
		if faults = append(faults, nameLimit(path+": ", do(path))); interrupted(faults) {
			break
		}
	}
	return errors.Join(faults...)
}

func interrupted(faults []error) bool {
	return len(faults) > 0 && errors.Is(faults[len(faults)-1], atomicfile.ErrInterrupted)
}

// nameLimit words the error of a stage after the checker that has passed the limit on set operations.
func nameLimit(place string, err error) error {
	if limit, ok := errors.AsType[*poly.LimitError](err); ok {
		return fmt.Errorf("%sthis system passes the limit on set operations: %s", place, limit.Reason)
	}
	return err
}

type compileFlags struct {
	Strict  bool      `help:"Neither regroup nor fuse real arithmetic: every result has the bits of plain evaluation."`
	Disable passNames `placeholder:"PASS" help:"${passes}"`
}

func (f compileFlags) options() compiler.Options {
	return compiler.Options{Strict: f.Strict, Disable: f.Disable}
}

// tunedFlags are for the commands that generate code.
type tunedFlags struct {
	compileFlags
	Untuned bool `help:"Ignore the parameter files of scandetect tune, and the tuning directives."`
}

// tuned returns the options with what has been tuned for a source.
func (f tunedFlags) tuned(source *load.Source, reach tune.Reach) (compiler.Options, error) {
	if f.Untuned {
		return f.options(), nil
	}
	options, notes, err := tune.Apply(source, f.options(), reach)
	printNotes(notes)
	return options, err
}

func (f tunedFlags) compile(path, function string, reach tune.Reach) (*compiler.Program, error) {
	source, err := open(path, function)
	if err != nil {
		return nil, err
	}
	options, err := f.tuned(source, reach)
	if err != nil {
		return nil, err
	}
	return compiler.Compile(source.System, options)
}

type passNames []string

func knownPasses() (names []string) {
	for _, pass := range compiler.Passes() {
		names = append(names, pass.Name)
	}
	return names
}

// Validate refuses a name that no pass has.
func (names passNames) Validate() error {
	known := knownPasses()
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("no pass is named %q; they are: %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

type dataFlags struct {
	Values assignments `arg:"" optional:"" name:"name=value" help:"${values}"`
	Input  []string    `short:"i" sep:"none" placeholder:"FILE" help:"${input}"`
}

type assignments []string

// Validate refuses a word that is not NAME=VALUE, and a name that is given twice.
func (words assignments) Validate() error {
	seen := map[string]bool{}
	for _, word := range words {
		name, _, ok := strings.Cut(word, "=")
		if !ok || name == "" {
			return fmt.Errorf("%q is not NAME=VALUE; a data file needs --input, and spaces need quotes", word)
		}
		if seen[name] {
			return fmt.Errorf("%s is given twice", name)
		}
		seen[name] = true
	}
	return nil
}
