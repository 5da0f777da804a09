package web_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/store/redisstore"
	"github.com/weft/weft/web"
	"github.com/weft/weft/wefttest"
)

// A fleet is two nodes. It believes the header User.
type fleet struct {
	urls  [2]string
	ended chan struct{} // a value for each request that is marked with the header Watch
}

func onRedis(t *testing.T, h http.Handler, test func(*testing.T, fleet)) {
	cluster, err := servers.StartCluster()
	cluster = servertest.Keep(cluster, err)(t)
	for name, url := range map[string]string{"redis": servertest.Redis(t).URL(), "cluster": cluster.URL()} {
		t.Run(name, func(t *testing.T) {
			f := fleet{ended: make(chan struct{}, 1)}
			for i := range f.urls {
				app := wefttest.NewOn(t, redisstore.Use(url, redisstore.Timeout(time.Minute)))
				guarded := must(web.Dedupe(app, web.DedupeConfig{Within: time.Hour}))(h)
				f.urls[i] = listen(t, must(web.New(app, web.Config{})).Wrap(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					r = r.WithContext(weft.WithCaller(r.Context(), weft.Caller{User: r.Header.Get("User")}))
					guarded.ServeHTTP(w, r)
					if r.Header.Get("Watch") != "" {
						f.ended <- struct{}{}
					}
				})))
			}
			test(t, f)
		})
	}
}

func TestDuplicatesAndRetriesAcrossNodes(t *testing.T) {
	var runs atomic.Int32
	began, gone := make(chan struct{}), make(chan struct{})
	h := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n := runs.Add(1)
		if r.Header.Get("Watch") != "" {
			began <- struct{}{}
			<-gone
		}
		w.Header().Set("Location", fmt.Sprint("/orders/", n))
		web.Respond(w, r, http.StatusCreated, strings.Repeat("x", 100_000))
	})
	onRedis(t, h, func(t *testing.T, f fleet) {
		runs.Store(0)
		var refused atomic.Int32
		var clients sync.WaitGroup
		for i := range 50 {
			clients.Go(func() {
				if send(t, "POST", f.urls[i%2], `"A"`, "User", "ann").status == http.StatusConflict {
					refused.Add(1)
				}
			})
		}
		clients.Wait()
		if runs.Load() != 1 || refused.Load() != 49 {
			t.Errorf("of fifty duplicates, %d ran and %d were refused", runs.Load(), refused.Load())
		}
		send(t, "POST", f.urls[0], `"B"`, "User", "ann").want(t, 201, "")
		send(t, "POST", f.urls[1], `"A"`, "User", "ann").want(t, 409, "")

		ctx, hangUp := context.WithCancel(t.Context())
		r := must(http.NewRequestWithContext(ctx, "POST", f.urls[0], strings.NewReader("1")))
		r.Header = http.Header{"User": {"ann"}, "Idempotency-Key": {"k"}, "Watch": {"yes"}, "Content-Type": {"application/json"}}
		go func() { <-began; hangUp() }()
		if response, err := http.DefaultClient.Do(r); err == nil {
			response.Body.Close()
			t.Fatal("the client did not hang up")
		}
		retry := func(user, body string) reply {
			return send(t, "POST", f.urls[1], body, "User", user, "Idempotency-Key", "k")
		}
		retry("ann", "1").want(t, 409, "still being processed")
		gone <- struct{}{}
		<-f.ended
		stored := retry("ann", "1").want(t, 201, strings.Repeat("x", 100_000)).header.Get("Location")
		retry("ann", "2").want(t, 422, "")
		if other := retry("bob", "1").want(t, 201, "").header.Get("Location"); stored != "/orders/3" || other != "/orders/4" {
			t.Errorf("the retry got %s, and another user %s", stored, other)
		}
	})
}
