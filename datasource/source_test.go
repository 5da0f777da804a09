package datasource_test

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/internal/sqlfacade"
	"github.com/weft/weft/weftgen"
	"github.com/weft/weft/wefttest"
)

// These tests run no SQL. Those that do are in the integration module, which has drivers.
func unused(t *testing.T) *sql.DB {
	db := sqlfacade.Open(nil, nil)
	t.Cleanup(func() { db.Close() })
	return db
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func TestNewRefusesFaultySources(t *testing.T) {
	source := func(name, of string) datasource.Source {
		return datasource.Source{Name: name, DB: unused(t), ReplicaOf: of, NoReceipts: true}
	}
	a, b := source("a", ""), source("b", "")
	for text, sources := range map[string][]datasource.Source{
		"there is no source":    nil,
		"put its primary first": {source("r", "a"), a},
		`"a" is incomplete`:     {{Name: "a"}},
		`" " is incomplete`:     {a, source(" ", "")},
		`"a" exists already`:    {a, a},
		`"r" exists already`:    {a, b, source("r", "a"), source("r", "b")},
		`"c", which is not`:     {a, source("r", "c")},
		`"r", which is not`:     {a, source("r", "a"), source("s", "r")},
	} {
		app := wefttest.New(t)
		_, err := datasource.New(app, sources...)
		wantError(t, err, text)
		_, err = datasource.Of(app)
		wantError(t, err, "call datasource.New")
	}

	app := wefttest.New(t)
	if _, err := datasource.New(app, a, source("r", "b"), b); err != nil {
		t.Fatalf("a replica listed before its primary: %v", err)
	}
	_, err := datasource.New(app, a)
	wantError(t, err, "has a DB already")
}

func newDB(t *testing.T) (*weft.App, *datasource.DB) {
	app := wefttest.New(t)
	db, err := datasource.New(app,
		datasource.Source{Name: "main", DB: unused(t), NoReceipts: true},
		datasource.Source{Name: "acme", DB: unused(t), NoReceipts: true},
		datasource.Source{Name: "copy", DB: unused(t), ReplicaOf: "acme"})
	if err != nil {
		t.Fatal(err)
	}
	return app, db
}

func TestRemoveKeepsWhatOthersNeed(t *testing.T) {
	_, db := newDB(t)
	wantError(t, db.Remove(t.Context(), "main"), "is the default")
	wantError(t, db.Remove(t.Context(), "acme"), "has replicas")
	wantError(t, db.RemoveReplica("copy", unused(t)), "no such replica")
	if err := errors.Join(db.Remove(t.Context(), "copy"), db.Remove(t.Context(), "acme")); err != nil {
		t.Fatal(err)
	}
	wantError(t, db.Remove(t.Context(), "acme"), "no such datasource")
}

func TestUnknownNameIsRefusedAtWeaveAndNamesNoOtherSource(t *testing.T) {
	app, _ := newDB(t)
	type users struct{}
	m := weftgen.NewSite(weftgen.NewWeaver(new(users), app), "List", weftgen.Wrap[struct{}, int], func(context.Context, struct{}) (int, error) { return 0, nil })
	err := datasource.Aspect(m, datasource.Options[struct{}]{Name: "replica"})
	if !errors.Is(err, datasource.ErrUnknownSource) || strings.Contains(err.Error(), "acme") {
		t.Errorf("got %v", err)
	}
}
