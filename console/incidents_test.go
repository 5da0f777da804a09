package console_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/weftgen"
)

func TestARecentErrorDoesNotShowASecretArgument(t *testing.T) {
	type args struct{ Name, Password string }
	r := newRig(t)
	w := weftgen.NewWeaver(new(service), r.app)
	weftgen.NewSite(w, "Login", weftgen.Wrap[args, struct{}], func(_ context.Context, a args) (struct{}, error) {
		return struct{}{}, fmt.Errorf("%s has sent %s", a.Name, a.Password)
	})
	var chain weftgen.Chain[weft.Func[args, struct{}]]
	chain.Bind(w)
	check(w.Finish())
	_, _ = chain.Func("Login")(t.Context(), args{"ann", "hunter22"})
	r.expect(r.get("/method?name="+servicePath+"Login"), 200, "ann has sent ***")
}

func TestARecentErrorDoesNotShowWhatTheAuditOmits(t *testing.T) {
	type args struct{ Name, Phone, IDCard string }
	for written, want := range map[string]string{
		`omit=phone,id_card`: "annabel has sent *** and ***",
		`title="Hire omit=name" Omit="phone","id card" action=insert`: "annabel has sent *** and ***",
		`omit={personal}`: `"error":"(see the audit record`,
	} {
		r := newRig(t)
		w := weftgen.NewWeaver(new(service), r.app)
		site := weftgen.NewSite(w, "Hire", weftgen.Wrap[args, struct{}], func(_ context.Context, a args) (struct{}, error) {
			return struct{}{}, fmt.Errorf("%s has sent %s and %s", a.Name, a.Phone, a.IDCard)
		})
		if w.Begin("audit", audit.Stage, written) {
			w.End(audit.Aspect(site, audit.Options{Omit: []string{"phone", "id_card"}}))
		}
		var chain weftgen.Chain[weft.Func[args, struct{}]]
		chain.Bind(w)
		check(w.Finish())
		_, _ = chain.Func("Hire")(t.Context(), args{"annabel", "13800138000", "E1234567X"})
		r.expect(r.get("/method.json?name="+servicePath+"Hire"), 200, want)
	}
}

func TestADuplicateShowsWhoSentIt(t *testing.T) {
	r := newRig(t)
	guard := must(dedupe.New(r.app, dedupe.Config{Name: "pay"}))
	ctx := weft.WithCaller(t.Context(), weft.Caller{User: "7", Name: "ann", RequestID: "r-2"})
	for range 2 {
		_ = guard.Do(ctx, dedupe.Submission{Key: "k"}, func(context.Context) error { return nil })
	}
	r.expect(r.get("/guard.json?kind=Dedupe&name=pay"), 200, `"code":"conflict","user":"7","user_name":"ann","request_id":"r-2"`)
	for filter, want := range map[string]string{"7": "1", "ＡＮＮ": "1", "invalid": "0"} {
		r.expect(r.get("/guards.json?page=１&q="+filter), 200, `"matched":`+want)
	}
	r.expect(r.get("/guard?kind=limit&name=pay"), 404, "there is no guard")
}
