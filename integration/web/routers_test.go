package web_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-chi/chi/v5"
	"github.com/labstack/echo/v4"

	"github.com/weft/weft"
	"github.com/weft/weft/echoweft"
	"github.com/weft/weft/ginweft"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/web"
	"github.com/weft/weft/wefttest"
)

// An answer is a status and a body, which each router sends in its own way.
type answer func(*http.Request) (status int, body string)

// A router serves POST /plain/{id} by an http.Handler, and POST /native by a
// handler of its own kind, each behind the middleware.
type router func(plain http.Handler, native answer, middleware ...web.Middleware) http.Handler

var routers = map[string]router{
	"mux": func(plain http.Handler, native answer, middleware ...web.Middleware) http.Handler {
		mux := http.NewServeMux()
		mux.Handle("POST /plain/{id}", chain(plain, middleware))
		mux.Handle("POST /native", chain(native, middleware))
		return mux
	},
	"chi": func(plain http.Handler, native answer, middleware ...web.Middleware) http.Handler {
		mux := chi.NewRouter()
		mux.With(middleware...).Method("POST", "/plain/{id}", plain)
		mux.With(middleware...).Method("POST", "/native", native)
		return mux
	},
	"gin": func(plain http.Handler, native answer, middleware ...web.Middleware) http.Handler {
		engine := gin.New()
		engine.HandleMethodNotAllowed = true
		group := engine.Group("")
		for _, m := range middleware {
			group.Use(ginweft.Middleware(m))
		}
		group.POST("/plain/:id", ginweft.Handler(plain))
		group.POST("/native", func(c *gin.Context) {
			if status, body := native(c.Request); body == "" {
				c.Status(status)
			} else {
				c.String(status, body)
			}
		})
		return engine
	},
	"echo":       echoWith(echoweft.Middleware),
	"stock echo": echoWith(echo.WrapMiddleware), // enough inside a stack that wraps the whole app
}

func echoWith(adapt func(web.Middleware) echo.MiddlewareFunc) router {
	return func(plain http.Handler, native answer, middleware ...web.Middleware) http.Handler {
		e := echo.New()
		var adapted []echo.MiddlewareFunc
		for _, m := range middleware {
			adapted = append(adapted, adapt(m))
		}
		e.POST("/plain/:id", echoweft.Handler(plain), adapted...)
		e.POST("/native", func(c echo.Context) error {
			status, body := native(c.Request())
			if status >= http.StatusBadRequest {
				return echo.NewHTTPError(status, body)
			}
			return c.String(status, body)
		}, adapted...)
		return e
	}
}

func (a answer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, body := a(r)
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprint(w, body)
}

func chain(h http.Handler, middleware []web.Middleware) http.Handler {
	for _, m := range slices.Backward(middleware) {
		h = m(h)
	}
	return h
}

func TestMain(m *testing.M) {
	gin.SetMode(gin.ReleaseMode)
	os.Exit(m.Run())
}

const stackOnRoutes = "stack_on_routes"

// everywhere runs test under each router, with the guards around the app and on routes.
func everywhere(t *testing.T, test func(t *testing.T, start func(plain http.Handler, native answer) (url string))) {
	for name, route := range routers {
		for _, place := range []string{"whole app", "per route", stackOnRoutes} {
			if name == "stock echo" && place == stackOnRoutes {
				continue
			}
			t.Run(name+" "+place, func(t *testing.T) {
				test(t, func(plain http.Handler, native answer) string {
					app := wefttest.New(t, quiet)
					edge := must(web.New(app, web.Config{MaxBodyBytes: 1000}))
					guards := []web.Middleware{
						must(web.Limit(app, web.LimitConfig{Rule: limit.Rule{Name: "test", Count: 20, Per: time.Hour, By: limit.IP}})),
						must(web.Dedupe(app, web.DedupeConfig{Within: time.Minute})),
					}
					switch place {
					case "per route":
						return listen(t, edge.Wrap(route(plain, native, guards...)))
					case stackOnRoutes:
						return listen(t, route(plain, native, slices.Insert(guards, 0, edge.Wrap)...))
					}
					return listen(t, edge.Wrap(chain(route(plain, native), guards)))
				})
			})
		}
	}
}

func TestResultsAndErrors(t *testing.T) {
	everywhere(t, func(t *testing.T, start func(http.Handler, answer) string) {
		url := start(web.Handle(func(r *http.Request) (string, error) {
			id, err := web.Path[int](r, "id")
			if err != nil {
				return "", err
			}
			text, err := web.JSON[string](r)
			return fmt.Sprintf("%d %s %s", 6/id, text, weft.CallerFrom(r.Context()).Addr), err
		}), func(*http.Request) (int, string) { return 404, "no such pet" })
		send(t, "POST", url+"/plain/2", `"a"`).want(t, 200, `"data":"3 a 127.0.0.1"`)
		send(t, "POST", url+"/plain/x", `"a"`).want(t, 400, `"field":"id"`)
		send(t, "POST", url+"/plain/0", `"a"`).want(t, 500, `"msg":"something went wrong on the server","requestId":"`)
		send(t, "POST", url+"/plain/2", `"<script>"`).want(t, 400, "markup")
		send(t, "POST", url+"/plain/2", strings.Repeat("1", 1001)).want(t, 413, `"code":413`)
		if !strings.HasSuffix(t.Name(), stackOnRoutes) {
			send(t, "GET", url+"/plain/2", "").want(t, 405, `"code":405`)
			send(t, "GET", url+"/none", "").want(t, 404, `"code":404`)
		}
		send(t, "POST", url+"/native", "").want(t, 404, "no such pet")
	})
}

func TestRefusalStopsTheHandler(t *testing.T) {
	everywhere(t, func(t *testing.T, start func(http.Handler, answer) string) {
		var runs atomic.Int32
		url := start(http.NotFoundHandler(), func(*http.Request) (int, string) { runs.Add(1); return 200, "ran" }) + "/native"
		send(t, "POST", url, "1").want(t, 200, "ran")
		for range 19 {
			send(t, "POST", url, "1").want(t, 409, `"code":409`)
		}
		if got := send(t, "POST", url, "2").want(t, 429, `"code":429`); got.header.Get("Retry-After") == "" || runs.Load() != 1 {
			t.Errorf("%d runs, and headers %v", runs.Load(), got.header)
		}
	})
}

func TestFailuresAreRetriedAndSuccessesReplayed(t *testing.T) {
	everywhere(t, func(t *testing.T, start func(http.Handler, answer) string) {
		var runs atomic.Int32
		url := start(http.NotFoundHandler(), func(*http.Request) (int, string) {
			switch n := runs.Add(1); n {
			case 1:
				return 400, ""
			case 2:
				return 503, "later"
			case 3:
				panic("broken")
			case 5:
				return 204, ""
			default:
				return 201, fmt.Sprint("run ", n)
			}
		}) + "/native"
		with := func(key string) reply { return send(t, "POST", url, "1", "Idempotency-Key", key) }
		with("a").want(t, 400, "")
		with("a").want(t, 503, "later")
		with("a").want(t, 500, "")
		first, second := with("a").want(t, 201, "run 4"), with("a").want(t, 201, "run 4")
		if first.body != second.body || first.header.Get("Content-Type") != second.header.Get("Content-Type") {
			t.Errorf("%v is replayed as %v", first, second)
		}
		with("b").want(t, 204, "")
		with("b").want(t, 204, "")
	})
}

func TestStreamingAndHijacking(t *testing.T) {
	everywhere(t, func(t *testing.T, start func(http.Handler, answer) string) {
		seen := make(chan struct{})
		url := start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.PathValue("id") == "hijack" {
				conn, _, err := w.(http.Hijacker).Hijack()
				defer must(conn, err).Close()
				fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\nraw")
				return
			}
			fmt.Fprintln(w, "first")
			w.(http.Flusher).Flush()
			<-seen
			panic("broken")
		}), nil)
		send(t, "POST", url+"/plain/hijack", "").want(t, 200, "raw")
		response, err := http.Post(url+"/plain/stream", "", nil)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body := bufio.NewReader(response.Body)
		first, _ := body.ReadString('\n')
		close(seen)
		if rest, err := io.ReadAll(body); first != "first\n" || len(rest) > 0 || err == nil {
			t.Errorf("got %q, then %q and error %v", first, rest, err)
		}
	})
}

func TestGinStreams(t *testing.T) {
	engine := gin.New()
	engine.GET("/", func(c *gin.Context) {
		c.Stream(func(io.Writer) bool { c.SSEvent("tick", 1); return false })
	})
	url := listen(t, must(web.New(wefttest.New(t), web.Config{})).Wrap(engine))
	send(t, "GET", url, "").want(t, 200, "event:tick")
}

func TestAdapterThatDropsTheWriterNeverReplaysAnEmptyResponse(t *testing.T) {
	app := wefttest.New(t, quiet)
	guard, engine := must(web.Dedupe(app, web.DedupeConfig{})), gin.New()
	engine.POST("/", func(c *gin.Context) {
		guard(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { c.String(201, "made") })).ServeHTTP(c.Writer, c.Request)
	})
	url := listen(t, must(web.New(app, web.Config{})).Wrap(engine))
	send(t, "POST", url, "", "Idempotency-Key", "k").want(t, 201, "made")
	send(t, "POST", url, "", "Idempotency-Key", "k").want(t, 409, "submitted already")
}
