package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/internal/survey"
	"github.com/scandetect/scandetect/lang/ir"
)

type reportCommand struct {
	someFiles
	funcFlag
	compileFlags
	All bool `help:"For Go packages, also say why each function that cannot be modelled is refused."`
}

// Validate takes a first word that looks like no file for a misspelt command.
func (c reportCommand) Validate() error {
	if len(c.Files) == 0 {
		return nil
	}
	word := c.Files[0]
	if _, err := os.Stat(word); err != nil && filepath.Ext(word) == "" && !isPattern(word) {
		return fmt.Errorf("%q is neither a command nor a file", word)
	}
	if _, patterns := c.split(); patterns != nil && c.Func != "" {
		return errors.New("--func chooses a function of a file, not of packages")
	}
	return nil
}

func (c reportCommand) Run() error {
	files, patterns := c.split()
	err := files.each(c.reportOnFile)
	if patterns != nil {
		err = errors.Join(err, c.reportOnPackages(patterns))
	}
	return err
}

// reportOnFile takes a function that cannot be modelled for a finding, not for a fault.
func (c reportCommand) reportOnFile(path string) error {
	if !load.IsLoopCode(path) {
		source, err := open(path, c.Func)
		if err != nil {
			return err
		}
		_, err = c.reportOn(source.System, "")
		return err
	}
	file, functions, err := c.selectIn(path)
	if err == nil && len(functions) == 0 {
		return printText(path + ": no function holds a loop\n")
	}
	faults := []error{err}
	for _, function := range functions {
		modelled := []*load.Function{function}
		outcome := function.Outcome()
		if printNotes(outcome.Notes); outcome.Refusal != nil {
			fmt.Print(refusalLine(outcome.Name, outcome.Refusal))
			modelled = function.Parts()
		}
		for _, f := range modelled {
			faults = append(faults, nameLimit(path+": "+f.Name+": ", c.reportOnFunction(file, f)))
		}
	}
	return errors.Join(faults...)
}

func refusalLine(function string, r *loops.Refusal) string {
	return fmt.Sprintf("%s:%d:%d: %s is not modelled: %s [%s]\n",
		r.File, r.Pos.Line, r.Pos.Column, function, r.Message, r.Code)
}

func (c reportCommand) reportOnFunction(file *load.File, function *load.Function) error {
	sys := function.Outcome().Model.System
	gains, err := c.reportOn(sys, label(function))
	if gains != nil && file.Go != nil && !function.Go.HasDropIn() {
		printAdvice(file.Path, function, survey.NeedsRegroup(sys, gains))
	}
	return err
}

func printAdvice(path string, function *load.Function, regroup bool) {
	if fmt.Printf("\t%s\n", survey.Advice(path, function, regroup)); regroup {
		fmt.Printf("\t(%s)\n", survey.WhyRegroup)
	}
}

func label(function *load.Function) string {
	if function.IsPart && function.Go != nil {
		return "a loop of " + function.Name + ": "
	}
	return function.Name + ": "
}

// maxPriced is the most variables for which the report waits for the scheduler and the cost model.
const maxPriced = 200

// reportOn prints what detection finds, even for a system that a later stage refuses. It returns the recurrences that
// are known to run in vectors.
func (c reportCommand) reportOn(sys *ir.System, label string) (gains []detect.Finding, _ error) {
	var refusal error
	if len(sys.Variables) <= maxPriced {
		var text string
		if text, gains, refusal = c.pricedReport(sys, label); refusal == nil {
			return gains, printText(text)
		}
	}
	result, err := compiler.Detect(sys, c.options())
	if err != nil {
		return nil, err
	}
	text := report(result, label, nil)
	if errors.Is(refusal, schedule.ErrNoOrder) {
		text, refusal = text+refusal.Error()+", so only the evaluator can run this system\n", nil
	}
	return nil, errors.Join(printText(text), refusal)
}

// pricedReport also tells which scans keep their plain loop.
func (c reportCommand) pricedReport(sys *ir.System, label string) (text string, gains []detect.Finding, _ error) {
	program, err := compiler.Compile(sys, c.options())
	if err != nil {
		return "", nil, err
	}
	generated, err := program.Generate(codegen.Options{Package: "report"})
	if err != nil {
		return "", nil, err
	}
	for _, f := range program.Detection.Findings {
		if runsInVectors(f, generated.Vectorised) {
			gains = append(gains, f)
		}
	}
	return report(program.Detection, label, generated.Vectorised), gains, nil
}

func runsInVectors(f detect.Finding, vectorised map[string]bool) bool {
	return slices.ContainsFunc(f.Variables, func(name string) bool { return vectorised[name] })
}

// report gives each recurrence a line that starts with its place, as an editor expects. Vectorised holds the
// variables whose recurrences run in vectors, and is nil if that is not known.
func report(result *detect.Result, label string, vectorised map[string]bool) string {
	if len(result.Findings) == 0 {
		return result.System.File + ": " + label + "no recurrences\n"
	}
	var text strings.Builder
	for _, f := range result.Findings {
		text.WriteString(findingLine(result.System.File, label, f))
		if vectorised != nil && !runsInVectors(f, vectorised) && f.Reason == nil && f.Note == "" {
			text.WriteString("; the plain loop is kept, as vectors would not be faster")
		}
		text.WriteString("\n")
	}
	return text.String()
}

func findingLine(file, label string, f detect.Finding) string {
	return fmt.Sprintf("%s:%d: %s%s: %s", file, f.Line, label, strings.Join(f.Variables, ", "), f.Verdict())
}

func (c reportCommand) reportOnPackages(patterns []string) error {
	status := showStatus("reading packages")
	loaded, err := golang.LoadPatterns(patterns)
	found := survey.Packages(loaded, c.options())
	if status.clear(); loaded == nil {
		return err
	}
	promising := 0
	for _, entry := range found.Entries {
		for _, f := range entry.Findings {
			fmt.Println(findingLine(entry.File, label(entry.Function), f))
		}
		if entry.HasDropIn {
			fmt.Println("\tit has a drop-in")
		} else if entry.Promise > 0 {
			promising++
			printAdvice(entry.File, entry.Function, entry.NeedsRegroup)
		}
	}
	hint := ""
	if c.All {
		for _, refused := range found.Refused {
			fmt.Print(refusalLine(refused.Name, refused.Refusal))
		}
	} else if len(found.Refused) > 0 {
		hint = " (--all says why)"
	}
	fmt.Printf("\nfunctions with loops: %d; not modelled: %d%s; functions or loops to speed up: %d\n",
		found.Functions, len(found.Refused), hint, promising)
	return err
}
