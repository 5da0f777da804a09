package console

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft"
)

const pageSize = 50

// A list is one page of the rows that match a filter.
type list[Row any] struct {
	Filter  string `json:"filter"`
	Total   int    `json:"total"`
	Matched int    `json:"matched"`
	Page    int    `json:"page"`
	Pages   int    `json:"pages"`
	Rows    []Row  `json:"rows"`
}

// listOf keeps the items whose text has every word of q=, and makes rows of only
// those on the page that is asked for.
func listOf[Item, Row any](query url.Values, items []Item, text func(Item) string, row func(Item) Row) (list[Row], error) {
	l := list[Row]{Filter: typed(query, "q"), Total: len(items), Rows: []Row{}}
	number, err := strconv.Atoi(cmp.Or(typed(query, "page"), "1"))
	if err != nil || number < 1 {
		err = weft.Errorf(weft.Invalid, "there is no page %q; give a number from 1", query.Get("page"))
	}
	words := slices.Compact(slices.Sorted(strings.FieldsSeq(strings.ToLower(l.Filter))))
	items = slices.DeleteFunc(items, func(item Item) bool {
		has := strings.ToLower(text(item))
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(has, word) })
	})
	l.Matched, l.Pages = len(items), max(1, (len(items)+pageSize-1)/pageSize)
	l.Page = min(max(number, 1), l.Pages)
	for _, item := range items[(l.Page-1)*pageSize : min(l.Page*pageSize, len(items))] {
		l.Rows = append(l.Rows, row(item))
	}
	return l, err
}

// Previous and Next are the numbers of the pages beside this one, or 0.
func (l list[Row]) Previous() int { return l.Page - 1 }
func (l list[Row]) Next() int     { return (l.Page + 1) % (l.Pages + 1) }

// readings are the App's numbers at one moment, sorted.
type readings []weft.Reading

// names returns what a metric is kept for, sorted.
func (all readings) names(metric string) (names []string) {
	for _, r := range all {
		if r.Metric == metric {
			names = append(names, r.Of)
		}
	}
	return slices.Compact(names)
}

// value is 0 for a series that does not exist.
func (all readings) value(metric, of, kind string) count {
	i, found := slices.BinarySearchFunc(all, 0, func(r weft.Reading, _ int) int {
		return cmp.Or(cmp.Compare(r.Metric, metric), cmp.Compare(r.Of, of), cmp.Compare(r.Case, kind))
	})
	if !found {
		return 0
	}
	return count(all[i].Value)
}

func itself(name string) string { return name }
