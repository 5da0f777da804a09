// Package figures samples an App's numbers, and adds up those of several nodes.
package figures

import (
	"cmp"
	"slices"

	"github.com/weft/weft"
)

// Figures are the numbers of one node at one moment, or their sum over several.
type Figures struct {
	Methods  []Method // sorted by full name
	Readings Readings
	Samples  []Samples // sorted; none for a series that has been zero throughout
	Length   int       // of the longest history
}

// Samples are the last values of a series, the oldest first. Of a counter, each is its growth in a second.
type Samples struct {
	weft.Series
	Values []float32
}

// Values returns Length samples. A series is zero for the time before it appeared.
func (f *Figures) Values(s weft.Series) []float32 {
	values := make([]float32, f.Length)
	if i, found := slices.BinarySearchFunc(f.Samples, s, func(a Samples, s weft.Series) int { return compare(a.Series, s) }); found {
		combineEnds(values, f.Samples[i].Values, plus)
	}
	return values
}

// Add adds another node's figures. Percentiles cannot be added, so their samples are the slowest node's.
func (f *Figures) Add(other Figures) {
	f.Length = max(f.Length, other.Length)
	f.Methods = merge(f.Methods, other.Methods, func(a, b Method) int { return cmp.Compare(a.FullName, b.FullName) },
		func(a *Method, b Method) { a.Traffic = combine(a.Traffic, b.Traffic, 1) })
	f.Readings = merge(f.Readings, other.Readings, func(a, b weft.Reading) int { return compare(a.Series, b.Series) },
		func(a *weft.Reading, b weft.Reading) { a.Value += b.Value })
	f.Samples = merge(f.Samples, other.Samples, func(a, b Samples) int { return compare(a.Series, b.Series) }, func(a *Samples, b Samples) {
		op := plus
		if a.Metric == Traffic && (a.Case == "median" || a.Case == "p99") {
			op = func(a, b float32) float32 { return max(a, b) }
		}
		if len(a.Values) < len(b.Values) {
			a.Values, b.Values = b.Values, a.Values
		}
		combineEnds(a.Values, b.Values, op)
	})
}

// merge returns the items of both lists in order, with those that are equal added up.
func merge[S ~[]T, T any](a, b S, order func(T, T) int, add func(*T, T)) (merged S) {
	for _, item := range slices.SortedStableFunc(slices.Values(slices.Concat(a, b)), order) {
		if last := len(merged) - 1; last >= 0 && order(merged[last], item) == 0 {
			add(&merged[last], item)
		} else {
			merged = append(merged, item)
		}
	}
	return merged
}

// combineEnds lines up the latest values of the two.
func combineEnds(into, from []float32, op func(a, b float32) float32) {
	for back := 1; back <= min(len(into), len(from)); back++ {
		into[len(into)-back] = op(into[len(into)-back], from[len(from)-back])
	}
}

func plus(a, b float32) float32 { return a + b }

func compare(a, b weft.Series) int {
	return cmp.Or(cmp.Compare(a.Metric, b.Metric), cmp.Compare(a.Of, b.Of), cmp.Compare(a.Case, b.Case))
}
