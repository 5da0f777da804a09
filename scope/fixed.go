package scope

import (
	"context"
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/auth"
)

// Supply returns a context for which [From] gives the rows of v, whoever the
// caller is. It is for tests of a body that runs without its advice, and so
// takes the directive's columns, of which one may be "". It panics on a faulty
// column. A directive that is in force works out its own scope regardless.
func Supply(ctx context.Context, deptColumn, userColumn string, v Values) context.Context {
	columns, err := newColumns(deptColumn, userColumn)
	if err != nil {
		panic(fmt.Errorf("scope: %w", err))
	}
	s := Scope{all: v.All, columns: columns}
	if deptColumn != "" {
		s.depts = v.Depts
	}
	if userColumn != "" && v.User.Valid {
		s.user = v.User.String
	}
	return context.WithValue(ctx, bodyKey{}, &grant{scope: s})
}

// Everyone returns a Directory for tests, in which every user has one role, of
// the given kind and with every permission. The departments are those chosen.
// The first is also the user's own, and the rest are below it.
func Everyone(kind Kind, depts ...int64) Directory {
	e := everyone{Roles: []Role{{Kind: kind, Perms: []string{auth.AllPerms}, Depts: NewDepts(depts...)}}}
	if len(depts) > 0 {
		e.Dept = depts[0]
	}
	return e
}

type everyone Member

func (e everyone) Member(context.Context, weft.Caller) (Member, error) { return Member(e), nil }
func (e everyone) Subtree(context.Context, int64) (Depts, error)       { return e.Roles[0].Depts, nil }
