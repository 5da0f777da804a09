package scope

import (
	"context"
	"errors"
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/auth"
	"github.com/weft/weft/vary"
)

const (
	// AnyPerm makes every role count, if it is the only [Options.Perm].
	AnyPerm = "*"

	partition = "scope"
)

// Options are the arguments of //weft:scope and of [New]. At least one column is
// needed, and a role reaches no rows through one that is left out.
type Options struct {
	// Dept is the column with a row's department, as "d.dept_id".
	Dept string
	// User is the column with a row's owner, which is compared to [weft.Caller.User].
	User string
	// Perm lists permissions. A role counts only if it holds one of them. Default:
	// those of the method's //weft:auth. See also [AnyPerm].
	Perm []string
}

// A Rule works out callers' scopes. It is //weft:scope without the generator,
// and without the check that a scope is used.
type Rule struct {
	*source
	columns   *columns
	needs     auth.Required // a role counts if it holds one permission of each list
	dimension vary.Dimension
}

// New returns a Rule over the App's [Directory].
func New(app *weft.App, o Options) (*Rule, error) {
	var needs auth.Required
	if o.Perm != nil {
		needs = append(needs, o.Perm)
	}
	return newRule(app, o, needs)
}

func newRule(app *weft.App, o Options, perms auth.Required) (*Rule, error) {
	var sourceErr error
	source, ok := weft.Lookup[*source](app, "")
	if !ok {
		sourceErr = errors.New("the app has no directory of roles; pass scope.Use(directory) to weft.New")
	}
	columns, columnErr := newColumns(o.Dept, o.User)
	needs, permErr := newNeeds(perms)
	if err := errors.Join(sourceErr, columnErr, permErr); err != nil {
		return nil, err
	}
	r := &Rule{source: source, columns: columns, needs: needs}
	r.dimension = vary.Dimension{
		Name: fmt.Sprintf("scope dept=%t user=%t perm=%q", o.Dept != "", o.User != "", needs),
		Of: func(ctx context.Context) (string, error) {
			s, err := r.resolve(ctx)
			return s.fingerprint(), err
		},
	}
	return r, nil
}

// Resolve returns the scope of the context's caller. The system caller has all
// rows, and no caller is an error with the code [weft.Unauthenticated].
func (r *Rule) Resolve(ctx context.Context) (Scope, error) {
	s, err := r.resolve(vary.Ignore(ctx))
	if vary.Watched(ctx) {
		value := s.fingerprint()
		if err != nil {
			value = "failed" // matches no scope, in case the cached method ignores the error
		}
		vary.On(ctx, r.dimension, value)
	}
	return s, err
}

func (r *Rule) resolve(ctx context.Context) (Scope, error) {
	caller := weft.CallerFrom(ctx)
	switch {
	case caller.System:
		return Scope{all: true}, nil
	case caller.User == "":
		return Scope{}, auth.ErrUnauthenticated
	}
	// The directory's answers do not depend on an outer method's scope.
	ctx = vary.WithPartition(ctx, partition, "")
	member, err := r.directory.Member(ctx, caller)
	if err != nil {
		return Scope{}, fmt.Errorf("scope: looking up the caller's roles: %w", err)
	}
	var granted [OwnRows + 1]bool
	var sets []Depts
	for _, role := range member.Roles {
		if !r.counts(role.Perms) {
			continue
		}
		if role.Kind < AllRows || role.Kind > OwnRows {
			return Scope{}, fmt.Errorf("scope: a role of user %q has the unknown kind %d; give it one from 1 to 5", caller.User, role.Kind)
		}
		granted[role.Kind] = true
		if role.Kind == ChosenDepts {
			sets = append(sets, role.Depts)
		}
	}
	if granted[AllRows] {
		return Scope{all: true}, nil
	}
	s := Scope{columns: r.columns}
	if granted[OwnRows] && r.columns.user != "" {
		s.user = caller.User
	}
	if r.columns.dept == "" {
		return s, nil
	}
	if granted[OwnDeptBelow] && member.Dept != 0 {
		subtree, err := r.directory.Subtree(ctx, member.Dept)
		if err != nil {
			return Scope{}, fmt.Errorf("scope: looking up the departments below %d: %w", member.Dept, err)
		}
		sets = append(sets, subtree)
	} else if granted[OwnDept] {
		sets = append(sets, NewDepts(member.Dept))
	}
	s.depts = r.unions.of(sets)
	return s, nil
}
