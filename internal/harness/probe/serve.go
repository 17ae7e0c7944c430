package probe

import (
	"encoding/gob"
	"os"
	"reflect"
	"unsafe"
)

// Target is a function that can be called on request, and pointers to the variables of its package that it uses.
type Target struct {
	Function any
	Globals  []any
}

// Request asks for one call.
type Request struct {
	Target    int
	Arguments []Argument
}

// Argument is the value of a place, as it lies in memory.
type Argument struct {
	Place
	Shape []int
	Data  []byte
}

// Reply holds the memory of each argument after a call, and of each result.
type Reply struct {
	Arguments, Results [][]byte
	Failure            string // a panic, or a result that is an error
}

// Serve answers the requests in one file, into another. Files leave the standard streams to the code that is called.
func Serve(targets []Target, requests, replies string) error {
	in, err := os.Open(requests)
	if err != nil {
		return err
	}
	defer in.Close()
	var asked []Request
	if err := gob.NewDecoder(in).Decode(&asked); err != nil {
		return err
	}
	answers := make([]Reply, len(asked))
	for k, request := range asked {
		answers[k] = targets[request.Target].answer(request)
	}
	out, err := os.Create(replies)
	if err != nil {
		return err
	}
	defer out.Close()
	return gob.NewEncoder(out).Encode(answers)
}

func (t Target) answer(request Request) (reply Reply) {
	function := WithGlobals(t.Function, t.Globals...)
	roots := zeroArguments(function)
	locate := func(p Place) reflect.Value { return Follow(roots[p.Root], p.Path) }
	for _, argument := range request.Arguments {
		allocate(locate(argument.Place), argument.Shape)
		store(locate(argument.Place), argument.Data)
	}
	results, panicked := call(function, roots)
	reply.Failure = panicked
	for _, argument := range request.Arguments {
		reply.Arguments = append(reply.Arguments, Memory(locate(argument.Place)))
	}
	for _, result := range results {
		if err, failed := result.Interface().(error); failed {
			reply.Failure = "error: " + err.Error()
		}
		reply.Results = append(reply.Results, Memory(result))
	}
	return reply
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
	case !isSequence(v):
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

// Memory returns a copy of the bytes of the numbers in a value.
func Memory(v reflect.Value) (raw []byte) {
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
