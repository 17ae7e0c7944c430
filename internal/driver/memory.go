package driver

import (
	"slices"

	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/memory"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// CheckMemory returns an error if the machine cannot hold this process and some drivers that run a program. Each has
// its own inputs and outputs, and each driver has the temporaries too. Arrays that are used in their files
// count once.
func CheckMemory(program *compiler.Program, params map[string]int64, drivers int, inFiles ...string) (err error) {
	defer poly.Catch(&err)
	var arguments, shared float64
	for _, v := range slices.Concat(program.Source.WithRole(ir.Input), program.Source.WithRole(ir.Output)) {
		shape, err := eval.Shape(v, params)
		if err != nil {
			return err
		}
		if size := float64(byteSize(v.Type, shape)); slices.Contains(inFiles, v.Name) {
			shared += size
		} else {
			arguments += size
		}
	}
	var scratch float64
	for _, s := range program.Schedules() {
		scratch = max(scratch, temporaryBytes(s, params))
	}
	return memory.Check(shared + arguments + float64(drivers)*(arguments+scratch))
}

// temporaryBytes returns the room of the local variables that a schedule keeps in memory.
func temporaryBytes(s *schedule.Schedule, params map[string]int64) (total float64) {
	for _, v := range s.System.WithRole(ir.Local) {
		storage := s.Storage[v.Name]
		if storage == nil {
			continue
		}
		bytes := float64(v.Type.Bits() / 8)
		for k, fold := range storage.Fold {
			extent := float64(fold)
			if fold == 0 {
				lo, hi := storage.Box[k].Eval(nil, params)
				extent = max(float64(hi)-float64(lo)+1, 0)
			}
			bytes *= extent
		}
		total += bytes
	}
	return total
}

func byteSize(t ir.Type, shape []int) int64 {
	return int64(eval.Array{Shape: shape}.Len() * (t.Bits() / 8))
}
