package golang

// Go may round x*y + z once, and does on arm64 and under GOAMD64=v3. Its compiler fuses whatever product reaches a sum
// after inlining and constant folding, unless a conversion stands between. That is certain only where the two are in
// one expression, with no rival product and no constant to fold. On amd64 it also prefers an operand in memory to fusing.

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"math"
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
)

// Fusion says what is known of the products that Go fuses in a function, on the platforms where it does so at all.
type Fusion uint8

// The degrees of Fusion.
const (
	NothingToFuse Fusion = iota
	FusionKnown
	FusionUnlessLoaded // known, unless the platform may take an operand straight from memory instead
	FusionUnknown
)

func isProduct(e *ir.Expr) bool { return e.Op == ir.OpMul && e.Type.IsReal() }

func (l *lowering) noteFusion(f Fusion) { l.translation.Fusion = max(l.translation.Fusion, f) }

// doubtProducts notes whether the spelling of a library function or of a complex operation has products of its own.
func (l *lowering) doubtProducts(spelling, operands []*ir.Expr) {
	given := ir.Nodes(operands...)
	if slices.ContainsFunc(ir.Nodes(spelling...), func(e *ir.Expr) bool { return isProduct(e) && !slices.Contains(given, e) }) {
		l.noteFusion(FusionUnknown)
	}
}

// round lowers the conversion of a real to its own type, which keeps it from being fused.
func (l *lowering) round(x *ir.Expr) *ir.Expr {
	kept := l.temporary(x.Type)
	l.assign(kept, x)
	l.fusing.rounded[kept] = true
	return kept.Read()
}

// heldInMemory keeps the result of a library function, which Go may get back in memory.
func (l *lowering) heldInMemory(x *ir.Expr) *ir.Expr {
	if !x.Type.IsReal() || len(ir.Reads(x)) == 0 {
		return x
	}
	kept := l.keep(x)
	delete(l.fusing.inRegister, kept.Name)
	return kept
}

// noteRegister records that a variable is never in memory, unless its address is taken or a function literal shares it.
func (l *lowering) noteRegister(object types.Object, storage operand) {
	if c, ok := storage.(cell); ok && !l.fusing.addressed[object] {
		for _, part := range c.parts {
			l.fusing.inRegister[part.Read().Name] = true
		}
	}
}

// noteAddressed finds the variables of a body that may be in memory.
func (l *lowering) noteAddressed(body ast.Node) {
	for n := range ast.Preorder(body) {
		var within ast.Node
		switch n := n.(type) {
		case *ast.FuncLit:
			within = n
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				within = n.X
			}
		case *ast.SelectorExpr:
			within = n.X
		}
		if within != nil {
			for inner := range ast.Preorder(within) {
				if name, ok := inner.(*ast.Ident); ok {
					l.fusing.addressed[l.pkg.Info.Uses[name]] = true
				}
			}
		}
	}
}

// fusing is the part of a lowering that serves to find its fusions.
type fusing struct {
	rounded    map[*loops.Variable]bool // the temporaries that hold a conversion of a real to its own type
	addressed  map[types.Object]bool
	inRegister map[string]bool   // by the name in a variable's reads
	inCallee   map[*ir.Expr]bool // the products that a called function has
	loopDepth  int
}

func newFusing() fusing {
	return fusing{
		rounded: map[*loops.Variable]bool{}, addressed: map[types.Object]bool{},
		inRegister: map[string]bool{}, inCallee: map[*ir.Expr]bool{},
	}
}

// origin is what the compiler may know a value to be.
type origin struct {
	product   bool
	load      bool // of the present iteration
	outer     bool // it is certain to be defined outside every loop
	constants []*ir.Expr
}

// origins holds that of each variable, by the name in its reads. That of an array covers all its elements.
type origins map[string]origin

func (o origin) or(other origin) origin {
	for _, c := range other.constants {
		if !slices.Contains(o.constants, c) {
			o.constants = append(slices.Clip(o.constants), c)
		}
	}
	return origin{product: o.product || other.product, load: o.load || other.load, constants: o.constants}
}

func (known origins) include(other origins) {
	for name, o := range other {
		known[name] = known[name].or(o)
	}
}

func (o origin) mayBe(test func(float64) bool) bool {
	return slices.ContainsFunc(o.constants, func(c *ir.Expr) bool { return test(c.Value.Real()) })
}

// findFusions goes through the lowered function.
func (l *lowering) findFusions() {
	known := origins{}
	for _, v := range l.function.Variables {
		o := origin{load: true, outer: true} // as an argument may be, once the function is inlined
		if !v.IsArgument() && len(v.Bounds) == 0 {
			o = origin{constants: []*ir.Expr{ir.Const(v.Type, 0)}}
		}
		known[v.Read().Name] = o
	}
	l.followProducts(l.function.Body, known)
}

// followProducts finds the fusions in some statements, and brings what is known up to their end. It returns all that
// they assign on the way, since a jump may leave from anywhere.
func (l *lowering) followProducts(statements []loops.Statement, known origins) (assigned origins) {
	assigned = origins{}
	follow := func(e **ir.Expr) (o origin) {
		if *e != nil {
			*e, o = l.fuse(*e, known)
		}
		return o
	}
	nested := func(lists ...[]loops.Statement) {
		for _, list := range lists {
			inner := l.followProducts(list, maps.Clone(known))
			known.include(inner)
			assigned.include(inner)
		}
	}
	assign := func(target *loops.Variable, o origin) {
		name := target.Read().Name
		if o.product = o.product && !l.fusing.rounded[target]; len(target.Bounds) > 0 {
			o = o.or(known[name])
		}
		known[name], assigned[name] = o, assigned[name].or(o)
	}
	for _, s := range statements {
		switch s := s.(type) {
		case *loops.Assign:
			for k := range s.Subscripts {
				follow(&s.Subscripts[k])
			}
			assign(s.Target, follow(&s.Value))
		case *loops.Append:
			assign(s.Target, follow(&s.Value))
		case *loops.Allocate:
			for k := range s.Lengths {
				known[s.Target.Length(k).Name] = follow(&s.Lengths[k])
			}
		case *loops.Require:
			follow(&s.Condition)
		case *loops.If:
			follow(&s.Condition)
			nested(s.Then, s.Else)
		case *loops.Block:
			nested(s.Body)
		case *loops.Loop:
			for name, o := range known {
				o.load = false
				known[name] = o
			}
			// The compiler knows nothing of a value that passes from one iteration to the next.
			for v := range loops.Written(s) {
				delete(known, v.Read().Name)
			}
			l.fusing.loopDepth++
			follow(&s.Condition)
			nested(s.Body, s.Post)
			l.fusing.loopDepth--
			for name, o := range known {
				o.load = o.load || l.fusing.loopDepth == 0
				known[name] = o
			}
		}
	}
	return assigned
}

// fuse returns an expression with its certain fusions, and its origin.
func (l *lowering) fuse(root *ir.Expr, known origins) (*ir.Expr, origin) {
	origins, fused := map[*ir.Expr]origin{}, map[*ir.Expr]*ir.Expr{}
	for _, e := range ir.Nodes(root) {
		args := make([]origin, len(e.Args))
		for k, arg := range e.Args {
			args[k] = origins[arg]
		}
		origins[e] = l.originOf(e, args, known)
		fused[e] = e.WithArgs(ir.Map(e.Args, func(arg *ir.Expr) *ir.Expr { return fused[arg] })...)
		if e.Op != ir.OpAdd && e.Op != ir.OpSub || !args[0].product && !args[1].product {
			continue
		}
		side, op := 0, map[ir.Op]ir.Op{ir.OpAdd: ir.OpMulAdd, ir.OpSub: ir.OpMulSub}[e.Op]
		if args[1].product {
			side, op = 1, map[ir.Op]ir.Op{ir.OpAdd: ir.OpMulAdd, ir.OpSub: ir.OpSubMul}[e.Op]
		}
		product := e.Args[side]
		if args[1-side].product || !isProduct(product) || maySimplify(origins[product.Args[0]], origins[product.Args[1]]) {
			l.noteFusion(FusionUnknown)
			continue
		}
		// A load is merged into an instruction that may overwrite its other operand, as it may not one from outside its
		// loop. In a callee that is not inlined, there is no such loop.
		x, y := origins[product.Args[0]], origins[product.Args[1]]
		isKept := func(o origin) bool { return o.outer && l.fusing.loopDepth > 0 && !l.fusing.inCallee[product] }
		if op == ir.OpMulAdd && (args[1-side].load || x.load && !isKept(y) || y.load && !isKept(x)) {
			l.noteFusion(FusionUnlessLoaded)
		}
		l.noteFusion(FusionKnown)
		fused[e] = ir.Fused(op, fused[product.Args[0]], fused[product.Args[1]], fused[e.Args[1-side]])
	}
	return fused[root], origins[root]
}

// maySimplify reports whether the compiler may turn a product into a constant, a copy, a negation or a sum.
func maySimplify(x, y origin) bool {
	isSimple := func(c float64) bool { return c == 1 || c == -1 || c == 2 }
	return x.constants != nil && y.constants != nil || x.mayBe(isSimple) || y.mayBe(isSimple)
}

func (l *lowering) originOf(e *ir.Expr, args []origin, known origins) (o origin) {
	switch e.Op {
	case ir.OpConst:
		return origin{outer: true, constants: []*ir.Expr{e}}
	case ir.OpRead:
		if o = known[e.Name]; !l.fusing.inRegister[e.Name] {
			o.load, o.outer = true, false
		}
		return o
	case ir.OpSelect:
		return args[1].or(args[2])
	}
	// An operation may come down to one of its operands.
	o.outer = l.fusing.loopDepth == 0 && !slices.ContainsFunc(args, func(arg origin) bool { return !arg.outer })
	switch e.Op {
	case ir.OpNeg:
		o.product = args[0].product
	case ir.OpMul:
		o.product = e.Type.IsReal()
	case ir.OpDiv: // by a power of two, it becomes a product
		o.product = e.Type.IsReal() && args[1].mayBe(func(c float64) bool {
			fraction, _ := math.Frexp(c)
			return math.Abs(fraction) == 0.5
		})
	}
	const mostConstants = 32
	combinations := [][]*ir.Expr{nil}
	for _, arg := range args {
		var longer [][]*ir.Expr
		for _, start := range combinations {
			for _, c := range arg.constants {
				longer = append(longer, append(slices.Clip(start), c))
			}
		}
		if combinations = longer; len(longer) > mostConstants {
			if combinations = longer[:mostConstants]; e.Type.IsReal() {
				l.noteFusion(FusionUnknown)
			}
		}
	}
	for _, constants := range combinations {
		if value, ok := e.WithArgs(constants...).Constant(); ok {
			o = o.or(origin{constants: []*ir.Expr{ir.Const(e.Type, value)}})
		}
	}
	return o
}
