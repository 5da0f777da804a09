package console

import (
	"context"
	"errors"
	"flag"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/auth"
	"github.com/weft/weft/schedule"
)

var pictures = flag.String("pictures", "", "a folder for pictures of every page; docs/console.png is its methods-en-light.png")

const shop = "github.com/weft/weft/integration/console."

// everyPage returns the address of one page of each sort.
func everyPage(record audit.ID) []string {
	return []string{
		"methods", "method?name=" + shop + "Orders.Place", "caches", "cache?name=users", "guards", "guard?name=" + shop + "Users.Rename",
		"resilience", "executors", "queues", "jobs", "job?name=" + shop + "Orders.Expire", "locks?name=settle",
		"audit", "record?id=" + record.String(), "datasources",
	}
}

func TestPictures(t *testing.T) {
	if *pictures == "" {
		t.Skip("give -pictures a folder")
	}
	now, pages := time.Now(), map[string]string{}
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(now))
		w := simulate(t)
		for _, address := range everyPage(must(w.records.Find(t.Context(), audit.Query{Title: "Place order"})).Records[0].ID) {
			for _, language := range []string{"en", "zh"} {
				request, response := httptest.NewRequest(http.MethodGet, prefix+address, nil), httptest.NewRecorder()
				request.SetBasicAuth("ops", "open-sesame")
				request.Header.Set("Accept-Language", language)
				w.console.ServeHTTP(response, request)
				pages[request.URL.Path+"-"+language] = strings.ReplaceAll(response.Body.String(), strings.TrimSuffix(shop, "."), "example.com/shop")
			}
		}
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, pages[r.URL.Path]) }))
	defer server.Close()
	b := newBrowser(t)
	for _, look := range []struct {
		name, scheme string
		width        int64
	}{{"light", "light", 1240}, {"dark", "dark", 1240}, {"narrow", "light", 375}} {
		must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.scheme}},
		}))
		for path := range pages {
			b.load(t, chromedp.EmulateViewport(look.width, 400), chromedp.Navigate(server.URL+path))
			picture := must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))
			check(t, os.WriteFile(filepath.Join(*pictures, strings.TrimPrefix(path, prefix)+"-"+look.name+".png"), picture, 0o644))
		}
	}
}

// simulate runs a shop for five minutes of a bubble's time.
func simulate(t *testing.T) *world {
	began := time.Now()
	swell := func() float64 {
		at := time.Since(began).Seconds()
		fromRush := (at - 190) / 22
		return 1 + 0.25*math.Sin(at/23) + 1.2*math.Exp(-fromRush*fromRush)
	}
	w := newWorld(t, func(usual time.Duration) error {
		time.Sleep(time.Duration(float64(usual) * swell() * (0.6 + rand.ExpFloat64()/2)))
		if rand.Float64() < 0.004*math.Pow(swell(), 4)+usual.Seconds()/8 {
			return errors.New("库存服务: the connection was reset")
		}
		return nil
	})
	people := []weft.Caller{
		{User: "1", Name: "张伟", Department: "研发部门", Perms: []string{auth.AllPerms}, Addr: netip.MustParseAddr("192.0.2.14")},
		{User: "2", Name: "ann", Department: "Sales", Perms: []string{auth.AllPerms}, Addr: netip.MustParseAddr("198.51.100.7")},
		{User: "3", Name: "李娜", Department: "财务部门", Perms: []string{"system:user:query", "shop:order:add"}, Addr: netip.MustParseAddr("2001:db8::5")},
	}
	must(must(schedule.Of(w.app)).RunNow(t.Context(), shop+"Orders.Settle"))
	var calls sync.WaitGroup
	for time.Since(began) < 302*time.Second {
		time.Sleep(time.Duration(float64(20*time.Millisecond) / swell()))
		ctx, id := weft.WithCaller(context.Background(), people[rand.IntN(len(people))]), int64(rand.ExpFloat64()*120)
		calls.Go(func() {
			switch n := rand.IntN(400); {
			case n < 230:
				_, _ = w.users.Get(ctx, id)
			case n < 370:
				_, _ = w.orders.Price(ctx, id)
			case n < 386:
				_, _ = w.orders.Place(ctx, id, "请在周五前送达, door "+strconv.Itoa(n%2))
			case n < 388:
				_ = w.users.Rename(ctx, id, "王芳")
			case n < 392:
				_ = w.users.Login(ctx)
			default:
				w.users.Welcome(ctx)
			}
		})
	}
	calls.Wait()
	check(t, w.trail.Flush(t.Context()))
	return w
}
