package golang

// Drawdowns returns how far each price lies below the highest so far.
//
// #: finds peak scan operator=max
// #: exact
func Drawdowns(prices []float64) (falls []float64) {
	if len(prices) == 0 {
		return nil
	}
	peak := prices[0]
	for _, price := range prices[1:] {
		if price > peak {
			peak = price
		}
		falls = append(falls, peak-price)
	}
	return falls
}
