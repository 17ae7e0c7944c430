package tune

// The layer before execution.

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/directive"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Each use of sizes has its own.
const (
	sampleSeed = iota + 1
	heatSeed
	gridSeed
	auditSeed
)

// Report is what tuning a system found.
type Report struct {
	Rules              []Rule
	Rows               []Row
	Tried              int // choices
	Degree, Neighbours int // of the cost polynomials
	Notes              []string
}

// Row is the nanoseconds of a call at one size.
type Row struct {
	Size
	Choice    Choice
	Predicted float64 // from the other sizes alone
	Measured  float64
	Default   float64
}

// Tune measures a system, and writes what it finds beside the source. What is not given is made up.
func Tune(
	source *load.Source, options compiler.Options, given *data.Inputs, progress Progress,
) (_ *Report, err error) {
	defer poly.Catch(&err)
	file, err := Read(PathFor(source))
	if err != nil {
		return nil, err
	}
	s, err := newSubject(source, options)
	if err != nil {
		return nil, err
	}
	if err := s.readMachine(); err != nil {
		return nil, err
	}
	if s.given, err = given.Params(); err != nil {
		return nil, err
	}
	t, err := s.trialsOn(given)
	if err != nil {
		return nil, err
	}
	report, err := s.search(t.time, progress)
	if err != nil {
		return nil, err
	}
	entry := &System{
		Name: s.name(), Strict: options.Strict, Disable: sorted(options.Disable), Given: s.given,
		Machine: thisMachine(), Rules: report.Rules,
	}
	entry.Machine.Tuning = s.machine
	if entry.Digest, err = s.digest(); err != nil {
		return nil, err
	}
	file.put(entry)
	return report, file.Write(PathFor(source))
}

// trialsOn checks the sizes that are given, and prepares to time the system on the inputs that are.
func (s *subject) trialsOn(given *data.Inputs) (*trials, error) {
	sys := s.source.System
	shaper := newShaper(sys, s.given)
	params := shaper.Near(s.given, 1)
	maps.Copy(params, s.given)
	if err := eval.CheckParams(sys, params); err != nil {
		return nil, err
	}
	inputs, err := given.Arrays(params)
	if err != nil {
		return nil, err
	}
	return newTrials(s, inputs)
}

// search times a sample of the ways, and then the best of them with other thresholds.
func (s *subject) search(time timer, progress Progress) (*Report, error) {
	shaper := newShaper(s.source.System, s.given)
	count := min(64+32*len(shaper.free), 160)
	sizes, anySizes := shaper.spread(count/2, heatSeed), []Size{}
	if len(s.given) > 0 && slices.ContainsFunc(s.directives, isAt(directive.Install)) {
		anySizes = newShaper(s.source.System, nil).spread(count/2, heatSeed)
	}
	heats, err := time(s.ways(true), slices.Concat(anySizes, sizes), heat, progress.part(0, 0.55))
	if err != nil {
		return nil, err
	}
	if promising := s.promising(heats); len(promising) > 0 {
		more, err := time(slices.Concat([]Choice{{}}, promising), heats.sizes, heat, progress.part(0.55, 0.65))
		if err != nil {
			return nil, err
		}
		heats.choices = append(heats.choices, promising...)
		for row := range heats.costs {
			heats.costs[row] = append(heats.costs[row], more.costs[row][1:]...)
		}
	}
	var settled Choice
	contenders := s.settle(heats.keep(s.allows), directive.Install, &settled)
	contenders = s.settle(contenders.from(len(anySizes)), directive.Before, &settled)

	finalists := contenders.shortlist(2 * mostVariants)
	large := slices.IndexFunc(sizes, func(size Size) bool { return size.Points >= 4*codegen.LeastShared })
	if large >= 0 {
		best := contenders.from(large).shortlist(3)
		finalists = slices.Concat(finalists, best, s.withThresholds(best))
	}
	sizes = shaper.spread(count, sampleSeed)
	finals, err := time(distinct(slices.Concat([]Choice{{}}, finalists)), sizes, final, progress.part(0.65, 1))
	if err != nil {
		return nil, err
	}
	report, err := s.conclude(shaper, finals, settled)
	if err != nil {
		return nil, err
	}
	report.Tried, report.Notes = len(distinct(slices.Concat(heats.choices, finalists))), s.notes
	return report, nil
}

func isAt(layer directive.Layer) func(directive.Directive) bool {
	return func(d directive.Directive) bool { return d.Layer == layer && isMeasured(d) }
}

// promising returns the unrollings that were not sampled, and that a polynomial through those that were predicts to
// win at several sizes.
func (s *subject) promising(t table) (choices []Choice) {
	regrets := t.regrets()
	for _, family := range s.families() {
		all, samples := s.unrollings(family)
		if len(samples) < 2 {
			continue
		}
		var places, values [][]float64
		for _, n := range samples {
			column, atEachSize := slices.Index(t.choices, unrolled(family, n)), []float64{}
			for _, row := range regrets {
				atEachSize = append(atEachSize, row[column])
			}
			places, values = append(places, []float64{math.Log2(float64(n))}), append(values, atEachSize)
		}
		// So few samples cannot spare one to hold out.
		curve := model{places, values, min(len(samples)-1, 2), len(samples)}
		for _, n := range all {
			wins := floats.Count(func(regret float64) bool { return regret < -noise },
				curve.predict([]float64{math.Log2(float64(n))}))
			if !slices.Contains(samples, n) && wins > len(regrets)/10 {
				choices = append(choices, unrolled(family, n))
			}
		}
	}
	return choices
}

// settle gives each directive of a layer the one value that is best over all the sizes, and drops the other choices.
func (s *subject) settle(t table, layer directive.Layer, settled *Choice) table {
	for _, d := range s.directives {
		if !isAt(layer)(d) {
			continue
		}
		best, bestValue, least := t, "", math.Inf(1)
		for _, value := range valuesOf(d) {
			with, total := t.keep(func(c Choice) bool { return c.value(d) == value }), 0.0
			if len(with.choices) == 0 {
				continue
			}
			for _, costs := range with.costs {
				total += math.Log(slices.Min(costs))
			}
			if total < least {
				best, bestValue, least = with, value, total
			}
		}
		t, *settled = best, settled.with(d, bestValue)
	}
	return t
}

// conclude fits the costs, whose first column is the default's, and turns the fit into rules.
func (s *subject) conclude(shaper shaper, finals table, settled Choice) (*Report, error) {
	allowed := finals.keep(s.allows)
	var places, levels [][]float64
	for row, size := range allowed.sizes {
		places = append(places, shaper.place(size))
		levels = append(levels, []float64{math.Log(slices.Min(allowed.costs[row]))})
	}
	// A cost is the best at its size times a regret. The steps that all the choices share are then in the first alone.
	regret, level := fit(places, allowed.regrets()), fit(places, levels)
	report := &Report{Degree: regret.degree, Neighbours: regret.neighbours}
	report.Rules = s.nearGiven(shaper.rules(allowed.choices, regret), settled)
	for row, size := range allowed.sizes {
		choice, err := s.choose(report.Rules, size)
		if err != nil {
			return nil, err
		}
		k := slices.Index(allowed.choices, choice)
		predicted := math.Exp(level.heldOut(row)[0] + regret.heldOut(row)[k])
		report.Rows = append(report.Rows, Row{size, choice, predicted, allowed.costs[row][k], finals.costs[row][0]})
	}
	return report, nil
}

// nearGiven confines rules to within a factor of two of the sizes that were given, as nothing is known of others.
func (s *subject) nearGiven(rules []Rule, elsewhere Choice) []Rule {
	if len(s.given) == 0 || len(rules) == 1 && rules[0].Choice == elsewhere {
		return rules
	}
	var near []string
	for _, name := range slices.Sorted(maps.Keys(s.given)) {
		near = append(near, fmt.Sprintf("%d <= %s <= %d", s.given[name]/2, name, 2*s.given[name]))
	}
	for k, rule := range rules {
		rules[k].When = strings.TrimSuffix(strings.Join(append(slices.Clip(near), rule.When), " and "), " and ")
	}
	return append(rules, Rule{Choice: elsewhere})
}

// choose does what the generated code does.
func (s *subject) choose(rules []Rule, size Size) (Choice, error) {
	for _, rule := range rules {
		when, err := s.condition(rule)
		if err != nil {
			return Choice{}, err
		}
		holds, err := ir.Evaluate([]*ir.Expr{when}, func(read *ir.Expr) ir.Value {
			return ir.Real.Round(float64(size.Params[read.Name]))
		})
		if err != nil || holds[0].Bool() {
			return rule.Choice, err
		}
	}
	return Choice{}, nil
}
