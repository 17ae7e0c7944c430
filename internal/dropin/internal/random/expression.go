package random

import (
	"fmt"
	"slices"
	"strings"
)

func (f *function) constant(typ string) string {
	if isReal(typ) {
		return pick(f, "0.1", "0.3", "0.9", "1.7", "0.5", "3", "2")
	}
	return pick(f, "1", "2", "3", "7", "31", "100")
}

// leaf returns a value that is no constant.
func (f *function) leaf(typ string) string {
	x := pick(f, f.inputs...)
	v := variable{f.at(x.name), x.typ}
	switch kind := f.IntN(12); {
	case kind < 4 && len(f.fresh) > 0:
		v = pick(f, f.fresh...)
	case kind == 4 || kind == 5 && f.length == "":
		v = pick(f, f.scalars...)
	case kind == 6 && f.before != nil:
		v.name = f.before(x.name)
	case kind == 7 && f.oneIn(3):
		v = variable{f.index, "int"}
	}
	switch {
	case v.typ == typ:
		return v.name
	case isReal(v.typ) && !isReal(typ) && !f.oneIn(4): // as the conversion may be out of range
		return f.at(f.inputs[slices.IndexFunc(f.inputs, func(x variable) bool { return x.typ == typ })].name)
	}
	return typ + "(" + v.name + ")"
}

// scalar returns an argument, or what an earlier loop has left.
func (f *function) scalar(typ string) string {
	return pick(f, slices.DeleteFunc(slices.Clone(f.scalars), func(v variable) bool { return v.typ != typ })...).name
}

func (f *function) term(typ string, depth int) string {
	if depth == 0 || f.oneIn(4) {
		return f.leaf(typ)
	}
	forms := []string{"(X + Y)", "(X - Y)", "(X * Y)", "(X * K)", "(X + K)", "min(X, Y)", "max(X, K)"}
	switch {
	case isReal(typ) && f.rounds:
		forms = []string{"(X + Y)", "(X - Y)", "T(X * Y)", "T(X * K)", "min(X, Y)", "max(X, K)", "T(X / L)", "(-X)",
			"(T(X*L) + L)", "T(math.Sqrt(float64(X)))"}
	case isReal(typ):
		forms = append(forms, "(X*L + L)", "(L + X*K)", "(X*L - L)", "(L - L*X)", "(L*L + L)", "(L*S + K)", "(X*S + X)", "(T(X*L) + L)",
			"(X / L)", "(X / K)", "(-X)", "T(math.Abs(float64(X)))", pick(f, "(X*L + L*L)", "(weigh(X, L) + L)", "(X/4 + L)",
				"T(math.Sqrt(float64(X)))", "T(math.Floor(float64(X)))", "T(math.Max(float64(X), float64(L)))",
				"T(math.Exp(float64(L)))", "(L*S + T(math.Max(float64(L), 0.1)))", "(L*S + T(math.Log(float64(L))))",
				"lift(L, S)", "T(math.Round(float64(X)))", "T(math.Hypot(float64(X), float64(L)))",
				"T(real(complex(X, L)*complex(L, L)))"))
	default:
		forms = append(forms, "(X & Y)", "(X ^ K)", "(X >> 2)", "(X << 1)", "(X / K)", "(X % K)",
			pick(f, "(X / L)", "(X >> (L & 7))", "weigh(X, L)", "T(bits.OnesCount32(uint32(X)))", "(X &^ L)",
				"T(bits.OnesCount64(uint64(X)))", "T(bits.RotateLeft16(uint16(X), 3))"))
	}
	var text strings.Builder
	form := pick(f, forms...)
	for k, c := range form {
		isMark := k+1 == len(form) || form[k+1] < 'a' || form[k+1] > 'z'
		switch {
		case !isMark:
			text.WriteRune(c)
		case c == 'X' || c == 'Y':
			text.WriteString(f.term(typ, depth-1))
		case c == 'L':
			text.WriteString(f.leaf(typ))
		case c == 'S':
			text.WriteString(f.scalar(typ))
		case c == 'K':
			text.WriteString(f.constant(typ))
		case c == 'T':
			text.WriteString(typ)
		default:
			text.WriteRune(c)
		}
	}
	return text.String()
}

func (f *function) condition() string {
	typ := f.anyType()
	test := fmt.Sprintf("%s %s %s", f.term(typ, 1), pick(f, "<", "<=", ">", ">=", "!="), pick(f, f.leaf(typ), f.constant(typ)))
	if f.oneIn(6) {
		return test + pick(f, " && ", " || ") + f.condition()
	}
	return test
}
