package fortran

import (
	"maps"
	"slices"

	"github.com/scandetect/scandetect/internal/loops/fortran/internal/parse"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// meaning is what a name stands for. At most one of symbol, procedure and kind is set.
type meaning struct {
	owner     *parse.Unit
	symbol    *parse.Symbol
	procedure *parse.Unit
	kind      int64  // a constant of an intrinsic module
	foreign   string // a module, not in this file, that the name may come from
}

func (m meaning) found() bool { return m.symbol != nil || m.procedure != nil || m.kind != 0 }

var intrinsicModules = map[string]map[string]int64{
	"iso_fortran_env": {"int8": 1, "int16": 2, "int32": 4, "int64": 8, "real32": 4, "real64": 8},
	"iso_c_binding": {"c_int": 4, "c_short": 2, "c_long": 8, "c_long_long": 8, "c_size_t": 8, "c_bool": 1,
		"c_int8_t": 1, "c_int16_t": 2, "c_int32_t": 4, "c_int64_t": 8,
		"c_float": 4, "c_double": 8, "c_float_complex": 4, "c_double_complex": 8},
	"ieee_arithmetic": {},
	"omp_lib":         {},
}

// resolve looks a name up in a unit, the modules that it uses and its hosts.
func (l *lowering) resolve(u *parse.Unit, name string) (m meaning) {
	defer l.Descend()()
	for ; u != nil; u = u.Host {
		if k := slices.IndexFunc(u.Contains, func(p *parse.Unit) bool { return p.Name == name }); k >= 0 {
			return meaning{procedure: u.Contains[k]}
		}
		// PUBLIC and the like may name what a module only passes on.
		symbol := u.Symbols[name]
		if symbol != nil && symbol.Type != nil {
			return meaning{owner: u, symbol: symbol}
		}
		used := l.imported(u, name)
		switch {
		case used.found():
			return used
		case symbol != nil && (used.foreign == "" || u.Kind != parse.Module):
			return meaning{owner: u, symbol: symbol}
		case u.Fault != nil:
			panic(l.Refusal(u.Fault.Pos, build.Syntax, u.Fault.Message))
		case used.foreign != "" && importsByName(u, name):
			return used
		case m.foreign == "":
			m.foreign = used.foreign
		}
	}
	return m
}

func importsByName(u *parse.Unit, name string) bool {
	return slices.ContainsFunc(u.Uses, func(use parse.Use) bool { return use.Renames[name] != "" })
}

func (l *lowering) imported(u *parse.Unit, name string) (m meaning) {
	for _, use := range u.Uses {
		remote, listed := use.Renames[name]
		if !listed {
			if remote = name; use.Only || slices.Contains(slices.Collect(maps.Values(use.Renames)), name) {
				continue
			}
		}
		module, constants := l.file.units[use.Module], intrinsicModules[use.Module]
		switch {
		case module != nil && module.Kind == parse.Module:
			access := module.Symbols[remote]
			if access != nil && access.Is["private"] || module.Private && (access == nil || !access.Is["public"]) {
				continue
			}
			if found := l.resolve(module, remote); found.found() {
				return found
			} else if found.foreign != "" {
				m.foreign = found.foreign
			}
		case constants[remote] != 0:
			return meaning{kind: constants[remote]}
		case constants == nil:
			m.foreign = use.Module
		}
	}
	return m
}

// kind is the type of a value.
type kind struct {
	part      ir.Type
	isComplex bool
}

// typeOf returns the declared or implicit type of a symbol.
func (l *lowering) typeOf(m meaning, pos ir.Pos) kind {
	name, t := m.symbol.Name, m.symbol.Type
	for u := m.owner; t == nil && u != nil; u = u.Host {
		var stated bool
		if t, stated = u.Implicit[name[0]]; stated && t == nil {
			panic(l.Refusal(pos, build.Type, name+" is not declared"))
		}
	}
	if t == nil {
		if t = (&parse.Type{Base: "real"}); 'i' <= name[0] && name[0] <= 'n' {
			t.Base = "integer"
		}
	}
	bytes := int64(4)
	switch {
	case t.Kind != nil:
		l.inside(m.owner, func() { bytes = l.constantInteger(t.Kind) })
	case t.Bytes != 0 && t.Base == "complex":
		bytes = int64(t.Bytes / 2)
	case t.Bytes != 0:
		bytes = int64(t.Bytes)
	}
	return kind{l.sized(t.Base, bytes, pos), t.Base == "complex"}
}

// sized returns the type of a number of a kind, or that of the parts of a complex one.
func (l *lowering) sized(base string, bytes int64, pos ir.Pos) ir.Type {
	var types []ir.Type
	switch base {
	case "logical":
		return ir.Bool
	case "integer":
		types = []ir.Type{ir.Int8, ir.Int16, ir.Int32, ir.Int}
	case "real", "complex":
		types = []ir.Type{ir.Real32, ir.Real}
	default:
		panic(l.Refusal(pos, build.Type, "characters and derived types are not modelled"))
	}
	for _, t := range types {
		if int64(t.Bits()/8) == bytes {
			return t
		}
	}
	panic(l.Refusal(pos, build.Type, "this kind of "+base+" is not modelled"))
}

func (l *lowering) constantInteger(e *parse.Expr) int64 {
	value, constant := l.integer(e).Constant()
	if !constant {
		panic(l.Refusal(e.Pos, build.Type, "this is not a constant"))
	}
	return value.Int()
}
