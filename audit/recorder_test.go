package audit_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/audit/internal/fixture"
	"github.com/weft/weft/txn"
	"github.com/weft/weft/weftgen"
	"github.com/weft/weft/wefttest"
)

var ann = weft.Caller{
	User: "7", Name: "Ann", Department: "研发", Tenant: "acme", Addr: netip.MustParseAddr("2001:db8::1"), RequestID: "r1",
	Request: &weft.Request{Method: "PUT", Path: "/users/1", Query: "a=1&access_token=hunter22", UserAgent: "curl"},
}

func TestARecordDescribesTheCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, audit.Config{})
		began, p := time.Now().UTC(), &fixture.Profile{Name: "before", Card: "4111", Phone: "555-0100"}
		r.Body = func(context.Context) error {
			p.Name = "during"
			time.Sleep(time.Second)
			return nil
		}
		_, err := r.Save(weft.WithCaller(t.Context(), ann), p)
		noError(t, err)
		p.Name = "after"
		time.Sleep(time.Hour)

		got := r.landed(t, 1)[0]
		want := audit.Record{
			ID: got.ID, Time: began, Duration: time.Second,
			Title: "Users.Save", Action: audit.ActionInsert, Operator: audit.OperatorMobile,
			Method: "github.com/weft/weft/audit/internal/fixture.Users.Save",
			User:   "7", UserName: "Ann", Department: "研发", Tenant: "acme",
			HTTPMethod: "PUT", Path: "/users/1?a=1&access_token=***", Addr: ann.Addr, UserAgent: "curl", RequestID: "r1",
			Args: `{"p":{"name":"before"}}`, Result: `{"name":"during"}`,
		}
		if got != want {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	})
}

func TestAnonymousAndNestedCallsAreRecorded(t *testing.T) {
	app := wefttest.New(t)
	users, err := fixture.New(app)
	noError(t, err)
	users.Body = func(ctx context.Context) error { return users.Remove(ctx, 2) }
	if err := users.Rename(t.Context(), 1, "Bo"); !errors.Is(err, weft.Unauthenticated) {
		t.Fatal(err)
	}
	var got []string
	for _, r := range wefttest.Audited(t, app) {
		got = append(got, fmt.Sprintln(r.Title, r.Action, r.Operator, r.Status, r.Args))
	}
	if want := "Rename user update manage failure {\"id\":1,\"name\":\"Bo\"}\nUsers.Remove delete manage failure {\"id\":2}\n"; strings.Join(got, "") != want {
		t.Error(got)
	}
}

func TestSecretsReachNeitherTheJournalNorTheSink(t *testing.T) {
	r := newRig(t, audit.Config{})
	r.failWith(outage)
	ctx := weft.WithCaller(t.Context(), ann)
	_, err := r.Save(ctx, &fixture.Profile{Extras: map[string]any{"confirm": "hunter22", "a": []any{map[string]string{"NEW_Password": "hunter22"}}}})
	noError(t, err)
	_, err = r.Reset(ctx, "hunter33")
	noError(t, err)
	r.Body = func(context.Context) error { return errors.New("hunter33 is too weak") }
	_, _ = r.Reset(ctx, "hunter33")

	files, _ := filepath.Glob(filepath.Join(r.dir, "*.journal"))
	data, err := os.ReadFile(files[0])
	noError(t, err)
	if !strings.Contains(string(data), "*** is too weak") || strings.Contains(string(data), "hunter") {
		t.Errorf("%q", data)
	}
	r.failWith(nil)
	if reset := r.landed(t, 3)[1]; reset.Args != "" || reset.Result != "" || reset.Path != "/users/1" {
		t.Errorf("%+v", reset)
	}
}

func TestSuccessWaitsForTheOutermostCommit(t *testing.T) {
	for want, settle := range map[string]func(*txn.Outcome) error{
		"success {\"name\":\"\"}":                          func(o *txn.Outcome) error { return o.Settle(true) },
		"failure the enclosing transaction did not commit": func(o *txn.Outcome) error { return o.Settle(false) },
	} {
		r := newRig(t, audit.Config{})
		ctx, outer := weft.WithTransaction(t.Context(), struct{}{})
		ctx, inner := weft.WithTransaction(ctx, struct{}{})
		_, err := r.Save(ctx, &fixture.Profile{})
		noError(t, err)
		inner.Merge(outer)
		r.landed(t, 0)
		noError(t, settle(outer))
		if got := r.landed(t, 1)[0]; got.Status.String()+" "+got.Result+got.Error != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestARollbackFailsOnlyTheWorkThatItUndoes(t *testing.T) {
	const undone = "failure the enclosing transaction did not commit"
	type step func(ctx context.Context, enclosing *txn.Outcome)
	own := func(commit bool) step {
		return func(ctx context.Context, _ *txn.Outcome) {
			ctx, o := weft.WithTransaction(ctx, struct{}{})
			weft.NoteWrite(ctx, o)
			noError(t, o.Settle(commit))
		}
	}
	elsewhere := func(ctx context.Context, _ *txn.Outcome) { weft.NoteWrite(ctx, nil) }
	for name, c := range map[string]struct {
		steps []step
		want  string
	}{
		"its own commit":   {[]step{own(true)}, "success "},
		"another database": {[]step{elsewhere}, "success "},
		"its own rollback": {[]step{own(false)}, undone},
		"joined":           {[]step{weft.NoteWrite}, undone},
		"both":             {[]step{own(true), weft.NoteWrite}, undone + ", but some of the call's work was committed"},
	} {
		r := newRig(t, audit.Config{})
		ctx, enclosing := weft.WithTransaction(t.Context(), struct{}{})
		r.Body = func(ctx context.Context) error {
			for _, step := range c.steps {
				step(ctx, enclosing)
			}
			return nil
		}
		noError(t, r.Rename(ctx, 1, "Bo"))
		if c.want == "success " { // a crash must not lose it while the enclosing one is open
			noError(t, r.trail.Flush(t.Context()))
			if r.trail.Stats().Shipped != 1 {
				t.Errorf("%s: the record waits", name)
			}
		}
		noError(t, enclosing.Settle(false))
		if got := r.landed(t, 1)[0]; got.Status.String()+" "+got.Error != c.want {
			t.Errorf("%s: got %v %s", name, got.Status, got.Error)
		}
	}
}

func TestAClientCannotHideAnArgumentBySendingItAsASecret(t *testing.T) {
	r := newRig(t, audit.Config{})
	ctx := weft.WithCaller(t.Context(), weft.Caller{Request: &weft.Request{Path: "/users", Query: "token=(&name=mallory&token=mallory"}})
	_, err := r.Save(ctx, &fixture.Profile{Name: "mallory", Phone: "mallory", Extras: map[string]any{"mallory": 1, "token": "mallory"}})
	noError(t, err)
	got := r.landed(t, 1)[0]
	if got.Args != `{"p":{"name":"mallory","extras":{"mallory":1,"token":"***"}}}` || got.Path != "/users?token=***&name=mallory&token=***" {
		t.Error(got.Args, got.Path)
	}
}

func TestTheOperatorDefaultsToManage(t *testing.T) {
	r := newRig(t, audit.Config{})
	for given, want := range map[*audit.Operator]audit.Operator{nil: audit.OperatorManage, new(audit.OperatorOther): audit.OperatorOther} {
		recorder, err := audit.New(r.app, audit.Operation{Operator: given})
		noError(t, err)
		_, err = audit.Do(t.Context(), recorder, nil, func(context.Context) (int, error) { return 1, nil })
		noError(t, err)
		if got := r.landed(t, 1)[0].Operator; got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestAPanicIsRecordedAndGoesOn(t *testing.T) {
	r := newRig(t, audit.Config{})
	r.Body = func(context.Context) error { panic("boom") }
	defer func() {
		if recovered, got := recover(), r.landed(t, 1)[0]; recovered != "boom" || got.Status != audit.StatusFailure {
			t.Error(recovered, got)
		}
	}()
	_ = r.Rename(t.Context(), 1, "Bo")
}

func TestHostileValuesGiveABoundedValidRecord(t *testing.T) {
	r := newRig(t, audit.Config{})
	huge := "\x00\xff" + strings.Repeat("汉", 1e6)
	p := &fixture.Profile{Name: huge, Extras: map[string]any{"file": make([]byte, 1e6)}}
	p.Extras["self"] = p
	ctx, cancel := context.WithCancel(weft.WithCaller(t.Context(), weft.Caller{Name: huge, Request: &weft.Request{Path: huge, UserAgent: huge}}))
	r.Body = func(context.Context) error { cancel(); return errors.New(huge) }
	_, _ = r.Save(ctx, p)
	got := r.landed(t, 1)[0]
	for text, limit := range map[*string]int{
		&got.Args: audit.MaxDataBytes, &got.Error: audit.MaxDataBytes, &got.UserName: audit.MaxTextBytes, &got.Path: audit.MaxTextBytes, &got.UserAgent: audit.MaxTextBytes,
	} {
		if s := *text; len(s) > limit || !utf8.ValidString(s) || strings.Contains(s, "\x00") || !strings.Contains(s, "汉…") {
			t.Errorf("%d bytes: %.40q", len(s), s)
		}
	}
	if !json.Valid([]byte(got.Args)) || !strings.Contains(got.Args, `"self":"[cycle]"`) {
		t.Error(got.Args)
	}
}

func TestLoginEvents(t *testing.T) {
	r := newRig(t, audit.Config{})
	ctx := weft.WithCaller(t.Context(), weft.Caller{Addr: ann.Addr})
	_, err := r.trail.Login(ctx, "ann", func(context.Context) (weft.Caller, error) { return ann, errors.New("no") })
	if err == nil {
		t.Error("the login has passed")
	}
	user, err := r.trail.Login(ctx, "ann", func(context.Context) (weft.Caller, error) { return ann, nil })
	noError(t, err)
	r.trail.Logout(weft.WithCaller(ctx, user))
	got := ""
	for _, e := range r.landed(t, 3) {
		got += fmt.Sprintf("%v %v %s/%s %v %s|", e.Kind, e.Status, e.User, e.UserName, e.Addr, e.Error)
	}
	if want := "login failure /ann 2001:db8::1 no|login success 7/ann 2001:db8::1 |logout success 7/Ann 2001:db8::1 |"; got != want {
		t.Error(got)
	}
}

func TestAMisspeltOmissionFailsTheStart(t *testing.T) {
	for name, wantErr := range map[string]bool{"id_card": false, "idcrad": true} {
		type args struct{ People []struct{ IDCard string } }
		app, err := weft.New("test", audit.Use(audit.Config{Dir: t.TempDir(), Sink: new(rig)}))
		noError(t, err)
		w := weftgen.NewWeaver(new(rig), app)
		m := weftgen.NewSite(w, "Add", weftgen.Wrap[args, int], func(context.Context, args) (int, error) { return 0, nil })
		noError(t, audit.Aspect(m, audit.Options{Omit: []string{name}}))
		noError(t, w.Finish())
		if err := app.Start(t.Context()); (err != nil) != wantErr {
			t.Errorf("omit=%s: %v", name, err)
		}
		noError(t, app.Stop(t.Context()))
	}
}

func TestIDsSortByTime(t *testing.T) {
	at, last := time.Unix(1.8e9, 0), ""
	for range 3000 {
		at = at.Add(time.Microsecond)
		id := audit.NewID(at)
		parsed, err := audit.ParseID(strings.ToUpper(id.String()))
		if text := id.String(); text <= last || text[14] != '7' || parsed != id || err != nil {
			t.Fatal(last, text, err)
		}
		last = id.String()
	}
}

func TestAPeriodHoldsTheRecordsOfItsLastMicrosecond(t *testing.T) {
	for at := time.Unix(1.8e9, 0); at.Nanosecond() < 1e6; at = at.Add(time.Microsecond) {
		low, high := audit.Query{From: at, To: at.Add(time.Microsecond)}.Span()
		if id := audit.NewID(at.Add(time.Microsecond - 1)).String(); id < low.String() || id >= high.String() {
			t.Fatalf("at %v: %s is not between %v and %v", at, id, low, high)
		}
	}
}

func TestAResultIsKnownAsASecretByItsName(t *testing.T) {
	r := newRig(t, audit.Config{})
	_, inviteErr := r.Invite(t.Context())
	_, tokenErr := r.IssueToken(t.Context())
	_, enrolErr := r.Enrol(t.Context())
	noError(t, errors.Join(inviteErr, tokenErr, enrolErr))
	for _, record := range r.landed(t, 3) {
		if record.Result != `"***"` {
			t.Errorf("%s has the result %s", record.Title, record.Result)
		}
	}
}
