package kernels

// BlockDC removes the constant part of a signal.
func BlockDC(in, out []float32) {
	var lastIn, lastOut float32
	for i, x := range in {
		lastOut = x - lastIn + 0.995*lastOut
		lastIn = x
		out[i] = lastOut
	}
}

// PeakMeter follows the peaks of a signal at once, and lets them decay.
func PeakMeter(in, level []float32) {
	var peak float32
	for i, x := range in {
		if x < 0 {
			x = -x
		}
		peak *= 0.999
		if x > peak {
			peak = x
		}
		level[i] = peak
	}
}

// Schmitt switches on above one threshold and off below another.
func Schmitt(in []float32, state []bool) {
	on := false
	for i, x := range in {
		if x > 0.7 {
			on = true
		} else if x < 0.3 {
			on = false
		}
		state[i] = on
	}
}

// Integrate accumulates samples taken at uneven times by the trapezoid rule.
func Integrate(t, y, area []float64) {
	area[0] = 0
	for i := 1; i < len(t); i++ {
		area[i] = area[i-1] + 0.5*(y[i]+y[i-1])*(t[i]-t[i-1])
	}
}

// Cusum is the upper control chart for a shift of the mean.
func Cusum(x []float64, slack float64, score []float64) {
	s := 0.0
	for i := range x {
		s = max(0, s+x[i]-slack)
		score[i] = s
	}
}
