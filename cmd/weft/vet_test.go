package main

import (
	"fmt"
	"strings"
	"testing"
)

const requestSource = `package request

import (
	"context"
	"database/sql"
	"log/slog"

	"github.com/weft/weft"
)

type key int

func value[T any](ctx context.Context, k key) T { v, _ := ctx.Value(k).(T); return v }

func UserID(ctx context.Context) int    { return value[int](ctx, 0) }
func Region(ctx context.Context) int    { return value[int](ctx, 1) }
func Owner(ctx context.Context) int     { return UserID(ctx) }
func Tx(ctx context.Context) *sql.Tx    { return value[*sql.Tx](ctx, 2) }
func Tenant(ctx context.Context) string { return weft.CallerFrom(ctx).Tenant }

func Log(ctx context.Context) *slog.Logger { return value[*slog.Logger](ctx, 3) }

//weftvet:ignore it is in the partition
func Language(ctx context.Context) int { return value[int](ctx, 4) }

func Loop(ctx context.Context) int { return Loop(ctx) }
`

// Each line that ends in "// reported" must have one finding, and no other line any.
const cachedSource = `package shop

import (
	"context"
	"log/slog"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
	"google.golang.org/grpc/metadata"
	"shop/request"
)

//weft:cache ttl=1m on=Inherit*
type Pages struct{ weft pagesWeft }

func (p *Pages) Start() error { return p.weave(nil) }

//weft:cache ttl=1m
func (p *Pages) doReads(ctx context.Context) (int, error) {
	_ = ctx.Value("user")             // reported
	_ = request.UserID(ctx)           // reported
	_ = request.Owner(ctx)            // reported
	_ = request.Tx(ctx)               // reported
	_, _ = weft.Carried[int](ctx)     // reported
	metadata.FromIncomingContext(ctx) // reported
	_, _ = p.load(ctx, 1)             // reported
	return p.Uncached(ctx)            // reported
}

//weft:cache ttl=1m
func (p *Pages) doHarmless(ctx context.Context) (int, error) {
	request.Log(ctx).InfoContext(ctx, "load", "user", request.UserID(ctx))
	_, _ = ctx.Value("log").(*slog.Logger)
	_ = request.Tenant(ctx)
	_ = request.UserID(context.Background())
	return request.Language(ctx) + request.Loop(ctx), nil
}

//weft:cache ttl=1m key="{request.UserID(ctx)}:{id}"
func (p *Pages) doKeyed(ctx context.Context, id int) (int, error) {
	_ = request.UserID(ctx) + request.Owner(ctx)
	return request.Region(ctx), nil // reported
}

//weft:cache.batch ttl=1m key="{ids}"
func (p *Pages) doBatch(ctx context.Context, ids []int) (map[int]int, error) {
	//weftvet:ignore above
	_ = request.UserID(ctx)
	_ = request.UserID(ctx) //weftvet:ignore beside
	return map[int]int{0: request.UserID(ctx)}, nil // reported
}

//weftvet:ignore the whole body
//weft:cache ttl=1m
func (p *Pages) doMarked(ctx context.Context) (int, error) { return request.UserID(ctx), nil }

func (p *Pages) doInherited(ctx context.Context) (int, error) { return request.UserID(ctx), nil } // reported

//weft:cache ttl=1m key="{request.UserID(ctx)}"
func (p *Pages) doInheritedAndKeyed(ctx context.Context) (int, error) { return request.UserID(ctx), nil }

func (p *Pages) doUncached(ctx context.Context) (int, error) { return request.UserID(ctx), nil }

func (p *Pages) load(ctx context.Context, _ int) (int, error) { return request.UserID(ctx), nil }

func (p *Pages) plain(ctx context.Context, c *cache.Cache[int, int]) {
	c.Get(ctx, 1, p.load) // reported
	c.Get(ctx, request.UserID(ctx), p.load)
	c.GetMany(ctx, nil, func(ctx context.Context, _ []int) (map[int]int, error) {
		return map[int]int{0: request.UserID(ctx)}, nil // reported
	})
	p.doUncached(ctx) //weftvet:ignore another kind of finding
}
`

func TestVetReportsContextValuesThatCachedCodeReads(t *testing.T) {
	m := newModule(t, map[string]string{
		"pages.go":                  cachedSource,
		"request/request.go":        requestSource,
		"grpc/go.mod":               "module google.golang.org/grpc\n",
		"grpc/metadata/metadata.go": "package metadata\n\nimport \"context\"\n\nfunc FromIncomingContext(context.Context) {}\n",
	})
	m.write("go.mod", m.read("go.mod")+"require google.golang.org/grpc v1.99.0\nreplace google.golang.org/grpc => ./grpc\n")
	m.weft(exitOK, "gen")
	for _, pattern := range []string{".", "./..."} {
		out := m.weft(exitFailed, "vet", pattern)
		m.contains(out, "request.Owner reads a context value (at request.go:13)", "in the key", "weft.WithPartition")
		for i, line := range strings.Split(cachedSource, "\n") {
			if got, want := strings.Count("\n"+out, fmt.Sprintf("\npages.go:%d:", i+1)), strings.Count(line, "// reported"); got != want {
				t.Errorf("vet %s: got %d findings, want %d, for %s", pattern, got, want, line)
			}
		}
	}
}

func TestVetDoesNotFollowCallsIntoWeft(t *testing.T) {
	m := newModule(t, map[string]string{"pages.go": `package shop

import (
	"context"

	"github.com/weft/weft/txn"
	"github.com/weft/weft/vary"
)

type Pages struct{ weft pagesWeft }

func (p *Pages) Start() error { return p.weave(nil) }

//weft:cache ttl=1m
func (p *Pages) doGet(ctx context.Context) (bool, error) {
	return txn.Active(ctx) && vary.Watched(ctx) && vary.Partition(ctx) != "", nil
}
`})
	m.weft(exitOK, "gen")
	m.weft(exitOK, "vet")
	// Naming the packages loads their source, in which they do read the context.
	m.weft(exitOK, "vet", ".", weftPath+"/txn", weftPath+"/vary", weftPath+"/weftgen")
}

func TestVetFollowsAnInterfaceToItsImplementations(t *testing.T) {
	m := newModule(t, map[string]string{"users.go": `package shop

import "context"

type Users interface {
	//weft:cache ttl=1m
	Get(ctx context.Context, id int) (any, error)
	//weft:tx
	Save(ctx context.Context) error
	Both(ctx context.Context) error
}

//weft:auth
type unused interface{ Drop(ctx context.Context) error }
`, "impl/impl.go": `package impl

import (
	"context"
	"database/sql"

	"shop"
)

type users struct {
	pool  *sql.DB
	woven shop.Users
}

func (u users) Get(ctx context.Context, id int) (any, error) { return ctx.Value(id), nil }

func (u *users) Save(ctx context.Context) error {
	_, err := u.pool.ExecContext(ctx, "DELETE FROM users")
	return err
}

func (u *users) Both(ctx context.Context) error {
	_, _ = u.Get(ctx, 1)
	_, _ = u.woven.Get(ctx, 1)
	return u.Both(ctx)
}
`})
	m.contains(m.weft(exitFailed, "gen", "./..."), "impl.go:18:12: u.pool.ExecContext runs on a pool of its own")
	out := m.weft(exitFailed, "vet", "./...")
	m.contains(out, "impl.go:15:", "impl.go:18:", "impl.go:23:9: u.Get is called from inside the implementation", "users.go:14:6: weaveUnused is never called")
	if n := strings.Count(out, "\n"); n != 4 {
		t.Errorf("got %d findings:\n%s", n, out)
	}
	m.contains(m.weft(exitOK, "explain", "Users.Get"), "cache ttl=1m", "inner.Get")
}
