package web

import (
	"cmp"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
)

const (
	defaultPageSize = 10
	maxPageSize     = 1000
	maxPageNumber   = math.MaxInt32 / maxPageSize
)

// A Page is a result that is part of a list.
type Page[T any] struct {
	Total int64 `json:"total"` // the length of the whole list
	Rows  []T   `json:"rows"`
}

// An AnyPage is a [Page] as a [Renderer] gets it. Rows is a slice, and never nil.
type AnyPage struct {
	Total int64 `json:"total"`
	Rows  any   `json:"rows"`
}

type paged interface{ page(whole any) any }

// page returns the Page as an [AnyPage]. The method is also promoted to types that embed a Page, and
// returns those unchanged.
func (p Page[T]) page(whole any) any {
	switch whole.(type) {
	case Page[T], *Page[T]:
	default:
		return whole
	}
	if p.Rows == nil {
		p.Rows = []T{} // clients iterate over it
	}
	return AnyPage{p.Total, p.Rows}
}

// Paging says which part of a list is wanted.
type Paging struct {
	Number, Size int    // Number starts at 1
	OrderBy      string // one of the sortable names, or ""
	Descending   bool
}

// Offset returns how many rows come before the page.
func (p Paging) Offset() int { return (p.Number - 1) * p.Size }

// PagingOf reads the query's pageNum (default 1), pageSize (default 10, at most
// 1000), orderByColumn, which must be one of sortable, and isAsc (asc or desc).
func PagingOf(r *http.Request, sortable ...string) (Paging, error) {
	number, numberErr := queryUpTo(r, "pageNum", 1, maxPageNumber)
	size, sizeErr := queryUpTo(r, "pageSize", defaultPageSize, maxPageSize)
	column, columnErr := Query(r, "orderByColumn", "")
	direction, directionErr := Query(r, "isAsc", "asc")
	if err := cmp.Or(numberErr, sizeErr, columnErr, directionErr); err != nil {
		return Paging{}, err
	}
	if column != "" && !slices.Contains(sortable, column) {
		return Paging{}, httpx.BadField(httpx.MsgBadValue, "orderByColumn")
	}
	p := Paging{Number: number, Size: size, OrderBy: column}
	switch strings.ToLower(direction) {
	case "asc", "ascending", "true":
	case "desc", "descending", "false":
		p.Descending = true
	default:
		return Paging{}, httpx.BadField(httpx.MsgBadValue, "isAsc")
	}
	return p, nil
}

func queryUpTo(r *http.Request, name string, fallback, most int) (int, error) {
	n, err := Query(r, name, fallback)
	if err == nil && (n < 1 || n > most) {
		err = &httpx.Refusal{Code: weft.Invalid, Message: httpx.MsgWantRange, Field: name, Limit: int64(most)}
	}
	return n, err
}
