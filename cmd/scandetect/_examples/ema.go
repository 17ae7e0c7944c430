// An exponential moving average, as a Go loop.
//
//	scandetect ema.go
//	scandetect bench ema.go
//	scandetect gen ema.go --func Ema --regroup
package indicators

// Ema fills y with the moving average of x, in which the latest value has the weight k.
func Ema(y, x []float32, k float32) {
	level := x[0]
	for i, v := range x {
		level += k * (v - level)
		y[i] = level
	}
}
