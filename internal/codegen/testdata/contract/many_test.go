package contract

import (
	"reflect"
	"slices"
	"testing"
)

// callMany gives Many its first outputs, and fresh slices for the rest.
func callMany(x []int64, outputs ...[]int64) error {
	many := reflect.ValueOf(Many)
	args := []reflect.Value{reflect.ValueOf(len(x)), reflect.ValueOf(x)}
	for _, output := range outputs {
		args = append(args, reflect.ValueOf(output))
	}
	for len(args) < many.Type().NumIn() {
		args = append(args, reflect.ValueOf(make([]int64, len(x))))
	}
	err, _ := many.Call(args)[0].Interface().(error)
	return err
}

func TestOverlapsAmongManyArrays(t *testing.T) {
	memory := []int64{1, 2, 3, 0, 0, 0, 0}
	x := memory[:3]
	if err := callMany(x, x, memory[3:6]); err != nil || !slices.Equal(memory, []int64{3, 2, 1, 4, 3, 2, 0}) {
		t.Errorf("in place, got %v and %v", memory, err)
	}
	if err := callMany(x, memory[2:5]); err == nil || err.Error() != "y0 overlaps x in part" {
		t.Errorf("with an output over part of the input, got %v", err)
	}
	if err := callMany(x, memory[3:6], memory[4:7]); err == nil || err.Error() != "y1 overlaps y0" {
		t.Errorf("with overlapping outputs, got %v", err)
	}
}
