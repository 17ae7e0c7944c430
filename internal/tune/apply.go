package tune

// From directives and parameter files to the variants that are compiled.

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/directive"
	"github.com/scandetect/scandetect/internal/fingerprint"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Reach says which files have a say.
type Reach int

// The reaches.
const (
	Committed   Reach = iota // only the one beside the source, so that every machine generates the same code
	ThisMachine              // or else the machine's
)

// Apply returns the options with the variants that a source's directives and parameter files ask for, and notes for
// the user.
func Apply(
	source *load.Source, options compiler.Options, reach Reach,
) (_ compiler.Options, notes []string, err error) {
	defer poly.Catch(&err)
	s, err := newSubject(source, options)
	if err != nil {
		return options, nil, err
	}
	rules, err := s.readRules()
	if err == nil && rules == nil && reach == ThisMachine {
		err = s.readMachine()
	}
	if err != nil || rules == nil && s.directives == nil && s.machine == (codegen.Tuning{}) {
		return options, s.notes, err
	}
	if rules == nil {
		rules = []Rule{{}}
	}
	options.Variants, err = s.variants(rules)
	return options, s.notes, err
}

// Concerns reports whether a Go file may have directives or a parameter file, without modelling any of its functions.
func Concerns(file *load.File) bool {
	_, err := os.Stat(file.Path + extension)
	return !errors.Is(err, fs.ErrNotExist) || bytes.Contains(file.Text, []byte(directive.Mark))
}

// subject is a system that is being tuned, with what the earlier layers say.
type subject struct {
	source     *load.Source
	options    compiler.Options
	directives []directive.Directive
	machine    codegen.Tuning
	given      map[string]int64
	notes      []string

	systems map[string]*ir.System // for each Equations that has passed its check
}

func newSubject(source *load.Source, options compiler.Options) (*subject, error) {
	directives, err := source.Directives()
	if options.Strict {
		directives = slices.DeleteFunc(directives,
			func(d directive.Directive) bool { return d.Subject == directive.Equations })
	}
	return &subject{source: source, options: options, directives: directives, systems: map[string]*ir.System{}}, err
}

func (s *subject) note(text string) {
	if !slices.Contains(s.notes, text) {
		s.notes = append(s.notes, text)
	}
}

func (s *subject) name() string {
	if s.source.Function != nil {
		return s.source.Function.Name
	}
	return s.source.System.Name
}

// digest changes with the equations and the directives, but not with comments, layout or the system's name.
func (s *subject) digest() (string, error) {
	hash := sha256.New()
	fmt.Fprint(hash, fingerprint.Of(s.source.System))
	for _, d := range s.directives {
		fmt.Fprintln(hash, d.Layer, d.Subject, d.Samples, len(valuesOf(d)))
		for k, value := range valuesOf(d) {
			if d.Subject == directive.Equations {
				sys, err := s.source.With(s.directives, []string{value})
				if err != nil {
					return "", err
				}
				fmt.Fprint(hash, fingerprint.Of(sys))
			}
			if fmt.Fprintln(hash, value); d.Subject != directive.Unroll && d.Alternatives[k].Cost != nil {
				fmt.Fprintln(hash, d.Alternatives[k].Cost.Format(ir.Names{}))
			}
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:12]), nil
}

// readMachine passes over the file of another processor, as when machines share a home folder.
func (s *subject) readMachine() error {
	path, err := MachinePath()
	if err != nil {
		return nil // with nowhere to keep one, there is none
	}
	switch file, err := Read(path); {
	case err != nil:
		return err
	case file.Machine == nil:
	case file.Machine.Processor != thisMachine().Processor:
		s.note(fmt.Sprintf("%s is not used, as it was measured on another processor: %s; run `scandetect tune`",
			path, file.Machine.Processor))
	default:
		s.machine = file.Machine.Tuning
	}
	return nil
}

// readRules returns what the file beside the source holds for the system as it now is, if anything.
func (s *subject) readRules() ([]Rule, error) {
	path := PathFor(s.source)
	file, err := Read(path)
	if err != nil || len(file.Systems) == 0 {
		return nil, err
	}
	digest, err := s.digest()
	if err != nil {
		return nil, err
	}
	excuse := ""
	for _, entry := range file.Systems {
		// A drop-in may have taken the function's name since.
		isNamed := entry.Name == s.name() || load.PlainName(entry.Name) == s.name()
		switch isFor := entry.isFor(s.options); {
		case isFor && entry.Digest == digest:
			if here := thisMachine().Processor; entry.Machine.Processor != here {
				s.note(fmt.Sprintf("%s is used, though it was measured on %s, and this is %s",
					path, entry.Machine.Processor, here))
			}
			s.machine, s.given = entry.Machine.Tuning, entry.Given
			return entry.Rules, s.checkRules(path, entry.Rules)
		case isFor && (isNamed || s.source.Function == nil):
			excuse = s.name() + " has been edited since it was tuned"
		case isNamed && excuse == "":
			excuse = s.name() + " was tuned with another --strict or --disable"
		}
	}
	if excuse != "" {
		command := "scandetect tune"
		if s.options.Strict {
			command += " --strict"
		}
		s.note(fmt.Sprintf("%s is not used, as %s; run `%s` on it again", path, excuse, command))
	}
	return nil, nil
}

// checkRules finds the faults of a file that only its system shows.
func (s *subject) checkRules(path string, rules []Rule) error {
	for _, rule := range rules {
		_, err := s.condition(rule)
		if err == nil {
			_, err = s.source.With(s.directives, strings.Fields(rule.Equations))
		}
		if err != nil {
			return damaged(path, "", err)
		}
	}
	return nil
}

func (s *subject) condition(rule Rule) (*ir.Expr, error) {
	if rule.When == "" {
		return always, nil
	}
	when, fault := directive.ParseFormula(rule.When, s.source.System.Params, ir.Bool)
	if fault != nil {
		return nil, fmt.Errorf("in when = %q: %w", rule.When, fault)
	}
	return when, nil
}

var always = ir.Truth(true)

// both leaves out an operand that always holds.
func both(a, b *ir.Expr) *ir.Expr {
	switch always {
	case a:
		return b
	case b:
		return a
	}
	return ir.Binary(ir.OpAnd, a, b)
}

// guarded is a choice for the sizes at which a condition holds and no earlier one's does.
type guarded struct {
	when *ir.Expr
	Choice
}

// variants completes some rules with the directives that need no measurement.
func (s *subject) variants(rules []Rule) (variants []compiler.Variant, _ error) {
	var cases []guarded
	for _, rule := range rules {
		when, err := s.condition(rule)
		if err != nil {
			return nil, err
		}
		cases = append(cases, guarded{when, rule.Choice})
	}
	for _, d := range slices.DeleteFunc(slices.Clone(s.directives), isMeasured) {
		var split []guarded
		for _, c := range cases {
			split = append(split, s.byCost(d, c)...)
		}
		cases = split
	}
	for _, c := range cases {
		sys, err := s.equations(c.Equations)
		if err != nil {
			return nil, err
		}
		variants = append(variants, compiler.Variant{
			When: c.when, Tuning: c.Over(s.machine), System: sys, Equations: strings.Fields(c.Equations),
		})
	}
	return variants, nil
}

// byCost splits a case among the alternatives of a directive, each for the sizes at which it is the cheapest.
func (s *subject) byCost(d directive.Directive, c guarded) (cases []guarded) {
	values := valuesOf(d)
	if c.value(d) != "" {
		return []guarded{c}
	}
	costs := s.costs(d)
	for k, value := range values {
		// The earlier ones have lost, so it need only beat the later.
		cheapest, possible := always, true
		for later := k + 1; later < len(costs); later++ {
			beats := ir.Binary(ir.OpLe, costs[k], costs[later])
			if outcome, known := beats.Constant(); known {
				possible = possible && outcome.Bool()
			} else {
				cheapest = both(cheapest, beats)
			}
		}
		if !possible {
			continue
		}
		if cases = append(cases, guarded{both(c.when, cheapest), c.with(d, value)}); cheapest == always {
			break
		}
	}
	return cases
}

// costs returns the costs of a directive with all that is known at its layer filled in, or none if that is too little.
func (s *subject) costs(d directive.Directive) (costs []*ir.Expr) {
	known := map[*ir.Expr]*ir.Expr{}
	for name, figure := range load.Figures(s.machine.Over(codegen.DefaultTuning)) {
		known[ir.Read(name, ir.Real)] = ir.Number(ir.Real, int64(figure))
	}
	for _, name := range s.source.System.Params {
		delete(known, ir.Read(name, ir.Real))
		if size, isGiven := s.given[name]; isGiven && d.Layer == directive.Before {
			known[ir.Read(name, ir.Real)] = ir.Number(ir.Real, size)
		}
	}
	for _, a := range d.Alternatives {
		if a.Cost == nil {
			return nil
		}
		cost := ir.Replacer(known)(a.Cost)
		if unknown := ir.Reads(cost); len(unknown) > 0 && d.Layer == directive.Before {
			s.note(fmt.Sprintf("%s:%d: this select takes %s until `scandetect tune` is given %s=SIZE",
				s.source.System.File, d.Pos.Line, d.Alternatives[0].Name, unknown[0].Name))
			return nil
		}
		costs = append(costs, cost)
	}
	return costs
}
