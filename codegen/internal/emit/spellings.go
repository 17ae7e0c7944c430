package emit

// How package archsimd spells each operation on registers.

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/internal/gotext"
)

// spelling is Go with marks: @0 to @3 for the arguments, #0 to #3 for the immediates, and $T, $E and $N for the
// result's type, its element and its number of lanes. A target that has none of its own takes the usual one.
type spelling struct{ usual, neon, avx512 string }

// The operations whose names differ between releases of Go go through package vec.
var spellings = map[lir.Op]spelling{
	lir.Copy: {usual: "@0"},
	lir.Peak: {usual: "scan.Peak(@0, @1)"},

	lir.Add:     {usual: "@0.Add(@1)"},
	lir.Sub:     {usual: "@0.Sub(@1)"},
	lir.Mul:     {usual: "@0.Mul(@1)"},
	lir.Div:     {usual: "@0.Div(@1)"},
	lir.Min:     {usual: "@0.Min(@1)"},
	lir.Max:     {usual: "@0.Max(@1)"},
	lir.Abs:     {usual: "@0.Abs()"},
	lir.Sqrt:    {usual: "@0.Sqrt()"},
	lir.Floor:   {usual: "@0.Floor()", avx512: "@0.FloorScaled(0)"},
	lir.MulAdd:  {usual: "@0.MulAdd(@1, @2)"},
	lir.MulHigh: {usual: "@0.MulHigh(@1)"},
	lir.MulEven: {usual: "vec.MulEven(@0, @1)"},

	lir.And:           {usual: "@0.And(@1)"},
	lir.Or:            {usual: "@0.Or(@1)"},
	lir.Xor:           {usual: "@0.Xor(@1)"},
	lir.AndNot:        {usual: "@0.AndNot(@1)"},
	lir.OnesCount:     {usual: "@0.OnesCount()"},
	lir.ShiftLeft:     {usual: "@0.ShiftLeft(@1)"},
	lir.ShiftRight:    {usual: "@0.ShiftRight(@1)"},
	lir.Shift:         {neon: "@0.Shift(@1)"},
	lir.ShiftAllLeft:  {usual: "@0.ShiftAllLeft(#0)"},
	lir.ShiftAllRight: {usual: "@0.ShiftAllRight(#0)"},

	lir.Equal:        {usual: "@0.Equal(@1)"},
	lir.Less:         {usual: "@0.Less(@1)"},
	lir.LessEqual:    {usual: "@0.LessEqual(@1)"},
	lir.Greater:      {usual: "@0.Greater(@1)"},
	lir.GreaterEqual: {usual: "@0.GreaterEqual(@1)"},
	lir.Unordered:    {usual: "@0.IsNaN().Or(@1.IsNaN())"},
	lir.Select:       {usual: "@0.Merge(@1, @2)", neon: "@0.IfElse(@2, @1)"},
	lir.Masked:       {usual: "@0.Masked(@1)"},
	lir.MaskToInts:   {usual: "@0.To$T()"},

	lir.IntToReal:     {usual: "@0.ConvertTo$E()"},
	lir.Narrow:        {usual: "@0.ConvertToFloat32()"},
	lir.Widen:         {usual: "@0.ConvertToFloat64()", neon: "@0.ConvertLo2ToFloat64()"},
	lir.Extend:        {usual: "@0.ExtendTo$E()"},
	lir.LowHalf:       {usual: "@0.GetLo()"},
	lir.Permute:       {avx512: "@0.Permute(@1)"},
	lir.ConcatPermute: {avx512: "@0.ConcatPermute(@1, @2)"},
	lir.Lookup:        {usual: "@0.PermuteOrZeroGrouped(@1)", neon: "@0.LookupOrZero(@1)"},
	lir.Halves:        {usual: "vec.Halves(@0, @1, #0, #1)"},
	lir.Pick32:        {usual: "vec.Pick32(@0, @1, #0, #1, #2, #3)"},
	lir.Align:         {usual: "vec.Align(@0, @1, #0)"},

	lir.InterleaveLo:   {usual: "@0.InterleaveLoGrouped(@1)", neon: "@0.InterleaveLo(@1)"},
	lir.InterleaveHi:   {usual: "@0.InterleaveHiGrouped(@1)", neon: "@0.InterleaveHi(@1)"},
	lir.InterleaveEven: {neon: "@0.InterleaveEven(@1)"},
	lir.InterleaveOdd:  {neon: "@0.InterleaveOdd(@1)"},
	lir.ConcatEven:     {neon: "@0.ConcatEven(@1)"},
	lir.ConcatOdd:      {neon: "@0.ConcatOdd(@1)"},
}

// extendPart is the spelling of an Extend that takes only the lowest elements.
const extendPart = "@0.ExtendLo$NTo$E()"

func (s spelling) on(target lir.Target) string {
	switch {
	case target == lir.NEON && s.neon != "":
		return s.neon
	case target == lir.AVX512 && s.avx512 != "":
		return s.avx512
	}
	return s.usual
}

// apply spells an operation from the table.
func (p *printer) apply(op lir.Op, n *lir.Node, args ...gotext.Operand) gotext.Operand {
	form := spellings[op].on(p.k.Target)
	if form == "" {
		panic(fmt.Sprintf("emit: %s has no %v", p.k.Target.Name, op))
	}
	return fill(form, n, args)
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

// reinterpret returns the calls that give the bits of one vector type as another. NEON has them only to and from the
// unsigned types.
func (p *printer) reinterpret(from, to lir.Type) (calls string) {
	if from == to {
		return ""
	} else if p.k.Target != lir.NEON {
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
