package main

import (
	"strings"
	"testing"
)

func TestAnImplementationMaySpellItsTypesInAnotherWay(t *testing.T) {
	m := newModule(t, map[string]string{"users.go": `package shop

import (
	"context"
	"database/sql"
)

type (
	User        struct{}
	Row         = User
	Page[T any] []T
)

type Users interface {
	//weft:tx
	Save(ctx context.Context, each func(user *User) error, raw map[string][]byte, args ...any) (Page[User], error)
	Both(ctx context.Context) error
}

type users struct{ pool *sql.DB }

var _ Users = users{}

func (u users) Save(ctx context.Context, _ func(*Row) error, _ map[string][]uint8, args ...interface{}) (Page[Row], error) {
	_, err := u.pool.ExecContext(ctx, "DELETE FROM users")
	return nil, err
}

func (u users) Both(ctx context.Context) error {
	_, err := u.Save(ctx, nil, nil)
	return err
}
`})
	m.contains(m.weft(exitFailed, "gen"), "u.pool.ExecContext runs on a pool of its own")
	m.contains(m.weft(exitFailed, "vet"), "u.Save is called from inside the implementation")
}

func TestGenRefusesToDropTheDirectivesOfAnEmbeddedInterface(t *testing.T) {
	m := newModule(t, map[string]string{"reader/reader.go": `package reader

import "context"

type Reader[T any] interface {
	//weft:auth
	Get(ctx context.Context) (T, error)
	Count(ctx context.Context) (int, error)
}
`, "store.go": `package shop

import (
	"context"

	"shop/reader"
)

type plain interface{ reader.Reader[int] }

type Open interface {
	plain
	//weft:auth
	Put(ctx context.Context) error
}

type Cached interface {
	reader.Reader[int]
	//weft:cache ttl=1m
	Get(ctx context.Context) (int, error)
}

//weft:auth
type Guarded interface{ reader.Reader[int] }
`})
	out := m.weft(exitFailed, "gen", "./...")
	m.contains(out, "WeaveOpen would run Get without the //weft:auth that it has in Reader")
	if n := strings.Count(out, "would run"); n != 1 {
		t.Errorf("got %d findings:\n%s", n, out)
	}
}
