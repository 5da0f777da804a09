package value_test

import (
	"context"
	"io"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/internal/value"
)

// argsOf returns the handler for v's type, and a pointer to v.
func argsOf(v any) (*value.Args, any) {
	p := reflect.New(reflect.TypeOf(v))
	p.Elem().Set(reflect.ValueOf(v))
	return value.ArgsOf(p.Elem().Type()), p.Interface()
}

func TestArgumentsAreCopiedOnlyIfNoBodyCanTell(t *testing.T) {
	cyclic := []any{nil}
	cyclic[0] = cyclic
	for name, c := range map[string]struct {
		v            any
		flat, copied bool
	}{
		"scalars":                 {struct{ A, b int }{1, 2}, true, true},
		"a time":                  {[1]time.Time{time.Now()}, true, true},
		"an address":              {netip.IPv6Loopback(), true, true},
		"JSON":                    {map[string]any{"a": []any{1, "b"}}, false, true},
		"a pointer":               {struct{ P *int }{new(1)}, false, false},
		"a pointer in JSON":       {[]any{new(1)}, false, false},
		"a function":              {struct{ F func() }{}, false, false},
		"a context":               {[]any{context.Background()}, false, false},
		"a stream":                {struct{ R io.Reader }{}, false, false},
		"what its methods reduce": {document{Body: 1}, false, false},
		"a cycle":                 {cyclic, false, false},
		"too much":                {make([]byte, 65<<20), false, false},
	} {
		a, p := argsOf(c.v)
		copied, ok := a.Copy(p)
		if a.Flat() != c.flat || ok != c.copied || ok && !reflect.DeepEqual(copied, p) {
			t.Errorf("%s: Flat is %v and Copy reports %v", name, a.Flat(), ok)
		}
	}
}

func TestDigestChangesOnlyWithTheData(t *testing.T) {
	type request struct {
		Done   func()
		IDs    []int
		Words  []string
		Filter map[string]any
		Tree   *tree
		At     time.Time
		Zone   *time.Location
		Body   io.Reader
	}
	build := func() *request {
		zone, _ := time.LoadLocation("Europe/Berlin")
		r := &request{nil, []int{2, 1}, []string{"a", "bc"}, map[string]any{"a": 1, "b": nil}, &tree{index: map[string]tree{}}, time.Unix(1, 0), zone, strings.NewReader("a")}
		for i := range 100 { // each reaches all the others
			r.Tree.children = append(r.Tree.children, &tree{children: []*tree{r.Tree}, index: r.Tree.index})
			r.Tree.index[string(rune(i))] = tree{children: r.Tree.children}
		}
		return r
	}
	a := value.ArgsOf(reflect.TypeFor[*request]())
	for name, c := range map[string]struct {
		body    func(*request)
		changes bool
	}{
		"nothing":          {func(*request) {}, false},
		"a function":       {func(r *request) { r.Done = func() {} }, false},
		"an equal slice":   {func(r *request) { r.IDs = slices.Clone(r.IDs) }, false},
		"a zone is used":   {func(r *request) { _ = time.Now().In(r.Zone).String() }, false},
		"the order":        {func(r *request) { slices.Sort(r.IDs) }, true},
		"a length":         {func(r *request) { r.IDs = r.IDs[:1] }, true},
		"a boundary":       {func(r *request) { r.Words = []string{"ab", "c"} }, true},
		"a held type":      {func(r *request) { r.Filter["a"] = uint(1) }, true},
		"a map's key":      {func(r *request) { delete(r.Filter, "b"); r.Filter["c"] = nil }, true},
		"within a cycle":   {func(r *request) { r.Tree.children[99].name = "a" }, true},
		"an edge of it":    {func(r *request) { r.Tree.children[99].children[0] = r.Tree.children[0] }, true},
		"a time":           {func(r *request) { r.At = r.At.Add(1) }, true},
		"a zone":           {func(r *request) { r.Zone = time.UTC }, true},
		"a stream is read": {func(r *request) { _, _ = io.ReadAll(r.Body) }, true},
	} {
		r := build()
		before, ok := a.Digest(&r)
		c.body(r)
		if after, stillOK := a.Digest(&r); !ok || !stillOK || (after != before) != c.changes {
			t.Errorf("%s: got %x, %v and then %x, %v", name, before, ok, after, stillOK)
		}
	}
	a, p := argsOf(make([]byte, 65<<20))
	if _, ok := a.Digest(p); ok {
		t.Error("65 MiB have a digest")
	}
}
