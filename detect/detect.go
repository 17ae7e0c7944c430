// Package detect finds the cycles of a system that are scans or reductions.
//
// It reduces each cycle to a step s' = f(s, data) along one direction, and asks each Algebra whether f belongs to a
// family of functions that is closed under composition. The result is the same system, with the same bits, whose
// branches carry an ir.Recurrence where one was found.
package detect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/detect/internal/algebra"
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Pass is a step of detection that can be turned off.
type Pass struct{ Name, Doc string }

const (
	passSimplify   = "simplify"
	passUnroll     = "unroll"
	passSubstitute = "substitute"
	passCut        = "cut"
	passShift      = "shift"
	passMerge      = "merge"
	passPosition   = "position"
)

// Passes lists the steps that Options.Disabled can name, in the order in which they run.
var Passes = []Pass{
	{passSimplify, "turn a reduce over a range that grows, shrinks or slides into scans"},
	{passUnroll, "turn a small array on a cycle into scalars, and a reduce of a few terms into an expression"},
	{passSubstitute, "carry only what later points read, by substituting the other variables of a cycle"},
	{passCut, "carry the fewest values, by moving statements across the iteration to a minimum cut"},
	{passShift, "shift the variables of a cycle against one another, to align them or to carry less"},
	{passMerge, "merge the variables of a cycle, and branches that alternate, into one recurrence"},
	{passPosition, "join a minimum or maximum with the searches for its position"},
}

// Options steer detection.
type Options struct {
	Strict   bool            // never regroup real arithmetic
	Disabled map[string]bool // by the names in Passes; other names are ignored
	Calls    Calls
}

// Calls says how the generated code is run, which limits what it can check.
type Calls int

// The ways of running.
const (
	Whole   Calls = iota // one call has all the data
	Resumed              // a call goes on from where another ended, so neither can start again
	OnRanks              // there is one attempt, with no premise, which ranks can make again with nothing regrouped
)

// Result is what detection found.
type Result struct {
	System   *ir.System // with no Reduce left, and Recurrences attached
	Findings []Finding  // in source order

	// Attempts is what generated code must run instead of System, each in turn until one can be trusted. The last has
	// no conditions.
	Attempts []Attempt

	detector *detector
	printed  *ir.System           // System before its small reductions were unfolded
	scans    map[*ir.Branch]*scan // of printed
}

// scan is a recurrence that fits an algebra.
type scan struct {
	recurrence *ir.Recurrence
	fit        *algebra.Fit
	step       *algebra.Step
	finding    *Finding
	branches   []*ir.Branch // one for each variable of the state
	outer      []poly.Expr  // the times of the indices that are taken in order
	raster     *raster      // set if its carry passes from row to row
}

// detector is the state of one run over a system.
type detector struct {
	Options
	sys       *ir.System
	variables map[string]*ir.Variable
	tied      map[string]bool // the written accumulations, by first part, whose parts must stay in one recurrence

	graph    *flow
	settled  map[*depend.Node]bool // the nodes of the components already passed
	replaced map[*depend.Node][]*ir.Branch
	delays   map[string]ir.Direction // the shifts that cycles have asked for
	scans    []*scan
	findings []*Finding
	refused  map[string]string // the variables that an audit wants as written, and why
}

// Run detects the recurrences of a checked system, which it leaves unchanged.
func Run(source *ir.System, options Options) (result *Result, err error) {
	defer poly.Catch(&err)
	how := regroup
	if options.Calls == OnRanks {
		how = keepOrder
	}
	simplified := simplify(source, options, how)
	result = simplified.detect()
	if slices.ContainsFunc(simplified.regroupedParts, result.detector.isRefused) {
		simplified = simplify(source, options, keepOrder)
		result = simplified.detect()
	}
	checked := result
	if len(simplified.regroupedParts) > 0 {
		withVerdict := simplify(source, options, regroupAndCheck)
		withVerdict.addVerdict()
		checked = withVerdict.detect()
	}
	var audited bool
	result.Attempts, audited = checked.attempts()
	if (audited || checked != result) && options.Calls != OnRanks {
		options.Strict = options.Strict || audited
		asWritten := simplify(source, options, keepOrder).detect()
		if len(result.Attempts) == 0 {
			result = asWritten
		}
		result.Attempts = append(result.Attempts, Attempt{System: asWritten.System})
	}
	return result, nil
}

// attempts returns the detected system with the checks that it needs, and whether its scans need any. A quick test that
// harmless data may fail is followed by an attempt with a careful one.
func (r *Result) attempts() (attempts []Attempt, audited bool) {
	d := r.detector
	quick := d.audit(r.System, false)
	audited = len(quick.meter.demands) > 0 || quick.meter.premise != ir.Truth(true)
	if d.Calls == Resumed && len(quick.meter.demands) > 0 {
		return nil, true // an error may have come from a call that has returned
	} else if d.Calls != Whole || !quick.hasty {
		return []Attempt{quick.attempt()}, audited
	}
	careful := d.audit(r.System, true).attempt()
	if !careful.Checked {
		return []Attempt{careful}, careful.Premise != nil
	}
	return []Attempt{quick.attempt(), careful}, true
}

// detect finds the recurrences of the simplified system.
func (simplified *simplifier) detect() *Result {
	source, notes := simplified.sys, simplified.notes
	d := restructure(source, simplified.options)
	d.rewrite()
	needed := d.sys.Needed()
	d.keepRounding(needed)
	usage := usage{d.graph, needed}
	for _, s := range d.scans {
		d.joinRows(s)
		s.finding.Kind = usage.kind(s)
	}
	d.keepRefused(source)
	for _, s := range d.scans {
		if note := notes[strings.TrimSuffix(s.finding.members[0].Name, ".acc")]; note != "" {
			s.finding.Note = note
		}
	}
	if !d.Disabled[passPosition] {
		d.joinPositions(usage)
	}

	result := &Result{System: d.unfolded(source), printed: d.sys, Findings: d.report(needed), detector: d,
		scans: map[*ir.Branch]*scan{}}
	for _, s := range d.scans {
		for _, branch := range s.branches {
			result.scans[branch] = s
		}
	}
	return result
}

// unfolded returns the system that is to be run.
func (d *detector) unfolded(source *ir.System) *ir.System {
	if d.Disabled[passUnroll] {
		return d.sys
	}
	return unfoldAll(d.sys, source)
}

// analyse examines each cycle, producers first.
func analyse(expanded *ir.System, options Options, tied map[string]bool) *detector {
	d := &detector{Options: options, sys: expanded.Clone(), tied: tied, delays: map[string]ir.Direction{},
		settled: map[*depend.Node]bool{}, replaced: map[*depend.Node][]*ir.Branch{}}
	d.variables = d.sys.ByName()
	graph := depend.NewGraph(d.sys)
	d.tie(graph)
	d.graph = newFlow(graph)
	for _, component := range d.graph.components {
		if len(component.Dependences) > 0 {
			d.examine(component)
		}
		for _, node := range component.Nodes {
			d.settled[node] = true
		}
	}
	return d
}

// rewrite puts the new branches in the place of the old, and brings the graph up to date.
func (d *detector) rewrite() {
	if len(d.replaced) == 0 {
		return
	}
	successors := map[*ir.Branch][]*ir.Branch{}
	for node, branches := range d.replaced {
		successors[branchOf(node)] = branches
	}
	for _, v := range d.sys.Variables {
		var branches []*ir.Branch
		for _, branch := range v.Branches {
			if replacements, ok := successors[branch]; ok {
				branches = append(branches, replacements...)
			} else {
				branches = append(branches, branch)
			}
		}
		v.Branches = branches
	}
	d.graph = newFlow(depend.NewGraph(d.sys))
}

// report returns the findings in source order, each once. It leaves out the unused parts of a written accumulation.
func (d *detector) report(needed map[string]bool) []Finding {
	isNeeded := func(name string) bool { return needed[name] }
	findings := []Finding{}
	listed := map[string]bool{}
	for _, f := range d.findings {
		w := f.members[0].Written
		if w != nil && !needed[f.members[0].Name] && slices.ContainsFunc(w.Parts, isNeeded) {
			continue
		}
		if named := f.named(); !listed[named.key()] {
			listed[named.key()] = true
			findings = append(findings, named)
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	return findings
}
