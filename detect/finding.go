package detect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Kind is the verdict on a recurrence.
type Kind string

// The verdicts.
const (
	Scan       Kind = "scan"
	Reduction  Kind = "reduction" // a scan of which only the last value of each line is used
	Sequential Kind = "sequential"
)

// Finding describes one recurrence in the terms of the source.
type Finding struct {
	Variables         []string     `json:"variables"` // those that lie on the cycle
	Line              int          `json:"line"`
	Kind              Kind         `json:"kind"`
	Operator          string       `json:"operator,omitempty"`
	Directions        [][]Distance `json:"directions"`
	SequentialIndices []string     `json:"sequential_indices,omitempty"` // the outer indices, taken in order
	Carried           int          `json:"carried"`                      // how many scalars cross to the next point
	Exact             bool         `json:"exact"`                        // it has the bits of plain evaluation
	Reason            *Reason      `json:"reason,omitempty"`             // why it is sequential
	Note              string       `json:"note,omitempty"`               // why a scan runs in order, or a reduce in full

	members []*ir.Variable
}

// Verdict says in a line what the recurrence is, or why it stays sequential.
func (f Finding) Verdict() string {
	if f.Reason != nil {
		return fmt.Sprintf("%s: %s [%s]", f.Kind, f.Reason.Message, f.Reason.Code)
	}
	text := fmt.Sprintf("%s (%s) along %s", f.Kind, f.Operator, strings.TrimSuffix(fmt.Sprint(f.Directions)[1:], "]"))
	if len(f.SequentialIndices) > 0 {
		text += ", with " + strings.Join(f.SequentialIndices, " and ") + " in order"
	}
	if f.Carried > 1 {
		text += fmt.Sprintf(", carrying %d values", f.Carried)
	}
	if f.Exact {
		text += ", exact"
	} else {
		text += ", equal up to rounding"
	}
	if f.Note != "" {
		text += "; " + f.Note
	}
	return text
}

// Distance is one coordinate of a direction: an integer, or a parameter with its sign.
type Distance string

// MarshalJSON writes an integer as a number, and a parameter as a string.
func (d Distance) MarshalJSON() ([]byte, error) {
	if _, err := strconv.ParseInt(string(d), 10, 64); err == nil {
		return []byte(d), nil
	}
	return json.Marshal(string(d))
}

// newFinding starts a sequential finding about some variables of the system.
func newFinding(members []*ir.Variable) *Finding {
	return &Finding{Kind: Sequential, Exact: true, Directions: [][]Distance{}, members: slices.Clone(members)}
}

// include adds variables to those on the cycle.
func (f *Finding) include(members []*ir.Variable) { f.members = append(f.members, members...) }

// named returns the finding with its line, and the names of its variables in the order of their equations.
func (f Finding) named() Finding {
	members := slices.SortedStableFunc(slices.Values(f.members), func(a, b *ir.Variable) int {
		return cmp.Or(a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column)
	})
	f.Line, f.members = members[0].Pos.Line, nil
	listed := map[string]bool{}
	for _, v := range members {
		if !listed[v.Source] {
			listed[v.Source] = true
			f.Variables = append(f.Variables, v.Source)
		}
	}
	return f
}

func (f *Finding) setDirections(directions ...ir.Direction) {
	f.Directions = make([][]Distance, len(directions))
	for k, direction := range directions {
		for _, coordinate := range direction {
			f.Directions[k] = append(f.Directions[k], Distance(coordinate.Format(nil)))
		}
	}
}

// key is the same for findings that read alike, as those of the pieces of one domain may.
func (f *Finding) key() string {
	return fmt.Sprint(f.Variables, f.Line, f.Kind, f.Operator, f.Directions, f.SequentialIndices, f.Carried, f.Exact,
		f.Reason, f.Note)
}

// timeNames names the outer levels of a node's time: by an index where that is all they count.
func timeNames(node *depend.Node, times []poly.Expr) []string {
	var names []string
	for _, time := range times {
		terms := time.Terms()
		switch indices := slices.DeleteFunc(terms, func(t poly.Term) bool { return t.Kind != poly.DimTerm }); {
		case len(indices) == 1:
			names = append(names, node.Variable.Indices[indices[0].Dim])
		case len(indices) > 1:
			names = append(names, time.Plus(-time.Constant()).Format(node.Variable.Indices))
		}
	}
	return names
}
