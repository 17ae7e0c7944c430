package binding

import (
	"fmt"
	"strings"

	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

func isLength(p loops.Parameter) bool { return p.Argument != nil && len(p.Argument.Bounds) > 0 }

// assumptions returns a system with no variables, whose parameters and context are all that a model assumes of sizes.
func assumptions(model *loops.Model) *ir.System {
	sys := &ir.System{Context: model.Assumed}
	for _, p := range model.Parameters {
		sys.Params = append(sys.Params, p.Name)
	}
	return sys
}

func (c *Call) formatParams() string { return data.FormatParams(assumptions(c.model), c.Params) }

func (c *Call) findParams() error {
	for _, p := range c.model.Parameters {
		if err := c.readParam(p); err != nil {
			return err
		}
	}
	c.computeFormulas()
	if len(c.Params) < len(c.model.Parameters) {
		if err := c.inferParams(); err != nil {
			return err
		}
		c.computeFormulas()
	}
	for _, p := range c.model.Parameters {
		if _, known := c.Params[p.Name]; !known {
			return c.undefined(p)
		}
	}
	return c.lengthenFlat()
}

func (c *Call) readParam(p loops.Parameter) error {
	if p.Argument == nil {
		return nil
	}
	shape, given := c.given.Shape(p.Argument.Name)
	switch rank := len(p.Argument.Bounds); {
	case given && rank == 0:
		c.Params[p.Name] = c.scalars[p.Argument.Name].Int()
	case given && (rank == 1 || data.Count(shape) == 0 && len(shape) != rank):
		c.Params[p.Name] = int64(data.Count(shape))
	case given && len(shape) == rank:
		c.Params[p.Name] = int64(shape[p.Dimension])
	case rank > 0:
		value, given, err := c.readScalar(p.Name, ir.Int)
		if given {
			c.Params[p.Name] = value.Int()
		}
		return err
	}
	return nil
}

// computeFormulas finds each parameter that is a formula of what is known.
func (c *Call) computeFormulas() {
	for _, p := range c.model.Parameters {
		if p.Formula == nil {
			continue
		}
		if p.Defined != nil {
			if defined, known := c.evaluate(p.Defined); !known || !defined.Bool() {
				continue
			}
		}
		if value, known := c.evaluate(p.Formula); known {
			c.Params[p.Name] = value.Int()
		}
	}
}

// evaluate returns the value of an expression over parameters and scalar arguments, if they are all known.
func (c *Call) evaluate(e *ir.Expr) (ir.Value, bool) {
	known := true
	values, err := ir.Evaluate([]*ir.Expr{e}, func(leaf *ir.Expr) ir.Value {
		if leaf.Op == ir.OpRead {
			value, given := c.scalars[leaf.Name]
			known = known && given
			return value
		}
		known = known && c.knows(leaf.Affine)
		return ir.Value(leaf.Affine.Eval(nil, c.Params))
	})
	if err != nil || !known {
		return 0, false
	}
	return values[0], true
}

func (c *Call) knows(e poly.Expr) bool {
	for _, term := range e.Terms() {
		if _, known := c.Params[term.Param]; !known && (term.Kind == poly.ParamTerm || !c.knows(term.Numerator)) {
			return false
		}
	}
	return true
}

// unknown returns an error that names a scalar argument which an expression needs and which was not given.
func (c *Call) unknown(e *ir.Expr) error {
	for _, read := range ir.Reads(e) {
		if _, given := c.scalars[read.Name]; !given {
			return data.Missing(read.Name)
		}
	}
	return nil
}

func (c *Call) undefined(p loops.Parameter) error {
	if err := c.unknown(p.Formula); err != nil {
		return err
	}
	return fmt.Errorf("with these arguments, %s cannot work out its sizes", c.model.Function.Name)
}

// inferParams takes each array that was given to be just as large as the code needs. An array that was left out is as
// short as it can be.
func (c *Call) inferParams() error {
	possible := poly.Where(0)
	narrow := data.Narrower(&possible)
	equals := func(name string, n int64) poly.Set { return poly.Where(0, poly.Eq(poly.Param(name), poly.Const(n))) }
	var longest int64
	for _, p := range c.model.Parameters {
		if n, known := c.Params[p.Name]; !known {
			narrow(poly.Where(0, poly.Ge(poly.Param(p.Name), poly.Const(0))))
		} else if narrow(equals(p.Name, n)); isLength(p) {
			longest = max(longest, n)
		}
	}
	narrow(c.model.Assumed)
	for _, b := range c.model.Bindings {
		if shape, given := c.shapeOf(b.Variable); given && Box(b) != nil && len(shape) == Box(b).Domain.Dims() {
			for k, interval := range Box(b).Domain.Box() {
				narrow(data.WithExtent(interval, int64(shape[k])))
			}
		}
	}
	for _, p := range c.model.Parameters {
		if _, known := c.Params[p.Name]; known || p.Argument == nil {
			continue
		}
		least, most, _, bounded := possible.Range(poly.Param(p.Name))
		if !isLength(p) && (!bounded || least != most) {
			return fmt.Errorf("the shapes of the arguments do not determine %s: give %[1]s=VALUE", p.Argument.Name)
		}
		if c.Params[p.Name] = least; least == 0 && !c.isFlat(p.Argument) && narrow(equals(p.Name, longest)) {
			c.Params[p.Name] = longest
		}
		if narrow(equals(p.Name, c.Params[p.Name])); !isLength(p) {
			c.scalars[p.Argument.Name] = ir.Value(c.Params[p.Name])
		}
	}
	return nil
}

func (c *Call) isFlat(v *loops.Variable) bool {
	for _, b := range c.model.Bindings {
		if b.Variable == v {
			return b.Flat
		}
	}
	return false
}

// lengthenFlat makes each flat array that was left out hold its box, which no affine constraint can ask for.
func (c *Call) lengthenFlat() error {
	for _, b := range c.model.Bindings {
		if _, given := c.shapeOf(b.Variable); given || !b.Flat {
			continue
		}
		box, err := eval.Shape(Box(b), c.Params)
		if err != nil {
			return err
		}
		for _, p := range c.model.Parameters {
			if p.Argument == b.Variable {
				c.Params[p.Name] = max(c.Params[p.Name], int64(data.Count(box)))
			}
		}
	}
	c.computeFormulas()
	return nil
}

func (c *Call) checkAssumptions() error {
	f := c.model.Function
	if !c.model.Assumed.Contains(nil, c.Params) {
		return fmt.Errorf("%s: %s is modelled only for %s, but here %s", f.File, f.Name,
			strings.Trim(c.model.Assumed.Format(nil), "{| }"), c.formatParams())
	}
	for _, p := range c.model.Preconditions {
		if err := c.unknown(p.Condition); err != nil {
			return err
		}
		if holds, known := c.evaluate(p.Condition); !known || !holds.Bool() {
			return fmt.Errorf("%s:%d:%d: with these arguments the function %s",
				f.File, p.Pos.Line, p.Pos.Column, p.Otherwise)
		}
	}
	return eval.CheckParams(c.model.System, c.Params)
}
