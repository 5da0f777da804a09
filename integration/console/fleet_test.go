package console

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/fleet"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/store/redisstore"
)

// twoNodes returns nodes that have served three calls and four.
func twoNodes(t *testing.T, stores ...weft.Option) []*world {
	var nodes []*world
	for i, name := range []string{"shop-1", "shop-2"} {
		nodes = append(nodes, newNode(t, name, func(time.Duration) error { return nil }, stores...))
		for range 3 + i {
			must(nodes[i].orders.Price(t.Context(), 1))
		}
	}
	return nodes
}

func TestAFleetBehindALoadBalancer(t *testing.T) {
	b, shared := newBrowser(t), openDB(t, "shared.db")
	nodes := twoNodes(t, memstore.Use(), func(app *weft.App) error { return fleet.UseStore(fleet.SQL(app, shared, dialect.SQLite))(app) })
	var requests atomic.Int64
	open := b.visit(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { nodes[requests.Add(1)%2].console.ServeHTTP(w, r) }))
	// On a busy machine a node may answer too late, and the page then says so.
	calls := func(page string) string {
		eventually(t, "both nodes have answered", func() bool {
			return open(page) == http.StatusOK && strings.Contains(b.text(t, ".nodes"), "(2)") && b.text(t, ".banner.warn") == ""
		})
		return b.text(t, "tbody td.n")
	}
	if first, second := calls("methods?q=price"), calls("methods?q=price"); first != "7" || second != "7" {
		t.Errorf("the nodes show %s calls and %s, want 7", first, second)
	}
	b.expect(t, ".nodes", "shop-1", "shop-2")
	chosen := eval[string](t, b, `document.querySelector(".nodes a:last-child").getAttribute("href")`)
	if first, second := calls(chosen), calls(chosen); first != "4" || second != "4" {
		t.Errorf("the nodes show %s calls and %s of shop-2, want 4", first, second)
	}
	reads := calls(eval[string](t, b, `document.querySelector("header a[href^=caches]").getAttribute("href")`) + "&q=商品")
	if b.expect(t, ".nodes [aria-current]", "shop-2"); reads != "4" {
		t.Errorf("after a step in the menu, the cache has %s reads", reads)
	}

	calls("jobs?q=expire")
	b.click(t, "[value=pause]")
	b.expect(t, "[role=status]", "was paused") // by the other node
	for range nodes {
		calls("jobs?q=paused")
		b.expect(t, "tbody", "Orders.Expire")
	}
}

func TestNodesMeetInRedis(t *testing.T) {
	t.Parallel()
	nodes := twoNodes(t, redisstore.Use(servertest.Keep(servers.StartRedis())(t).URL()))
	eventually(t, "the calls are added up", func() bool {
		return strings.Contains(get(nodes[0].console, "methods.json?q=price").Body.String(), `"calls":7,`)
	})
}
