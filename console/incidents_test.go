package console_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/weft/weft"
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

func TestADuplicateShowsWhoSentIt(t *testing.T) {
	r := newRig(t)
	guard := must(dedupe.New(r.app, dedupe.Config{Name: "pay"}))
	ctx := weft.WithCaller(t.Context(), weft.Caller{User: "7", Name: "ann", RequestID: "r-2"})
	for range 2 {
		_ = guard.Do(ctx, dedupe.Submission{Key: "k"}, func(context.Context) error { return nil })
	}
	r.expect(r.get("/guard.json?kind=Dedupe&name=pay"), 200, `"code":"conflict","user":"7","user_name":"ann","request_id":"r-2"`)
	r.expect(r.get("/guard?kind=limit&name=pay"), 404, "there is no guard")
}
