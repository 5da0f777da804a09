package main

import (
	"strings"
	"testing"
)

const embeddingSource = `package main

import (
	"context"
	"fmt"

	"github.com/weft/weft"
)

type Base interface {
	//weft:auth
	Delete(ctx context.Context) error
}

type Admin interface {
	Base

	//weft:auth
	Reset(ctx context.Context) error
}

type service struct{}

func (service) Delete(context.Context) error { return nil }
func (service) Reset(context.Context) error  { return nil }

func main() {
	app, _ := weft.New("shop")
	base, err := WeaveBase(app, service{})
	if err != nil {
		panic(err)
	}
	admin, err := WeaveAdmin(app, service{})
	if err != nil {
		panic(err)
	}
	ctx := context.Background()
	fmt.Println("refused:", base.Delete(ctx) != nil, admin.Reset(ctx) != nil, admin.Delete(ctx) != nil)
}
`

func TestAnEmbeddedMethodIsRepeatedWithItsDirectives(t *testing.T) {
	m := newModule(t, map[string]string{"main.go": embeddingSource})
	m.contains(m.weft(exitFailed, "gen"), "WeaveAdmin would run Delete without the //weft:auth that it has in Base")
	m.write("main.go", strings.Replace(embeddingSource, "\tBase\n", "\tBase\n//weft:auth\nDelete(context.Context) error\n", 1))
	m.weft(exitOK, "gen")
	m.contains(m.goCommand(true, "run", "."), "refused: true true true")
}

func TestVetReportsADroppedResultOfWeavingAnInterface(t *testing.T) {
	for name, body := range map[string]string{
		"error":     "users, _ := WeaveUsers(app, inner); return users, nil",
		"decorator": "_, err := WeaveUsers(app, inner); return inner, err",
		"both":      "WeaveUsers(app, inner); return inner, nil",
	} {
		t.Run(name, func(t *testing.T) {
			m := newModule(t, map[string]string{"main.go": `package main

import (
	"context"

	"github.com/weft/weft"
)

type Users interface {
	//weft:auth
	Delete(ctx context.Context) error
}

func newUsers(app *weft.App, inner Users) (Users, error) { ` + body + ` }

func main() { newUsers(nil, nil) }
`})
			m.weft(exitOK, "gen")
			m.contains(m.weft(exitFailed, "vet", "./..."), "main.go:14:")
		})
	}
}
