package main

import (
	"os"
	"strings"
	"testing"
)

const usersSource = `package shop

import (
	"context"

	_ "shop/mark"
)

//go:generate go tool weft gen

//weft:mark.first
type Users struct{ weft usersWeft }

//weft:mark text=one
func (u *Users) doGet(ctx context.Context, id int) (string, error) { return "", nil }
`

func TestHelpVersionAndMisuse(t *testing.T) {
	m := module{t, t.TempDir()}
	for _, c := range commands {
		m.contains(m.weft(exitOK, "-h"), c.name, c.summary)
		for _, args := range [][]string{{c.name, "-h"}, {c.name, "./...", "--help"}, {"help", c.name}} {
			m.contains(m.weft(exitOK, args...), "Usage: go tool weft "+c.name)
		}
	}
	m.contains(m.weft(exitOK, "version"), "weft ", " go1.")
	m.contains(m.weft(exitUsage), "Usage:")
	m.contains(m.weft(exitUsage, "generate"), `no command "generate"`)
	m.contains(m.weft(exitUsage, "gen", "-x"), "weft gen -h")
	m.contains(m.weft(exitFailed, "gen", "./nowhere"), "./nowhere")
}

func TestCheckAndGoTestFailUntilRegenerated(t *testing.T) {
	m := newModule(t, map[string]string{"users.go": usersSource})
	m.contains(m.weft(exitFailed, "check"), "weft_gen.go: the generated file is missing; run `go tool weft gen`", "+++ b/weft_gen.go")
	m.goCommand(true, "generate", ".")

	// The new file comes first and is never compiled: only the check can see it.
	for _, edit := range []func(){
		func() {
			m.write("more_plan9.go", "package shop\n\nimport \"context\"\n\nfunc (u *Users) doNew(context.Context) error { return nil }\n")
		},
		func() { m.edit("users.go", "text=one", "text=two") },
		func() {
			m.write("users.go", m.read("users.go")+"\nfunc (u *Users) doPut(context.Context) error { return nil }\n")
		},
	} {
		m.age()
		m.goCommand(true, "test", "-vet=off", ".")
		m.contains(m.goCommand(true, "test", "-vet=off", "."), "(cached)")
		edit()
		m.untouched(func() { m.contains(m.weft(exitFailed, "check"), "is stale", "--- a/weft_gen.go", "\n+") })
		m.contains(m.goCommand(false, "test", "-vet=off", "."), "weft_gen.go is stale", "go generate")
		m.weft(exitOK, "gen")
		m.weft(exitOK, "check")
	}
	m.goCommand(true, "test", ".")
}

func TestGenReplacesBrokenAndDeletedOutput(t *testing.T) {
	m := newModule(t, map[string]string{"users.go": usersSource})
	m.weft(exitOK, "gen")
	for _, name := range []string{"weft_gen.go", "weft_gen_test.go"} {
		good := m.read(name)
		for _, broken := range []string{"", good[:len(good)-20], "<<<<<<< HEAD\n" + good + "=======\n" + good + ">>>>>>> main\n"} {
			m.untouched(func() {
				m.write(name, broken)
				m.weft(exitOK, "gen")
			})
		}
		m.untouched(func() {
			m.must(os.Remove(m.path(name)))
			m.weft(exitOK, "gen")
		})
	}
}

func TestCRLFCheckoutIsNotStale(t *testing.T) {
	m := newModule(t, map[string]string{"users.go": usersSource})
	m.weft(exitOK, "gen")
	for _, name := range []string{"users.go", "weft_gen.go", "weft_gen_test.go"} {
		m.write(name, strings.ReplaceAll(m.read(name), "\n", "\r\n"))
	}
	m.untouched(func() {
		m.weft(exitOK, "check")
		m.weft(exitOK, "gen")
	})
}

func TestFailedGenReportsEverythingAndWritesNothing(t *testing.T) {
	m := newModule(t, map[string]string{"a/users.go": usersSource, "b/users.go": usersSource, "c/users.go": usersSource})
	m.weft(exitOK, "gen", "./...")
	m.edit("a/users.go", "text=one", "text=two")
	m.edit("b/users.go", "//weft:mark text", "// weft:mark text")
	m.edit("c/users.go", "text=one", "txet=one")
	m.untouched(func() {
		out := "\n" + module{t, m.path("b")}.weft(exitFailed, "gen", "../...")
		m.contains(out, "\nusers.go:14:1: ", "\n../c/users.go:14:13: ")
	})
}

func TestGenRemovesObsoleteOutputButSparesTheUsersFiles(t *testing.T) {
	const own = "package shop\n\nfunc mine() {}\n"
	m := newModule(t, map[string]string{"users.go": usersSource, "weft_gen_test.go": own})
	m.untouched(func() { m.contains(m.weft(exitFailed, "gen"), "weft_gen_test.go:1:1: ", "rename the file") })

	m.must(os.Rename(m.path("weft_gen_test.go"), m.path("weft_gen_mine.go")))
	m.write("users.go", "package shop\n")
	m.untouched(func() {
		m.write("users.go", usersSource)
		m.weft(exitOK, "gen")
		m.write("users.go", "package shop\n")
		m.contains(m.weft(exitFailed, "check"), "weft_gen.go: the generated file is obsolete", "+++ /dev/null")
		m.weft(exitOK, "gen")
	})
}

func TestFailedWriteReplacesNoFile(t *testing.T) {
	m := module{t, t.TempDir()}
	m.write("a.go", "old")
	m.untouched(func() {
		if apply([]change{{path: m.path("a.go"), after: []byte("new")}, {path: m.path("gone/b.go"), after: []byte("new")}}) == nil {
			t.Error("wrote into a directory that does not exist")
		}
	})
}

func TestExplainShowsRunOrderAndOrigin(t *testing.T) {
	m := newModule(t, map[string]string{"a/users.go": usersSource + "\nfunc (u *Users) doPut(context.Context) error { return nil }\n"})
	want := `Users.Get
  1.  auth   a/users.go:11 (type)    mark.first
  2.  cache  a/users.go:14 (method)  mark text=one
  3.  body   a/users.go:15           doGet

Advisors that are registered on the App join these chains at run time.
`
	if got := m.weft(exitOK, "explain", "Users.Get", "./..."); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	m.contains(m.weft(exitOK, "explain", "./a", "users"), "Users.Get\n", "Users.Put\n")
	m.contains(m.weft(exitOK, "explain", "a.Users.Put"), "Users.Put\n")
	m.contains(m.weft(exitFailed, "explain", "b.Users.Put", "./..."), "no advised method matches b.Users.Put")
	m.contains(m.weft(exitFailed, "explain", "Users.Gte", "./a"), "no advised method matches Users.Gte")
	m.contains(m.weft(exitFailed, "explain", "./mark"), "explain ./...")
	m.contains(m.weft(exitFailed, "check"), "it matches no package", "./... for all")
}

func TestVetReportsAndFixes(t *testing.T) {
	m := newModule(t, map[string]string{
		"users.go":   usersSource + "\nvar _ = (*Users).doGet\n",
		"gin/go.mod": "module github.com/gin-gonic/gin\n",
		"gin/gin.go": "package gin\n\nimport \"context\"\n\ntype Context struct {\n\tcontext.Context\n\tRequest interface{ Context() context.Context }\n}\n",
		"web/web.go": "package web\n\nimport (\n\t\"github.com/gin-gonic/gin\"\n\t\"shop\"\n)\n\nfunc get(c *gin.Context, u *shop.Users) { u.Get(c, 1) }\n",
	})
	m.write("go.mod", m.read("go.mod")+"require github.com/gin-gonic/gin v1.0.0\nreplace github.com/gin-gonic/gin => ./gin\n")
	m.contains(m.weft(exitFailed, "vet"), "users.go:12:25: undefined: usersWeft", "weft gen")
	m.weft(exitOK, "gen")
	m.contains(m.weft(exitFailed, "vet"), "users.go:12:6: Users is never woven", "users.go:17:18: Users.doGet is used directly")
	m.contains(m.weft(exitFailed, "vet", "./web"), "web/web.go:8:49: Get gets a *gin.Context")

	m.write("new.go", "package shop\n\nfunc start(u *Users) error { return u.weave(nil) }\n")
	m.write("apart/apart.go", `package apart

import (
	"context"

	"github.com/gin-gonic/gin"
)

type users interface {
	Get(context.Context, int) (string, error)
}

func get(c *gin.Context, u users) { u.Get(c, 2) }
`)
	m.weft(exitOK, "vet", "-fix", "./...")
	m.contains(m.read("apart/apart.go"), "u.Get(c.Request.Context(), 2)")
	m.contains(m.read("users.go")+m.read("web/web.go"), "(*Users).Get\n", "u.Get(c.Request.Context(), 1)")
	m.weft(exitOK, "vet", "./...")
}

func TestVetAsksForGORMsContextOnceThereIsADatasource(t *testing.T) {
	m := newModule(t, map[string]string{
		"gorm/go.mod":  "module gorm.io/gorm\n",
		"gorm/gorm.go": "package gorm\n\ntype DB struct{}\n\nfunc (*DB) Find() {}\n",
		"repo/repo.go": "package repo\n\nimport (\n\t\"context\"\n\n\t\"gorm.io/gorm\"\n)\n\nvar db *gorm.DB\n\nfunc All(ctx context.Context) { db.Find() }\n",
	})
	m.write("go.mod", m.read("go.mod")+"require gorm.io/gorm v1.0.0\nreplace gorm.io/gorm => ./gorm\n")
	m.weft(exitOK, "vet", "./...")
	m.write("open.go", "package shop\n\nimport \"github.com/weft/weft/datasource\"\n\nvar _, err = datasource.New(nil)\n")
	m.contains(m.weft(exitFailed, "vet", "./..."), "repo.go:11:33: this GORM query has no context", "open.go:5:14: the DB of datasource.New is dropped")
}

func TestAPointcutSelectsACommandByItsImportPath(t *testing.T) {
	m := newModule(t, map[string]string{"cmd/main.go": `package main

import (
	"context"
	"fmt"

	"github.com/weft/weft"
)

type T struct{ weft tWeft }

func (*T) doRun(context.Context) error { return nil }

func main() {
	deny := weft.Before(func(context.Context, weft.Call) error { return weft.Forbidden })
	app, _ := weft.New("shop", weft.WithAdvisors(weft.Advisor{Name: "deny", Pointcut: weft.InPackage("shop/..."), Advice: deny}))
	t := new(T)
	fmt.Println(t.weave(app), t.Run(context.Background()))
}
`})
	m.weft(exitOK, "gen", "./cmd")
	m.contains(m.goCommand(true, "run", "./cmd"), "<nil> forbidden")
}

func TestExplainSaysWhichAdviceActsAtAJobsEnqueue(t *testing.T) {
	m := newModule(t, map[string]string{"mail.go": `package shop

import "context"

type Mail struct{ weft mailWeft }

//weft:job name=mail
//weft:audit
//weft:auth
//weft:limit count=1 per=1s
func (m *Mail) doSend(ctx context.Context) error { return nil }
`})
	m.contains(m.weft(exitOK, "explain"), "At the enqueue: auth, limit, job.")
}
