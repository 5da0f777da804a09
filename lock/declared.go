package lock

import (
	"cmp"
	"slices"
)

// A Declaration is a //weft:lock whose name is the same for every call.
type Declaration struct {
	Name     string
	Method   string // its full name
	Instance string // as given to [weft.WithInstance], or ""
}

// Declared returns the App's declarations, sorted. It is for operators' tools.
func (l *Locker) Declared() []Declaration {
	var all []Declaration
	for d := range l.declared.Range {
		all = append(all, d.(Declaration))
	}
	slices.SortFunc(all, func(a, b Declaration) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Method, b.Method), cmp.Compare(a.Instance, b.Instance))
	})
	return all
}
