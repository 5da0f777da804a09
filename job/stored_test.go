package job

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
)

// format1 is a stored job. Every later release must run it.
const format1 = `{"version":1,"id":"00112233445566778899aabbccddeeff","due":"2000-01-01T00:00:00Z",` +
	`"args":{"id":7,"to":{"Name":"Ann","Password":"hunter22"}},"call":"{\"Version\":1,\"Caller\":{\"User\":\"ann\",\"Tenant\":\"acme\"}}"}`

type recipient struct{ Name, Password string }

// A recording is an engine that notes what it is told.
type recording struct {
	Engine
	stamps map[string]int64
	told   []string
}

func (*recording) Start(context.Context) error { return nil }

func (e *recording) Put(_ context.Context, messages []Message) error {
	e.told = append(e.told, "put "+messages[0].ID)
	return nil
}

func (e *recording) Cancel(context.Context, string) error {
	e.told = append(e.told, "cancel")
	return nil
}

func (e *recording) Stamp(_ context.Context, key string, n int64) (int64, error) {
	e.stamps[key] = max(e.stamps[key], n)
	return e.stamps[key], nil
}

func newBareClient(t *testing.T, engine Engine) *Client {
	app, err := weft.New("shop", weft.WithLogger(slog.New(slog.DiscardHandler)))
	if err != nil {
		t.Fatal(err)
	}
	return newClient(app, engine)
}

func TestAStoredJobRunsOnlyWithArgumentsThatFit(t *testing.T) {
	type params struct {
		ID int64     `weft:"id"`
		To recipient `weft:"to"`
	}
	for name, c := range map[string]struct{ old, new, cause string }{
		"as it was":           {},
		"a field is new":      {`"Name":"Ann",`, ``, ""},
		"renamed":             {`"id":7`, `"order":7`, "it has no argument id, but [order to]"},
		"one is gone":         {`"id":7`, `"id":7,"note":""`, "the arguments [note], which are no parameters"},
		"another type":        {`"id":7`, `"id":"7"`, "its argument id does not fit int64"},
		"was a pointer":       {`"id":7`, `"id":null`, "it is null"},
		"a field is renamed":  {`"Name"`, `"Title"`, `unknown field "Title"`},
		"a later format":      {`"version":1`, `"version":2`, "stored in format 2"},
		"an unknown database": {`Version\":1`, `Version\":1,\"Carried\":{\"datasource\":\"eu\"}`, "the envelope's datasource"},
		"an unknown name":     {"", "", "no method on this node has the job's name"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				client, ran := newBareClient(t, nil), ""
				d, settle, err := client.define(Config{Name: "mail"}, reflect.TypeFor[params]())
				if err != nil {
					t.Fatal(err)
				}
				d.run = func(ctx context.Context, args any) error {
					ran = fmt.Sprint(args.(*params).ID, " ", args.(*params).To.Password, " ", weft.Tenant(ctx))
					return nil
				}
				settle(name != "an unknown name")
				for _, next := range []Step{Postpone, GiveUp} {
					got := client.run(t.Context(), "mail", []byte(strings.Replace(format1, c.old, c.new, 1)), 1)
					if c.cause == "" && (got.Next != Finish || ran != "7 hunter22 acme") ||
						c.cause != "" && (got.Next != next || ran != "" || !strings.Contains(got.Error, c.cause)) {
						t.Errorf("got %+v, and the run %q", got, ran)
					}
					time.Sleep(unrunnableLimit + time.Second)
				}
			})
		})
	}
}

func TestAJobThatKeepsKillingItsNodeFails(t *testing.T) {
	client, runs := newBareClient(t, nil), 0
	d, settle, _ := client.define(Config{Name: "mail", Attempts: 1}, reflect.TypeFor[struct{}]())
	d.run = func(context.Context, any) error { runs++; return nil }
	settle(true)
	for attempt, want := range map[int]Step{1 + spareAttempts: Finish, 2 + spareAttempts: GiveUp} {
		if got := client.run(t.Context(), "mail", []byte(`{"version":1,"call":"{\"Version\":1}"}`), attempt); got.Next != want {
			t.Errorf("attempt %d gives %+v", attempt, got)
		}
	}
	if runs != 1 {
		t.Errorf("it ran %d times", runs)
	}
}

func TestALateChangeDoesNotUndoALaterOne(t *testing.T) {
	put := func(id string, at int64) change {
		return change{Message{ID: id, Key: "k", Payload: []byte("{}")}, time.Unix(at, 0)}
	}
	cancel := func(at int64) change { return change{Message{Key: "k"}, time.Unix(at, 0)} }
	for name, c := range map[string]struct {
		prompt, late []change
		want         []string
	}{
		"a job after its cancellation":  {[]change{cancel(2)}, []change{put("a", 1)}, []string{"cancel"}},
		"a cancellation after a job":    {[]change{put("b", 3)}, []change{cancel(2)}, []string{"put b"}},
		"a job after it was moved":      {[]change{cancel(2), put("b", 3)}, []change{put("a", 1)}, []string{"cancel", "put b"}},
		"a batch that is out of order":  {nil, []change{put("b", 3), cancel(2), put("a", 1)}, []string{"put a", "cancel", "put b"}},
		"a caller whose clock is early": {[]change{put("a", 2), cancel(1)}, nil, []string{"put a", "cancel"}},
	} {
		t.Run(name, func(t *testing.T) {
			engine := &recording{stamps: map[string]int64{}}
			client := newBareClient(t, engine)
			var entries [][]byte
			for _, ch := range c.prompt {
				if err := client.apply(t.Context(), ch, time.Minute); err != nil {
					t.Fatal(err)
				}
			}
			for _, ch := range c.late {
				entries = append(entries, ch.encode())
			}
			if err := client.deliver(t.Context(), entries); err != nil || !slices.Equal(engine.told, c.want) {
				t.Errorf("got %q and %v, want %q", engine.told, err, c.want)
			}
		})
	}
}
