package codegen

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

// cursors are the pointers through which a gang reaches memory.
type cursors struct {
	done    string // the variable that counts the steps
	all     []*cursor
	tables  map[*array][]*cursor
	names   map[*array]string
	strides map[string]string // the variable for each stride that is no constant
}

// cursor is a pointer to an element that the first step reaches. Addresses a constant apart share one.
type cursor struct {
	address         // at step 0, which may lie outside the array
	start   address // what it points to
	step    int     // of start
	slot    string  // the Go for it
	stride  string  // how far it moves at each step
}

// place returns a pointer and an offset for one lane of a read.
func (g *gang) place(read *ir.Expr, at lanes, lane int) (pointer string, offset int) {
	base := g.address(g.moved(read, lanes{at.copy, at.vector, 0}, lane))
	c := g.cursor(base, g.strideOf(read), func() (address, int) {
		step := min(at.step, 0)
		return g.address(g.moved(read, lanes{at.copy, at.vector, step}, lane)), step
	})
	apart, _ := base.apartFrom(c.address)
	ahead := scaled(at.step-c.step, c.stride)
	from := func(pointer string) string { return gotext.Call("scan.At", pointer, ahead) }
	offset, err := strconv.Atoi(ahead)
	if err == nil {
		from = func(pointer string) string { return pointer }
	}
	switch offset += apart; {
	case c.stride == "0":
		return c.slot, offset
	case !g.moves:
		return from(gotext.Call("scan.From", "&"+c.slot, product(g.done, c.stride))), offset
	}
	// Each step of a stride that is no constant has its own pointer, since Go folds only constants into a load.
	k := slices.IndexFunc(g.moving, func(m mover) bool { return m.start == from(c.slot) })
	if k < 0 {
		k, g.moving = len(g.moving), append(g.moving, mover{g.scope.Name(c.array.field + "Next"), from(c.slot), c.stride})
	}
	return g.moving[k].name, offset
}

// mover is a pointer that follows a loop.
type mover struct{ name, start, stride string }

func (g *gang) cursor(base address, stride string, start func() (address, int)) *cursor {
	for _, c := range g.cursors.tables[base.array] {
		if _, near := base.apartFrom(c.address); near && c.stride == stride {
			return c
		}
	}
	if g.cursors.names[base.array] == "" {
		g.cursors.names[base.array] = g.scope.Name(base.array.field + "At")
	}
	slot := fmt.Sprintf("%s[%d]", g.cursors.names[base.array], len(g.cursors.tables[base.array]))
	c := &cursor{address: base, stride: stride, slot: slot}
	c.start, c.step = start()
	g.all, g.cursors.tables[base.array] = append(g.all, c), append(g.cursors.tables[base.array], c)
	return c
}

// scaled returns a multiple of a stride, as a constant if that is one.
func scaled(times int, stride string) string {
	if constant, err := strconv.Atoi(stride); err == nil || times == 0 {
		return gotext.Int(times * constant)
	}
	return product(stride, gotext.Int(times))
}

func product(name, factor string) string {
	switch factor {
	case "1":
		return name
	case "-1":
		return "-" + name
	}
	return name + "*" + factor
}

// strideOf returns how far a read moves at each step: a constant, or the variable that holds it.
func (g *gang) strideOf(read *ir.Expr) string {
	if along, regular := g.address(read).stride(g.line.Depth); regular {
		return gotext.Int(int64(along) * g.line.Sign())
	}
	offset := func(step int) string { return g.address(g.moved(read, lanes{step: step}, 0)).offset(g.indices()).Text }
	distance := span{offset(0), offset(1)}.length()
	if g.strides[distance] == "" {
		g.strides[distance] = g.scope.Name(read.Name + "Stride")
	}
	return g.strides[distance]
}

// declareCursors declares what some code uses. Each array's pointers are one table, which closures must not copy:
// Go would do that with instructions from before AVX.
func (g *gang) declareCursors(w *gotext.Writer, code string) {
	for _, a := range g.frame.order {
		if name := g.cursors.names[a]; name != "" && gotext.Mentions(code, name) {
			w.Line(name, " := &[...]*", a.Type.GoName(), "{")
			for _, c := range g.cursors.tables[a] {
				w.Line("&", c.start.cell(g.indices()), ",")
			}
			w.Line("}")
		}
	}
	for _, distance := range slices.Sorted(maps.Keys(g.strides)) {
		if gotext.Mentions(code, g.strides[distance]) {
			w.Line(g.strides[distance], " := ", distance)
		}
	}
}
