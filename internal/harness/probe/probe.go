// Package probe calls a Go function on arguments that are made up or supplied, whatever their types. It imports only
// the standard library.
package probe

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// Place is a number or an array of them that a function uses.
type Place struct {
	Root int    // the position of an argument, the receiver first, or after those of a variable of the package
	Path string // that root's name and then any fields, with dots between; pointers are followed
}

func zeroArguments(function any) (roots []reflect.Value) {
	for t := range reflect.TypeOf(function).Ins() {
		roots = append(roots, reflect.New(t).Elem())
	}
	return roots
}

// Follow returns the end of a path, ready to be set. It makes whatever the nil pointers on the way should point to.
func Follow(root reflect.Value, path string) reflect.Value {
	v := dereference(root)
	for _, name := range strings.Split(path, ".")[1:] {
		field, _ := v.Type().FieldByName(name)
		for _, k := range field.Index {
			v = dereference(reflect.NewAt(v.Field(k).Type(), v.Field(k).Addr().UnsafePointer()).Elem())
		}
	}
	return v
}

func dereference(v reflect.Value) reflect.Value {
	for ; v.Kind() == reflect.Pointer; v = v.Elem() {
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
	}
	return v
}

// call returns a function's results, or the text of its panic.
func call(function any, arguments []reflect.Value) (results []reflect.Value, panicked string) {
	defer func() {
		if cause := recover(); cause != nil {
			panicked = fmt.Sprint("panic: ", cause)
		}
	}()
	return invoke(reflect.ValueOf(function), arguments), ""
}

func invoke(function reflect.Value, arguments []reflect.Value) []reflect.Value {
	if function.Type().IsVariadic() {
		return function.CallSlice(arguments)
	}
	return function.Call(arguments)
}

// WithGlobals is given pointers to variables of a package. It returns a function with one more parameter for each, which
// points to the value that the variable has during a call.
func WithGlobals(function any, globals ...any) any {
	own := reflect.TypeOf(function)
	ins := slices.Collect(own.Ins())
	for _, global := range globals {
		ins = append(ins, reflect.TypeOf(global))
	}
	wider := reflect.FuncOf(ins, slices.Collect(own.Outs()), false)
	return reflect.MakeFunc(wider, func(arguments []reflect.Value) []reflect.Value {
		for k, global := range globals {
			theirs, ours := reflect.ValueOf(global).Elem(), arguments[own.NumIn()+k]
			if ours.IsNil() {
				ours = reflect.New(theirs.Type())
			}
			swap(theirs, ours.Elem())
			defer swap(theirs, ours.Elem())
		}
		return invoke(reflect.ValueOf(function), arguments[:own.NumIn()])
	}).Interface()
}

func swap(a, b reflect.Value) {
	kept := reflect.ValueOf(a.Interface())
	a.Set(b)
	b.Set(kept)
}

// allocate gives the slices and strings of a value their lengths.
func allocate(v reflect.Value, shape []int) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(unsafe.String(unsafe.SliceData(make([]byte, shape[0])), shape[0]))
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), shape[0], shape[0]))
	}
	for k := 0; len(shape) > 1 && k < v.Len(); k++ {
		allocate(v.Index(k), shape[1:])
	}
}

func isSequence(v reflect.Value) bool { return v.Kind() == reflect.Slice || v.Kind() == reflect.Array }
