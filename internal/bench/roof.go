package bench

// The memory roof: the time of only reading the inputs and writing the outputs.

import (
	"bytes"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// traffic is the memory that one call must touch.
type traffic struct {
	read, written [][]byte
	bytes         int
}

func newTraffic(args *driver.Arguments) (t traffic, _ error) {
	for _, v := range args.System.WithRole(ir.Input) {
		t.read, t.bytes = append(t.read, args.Inputs[v.Name].Data), t.bytes+len(args.Inputs[v.Name].Data)
	}
	for _, v := range args.System.WithRole(ir.Output) {
		shape, err := eval.Shape(v, args.Params)
		if err != nil {
			return t, err
		}
		output := eval.NewArray(v.Type, shape).Data
		t.written, t.bytes = append(t.written, output), t.bytes+len(output)
	}
	return t, nil
}

// sink keeps the reads from being optimised away.
var sink atomic.Int64

// touch goes through one thread's share of all the arrays side by side, as a kernel does. Go has vector code for
// counting and clearing in every build.
func (t traffic) touch(thread, threads, repeats int) {
	const stride = 2048 // bytes of each array at a time, on average
	each := 1 + t.bytes/max(len(t.read)+len(t.written), 1)/stride/threads
	zeros, share := 0, 1/float64(each*threads)
	part := func(array []byte, k int) []byte {
		length := int(float64(len(array))*share+64) &^ 63 // whole cache lines
		return array[min(k*length, len(array)):min((k+1)*length, len(array))]
	}
	for range repeats {
		for k := thread * each; k < (thread+1)*each; k++ {
			for _, array := range t.read {
				zeros += bytes.Count(part(array, k), []byte{0})
			}
			for _, array := range t.written {
				clear(part(array, k))
			}
		}
	}
	sink.Add(int64(zeros))
}

// roof returns the nanoseconds of touching it all once, in the best turn. A turn wakes its threads only once.
func (t traffic) roof(threads int, pace Pace) float64 {
	best, repeats := math.Inf(1), 1
	for turns := 0; turns < 2*pace.Rounds; {
		var touching sync.WaitGroup
		start := time.Now()
		for thread := range threads {
			touching.Go(func() { t.touch(thread, threads, repeats) })
		}
		touching.Wait()
		if elapsed := time.Since(start); elapsed < pace.Turn/2 {
			repeats *= 2
		} else {
			best, turns = min(best, float64(elapsed)/float64(repeats)), turns+1
		}
	}
	return best
}
