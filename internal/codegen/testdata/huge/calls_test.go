package huge

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"unsafe"
)

const (
	wrap   = 1 << 32
	length = wrap + 3_000_017
	mark   = wrap + 1_000_003
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// zeroed returns an array that takes no memory until it is written.
func zeroed[T uint8 | float32](t *testing.T) []T {
	size := length * int(unsafe.Sizeof(T(0)))
	memory, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE,
		syscall.MAP_ANON|syscall.MAP_PRIVATE|syscall.MAP_NORESERVE)
	check(t, err)
	t.Cleanup(func() { check(t, syscall.Munmap(memory)) })
	syscall.Madvise(memory, syscall.MADV_HUGEPAGE) // only for speed
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[0])), length)
}

func withThreads(t *testing.T, test func(*testing.T)) {
	for _, threads := range []int{1, 3} {
		runtime.GOMAXPROCS(threads)
		t.Run(fmt.Sprint(BackEnd(), threads), test)
	}
}

func expect(t *testing.T, want int64, call func() (int64, error)) {
	withThreads(t, func(t *testing.T) {
		if got, err := call(); got != want || err != nil {
			t.Errorf("got %d and the error %v, want %d", got, err, want)
		}
	})
}

func TestCount(t *testing.T) {
	x := zeroed[uint8](t)
	x[5], x[mark] = 1, 1
	expect(t, length-2, func() (int64, error) { return Zeros(length, x) })
}

func TestPositions(t *testing.T) {
	x, reals := zeroed[uint8](t), zeroed[float32](t)
	x[mark], x[mark+500_000] = 9, 9
	expect(t, mark, func() (int64, error) { return First(length, x) })
	x[5] = 8
	expect(t, mark, func() (int64, error) { return PeakByte(length, x) })
	reals[5], reals[mark], reals[mark+500_000] = 8, 9, 9
	expect(t, mark, func() (int64, error) { return PeakReal(length, reals) })
}

func TestRows(t *testing.T) {
	const columns = 70_001
	const rows = length / columns
	x, want := zeroed[uint8](t)[:rows*columns], make([]int32, rows)
	x[mark], want[mark/columns] = 7, 7
	withThreads(t, func(t *testing.T) {
		y := make([]int32, rows)
		if check(t, RowSums(rows, columns, x, y)); !slices.Equal(y, want) {
			t.Error("the sums are wrong")
		}
	})
}

func TestScan(t *testing.T) {
	x, y := zeroed[uint8](t), zeroed[uint8](t)
	x[0], x[mark] = 3, 100
	withThreads(t, func(t *testing.T) {
		clear(y)
		check(t, Running(length, x, y))
		if threes := bytes.Count(y[:wrap], []byte{3}); threes != wrap {
			t.Errorf("%d values below 2^32 are wrong", wrap-threes)
		}
		for i := wrap; i < length; i++ {
			if want := y[i-1] + x[i] + 1; y[i] != want {
				t.Fatalf("y[%d] is %d, want %d", i, y[i], want)
			}
		}
	})
}
