package explain

// The system after each pass. Passes work hand in hand, not one after another, so the compiler runs once for each, with
// all the later ones turned off.

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
	"golang.org/x/sync/errgroup"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// stage is detection or scheduling.
type stage struct {
	Title, Doc string
	Steps      []step
}

// step is the program after a pass.
type step struct {
	Name, Doc      string
	Off            bool
	Lines          []changedLine // none if the pass changed nothing
	Added, Removed int
}

type changedLine struct {
	Change string // added, removed or nothing
	Spans  []span
}

// snapshot spells a program in several ways, the most readable first. A change is shown in the first that has one.
type snapshot []string

// replay returns detection, and scheduling if that succeeds.
func replay(sys *ir.System, options compiler.Options, schedules bool) []stage {
	options.Variants = nil
	passes, detecting := compiler.Passes(), len(detect.Passes)
	snapshots := make([][2]snapshot, len(passes)+1) // of each stage, with that many passes on
	var runs errgroup.Group
	runs.SetLimit(runtime.GOMAXPROCS(0))
	take := func(stage, on, end int, spell func(*ir.System, compiler.Options) (snapshot, error)) {
		partial := options
		for _, pass := range passes[on:end] {
			partial.Disable = append(slices.Clip(partial.Disable), pass.Name)
		}
		runs.Go(func() (err error) {
			// Without the later passes, a system may be past some limit that it keeps with them.
			if snapshots[on][stage], err = spell(sys, partial); err != nil {
				snapshots[on][stage] = snapshot{"# " + err.Error()}
			}
			return nil
		})
	}
	for on := range len(passes) + 1 {
		if on <= detecting {
			take(0, on, detecting, detected)
		}
		if on >= detecting && schedules {
			take(1, on, len(passes), scheduled)
		}
	}
	written, err := detect.Equations(sys)
	if err != nil {
		written = "# " + err.Error()
	}
	_ = runs.Wait() // no run fails

	syntax := languageOf(".sys")
	steps := func(stage, from, to int) (steps []step) {
		for k := from; k < to; k++ {
			s := compare(syntax, passes[k].Name, passes[k].Doc, snapshots[k][stage], snapshots[k+1][stage])
			s.Off = slices.Contains(options.Disable, s.Name)
			steps = append(steps, s)
		}
		return steps
	}
	stages := []stage{{"Detection", "It rewrites the equations, and marks the cycles that are scans.", append([]step{
		listing(syntax, "equations", "the system as it was read, with each reduce as a recurrence", written),
		compare(syntax, "recognise", "try each cycle as it is in each algebra", snapshot{written}, snapshots[0][0]),
	}, steps(0, 0, detecting)...)}}
	if schedules {
		stages = append(stages, stage{"Scheduling", "It puts points in loops, and values in storage.", append([]step{
			listing(syntax, "time bases", "one step after another, over whole arrays", snapshots[detecting][1][0]),
		}, steps(1, detecting, len(passes))...)})
	}
	return stages
}

func detected(sys *ir.System, options compiler.Options) (snapshot, error) {
	result, err := compiler.Detect(sys, options)
	if err != nil {
		return nil, err
	}
	text, err := result.Source()
	if err != nil {
		return nil, err
	}
	for _, f := range result.Findings {
		verdict := f.Verdict()
		if f.Reason != nil && f.Reason.Code == detect.PassDisabled {
			verdict = "a cycle that needs merging"
		}
		text += fmt.Sprintf("# %s: %s\n", strings.Join(f.Variables, ", "), verdict)
	}
	// Some changes do not show in a Scan: a short reduce that is unfolded, and recurrences that are joined.
	plain, err := detect.Equations(result.System)
	return snapshot{text, plain + joined(result.System)}, err
}

// joined lists the recurrences whose state has several variables.
func joined(sys *ir.System) (text string) {
	for _, v := range sys.Variables {
		for _, branch := range v.Branches {
			if r := branch.Recurrence; r != nil && len(r.Variables()) > 1 && r.Variables()[0] == v.Name {
				text += fmt.Sprintf("# %s: one recurrence (%s)\n", strings.Join(r.Variables(), ", "), r.Operator)
			}
		}
	}
	return text
}

func scheduled(sys *ir.System, options compiler.Options) (snapshot, error) {
	program, err := compiler.Compile(sys, options)
	if err != nil {
		return nil, err
	}
	text := program.Schedule.String()
	if freedoms := freedoms(program.Schedule.Root, nil); freedoms != "" {
		text += "\nregisters and rows\n" + freedoms
	}
	return snapshot{text}, nil
}

// freedoms lists what the schedule allows the code generator, which its outline leaves out.
func freedoms(nodes []schedule.Node, around *schedule.Loop) (text string) {
	for _, node := range nodes {
		switch node := node.(type) {
		case *schedule.Loop:
			if node.Jammed {
				text += fmt.Sprintf("  %s: may be unrolled and jammed\n", node.Name)
			}
			text += freedoms(node.Body, node)
		case *schedule.Line:
			for _, carried := range node.Carry {
				text += fmt.Sprintf("  %s: the latest %d along %s in registers\n",
					carried.Variable.Name, carried.Depth, node.Name)
			}
			if gang := node.Gang; gang != nil && around != nil {
				how := "one in each lane"
				if gang.Along {
					how = "unrolled and jammed"
				}
				if gang.Skew > 0 {
					how += fmt.Sprintf(", skewed by %d", gang.Skew)
				}
				text += fmt.Sprintf("  %s: rows along %s may run together, %s\n", around.Name, node.Name, how)
			}
		}
	}
	return text
}

func listing(syntax language, name, doc, text string) step {
	s := step{Name: name, Doc: doc}
	s.add("", syntax.highlight(text, nil))
	return s
}

func compare(syntax language, name, doc string, before, after snapshot) step {
	s := step{Name: name, Doc: doc}
	for k := range min(len(before), len(after)) {
		if before[k] == after[k] {
			continue
		}
		older, newer, done := syntax.highlight(before[k], nil), syntax.highlight(after[k], nil), 0
		for _, change := range lcs.DiffLines(plainLines(older), plainLines(newer)) {
			s.add("", newer[done:change.ReplStart])
			s.add("removed", older[change.Start:change.End])
			s.add("added", newer[change.ReplStart:change.ReplEnd])
			s.Removed, s.Added = s.Removed+change.End-change.Start, s.Added+change.ReplEnd-change.ReplStart
			done = change.ReplEnd
		}
		s.add("", newer[done:])
		break
	}
	return s
}

func (s *step) add(change string, lines [][]span) {
	for _, spans := range lines {
		s.Lines = append(s.Lines, changedLine{change, spans})
	}
}

func plainLines(lines [][]span) []string {
	texts := make([]string, len(lines))
	for k, spans := range lines {
		for _, s := range spans {
			texts[k] += s.Text
		}
	}
	return texts
}
