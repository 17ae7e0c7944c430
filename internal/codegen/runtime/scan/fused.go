package scan

import (
	"math"
	"runtime"
	"unsafe"
)

const (
	// FusesSums says that Go rounds x*y + z only once in this build.
	FusesSums = runtime.GOARCH == "arm64" || unsafe.Sizeof(build{}.level()) >= 3

	fusesDifferences = runtime.GOARCH == "arm64"

	// FusesUnlessLoaded says that Go may leave a sum unfused if it can take an operand straight from memory.
	FusesUnlessLoaded = FusesSums && runtime.GOARCH == "amd64"
)

// zero is a variable, so that subtracting it hides a constant or a load. Either could keep a product from being fused.
var zero float32

func fused[T Real](x, y, z T) T {
	if unsafe.Sizeof(x) == 8 {
		return T(math.FMA(float64(x), float64(y), float64(z)))
	}
	hide := T(zero)
	return (x-hide)*(y-hide) + (z - hide)
}

// MulAdd returns x*y + z, rounded as Go rounds it in this build.
func MulAdd[T Real](x, y, z T) T {
	if FusesSums {
		return fused(x, y, z)
	}
	return T(x*y) + z
}

// MulSub is MulAdd for x*y - z.
func MulSub[T Real](x, y, z T) T {
	if fusesDifferences {
		return fused(x, y, -z)
	}
	return T(x*y) - z
}

// SubMul is MulAdd for z - x*y.
func SubMul[T Real](x, y, z T) T {
	if fusesDifferences {
		return fused(-x, y, z)
	}
	return z - T(x*y)
}

// Fuses says that this build may fuse some product, and FusesOtherwise that it does not do so just as MulAdd, MulSub
// and SubMul do. Both are found by trial, as the rule is the compiler's own.
var Fuses, FusesOtherwise = func() (bool, bool) {
	double, single := fusedForms(1+0x1p-30, 1+0x1p-29), fusedForms[float32](1+0x1p-13, 1+0x1p-12)
	expected := [3]bool{FusesSums, fusesDifferences, fusesDifferences}
	return FusesSums || double != [3]bool{} || single != [3]bool{}, double != expected || single != expected
}()

// fusedForms reports which of the three forms see the difference between a square and its rounded value.
//
//go:noinline
func fusedForms[T Real](x, rounded T) [3]bool {
	return [3]bool{x*x+(T(zero)-rounded) != 0, x*x-rounded != 0, rounded-x*x != 0}
}
