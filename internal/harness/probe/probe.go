// Package probe calls a Go function on arguments that are made up or supplied, whatever their types. It imports only
// the standard library.
package probe

import (
	"fmt"
	"reflect"
	"strings"
	"unsafe"
)

// Place is a number or an array of them that a function uses.
type Place struct {
	Root int    // the position of an argument, the receiver first, or after those of a variable of the package
	Path string // that root's name and then any fields, with dots between; pointers are followed
}

// frame holds the arguments of one call, then the values that variables of the package have during it.
type frame struct {
	function reflect.Value
	globals  []any // pointers
	roots    []reflect.Value
}

func newFrame(function any, globals []any) *frame {
	f := &frame{function: reflect.ValueOf(function), globals: globals}
	for k := range f.function.Type().NumIn() {
		f.roots = append(f.roots, reflect.New(f.function.Type().In(k)).Elem())
	}
	for _, global := range globals {
		f.roots = append(f.roots, reflect.New(reflect.TypeOf(global).Elem()).Elem())
	}
	return f
}

// locate returns a place, ready to be set. It makes whatever the nil pointers on the way should point to.
func (f *frame) locate(p Place) reflect.Value {
	v := follow(f.roots[p.Root])
	for _, name := range strings.Split(p.Path, ".")[1:] {
		field, _ := v.Type().FieldByName(name)
		for _, k := range field.Index {
			v = follow(reflect.NewAt(v.Field(k).Type(), v.Field(k).Addr().UnsafePointer()).Elem())
		}
	}
	return v
}

func follow(v reflect.Value) reflect.Value {
	for ; v.Kind() == reflect.Pointer; v = v.Elem() {
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
	}
	return v
}

// call returns the function's results, or the text of its panic.
func (f *frame) call() (results []reflect.Value, panicked string) {
	arguments := f.roots[:len(f.roots)-len(f.globals)]
	f.swapGlobals()
	defer f.swapGlobals()
	defer func() {
		if cause := recover(); cause != nil {
			panicked = fmt.Sprint("panic: ", cause)
		}
	}()
	if f.function.Type().IsVariadic() {
		return f.function.CallSlice(arguments), ""
	}
	return f.function.Call(arguments), ""
}

func (f *frame) swapGlobals() {
	for k, global := range f.globals {
		theirs, ours := reflect.ValueOf(global).Elem(), f.roots[len(f.roots)-len(f.globals)+k]
		kept := reflect.ValueOf(theirs.Interface())
		theirs.Set(ours)
		ours.Set(kept)
	}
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

// runs returns the numbers of a value in order, as slices that share its memory if it is addressable.
func runs(v reflect.Value) (all []reflect.Value) {
	if !v.CanAddr() {
		copied := reflect.New(v.Type()).Elem()
		copied.Set(v)
		v = copied
	}
	switch {
	case v.Kind() == reflect.String:
		return append(all, reflect.ValueOf(unsafe.Slice(unsafe.StringData(v.String()), v.Len())))
	case isNumber(v.Type()):
		return append(all, reflect.SliceAt(v.Type(), v.Addr().UnsafePointer(), 1))
	case v.Kind() != reflect.Slice && v.Kind() != reflect.Array:
		return nil
	case isNumber(v.Type().Elem()):
		return append(all, v.Slice(0, v.Len()))
	}
	for k := range v.Len() {
		all = append(all, runs(v.Index(k))...)
	}
	return all
}

func isNumber(t reflect.Type) bool { return reflect.Bool <= t.Kind() && t.Kind() <= reflect.Complex128 }

// memory returns the bytes of a run.
func memory(run reflect.Value) []byte {
	return unsafe.Slice((*byte)(run.UnsafePointer()), uintptr(run.Len())*run.Type().Elem().Size())
}

func load(v reflect.Value) (raw []byte) {
	for _, run := range runs(v) {
		raw = append(raw, memory(run)...)
	}
	return raw
}

func store(v reflect.Value, raw []byte) {
	for _, run := range runs(v) {
		raw = raw[copy(memory(run), raw):]
	}
}
