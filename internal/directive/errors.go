package directive

import (
	"cmp"
	"go/token"
	"slices"
	"strings"
)

// Kind tells apart the errors that a tool can fix by itself.
type Kind int

// The kinds of error.
const (
	// Invalid is any error that needs a person.
	Invalid Kind = iota
	// Syntax is a file that is not valid Go. No types are scanned beside one.
	Syntax
	// NeedsBody is an ordinary exported method that directives apply to: it must
	// be renamed to doX. The error's position is that of the method's name.
	NeedsBody
	// NeedsField is a struct that directives apply to and that lacks the weft
	// field. The error's position is that of the type's name.
	NeedsField
)

// An Error is a fault in the user's source.
type Error struct {
	Pos  token.Position
	Msg  string // what is wrong
	Fix  string // how to fix it
	Kind Kind
}

// Error returns "file:line:col: what is wrong; how to fix it".
func (e *Error) Error() string {
	s := e.Msg
	if e.Fix != "" {
		s += "; " + e.Fix
	}
	if e.Pos.Filename == "" {
		return s
	}
	return e.Pos.String() + ": " + s
}

// Errors is every fault that one run found.
type Errors []*Error

// Error returns one line for each error.
func (es Errors) Error() string {
	lines := make([]string, len(es))
	for i, e := range es {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}

// Err returns the errors sorted by position and without repeats, as an Errors,
// or nil if there are none.
func (es Errors) Err() error {
	if len(es) == 0 {
		return nil
	}
	compare := func(a, b *Error) int {
		return cmp.Or(
			cmp.Compare(a.Pos.Filename, b.Pos.Filename),
			cmp.Compare(a.Pos.Line, b.Pos.Line),
			cmp.Compare(a.Pos.Column, b.Pos.Column),
			cmp.Compare(a.Msg, b.Msg),
		)
	}
	sorted := slices.SortedStableFunc(slices.Values(es), compare)
	return Errors(slices.CompactFunc(sorted, func(a, b *Error) bool { return compare(a, b) == 0 }))
}
