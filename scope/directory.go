package scope

import (
	"context"

	"github.com/weft/weft"
)

// A Directory knows users' roles and the department tree. It is asked on every
// scoped call, cache hits included, so a change takes effect as soon as it is
// answered. It must be safe for concurrent use, and should keep the [Depts] that
// it has built: a call then costs the same however large they are.
type Directory interface {
	// Member describes a caller who is logged in. An unknown or disabled user is
	// the zero Member. The result is not changed.
	Member(ctx context.Context, c weft.Caller) (Member, error)
	// Subtree returns a department, which is never 0, and all those below it.
	Subtree(ctx context.Context, dept int64) (Depts, error)
}

// A Member is a user's place in the organisation.
type Member struct {
	Dept  int64  // 0 for none
	Roles []Role // the enabled ones
}

// A Role grants a scope for the permissions that it holds.
type Role struct {
	Kind Kind
	// Perms may hold "*:*:*", which is every permission. That makes the role
	// count for every method, and does not widen its Kind.
	Perms []string
	// Depts are the departments of [ChosenDepts].
	Depts Depts
}

// A Kind is which rows a role reaches. The values are RuoYi's.
type Kind int

// The kinds. Any other value fails the call.
const (
	AllRows      Kind = iota + 1 // every row
	ChosenDepts                  // those of the role's own list of departments
	OwnDept                      // those of the user's department
	OwnDeptBelow                 // those of the user's department and all below it
	OwnRows                      // the user's own
)
