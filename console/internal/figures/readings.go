package figures

import (
	"slices"

	"github.com/weft/weft"
)

// Readings are sorted, as [weft.App.Readings] gives them.
type Readings []weft.Reading

// Names returns what a metric is kept for, sorted.
func (all Readings) Names(metric string) (names []string) {
	for _, r := range all {
		if r.Metric == metric {
			names = append(names, r.Of)
		}
	}
	return slices.Compact(names)
}

// Find returns the zero Reading for a series that does not exist.
func (all Readings) Find(s weft.Series) weft.Reading {
	i, found := slices.BinarySearchFunc(all, s, func(r weft.Reading, s weft.Series) int { return compare(r.Series, s) })
	if !found {
		return weft.Reading{}
	}
	return all[i]
}
