package schedule

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// distanceVector says how many iterations of each common loop lie between a write and a read.
type distanceVector struct {
	Reader    string          `json:"reader"`
	Read      string          `json:"read"`
	Loops     []string        `json:"loops"`
	Distance  []distanceEntry `json:"distance"`
	CarriedBy string          `json:"carried_by,omitempty"` // the outermost loop whose entry is not zero
}

// distanceEntry is a number or an expression of the parameters, or else the sign of what varies: +, - or *.
type distanceEntry string

// MarshalJSON writes a number as one, and anything else as a string.
func (e distanceEntry) MarshalJSON() ([]byte, error) {
	if _, err := strconv.ParseInt(string(e), 10, 64); err == nil {
		return []byte(e), nil
	}
	return json.Marshal(string(e))
}

func (v distanceVector) String() string {
	entries := make([]string, len(v.Distance))
	for k, entry := range v.Distance {
		entries[k] = string(entry)
	}
	text := fmt.Sprintf("%s reads %s at distance (%s)", v.Reader, v.Read, strings.Join(entries, ", "))
	if v.CarriedBy != "" {
		text += ", carried by " + v.CarriedBy
	}
	return text
}

// distanceVectors returns those of the dependences among the statements of one nest, each once.
func (s *Schedule) distanceVectors(nest []*Statement, reads map[*Statement][]*dependence) []distanceVector {
	vectors, seen := []distanceVector{}, map[string]bool{}
	for _, reader := range nest {
		for _, d := range reads[reader] {
			for _, vector := range d.distanceVectors(s.System.Context) {
				if text := vector.String(); !seen[text] {
					seen[text], vectors = true, append(vectors, vector)
				}
			}
		}
	}
	return vectors
}

// distanceVectors returns a vector for each loop that carries a part of the dependence, and one of zeros for the part
// that stays within an iteration. So no vector starts with - or *.
func (d *dependence) distanceVectors(context poly.Set) (vectors []distanceVector) {
	common, names := commonLoops(d.reader, d.writer), d.reader.counterNames()
	if common == 0 {
		return nil
	}
	for carrier := range common + 1 {
		vector := distanceVector{
			Reader: d.reader.Target(names), Read: d.read.Format(ir.Names{Indices: names}), Loops: names[:common],
			Distance: slices.Repeat([]distanceEntry{"*"}, common),
		}
		copy(vector.Distance, slices.Repeat([]distanceEntry{"0"}, carrier))
		if carrier < common {
			vector.Distance[carrier], vector.CarriedBy = "+", names[carrier]
		}
		// What is too complex to decide keeps these entries, which claim the least.
		isEmpty := proves(func() bool {
			part := d.within(carrier).Intersect(context.Extend(d.where.Dims()))
			if carrier < common {
				part = part.With(poly.Gt(d.distance(carrier), poly.Const(0)))
			}
			if part.IsEmpty() {
				return true
			}
			for depth := carrier; depth < common; depth++ {
				vector.Distance[depth] = describeDistance(part, d.distance(depth))
			}
			return false
		})
		if !isEmpty {
			vectors = append(vectors, vector)
		}
	}
	return vectors
}

func describeDistance(where poly.Set, distance poly.Expr) distanceEntry {
	switch lo, hi, hasLo, hasHi := where.Range(distance); {
	case hasLo && hasHi && lo == hi:
		return distanceEntry(strconv.FormatInt(lo, 10))
	case distance.Depth() == 0:
		return distanceEntry(distance.Format(nil))
	case hasLo && lo > 0:
		return "+"
	case hasHi && hi < 0:
		return "-"
	}
	return "*"
}

// counterNames returns the names of the loops around the statement, outermost first.
func (s *Statement) counterNames() []string {
	names := make([]string, len(s.loops))
	for depth, loop := range s.loops {
		names[depth] = loop.Name
	}
	return names
}
