// Package kernels holds twenty loops as Go programmers write them, to time their drop-ins.
package kernels

// Advantages is generalised advantage estimation, which runs backwards through episodes.
func Advantages(reward, value []float32, done []bool, advantage []float32) {
	const gamma, lambda = 0.99, 0.95
	var later float32
	for t := len(reward) - 2; t >= 0; t-- {
		alive := float32(1)
		if done[t] {
			alive = 0
		}
		later = reward[t] + gamma*value[t+1]*alive - value[t] + gamma*lambda*alive*later
		advantage[t] = later
	}
}

// Finishes gives the time at which each job leaves a single machine.
func Finishes(release, duration, finish []int64) {
	var free int64
	for j := range release {
		free = max(free, release[j]) + duration[j]
		finish[j] = free
	}
}

// LongestRise is the length of the longest run of rising values.
func LongestRise(x []float64) int {
	longest, run := 0, 0
	for i := 1; i < len(x); i++ {
		if x[i] > x[i-1] {
			run++
		} else {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

// Composite lays translucent samples along a ray over one another, from back to front.
func Composite(colour, opacity []float32) float32 {
	var seen float32
	for i := len(colour) - 1; i >= 0; i-- {
		seen = colour[i]*opacity[i] + (1-opacity[i])*seen
	}
	return seen
}

// Seam gives the cost of the cheapest path from the top of an image to each pixel.
func Seam(height, width int, energy, cost []int32) {
	for j := range width {
		cost[j] = energy[j]
	}
	for i := 1; i < height; i++ {
		for j := range width {
			best := cost[(i-1)*width+j]
			if j > 0 {
				best = min(best, cost[(i-1)*width+j-1])
			}
			if j < width-1 {
				best = min(best, cost[(i-1)*width+j+1])
			}
			cost[i*width+j] = energy[i*width+j] + best
		}
	}
}
