package scan

import (
	"math"
	"testing"
	"unsafe"
)

func TestCells(t *testing.T) {
	for _, c := range []struct {
		extents []int
		want    int
	}{
		{nil, 1},
		{[]int{3, 4, 5}, 60},
		{[]int{MaxCells, 1}, MaxCells},
		{[]int{-3, -4}, 0},
		{[]int{math.MaxInt, math.MaxInt, 0}, 0},
		{[]int{MaxCells + 1}, -1},
		{[]int{MaxCells + 1, 1}, -1},
		{[]int{1 << 16, 1 << 16, 1 << 16, 1 << 16, 1}, -1},
	} {
		if got := Cells(c.extents...); got != c.want {
			t.Errorf("Cells(%v) = %d, want %d", c.extents, got, c.want)
		}
	}
}

func TestOverlapOfDifferentTypes(t *testing.T) {
	words := make([]int32, 4)
	bytes := unsafe.Slice((*uint8)(unsafe.Pointer(&words[0])), 16)
	for from := range len(bytes) {
		for to := from; to <= len(bytes); to++ {
			want := max(from, 4) < min(to, 12)
			if Overlap(words[1:3], bytes[from:to]) != want || Overlap(bytes[from:to], words[1:3]) != want {
				t.Errorf("whether bytes %d to %d overlap bytes 4 to 12 is not %t", from, to, want)
			}
		}
	}
}

func TestScratchArraysAreAlignedAndApart(t *testing.T) {
	var scratch Scratch
	for n := range 200 {
		bytes, reals := Take[uint8](&scratch, n+1), Take[float64](&scratch, 200-n)
		misaligned := (uintptr(unsafe.Pointer(&bytes[0])) | uintptr(unsafe.Pointer(&reals[0]))) % cacheLine
		if len(bytes) != n+1 || len(reals) != 200-n || misaligned != 0 || Overlap(bytes, reals) {
			t.Fatalf("turn %d: got %d bytes at %p and %d reals at %p", n, len(bytes), bytes, len(reals), reals)
		}
		scratch.Release()
	}
}
