package schedule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// report is a schedule as users see it, in JSON or as text.
type report struct {
	System    string         `json:"system"`
	Steps     int            `json:"steps"`
	TimeBases []baseReport   `json:"time_bases"`
	Loops     []nodeReport   `json:"loops"`
	Storage   []storedReport `json:"storage"`
}

type baseReport struct {
	Variable string `json:"variable"`
	Branch   int    `json:"branch"`
	Domain   string `json:"domain"`
	Time     int    `json:"time"`
	Operator string `json:"operator,omitempty"`
	InOrder  bool   `json:"in_order,omitempty"`
}

type nodeReport struct {
	Kind      string       `json:"kind"` // step, loop, line, segment or statement
	Text      string       `json:"text"`
	Primitive string       `json:"primitive,omitempty"`
	Note      string       `json:"note,omitempty"`
	Body      []nodeReport `json:"body,omitempty"`
}

type storedReport struct {
	Variable string `json:"variable"`
	Kept     string `json:"kept"`
}

// String returns the time bases, loops and storage as a table and an outline.
func (s *Schedule) String() string { return s.report().String() }

func (r report) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "time bases of %s (steps: %d)\n", r.System, r.Steps)
	for _, base := range r.TimeBases {
		fmt.Fprintf(&text, "  θ(%s.%d) = %d", base.Variable, base.Branch, base.Time)
		if base.Domain != poly.Where(0).Format(nil) {
			fmt.Fprintf(&text, "  on %s", base.Domain)
		}
		if base.Operator != "" {
			fmt.Fprintf(&text, "  as a scan of %s", base.Operator)
		} else if base.InOrder {
			text.WriteString("  in order")
		}
		text.WriteString("\n")
	}
	text.WriteString("\nloops\n")
	outline(&text, r.Loops, "  ")
	if len(r.Storage) > 0 {
		text.WriteString("\nstorage of temporaries\n")
	}
	for _, stored := range r.Storage {
		fmt.Fprintf(&text, "  %s: %s\n", stored.Variable, stored.Kept)
	}
	return text.String()
}

func outline(text *strings.Builder, nodes []nodeReport, indent string) {
	for _, node := range nodes {
		text.WriteString(indent)
		if node.Primitive != "" {
			text.WriteString(node.Primitive + " ")
		}
		text.WriteString(node.Text)
		if node.Note != "" {
			text.WriteString("  # " + node.Note)
		}
		text.WriteString("\n")
		outline(text, node.Body, indent+"  ")
	}
}

func (s *Schedule) report() report {
	r := report{System: s.System.Name, TimeBases: []baseReport{}, Loops: []nodeReport{}, Storage: []storedReport{}}
	variables := s.System.ByName()
	for _, base := range s.bases {
		v := variables[base.branch.variable]
		branch := v.Branches[base.branch.branch]
		entry := baseReport{
			Variable: v.Name, Branch: base.branch.branch, Time: base.step, InOrder: base.inOrder,
			Domain: branch.Domain.Simplify().Gist(s.System.Context.Extend(len(v.Indices))).Format(v.Indices),
		}
		if branch.Recurrence != nil {
			entry.Operator = branch.Recurrence.Operator
		}
		r.TimeBases, r.Steps = append(r.TimeBases, entry), max(r.Steps, base.step)
	}
	slices.SortStableFunc(r.TimeBases, func(a, b baseReport) int { return a.Time - b.Time })

	for _, node := range s.Root {
		described := s.describe(node, nil)
		if !s.Options.NoFuse {
			r.Loops = append(r.Loops, described)
			continue
		}
		described.Primitive = s.Primitive(node)
		step := fmt.Sprintf("step %d", Step(node))
		if len(r.Loops) == 0 || r.Loops[len(r.Loops)-1].Text != step {
			r.Loops = append(r.Loops, nodeReport{Kind: "step", Text: step})
		}
		last := &r.Loops[len(r.Loops)-1]
		last.Body = append(last.Body, described)
	}
	for _, v := range s.System.WithRole(ir.Local) {
		r.Storage = append(r.Storage, storedReport{v.Name, s.Storage[v.Name].describe(v)})
	}
	return r
}

// Step returns the time base at which a node starts.
func Step(node Node) int {
	for s := range node.Statements() {
		return s.Base
	}
	return 0
}

func (s *Storage) describe(v *ir.Variable) string {
	switch {
	case s == nil:
		return "in registers"
	case s.IsScalar():
		return "one value"
	case s.IsWhole():
		return "the whole array"
	}
	var parts []string
	for k, fold := range s.Fold {
		if fold == 0 {
			parts = append(parts, "every "+v.Indices[k])
		} else {
			parts = append(parts, fmt.Sprintf("the latest %d along %s", fold, v.Indices[k]))
		}
	}
	return strings.Join(parts, ", ")
}

func (s *Schedule) describe(node Node, names []string) nodeReport {
	switch node := node.(type) {
	case *Loop:
		names = append(slices.Clip(names), node.Name)
		r := nodeReport{Kind: "loop", Text: "for " + node.span(node.Bounds, names)}
		r.Note = node.note()
		for _, inner := range node.Body {
			r.Body = append(r.Body, s.describe(inner, names))
		}
		return r
	case *Line:
		names = append(slices.Clip(names), node.Name)
		r := nodeReport{Kind: "line", Text: "for " + node.span(node.Bounds, names)}
		for _, segment := range node.Segments {
			r.Body = append(r.Body, segment.describe(node, names))
		}
		return r
	}
	statement := node.(*Statement)
	return nodeReport{Kind: "statement", Text: statement.Target(names) + Condition(statement.Guard, names, " if ")}
}

// note says how a loop is tiled and shared.
func (l *Loop) note() string {
	var notes []string
	switch t := l.Tiling; {
	case t != nil && t.Independent:
		notes = append(notes, "in tiles, since every row reads the same data")
	case t != nil && t.Skew > 0:
		notes = append(notes, fmt.Sprintf("in tiles skewed by %d, since a row needs those before it", t.Skew))
	case t != nil:
		notes = append(notes, "in tiles, since a row needs those before it")
	}
	switch l.Threading {
	case Parallel:
		notes = append(notes, "shared among threads")
	case Wavefront:
		notes = append(notes, "threads take them as a wavefront")
	}
	return strings.Join(notes, "; ")
}

func (s *Segment) describe(line *Line, names []string) nodeReport {
	r := nodeReport{Kind: "segment", Text: s.Where(line, names) + ":"}
	for _, statement := range s.Body {
		r.Text += " " + statement.Target(names)
	}
	var notes []string
	for _, scan := range s.Scans {
		notes = append(notes, fmt.Sprintf("%s by %s", strings.Join(scan.Variables(), ", "), scan.Operator))
	}
	r.Note = strings.Join(notes, "; ")
	return r
}

// Where describes the segment's points, given the names of the counters.
func (s *Segment) Where(line *Line, names []string) string {
	text := line.span(s.Bounds, names)
	if s.Single {
		text = line.Name + " = " + formatBound(s.Bounds.Lower, "min", "max", names)
	}
	return text + Condition(s.Guard, names[:line.Depth], " if ")
}

// Target returns the point that the statement computes, as in y[i-1].
func (s *Statement) Target(names []string) string {
	return ir.Read(s.Variable.Name, s.Variable.Type, s.Point...).Format(ir.Names{Indices: names})
}

// Condition returns the constraints of a set after a prefix, or nothing if it has none.
func Condition(set poly.Set, names []string, prefix string) string {
	if pieces := set.Pieces(); len(pieces) == 1 && len(pieces[0]) == 0 {
		return ""
	}
	_, constraints, _ := strings.Cut(set.Format(names[:set.Dims()]), "| ")
	return prefix + strings.TrimSuffix(constraints, " }")
}

func (c *Counter) span(bounds poly.Interval, names []string) string {
	lower, upper := formatBound(bounds.Lower, "min", "max", names), formatBound(bounds.Upper, "max", "min", names)
	if c.Backward {
		return fmt.Sprintf("%s = %s down to %s", c.Name, upper, lower)
	}
	return fmt.Sprintf("%s = %s to %s", c.Name, lower, upper)
}

func formatBound(rows [][]poly.Expr, outer, inner string, names []string) string {
	call := func(function string, args []string) string {
		if len(args) == 1 {
			return args[0]
		}
		return function + "(" + strings.Join(args, ", ") + ")"
	}
	var choices []string
	for _, row := range rows {
		var terms []string
		for _, e := range row {
			terms = append(terms, e.Format(names))
		}
		choices = append(choices, call(inner, terms))
	}
	return call(outer, choices)
}
