package scope

import (
	"errors"
	"slices"

	"github.com/weft/weft/auth"
)

func newNeeds(perms auth.Required) (needs auth.Required, _ error) {
	if len(perms) == 0 {
		// Letting every role count would widen the scope under a caller's check.
		return nil, errors.New("no permission says which roles count; add perm= here or on the method's auth, or perm=* for every role")
	}
	for _, list := range perms {
		anyOf, err := auth.ParseAnyOf("perm", list)
		if err != nil {
			return nil, err
		}
		if len(anyOf) > 1 && slices.Contains(anyOf, AnyPerm) {
			return nil, errors.New("perm lists * among others; write perm=* for every role, or name only permissions")
		}
		if anyOf[0] != AnyPerm {
			needs = append(needs, anyOf)
		}
	}
	return needs, nil
}

// counts reports whether a role that holds these permissions counts for the rule.
func (r *Rule) counts(held []string) bool {
	for _, anyOf := range r.needs {
		if !anyOf.GrantedBy(held) {
			return false
		}
	}
	return true
}
