package main

// Plain polynomial fits, as FIBER makes them.

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// leastSquares returns the value at x of the polynomial of some degree that is nearest to some points.
func leastSquares(xs, ys []float64, degree int, x float64) float64 {
	scale := slices.Max(xs)
	powers := func(x float64) (powers []float64) {
		for k := range degree + 1 {
			powers = append(powers, math.Pow(x/scale, float64(k)))
		}
		return powers
	}
	design := mat.NewDense(len(xs), degree+1, nil)
	for k, x := range xs {
		design.SetRow(k, powers(x))
	}
	var coefficients mat.VecDense
	if coefficients.SolveVec(design, mat.NewVecDense(len(ys), ys)) != nil {
		return none
	}
	return floats.Dot(coefficients.RawVector().Data, powers(x))
}

func transpose(rows [][]float64) [][]float64 {
	columns := make([][]float64, len(rows[0]))
	for _, row := range rows {
		for k, value := range row {
			columns[k] = append(columns[k], value)
		}
	}
	return columns
}
