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
	number, err := strconv.Atoi(cmp.Or(fold(typed(query, "page")), "1"))
	if err != nil || number < 1 {
		err = weft.Errorf(weft.Invalid, "there is no page %q; give a number from 1", query.Get("page"))
	}
	words := slices.Compact(slices.Sorted(strings.FieldsSeq(fold(l.Filter))))
	items = slices.DeleteFunc(items, func(item Item) bool {
		has := fold(text(item))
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

func itself(name string) string { return name }
