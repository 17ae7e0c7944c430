// Package random writes Go functions as people do, with scans, conditional stores and products that Go may fuse, to
// compare with their drop-ins.
package random

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// Preamble starts a file of such functions.
const Preamble = `package sample

import (
	"math"
	"math/bits"
	"slices"
)

var _, _, _ = math.Abs, bits.OnesCount, slices.Clone[[]int]

type cell[T any] struct{ value T }

func weigh[T int8 | int16 | int32 | int64 | int | uint8 | uint16 | uint32 | uint64 | float32 | float64](x, k T) T {
	return x * k
}

//go:noinline
func lift[T float32 | float64](x, k T) T { return x*k + 0.3 }
`

var (
	integers = []string{"int8", "int16", "int32", "int32", "int64", "int", "uint8", "uint16", "uint32", "uint64"}
	reals    = []string{"float32", "float64"}
)

// variable is a scalar or an array of some type of element.
type variable struct{ name, typ string }

// function is one that is being written.
type function struct {
	*rand.Rand
	types []string // those that it mixes

	parameters, results, returned []string
	declarations, body            strings.Builder
	names                         int

	inputs, scalars []variable // that expressions may read
	outputs         []variable
	states          []variable // that outlive their loop
	fresh           []variable // scalars of the present iteration

	length string                   // of every array
	at     func(name string) string // the present element of an array
	before func(name string) string // the one before it, or nil if there is none
	index  string
	nested bool // arrays are rows of rows

	regroups bool // it is meant for --regroup
	rounds   bool // its terms round their products, so that its generated code may run in builds that fuse
}

// Function returns the text of a function. One that regroups has more real sums and filters, decisions that hang on
// their last bits, and variables that share a name.
func Function(name string, seed uint64, regroups bool) string {
	f := &function{Rand: rand.New(rand.NewPCG(seed, 0)), regroups: regroups}
	f.types = []string{pick(f, slices.Concat(integers, reals, reals, reals, reals, reals)...)}
	if regroups {
		f.types[0], f.rounds = pick(f, reals...), f.oneIn(2)
	}
	if f.oneIn(2) {
		f.types = append(f.types, pick(f, slices.Concat(integers, reals, reals)...))
	}
	switch {
	case regroups && f.oneIn(3):
		f.namesakes()
	case f.oneIn(4):
		f.table()
	default:
		f.lines()
	}
	directive := ""
	if f.oneIn(2) {
		directive = "//scandetect:run select way " + pick(f, "lanes", "lanes", "raking", "partition", "gangs") + "\n"
	}
	return fmt.Sprintf("\n%sfunc %s(%s) (%s) {\n%s%sreturn %s\n}\n", directive, name, strings.Join(f.parameters, ", "),
		strings.Join(f.results, ", "), &f.declarations, &f.body, strings.Join(f.returned, ", "))
}

func (f *function) oneIn(n int) bool { return f.IntN(n) == 0 }

func pick[T any](f *function, items ...T) T { return items[f.IntN(len(items))] }

func isReal(typ string) bool { return strings.HasPrefix(typ, "float") }

func (f *function) anyType() string { return pick(f, f.types...) }

func (f *function) name(stem string) string {
	f.names++
	return fmt.Sprint(stem, f.names)
}

func (f *function) line(layout string, args ...any) { fmt.Fprintf(&f.body, layout+"\n", args...) }

func (f *function) declare(layout string, args ...any) {
	fmt.Fprintf(&f.declarations, layout+"\n", args...)
}

func (f *function) parameter(stem, prefix, typ string) variable {
	v := variable{f.name(stem), typ}
	f.parameters = append(f.parameters, v.name+" "+prefix+typ)
	return v
}

func (f *function) array(stem, typ string) variable {
	if f.nested {
		return f.parameter(stem, "[][]", typ)
	}
	return f.parameter(stem, "[]", typ)
}

func (f *function) result(typ, value string) {
	f.results, f.returned = append(f.results, typ), append(f.returned, value)
}

func (f *function) arguments() {
	for _, typ := range f.types {
		for range 1 + f.IntN(2) {
			f.inputs = append(f.inputs, f.array("x", typ))
		}
		f.scalars = append(f.scalars, f.parameter("k", "", typ))
	}
}

var counter = regexp.MustCompile(`\bi\b`)

// lines writes one or two loops over slices.
func (f *function) lines() {
	f.arguments()
	f.length, f.index = "len("+f.inputs[0].name+")", "i"
	f.at = func(name string) string { return name + "[i]" }
	for loop := range 1 + f.IntN(4)/3 {
		guarded := f.oneIn(10)
		if guarded {
			f.line("if %s %s {", pick(f, f.scalars...).name, pick(f, "!= 0", "> 0", "< 100"))
		}
		f.before = nil
		switch f.IntN(8) {
		case 0:
			f.line("for i := %s - 1; i >= 0; i-- {", f.length)
		case 1, 2:
			f.line("for i := %d; i < %s; i++ {", 1+f.IntN(2), f.length)
			f.before = func(name string) string { return name + "[i-1]" }
		case 3:
			f.line("for i := 0; i < %s-%d; i += %d {", f.length, f.IntN(3), pick(f, 1, 1, 2))
		default:
			f.line("for i := range %s {", f.inputs[0].name)
		}
		start := f.body.Len()
		if f.iteration(loop == 0 && !guarded); !counter.MatchString(f.body.String()[start:]) {
			f.line("_ = i")
		}
		if f.line("}"); guarded {
			f.line("}")
		}
		f.inputs, f.scalars = append(f.inputs, f.outputs...), append(f.scalars, f.states...)
	}
}

// namesakes writes a real sum, and then rows in each of which a filter of the same name decides an integer. The filter
// comes within rounding of the data wherever that is flat.
func (f *function) namesakes() {
	typ := f.types[0]
	f.arguments()
	f.parameters = append(f.parameters, "w, h int")
	terms, total := f.array("x", typ), f.name("total")
	f.line("s := %s(0)\nfor _, v := range %s {\n%s\n}", typ, terms.name, pick(f, "s += v", "s += "+typ+"(v*v)", "s = s*0.9 + v"))
	f.line("%s := s", total)
	f.result(typ, total)

	f.index, f.at = "j", func(name string) string { return name + "[i*w+j]" }
	f.line("for i := 0; i < h; i++ {\ns := %s\nfor j := 0; j < w; j++ {", f.start(typ))
	f.line("v := %s", f.at(f.inputs[0].name))
	f.line(pick(f, "s += %s * (v - s)", "s = %s*v + (1-%[1]s)*s", "s = v + %s*(s-v)"), pick(f, "0.3", "0.45", "0.7", "0.9"))
	f.line("if s %s v {\n%s = 1\n} else {\n%[2]s = 0\n}", pick(f, "<", ">", "!="), f.at(f.array("y", "int64").name))
	if f.oneIn(3) {
		f.store()
	}
	f.line("}\n}")
}

// table writes a nest over flat arrays or rows of rows.
func (f *function) table() {
	f.nested, f.index = f.oneIn(3), "j"
	f.arguments()
	cell := func(name, row, column string) string { return fmt.Sprintf("%s[(%s)*w+%s]", name, row, column) }
	height, width := "h", "w"
	if f.nested {
		cell = func(name, row, column string) string { return fmt.Sprintf("%s[%s][%s]", name, row, column) }
		height, width = "len("+f.inputs[0].name+")", "len("+f.inputs[0].name+"[0])"
	} else {
		f.parameters = append(f.parameters, "w, h int")
	}
	firstRow, firstColumn := f.IntN(2), f.IntN(2)
	f.at = func(name string) string { return cell(name, "i", "j") }
	if firstRow+firstColumn > 0 {
		f.before = func(name string) string {
			if firstRow == 1 && (firstColumn == 0 || f.oneIn(2)) {
				return cell(name, "i-1", "j")
			}
			return cell(name, "i", "j-1")
		}
	}
	f.line("for i := %d; i < %s; i++ {", firstRow, height)
	var inRow *variable
	if f.oneIn(2) {
		inRow = &variable{f.name("r"), f.anyType()}
		f.line("%s := %s", inRow.name, f.start(inRow.typ))
	}
	f.line("for j := %d; j < %s; j++ {", firstColumn, width)
	if f.fresh = nil; inRow != nil {
		f.update(*inRow)
		f.scalars = append(f.scalars, *inRow)
	}
	for range 1 + f.IntN(2) {
		f.store()
	}
	if f.line("}"); inRow != nil {
		f.line("%s[i] = %s", f.parameter("y", "[]", inRow.typ).name, inRow.name)
	}
	f.line("}")
}
