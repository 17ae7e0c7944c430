package fortran

import (
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/fortran/internal/parse"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// generics gives the generic name of each specific one.
var generics = func() map[string]string {
	table := map[string]string{}
	for _, row := range []string{
		"abs iabs dabs cabs cdabs zabs", "sqrt dsqrt", "exp dexp cexp cdexp", "log alog dlog", "sin dsin", "cos dcos",
		"tan dtan", "tanh dtanh", "atan datan", "asin dasin", "acos dacos", "hypot", "dprod", "mod", "modulo",
		"max max0 amax1 dmax1", "min min0 amin1 dmin1", "sign isign dsign", "dim idim ddim", "merge",
		"int ifix idint", "nint idnint", "aint dint", "anint dnint", "floor", "ceiling",
		"real float sngl", "dble dfloat dreal", "cmplx", "dcmplx", "aimag dimag imag", "conjg dconjg",
		"iand and", "ior or", "ieor xor", "not", "btest", "ishft", "shiftl lshift", "shifta",
		"isnan ieee_is_nan", "ieee_is_finite",
	} {
		names := strings.Fields(row)
		for _, name := range names {
			table[name] = names[0]
		}
	}
	return table
}()

// unmodelled are the other intrinsics, which a fragment must not take for arrays.
var unmodelled = strings.Fields(`
	log10 alog10 dlog10 sinh dsinh cosh dcosh atan2 datan2 asinh acosh atanh erf erfc log_gamma
	amod dmod amax0 amin0 max1 min1 csqrt clog csin ccos ibits ibset ibclr ishftc shiftr rshift popcnt leadz trailz rand
	matmul transpose reshape spread pack unpack cshift eoshift norm2 findloc transfer present allocated ichar iachar`)

var inquiries = strings.Fields("size lbound ubound kind huge tiny epsilon selected_real_kind selected_int_kind")

func isIntrinsic(name string) bool {
	return generics[name] != "" || reductions[name] != nil ||
		slices.Contains(inquiries, name) || slices.Contains(unmodelled, name)
}

// conversions gives the base type of each intrinsic that takes KIND=, and its arguments before that.
var conversions = map[string][]string{
	"int": {"integer", "a"}, "nint": {"integer", "a"}, "floor": {"integer", "a"}, "ceiling": {"integer", "a"},
	"real": {"real", "a"}, "cmplx": {"complex", "x", "y"},
}

func (l *lowering) intrinsic(call *parse.Expr) operand {
	name, arguments := generics[call.Text], call.Args
	switch {
	case len(arguments) == 0:
		panic(l.unknown(call))
	case reductions[call.Text] != nil:
		return l.reduction(call)
	case slices.Contains(inquiries, call.Text):
		return scalarOperand(number{Re: l.inquiry(call)})
	case name == "":
		panic(l.unknown(call))
	}
	var wanted ir.Type
	if form := conversions[name]; form != nil {
		arguments = l.actuals(call, append(slices.Clone(form[1:]), "kind"))
		if bytes := arguments[len(form)-1]; bytes != nil {
			wanted = l.sized(form[0], l.constantInteger(bytes), call.Pos)
		}
		arguments = slices.DeleteFunc(arguments[:len(form)-1], func(e *parse.Expr) bool { return e == nil })
	}
	var operands []operand
	for _, argument := range arguments {
		operands = append(operands, l.expression(argument))
	}
	return l.elementwise(call.Pos, func(x ...number) number {
		if len(x) > 0 {
			if result := l.elemental(name, wanted, call.Pos, x); result.Re != nil {
				return result.each(ir.Constants.Fold)
			}
		}
		panic(l.Refusal(call.Pos, build.Call, call.Text+" is not modelled for these arguments"))
	}, operands...)
}

// elemental applies an intrinsic to scalars. It returns nothing if it is not modelled for them.
func (l *lowering) elemental(name string, wanted ir.Type, pos ir.Pos, x []number) number {
	k, first := common(x...), x[0].Re
	switch {
	case name == "merge" && len(x) == 3 && x[0].kind() == x[1].kind() && x[2].Re.Type == ir.Bool:
		return x[0].choose(x[2].Re, x[1])
	case slices.ContainsFunc(x, func(x number) bool { return x.Re.Type == ir.Bool }):
		return number{}
	case name == "dcmplx" && len(x) <= 2:
		return l.elemental("cmplx", ir.Real, pos, x)
	case name == "cmplx" && len(x) == 2 && !k.isComplex:
		return l.elemental(name, wanted, pos, []number{{first, x[1].Re}})
	case len(x) == 1 && (conversions[name] != nil || name == "dble"):
		return l.conversion(name, wanted, x[0], pos)
	case k.isComplex && len(x) == 1:
		return ofComplex(name, loops.Complex(x[0]))
	case k.isComplex:
		return number{}
	case len(x) == 2 && k.part.IsInteger() && ofBits(name, first, x[1].Re) != nil:
		return number{Re: ofBits(name, first, x[1].Re)}
	}
	values := make([]*ir.Expr, len(x))
	for i := range x {
		values[i] = build.Convert(k.part, x[i].Re)
	}
	return number{Re: ofNumbers(name, values)}
}

func (l *lowering) conversion(name string, wanted ir.Type, x number, pos ir.Pos) number {
	to := kind{part: ir.Int32}
	switch name {
	case "nint", "floor", "ceiling":
		if x.Im != nil || !x.Re.Type.IsReal() {
			return number{}
		}
		x.Re = library(map[string]string{"nint": "round", "floor": "floor", "ceiling": "ceil"}[name], x.Re)
	case "real":
		if to.part = ir.Real32; x.Im != nil {
			to.part = x.Re.Type
		}
	case "dble":
		to.part = ir.Real
	case "cmplx":
		to = kind{ir.Real32, true}
	}
	if wanted != 0 {
		to.part = wanted
	}
	return l.convert(x, to, pos)
}

// library applies a function of reals, by its name in C. It returns nil if there is none.
func library(name string, x ...*ir.Expr) *ir.Expr {
	if f := build.Library[name]; f.Arity == len(x) && x[0].Type.IsReal() {
		return f.Apply(x[0], x[len(x)-1])
	}
	return nil
}

func ofComplex(name string, z loops.Complex) number {
	switch name {
	case "abs":
		return number{Re: library("hypot", z.Re, z.Im)}
	case "aimag":
		return number{Re: z.Im}
	case "conjg":
		return number(z.Conj())
	case "exp":
		turn := number{library("cos", z.Im), library("sin", z.Im)}
		return turn.each(func(part *ir.Expr) *ir.Expr { return ir.Binary(ir.OpMul, library("exp", z.Re), part) })
	}
	return number{}
}

// ofBits applies the intrinsics whose second argument is a position or a count, of any kind.
func ofBits(name string, x, count *ir.Expr) *ir.Expr {
	switch name {
	case "shiftl":
		return ir.Binary(ir.OpShl, x, count)
	case "shifta":
		return ir.Binary(ir.OpShr, x, count)
	case "btest":
		return build.Against(ir.OpNe, build.Against(ir.OpBitAnd, ir.Binary(ir.OpShr, x, count), 1), 0)
	case "ishft":
		unsigned := ir.Convert(x.Type-ir.Int8+ir.Uint8, x)
		left := ir.Binary(ir.OpShl, x, count)
		right := ir.Convert(x.Type, ir.Binary(ir.OpShr, unsigned, ir.Constants.Fold(ir.Unary(ir.OpNeg, count))))
		switch leftward := ir.Constants.Fold(build.Against(ir.OpGe, count, 0)); leftward {
		case ir.Truth(true):
			return left
		case ir.Truth(false):
			return right
		default:
			return ir.Select(leftward, left, right)
		}
	}
	return nil
}

var (
	libraryNames = map[string]string{
		"aint": "trunc", "anint": "round", "sign": "copysign", "ieee_is_finite": "isfinite",
	}
	ofIntegers = map[string]ir.Op{"mod": ir.OpRem, "iand": ir.OpBitAnd, "ior": ir.OpBitOr, "ieor": ir.OpXor}
)

// ofNumbers applies an intrinsic to integers or reals of one type. MAX and MIN pass a NaN on, as the standard allows.
func ofNumbers(name string, values []*ir.Expr) *ir.Expr {
	x, y := values[0], values[len(values)-1]
	isPair, isInteger := len(values) == 2, x.Type.IsInteger()
	switch {
	case (name == "max" || name == "min") && len(values) > 1:
		for _, next := range values[1:] {
			x = ir.Binary(map[string]ir.Op{"max": ir.OpMax, "min": ir.OpMin}[name], x, next)
		}
		return x
	case name == "abs" && len(values) == 1:
		return ir.Unary(ir.OpAbs, x)
	case name == "dim" && isPair:
		return build.Against(ir.OpMax, ir.Binary(ir.OpSub, x, y), 0)
	case name == "dprod" && isPair:
		return ir.Binary(ir.OpMul, ir.Convert(ir.Real, x), ir.Convert(ir.Real, y))
	case name == "not" && isInteger && len(values) == 1:
		return build.Against(ir.OpXor, x, -1)
	case ofIntegers[name] != 0 && isInteger && isPair:
		return ir.Binary(ofIntegers[name], x, y)
	case name == "sign" && isInteger && isPair:
		return ir.Select(build.Against(ir.OpLt, y, 0), ir.Unary(ir.OpNeg, ir.Unary(ir.OpAbs, x)), ir.Unary(ir.OpAbs, x))
	case name == "modulo" && isInteger && isPair:
		rest := ir.Binary(ir.OpRem, x, y)
		signsDiffer := build.Against(ir.OpLt, ir.Binary(ir.OpXor, rest, y), 0)
		isOpposite := ir.Binary(ir.OpAnd, build.Against(ir.OpNe, rest, 0), signsDiffer)
		return ir.Select(isOpposite, ir.Binary(ir.OpAdd, rest, y), rest)
	case libraryNames[name] != "":
		name = libraryNames[name]
	}
	return library(name, values...)
}
