// Package vec holds the loads and broadcasts of the vector back ends, and the shuffles that a release of Go lacks.
package vec
