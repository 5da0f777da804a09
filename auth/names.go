package auth

import (
	"fmt"
	"slices"
	"strings"
)

// AnyOf lists permissions or roles, of which a caller needs one.
type AnyOf []string

// Required is the [weft.MethodState] of a method with //weft:auth perm=…, for
// aspects at later stages. The caller needs one permission of each list.
type Required []AnyOf

// ParseAnyOf returns the names in a directive's argument: trimmed, sorted, each once.
func ParseAnyOf(argument string, list []string) (AnyOf, error) {
	var names []string
	for _, name := range list {
		names = append(names, strings.TrimSpace(name))
	}
	if names = sorted(names); len(names) == 0 || names[0] == "" {
		return nil, fmt.Errorf("%s has an empty name; list them as %[1]s=a,b", argument)
	}
	return names, nil
}

// GrantedBy reports whether the permissions include one of a, or [AllPerms].
func (a AnyOf) GrantedBy(perms []string) bool {
	return a.in(perms) || len(a) > 0 && slices.Contains(perms, AllPerms)
}

func (a AnyOf) in(held []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return name != "" && slices.Contains(held, name) })
}

func sorted(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
