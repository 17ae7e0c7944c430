package scan

import (
	"runtime"
	"slices"
	"testing"
)

// deepen makes the stack grow, and so move.
//
//go:noinline
func deepen(frames int) byte {
	var padding [1024]byte
	if frames > 0 {
		padding[frames%len(padding)] = deepen(frames - 1)
	}
	return Touch(padding[:])
}

func hidden[T Scalar](array []T) []T { return *Hide(&array) }

func TestWorkersGetACopyOfAnArrayOnTheStack(t *testing.T) {
	var cells [100]int32
	loan := Hide(new(Loan))
	input, output := Lend(loan, hidden(cells[:]), false), Lend(loan, hidden(cells[:]), true)
	if loan.refused || !Identical(input, output) || Overlap(output, cells[:]) {
		t.Fatal("an array in place must have one copy")
	}
	done := make(chan bool)
	go func() {
		output[3] = 7
		close(done)
	}()
	deepen(2000)
	<-done
	cells[4] = 9 // as another goroutine might, were the array in the heap
	loan.Return()
	if got, want := [6]int32(cells[:]), [6]int32{3: 7, 4: 9}; got != want {
		t.Errorf("the array starts with %v, want %v", got, want)
	}
}

//go:noinline
func isLent(byValue [2 * mostLent]uint8) bool {
	loan := Hide(new(Loan))
	defer loan.Return()
	Lend(loan, hidden(byValue[:]), false)
	return !loan.refused
}

func TestALargeArrayOnTheStackKeepsACallOnOneThread(t *testing.T) {
	if isLent([2 * mostLent]uint8{}) {
		t.Error("an array that was passed by value went to other threads")
	}
}

func TestAnArrayLargerThanAllStacksIsNotCopied(t *testing.T) {
	runtime.GC()
	array, loan := make([]uint8, 256<<20), Hide(new(Loan))
	if lent := Lend(loan, array, true); loan.refused || !Identical(lent, array) {
		t.Error("the workers did not get the array itself")
	}
}

func TestCommitStoresOnlyWhatChanged(t *testing.T) {
	const signalling, quiet = 0x7f800001, 0x7fc00001
	const minusZero, one, other = 0x80000000, 0x3f800000, 0x40000000
	array := []uint32{other, other, other, other}
	now, before := []uint32{quiet, minusZero, one, quiet}, []uint32{signalling, 0, one, one}
	Commit(Reslice[float32](array), Reslice[float32](now), Reslice[float32](before))
	if want := []uint32{other, minusZero, other, quiet}; !slices.Equal(array, want) {
		t.Errorf("got %x, want %x", array, want)
	}
}

func TestARegionIsNeverOnTheStack(t *testing.T) {
	var cells [8]int32
	before := RegionOf("cells", "int32", cells[:])
	if deepen(2000); RegionOf("cells", "int32", cells[:]) != before {
		t.Error("the region has moved")
	}
}
