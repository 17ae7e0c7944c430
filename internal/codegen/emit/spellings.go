package emit

// How package archsimd spells each operation on registers.

import (
	"cmp"
	"fmt"
	"go/version"
	"math/bits"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/gotext"
)

// spelling is Go with marks: @0 to @3 for the arguments, #0 to #3 for the immediates, and $T, $E and $N for the
// result's type, its element and its number of lanes. $A is the first argument at the result's width, and $R cuts a
// value of that argument's width down to the result's. $0 and $1 are the arguments as bytes, $S the size of one of
// their elements, and $W and $C the number of bytes and the calls that turn them into the result's type.
type spelling struct {
	usual, go127, go128 string // each holds from its release on
	avx512              string // until go128
	neon, neon128       string // where there is none, NEON is spelt as x86 is
}

// The columns for Go 1.28 come from its source before the release, and use only what a plain build has.
var spellings = map[lir.Op]spelling{
	lir.Copy: {usual: "@0"},
	lir.Peak: {usual: "scan.Peak(@0, @1)"},

	lir.Add:     {usual: "@0.Add(@1)"},
	lir.Sub:     {usual: "@0.Sub(@1)"},
	lir.Mul:     {usual: "@0.Mul(@1)"},
	lir.Div:     {usual: "@0.Div(@1)"},
	lir.Min:     {usual: "@0.Min(@1)"},
	lir.Max:     {usual: "@0.Max(@1)"},
	lir.Abs:     {usual: "@0.Abs()", go128: "@0.Abs().BitsTo$E()"},
	lir.Sqrt:    {usual: "@0.Sqrt()"},
	lir.Floor:   {usual: "@0.Floor()", avx512: "@0.FloorScaled(0)", go128: "@0.Floor()"},
	lir.MulAdd:  {usual: "@0.MulAdd(@1, @2)"},
	lir.MulHigh: {usual: "@0.MulHigh(@1)"},
	lir.MulEven: {
		usual: "@0.MulEvenWiden(@1)", go127: "@0.MulWidenEven(@1)",
		neon: "@0.ConcatEven(@0).MulWidenLo(@1.ConcatEven(@1))",
	},

	lir.And:           {usual: "@0.And(@1)"},
	lir.Or:            {usual: "@0.Or(@1)"},
	lir.Xor:           {usual: "@0.Xor(@1)"},
	lir.AndNot:        {usual: "@0.AndNot(@1)"},
	lir.OnesCount:     {usual: "@0.OnesCount()"},
	lir.ShiftLeft:     {usual: "@0.ShiftLeft(@1)"},
	lir.ShiftRight:    {usual: "@0.ShiftRight(@1)"},
	lir.Shift:         {neon: "@0.Shift(@1)", neon128: "@0.ShiftLeft(@1.ToBits()).Or(@0.ShiftRight(@1.Neg().ToBits()))"},
	lir.ShiftAllLeft:  {usual: "@0.ShiftAllLeft(#0)"},
	lir.ShiftAllRight: {usual: "@0.ShiftAllRight(#0)"},

	lir.Equal:        {usual: "@0.Equal(@1)"},
	lir.Less:         {usual: "@0.Less(@1)"},
	lir.LessEqual:    {usual: "@0.LessEqual(@1)"},
	lir.Greater:      {usual: "@0.Greater(@1)"},
	lir.GreaterEqual: {usual: "@0.GreaterEqual(@1)"},
	lir.Unordered:    {usual: "@0.IsNaN().Or(@1.IsNaN())"},
	lir.Select:       {usual: "@0.Merge(@1, @2)", go128: "@0.IfElse(@2, @1)", neon: "@0.IfElse(@2, @1)"},
	lir.Masked:       {usual: "@0.Masked(@1)"},
	lir.MaskToInts:   {usual: "@0.To$T()"},

	lir.IntToReal: {usual: "@0.ConvertTo$E()"},
	lir.Narrow:    {usual: "@0.ConvertToFloat32()", go128: "@0.ConvertToFloat32()$R"},
	lir.Widen: {
		usual: "@0.ConvertToFloat64()", go128: "$A.ConvertToFloat64()",
		neon: "@0.ConvertLo2ToFloat64()", neon128: "@0.ConvertToFloat64()",
	},
	lir.Extend:        {usual: "@0.ExtendTo$E()", go128: "$A.ExtendTo$E()"},
	lir.LowHalf:       {usual: "@0.GetLo()", go128: "@0.Lo()"},
	lir.ToWord:        {usual: "@0.GetElem(0)", go128: "@0.Elem(0)"},
	lir.MaskBits:      {usual: "@0.ToBits()"},
	lir.Permute:       {avx512: "@0.Permute(@1)", go128: "@0.LookupMod(@1)"},
	lir.ConcatPermute: {avx512: "@0.ConcatPermute(@1, @2)", go128: "@0.ConcatLookupMod(@1, @2)"},
	lir.Lookup: {
		usual: "@0.PermuteOrZeroGrouped(@1)", go128: "@0.LookupModOrZeroGrouped(@1)",
		neon: "@0.LookupOrZero(@1)", neon128: "@0.LookupOrZero(@1.ToBits())",
	},
	lir.Halves: {
		usual: "@0.Select128FromPair(#0, #1, @1)", go127: "@0.ConcatPermute128Scalars(#0, #1, @1)",
		go128: "vec.JoinHalves(@0, @1, #0, #1)",
	},
	lir.Pick32: {
		usual: "@0.SelectFromPairGrouped(#0, #1, #2, #3, @1)", go127: "@0.ConcatPermuteScalarsGrouped(#0, #1, #2, #3, @1)",
		go128: "vec.PickWords($0, $1, #0, #1, #2, #3)$C",
	},
	lir.Align: {
		usual: "@1.ConcatShiftBytesRightGrouped(#0, @0)", go127: "@1.ConcatShiftBytesRightGrouped(@0, uint64(#0))",
		go128: "@0.ConcatWindowGrouped(@1, #0)",
		neon:  "@1.ConcatShiftBytesRight(@0, #0)", neon128: "@0.ConcatWindow(@1, #0)",
	},

	lir.InterleaveLo: {
		usual: "@0.InterleaveLoGrouped(@1)", go128: "vec.Interleave$W($0, $1, $S, 0)$C", neon: "@0.InterleaveLo(@1)",
	},
	lir.InterleaveHi: {
		usual: "@0.InterleaveHiGrouped(@1)", go128: "vec.Interleave$W($0, $1, $S, 1)$C", neon: "@0.InterleaveHi(@1)",
	},
	lir.InterleaveEven: {neon: "@0.InterleaveEven(@1)"},
	lir.InterleaveOdd:  {neon: "@0.InterleaveOdd(@1)"},
	lir.ConcatEven:     {neon: "@0.ConcatEven(@1)"},
	lir.ConcatOdd:      {neon: "@0.ConcatOdd(@1)"},
}

// extendPart is the spelling of an Extend that takes only the lowest elements.
const extendPart = "@0.ExtendLo$NTo$E()"

// on returns the spelling for a release, which has those of the last column that it has reached.
func (s spelling) on(target lir.Target, release string) string {
	from := func(column, form string) string {
		if version.Compare(release, column) < 0 {
			return ""
		}
		return form
	}
	x86 := cmp.Or(from(stable, s.go128), from("go1.27", s.go127), s.usual)
	switch target {
	case lir.NEON:
		return cmp.Or(from(stable, s.neon128), s.neon, x86)
	case lir.AVX512:
		return cmp.Or(from(stable, s.go128), s.avx512, x86)
	}
	return x86
}

// stable is the release from which archsimd needs no experiment.
const stable = "go1.28"

func (p *printer) isStable() bool { return version.Compare(p.Release, stable) >= 0 }

// apply spells an operation from the table.
func (p *printer) apply(op lir.Op, n *lir.Node, args ...gotext.Operand) gotext.Operand {
	form := spellings[op].on(p.k.Target, p.Release)
	if a, differs := adapters[op]; differs && p.Release == "" && p.k.Target != lir.NEON {
		form = a.call()
	}
	if form == "" {
		panic(fmt.Sprintf("emit: %s has no %v", p.k.Target.Name, op))
	}
	return fill(p.reshape(form, op, n), n, args)
}

// reshape fills in the marks that change a type.
func (p *printer) reshape(form string, op lir.Op, n *lir.Node) string {
	if !p.isStable() {
		return form
	}
	from, to := n.Args[0].Type, n.Type
	if n.Op != op {
		from = to // a part of a compound operation, which keeps the register's width
	}
	bytes := lir.Vector(lir.Uint, 8, to.Size())
	times := func(call string, large, small lir.Type) string {
		return strings.Repeat(call, max(bits.Len(uint(large.Size()))-bits.Len(uint(small.Size())), 0))
	}
	return strings.NewReplacer(
		"$A", "@0"+times(".Enlarge()", to, from), "$R", times(".Lo()", from, to),
		"$0", "@0"+p.reinterpret(to, bytes), "$1", "@1"+p.reinterpret(to, bytes), "$C", p.reinterpret(bytes, to),
		"$S", strconv.Itoa(to.Bits/8), "$W", strconv.Itoa(bytes.Lanes),
	).Replace(form)
}

func fill(form string, n *lir.Node, args []gotext.Operand) gotext.Operand {
	var text strings.Builder
	for at := strings.IndexAny(form, "@#$"); at >= 0; at = strings.IndexAny(form, "@#$") {
		text.WriteString(form[:at])
		mark, which := form[at], form[at+1]
		switch form = form[at+2:]; {
		case mark == '@' && strings.HasPrefix(form, "."):
			text.WriteString(args[which-'0'].Receiver())
		case mark == '@':
			text.WriteString(args[which-'0'].Text)
		case mark == '#':
			text.WriteString(strconv.Itoa(n.Imm[which-'0']))
		case which == 'T':
			text.WriteString(n.Type.String())
		case which == 'E':
			text.WriteString(n.Type.Kind.String() + strconv.Itoa(n.Type.Bits))
		default:
			text.WriteString(strconv.Itoa(n.Type.Lanes))
		}
	}
	return gotext.Atom(text.String() + form)
}

// reinterpret returns the calls that give the bits of one vector type as another. NEON and the stable API have them only
// to and from the unsigned types.
func (p *printer) reinterpret(from, to lir.Type) (calls string) {
	if from == to {
		return ""
	} else if p.k.Target != lir.NEON && !p.isStable() {
		return ".As" + to.String() + "()"
	}
	if from.Kind != lir.Uint {
		calls += ".ToBits()"
	}
	if from.Bits != to.Bits {
		calls += fmt.Sprintf(".ReshapeToUint%ds()", to.Bits)
	}
	if to.Kind != lir.Uint {
		calls += fmt.Sprintf(".BitsTo%v%d()", to.Kind, to.Bits)
	}
	return calls
}
