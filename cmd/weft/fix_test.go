package main

import (
	"strings"
	"testing"
)

const legacySource = `// Package shop 卖东西.
package shop // the clause's comment

import (
	"context"

	_ "shop/mark"
)

type Users struct { // the brace's comment
	// Prefix starts each name.
	Prefix string
	Limit  int
}

func NewUsers() *Users { return &Users{"user", 1} }

// Get returns a name.
//
//weft:mark text=!
func (u *Users) Get(ctx context.Context) (string, error) { return u.Prefix, nil }

func (u *Users) Twice(ctx context.Context) (string, error) { return u.Get(ctx) }

func (u *Users) doHelp(ctx context.Context) error { return nil }

//weft:mark.first
type Repo[K comparable, V any] struct{ rows map[K]V }

func (r *Repo[K, V]) Put(context.Context, K, V) error { return nil }

//weft:mark.first
type repo struct{}

func (r *repo) Ping(context.Context) error { return nil }
`

const adoptedSource = `// Package shop 卖东西.
package shop // the clause's comment

//go:generate go tool weft gen

import (
	"context"

	_ "shop/mark"
)

type Users struct { // the brace's comment
	weft usersWeft

	// Prefix starts each name.
	Prefix string
	Limit  int
}

func NewUsers() *Users { return &Users{Prefix: "user", Limit: 1} }

// Get returns a name.
//
//weft:mark text=!
func (u *Users) doGet(ctx context.Context) (string, error) { return u.Prefix, nil }

func (u *Users) Twice(ctx context.Context) (string, error) { return u.Get(ctx) }

func (u *Users) doHelp(ctx context.Context) error { return nil }

//weft:mark.first
type Repo[K comparable, V any] struct {
	weft repoWeft[K, V]

	rows map[K]V
}

func (r *Repo[K, V]) doPut(context.Context, K, V) error { return nil }

//weft:mark.first
type repo struct {
	weft repoWeft2
}

func (r *repo) doPing(context.Context) error { return nil }
`

func TestFixAdoptsOrdinaryMethods(t *testing.T) {
	windows := func(src string) string { return "\ufeff" + strings.ReplaceAll(src, "\n", "\r\n") }
	m := newModule(t, map[string]string{
		"users.go":   windows(legacySource),
		"web/web.go": "package web\nimport \"shop\"\nvar  all = []*shop.Users{{\"a\", 2}}\nvar one shop.Users\ntype server struct{ shop.Users }\n",
	})
	m.contains(m.weft(exitOK, "fix"),
		"users.go: renamed Users.Get to doGet",
		"users.go: added the field `weft usersWeft` to Users",
		"weft_gen.go: generated",
		"users.go:20:34: the advised methods of this Users fail until it is woven; call weave(app)",
		"users.go:29:17: doHelp has the name of a body",
		"users.go:32:6: the advised methods of Repo fail until it is woven; write a constructor",
		"web/web.go:3:26: the advised methods of this Users fail until it is woven; get it from a constructor",
		"Next, run `go tool weft vet ./...`",
		"web/web.go:4:5: the advised methods of this Users fail",
		"web/web.go:5:21: the advised methods of this Users fail",
	)
	if got := m.read("users.go"); got != windows(adoptedSource) {
		t.Errorf("users.go is\n%s", got)
	}
	m.contains(m.read("web/web.go"), "\nvar  all = []*shop.Users{{Prefix: \"a\", Limit: 2}}\n")
	m.untouched(func() { m.contains(m.weft(exitOK, "fix", "./..."), "Nothing to change.") })

	m.write("users_test.go", `package shop

import (
	"testing"

	"github.com/weft/weft"
)

func TestSelfCallIsAdvised(t *testing.T) {
	app, _ := weft.New("shop")
	u := NewUsers()
	if err := u.weave(app); err != nil {
		t.Fatal(err)
	}
	if got, err := u.Twice(t.Context()); got != "user!" {
		t.Fatal(got, err)
	}
}
`)
	m.goCommand(true, "test", "./...")
}

const asyncSource = `package shop

import "context"

type Mail struct{}

//weft:async
func (m *Mail) Send(ctx context.Context) error { return nil }

func notify(ctx context.Context, m *Mail) error { return m.Send(ctx) }
`

func TestFixChangesNothingIfTheResultWouldFail(t *testing.T) {
	for name, tc := range map[string]struct{ file, src, want string }{
		"unknown argument": {"users.go", strings.Replace(legacySource, "text=!", "txet=!", 1), "users.go:20:13: "},
		"unfixable fault":  {"more.go", "package shop\n\nfunc (r *repo) Close() {}\n", "more.go:3:16: "},
		"conversion":       {"users_test.go", "package shop\n\nvar _ = struct{}(repo{})\n", "users_test.go:3:18: after the fix this would not compile"},
		"future":           {"more.go", asyncSource, "an async method returns a future"},
		"other system":     {"all_plan9.go", "package shop\n\nvar all = map[int]*Users{1: {\"a\", 2}}\n", "all_plan9.go:3:29: the weft field would break"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newModule(t, map[string]string{"users.go": legacySource})
			m.write(tc.file, tc.src)
			m.untouched(func() { m.contains(m.weft(exitFailed, "fix"), tc.want, "nothing was changed") })
		})
	}
}
