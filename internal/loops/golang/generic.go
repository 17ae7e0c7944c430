package golang

import (
	"go/types"
	"slices"
)

// numericKinds are the types tried for a type parameter, the likeliest first.
var numericKinds = []types.BasicKind{
	types.Float64, types.Float32, types.Int, types.Int64, types.Int32, types.Int16, types.Int8,
	types.Uint, types.Uint64, types.Uint32, types.Uint16, types.Uint8, types.Complex128, types.Complex64,
}

// maxInstances bounds the choices for several type parameters. Beyond it, they all take the same type.
const maxInstances = 32

type instance struct {
	args      []types.Type
	signature *types.Signature
}

// typeParameters returns those of a function, or of a method's receiver.
func typeParameters(signature *types.Signature) *types.TypeParamList {
	if signature.RecvTypeParams().Len() > 0 {
		return signature.RecvTypeParams()
	}
	return signature.TypeParams()
}

// instances returns a function at each choice of numeric types that it allows, or else as it is declared.
func instances(function *types.Func) []instance {
	parameters := typeParameters(function.Signature())
	var all []instance
	for _, args := range typeChoices(parameters) {
		if signature := instantiate(function, args); signature != nil {
			all = append(all, instance{args, signature})
		}
	}
	if len(all) > maxInstances {
		all = slices.DeleteFunc(all, func(choice instance) bool { return !uniform(choice.args) })
	}
	if len(all) == 0 {
		return []instance{{signature: function.Signature()}}
	}
	return all
}

// uniform reports whether the numeric types among args are all the same.
func uniform(args []types.Type) bool {
	numeric := slices.DeleteFunc(slices.Clone(args), func(t types.Type) bool {
		_, isBasic := t.(*types.Basic)
		return !isBasic
	})
	return len(slices.Compact(numeric)) == 1
}

// typeChoices gives each parameter each numeric type, except that the S of [S ~[]E, E any] follows from E.
func typeChoices(parameters *types.TypeParamList) [][]types.Type {
	if parameters.Len() == 0 {
		return nil
	}
	choices := [][]types.Type{make([]types.Type, parameters.Len())}
	for parameter := range parameters.TypeParams() {
		if elementParameter(parameter) != nil {
			continue
		}
		var extended [][]types.Type
		for _, choice := range choices {
			for _, kind := range numericKinds {
				next := slices.Clone(choice)
				next[parameter.Index()] = types.Typ[kind]
				if len(choices) <= len(numericKinds) || uniform(next) {
					extended = append(extended, next)
				}
			}
		}
		choices = extended
	}
	for parameter := range parameters.TypeParams() {
		if element := elementParameter(parameter); element != nil {
			for _, choice := range choices {
				if choice[element.Index()] == nil {
					return nil
				}
				choice[parameter.Index()] = types.NewSlice(choice[element.Index()])
			}
		}
	}
	return choices
}

// elementParameter returns E for a parameter that is constrained to ~[]E, and otherwise nil.
func elementParameter(parameter *types.TypeParam) *types.TypeParam {
	constraint, ok := parameter.Underlying().(*types.Interface)
	if !ok || constraint.NumEmbeddeds() != 1 {
		return nil
	}
	term := constraint.EmbeddedType(0)
	if union, ok := term.(*types.Union); ok && union.Len() == 1 {
		term = union.Term(0).Type()
	}
	if slice, ok := term.(*types.Slice); ok {
		element, _ := slice.Elem().(*types.TypeParam)
		return element
	}
	return nil
}

// instantiate returns a function's signature at some type arguments, or nil if its constraints exclude them.
func instantiate(function *types.Func, args []types.Type) *types.Signature {
	signature := function.Signature()
	if signature.Recv() == nil {
		made, err := types.Instantiate(nil, signature, args, true)
		if err != nil {
			return nil
		}
		return made.(*types.Signature)
	}
	receiver := namedReceiver(signature)
	if receiver == nil {
		return nil
	}
	made, err := types.Instantiate(nil, receiver.Origin(), args, true)
	if err != nil {
		return nil
	}
	for method := range made.(*types.Named).Methods() {
		if method.Origin() == function {
			return method.Signature()
		}
	}
	return nil
}

// namedReceiver returns the type that declares a method, or nil if that is an interface literal.
func namedReceiver(method *types.Signature) *types.Named {
	t := types.Unalias(method.Recv().Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	named, _ := t.(*types.Named)
	return named
}

// bindTypes gives the type parameters of a function, which is about to be lowered, their arguments. As no function is
// lowered within itself, each parameter has one argument at a time.
func (l *lowering) bindTypes(signature *types.Signature, args []types.Type) {
	for k, arg := range args {
		l.typeArgs[typeParameters(signature).At(k)] = l.resolve(arg)
	}
}

// resolve replaces a type parameter by its argument. It leaves those within a composite type for later.
func (l *lowering) resolve(t types.Type) types.Type {
	if parameter, ok := types.Unalias(t).(*types.TypeParam); ok && l.typeArgs[parameter] != nil {
		return l.typeArgs[parameter]
	}
	return t
}
