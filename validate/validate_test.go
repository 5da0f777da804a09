package validate_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/validate"
	"github.com/weft/weft/validate/internal/fixture"
	"github.com/weft/weft/wefttest"
)

type shop struct{ runs int }

func (s *shop) Place(context.Context, *fixture.Order, fixture.Email, []fixture.Order) error {
	s.runs++
	return nil
}

func (s *shop) Rename(context.Context, int64, struct{ Name string }) error {
	s.runs++
	return nil
}

// fieldsOf returns "field=message" for each field of a refusal.
func fieldsOf(t *testing.T, err error) (fields []string) {
	t.Helper()
	e, ok := errors.AsType[*weft.Error](err)
	if !ok || e.Code != weft.Invalid {
		t.Fatalf("got %v, want a refusal", err)
	}
	for _, f := range e.Fields {
		fields = append(fields, f.Field+"="+f.Message)
	}
	return fields
}

func TestOneRefusalHasEveryFieldAndUsesNoQuota(t *testing.T) {
	inner := &shop{}
	s, err := fixture.WeaveShop(wefttest.New(t), inner)
	if err != nil {
		t.Fatal(err)
	}
	ctx, good := weft.WithCaller(t.Context(), weft.Caller{User: "ann"}), fixture.Order{Item: "tea", Count: 1}
	if err := s.Place(t.Context(), nil, "", nil); !errors.Is(err, weft.Unauthenticated) {
		t.Errorf("a stranger learns the rules: %v", err)
	}
	got := fieldsOf(t, s.Place(ctx, nil, "ann", []fixture.Order{good, {Item: "rice"}}))
	want := []string{"item=item is missing", "count=count must be positive", "to=this is no address", "extras[1].count=count must be positive"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := fieldsOf(t, s.Place(ctx, &good, "a@b", make([]fixture.Order, 100_000))); len(got) != 100 {
		t.Errorf("got %d fields, want the first 100", len(got))
	}
	if err := s.Place(ctx, &good, "a@b", nil); err != nil || inner.runs != 1 {
		t.Errorf("got %v after %d runs, want one run", err, inner.runs)
	}
}

func TestWeaveFailsWithNothingToCheck(t *testing.T) {
	if _, err := fixture.WeavePlain(wefttest.New(t), &shop{}); err == nil || !strings.Contains(err.Error(), "validate.Use") {
		t.Errorf("got %v, want an error that names validate.Use", err)
	}
	p, err := fixture.WeavePlain(wefttest.New(t, validate.Use(func(_ context.Context, value any) error {
		return weft.BadField("name", fmt.Sprintf("%v is taken", value))
	})), &shop{})
	if err != nil {
		t.Fatal(err)
	}
	if got := fieldsOf(t, p.Rename(t.Context(), 1, struct{ Name string }{"ann"})); !slices.Equal(got, []string{"name=&{ann} is taken"}) {
		t.Errorf("got %q", got)
	}
}

type (
	pure     struct{ err error }
	asking   struct{ err error }
	misspelt struct{}
)

func (p *pure) Validate() error                 { return p.err }
func (a asking) Validate(context.Context) error { return a.err }
func (misspelt) Validate() bool                 { return false }

func TestOnlyAMistakeInTheValueIsARefusal(t *testing.T) {
	app := wefttest.New(t)
	for _, c := range []struct {
		name  string
		value any
		want  weft.Code
	}{
		{"a pure check's plain error", pure{io.EOF}, weft.Invalid},
		{"in a map", map[string]pure{"a": {io.EOF}}, weft.Invalid},
		{"a pure check's code", pure{weft.Errorf(weft.Forbidden, "no")}, weft.Forbidden},
		{"a query that failed", asking{io.EOF}, weft.Internal},
		{"a query that failed, after a mistake", asking{errors.Join(weft.BadField("a", "bad"), io.EOF)}, weft.Internal},
		{"a query that found a mistake", asking{fmt.Errorf("checking: %w", weft.BadField("a", "bad"))}, weft.Invalid},
		{"a method that cannot be called", misspelt{}, weft.Internal},
		{"nothing to check", 7, weft.Internal},
	} {
		if err := validate.Do(t.Context(), app, c.value); err == nil || weft.CodeOf(err) != c.want {
			t.Errorf("%s: got %v with the code %q, want %q", c.name, err, weft.CodeOf(err), c.want)
		}
	}
	if err := validate.Do(t.Context(), app, pure{io.EOF}); !errors.Is(err, io.EOF) {
		t.Errorf("%v has lost its cause", err)
	}
	if err := validate.Do(t.Context(), app, []*pure{nil, {}}); err != nil {
		t.Error(err)
	}
}
