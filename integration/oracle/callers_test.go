package oracle

import (
	"context"
	"net/netip"

	"github.com/weft/weft"
	"github.com/weft/weft/scope"
)

// The empty tenant is that of jobs, and of calls without a caller.
var tenants = []string{"", "north", "south"}

var (
	office = netip.MustParseAddr("192.0.2.1")
	home   = netip.MustParseAddr("192.0.2.2")
)

// callers has pairs that differ in one thing only, which are the easiest to confuse.
var callers = []caller{
	{"ann", &weft.Caller{User: "ann", Perms: []string{"secret"}, Roles: []string{"staff"}, Addr: office}},
	{"amy", &weft.Caller{User: "amy", Perms: []string{"secret"}, Roles: []string{"staff"}, Addr: office}},
	{"ann-at-home", &weft.Caller{User: "ann", Perms: []string{"secret"}, Roles: []string{"staff"}, Addr: home}},
	{"ann-demoted", &weft.Caller{User: "ann", Roles: []string{"staff"}, Addr: office}},
	{"bob", &weft.Caller{User: "bob"}},
	{"ben", &weft.Caller{User: "ben"}},
	{"anonymous", &weft.Caller{Addr: home}},
	{"system", &weft.Caller{Name: "system", System: true}},
	{"nobody", nil},
}

type caller struct {
	name string
	who  *weft.Caller // nil leaves the context as it is
}

func (c caller) enter(ctx context.Context, tenant string) context.Context {
	if c.who == nil {
		return ctx
	}
	who := *c.who
	who.Tenant = tenant
	return weft.WithCaller(ctx, who)
}

// directory gives ann all rows, amy her department's, and the others their own.
type directory struct{}

func (directory) Member(_ context.Context, c weft.Caller) (scope.Member, error) {
	kind := scope.OwnRows
	switch c.User {
	case "ann":
		kind = scope.AllRows
	case "amy":
		kind = scope.OwnDept
	}
	return scope.Member{Dept: 10, Roles: []scope.Role{{Kind: kind}}}, nil
}

func (directory) Subtree(_ context.Context, dept int64) (scope.Depts, error) {
	return scope.NewDepts(dept), nil
}

type languageKey struct{}

// inLanguage sets a value that the cache cannot see, and so declares it as a partition.
func inLanguage(ctx context.Context, language string) context.Context {
	return context.WithValue(weft.WithPartition(ctx, "language", language), languageKey{}, language)
}

func languageOf(ctx context.Context) string {
	language, _ := ctx.Value(languageKey{}).(string)
	return language
}
