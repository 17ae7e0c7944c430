package kernels

import "math"

// AverageTrueRange smooths the true range of price bars in Wilder's way.
func AverageTrueRange(high, low, closing []float64, period float64, atr []float64) {
	level := high[0] - low[0]
	atr[0] = level
	for i := 1; i < len(high); i++ {
		span := max(high[i]-low[i], math.Abs(high[i]-closing[i-1]), math.Abs(low[i]-closing[i-1]))
		level = (level*(period-1) + span) / period
		atr[i] = level
	}
}

// OnBalanceVolume adds the volume of rising bars and subtracts that of falling ones.
func OnBalanceVolume(closing []float64, volume, balance []int64) {
	var total int64
	for i := 1; i < len(closing); i++ {
		if closing[i] > closing[i-1] {
			total += volume[i]
		} else if closing[i] < closing[i-1] {
			total -= volume[i]
		}
		balance[i] = total
	}
}

// MACD is the difference of a fast and a slow average, less its own average.
func MACD(price, histogram []float64) {
	fast, slow, signal := price[0], price[0], 0.0
	for i, p := range price {
		fast += 2.0 / 13 * (p - fast)
		slow += 2.0 / 27 * (p - slow)
		signal += 2.0 / 10 * (fast - slow - signal)
		histogram[i] = fast - slow - signal
	}
}

// Garch gives the conditional variances of a GARCH(1, 1) model.
func Garch(returns, variance []float64) {
	const omega, alpha, beta = 1e-5, 0.08, 0.9
	variance[0] = omega / (1 - alpha - beta)
	for t := 1; t < len(returns); t++ {
		variance[t] = omega + alpha*returns[t-1]*returns[t-1] + beta*variance[t-1]
	}
}

// VWAP is the running average price, weighted by volume.
func VWAP(price, volume, average []float64) {
	var turnover, traded float64
	for i := range price {
		turnover += price[i] * volume[i]
		traded += volume[i]
		average[i] = turnover / traded
	}
}
