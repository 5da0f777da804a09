package released

import (
	"net/http"
	"reflect"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/integration/servers"
)

// checkoutOn has the old records in Redis, and no receipts for them in its database.
func checkoutOn(t *testing.T, db *servers.Database) *Checkout {
	app := must(weft.New("shop", restoreRedis(t)))
	must(datasource.New(app, datasource.Source{Name: "main", DB: db.DB}))
	c := must(NewCheckout(app))
	start(t, app)
	return c
}

func isTea(t *testing.T, got Order) {
	t.Helper()
	if !reflect.DeepEqual(got, Tea) {
		t.Errorf("got %+v, want %+v", got, Tea)
	}
}

func TestDuplicatesAreRefusedOrReplayed(t *testing.T) {
	t.Parallel()
	c := checkoutOn(t, restoreSQL(t, servers.SQLite))
	is(t, c.Reserve(Ann, Tea), dedupe.ErrDuplicate)
	is(t, c.Reserve(Stranger, Tea), dedupe.ErrDuplicate)
	isTea(t, must(c.Quote(Ann, "单-1", Tea)))
	_, err := c.Quote(Ann, "单-1", Order{})
	is(t, err, dedupe.ErrKeyReused)
	equal(t, "runs", c.Runs, 0)

	is(t, c.Reserve(Ann, Order{}), nil)
	must(c.Quote(Stranger, "单-1", Tea))
	equal(t, "runs of new submissions", c.Runs, 2)
}

func TestDuplicatesAreFoundUnderTx(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *servers.Database) {
		c := checkoutOn(t, db)
		is(t, c.Ship(Ann, "单-1"), dedupe.ErrDuplicate)
		isTea(t, *must(c.Pay(Ann, "单-1", Tea)))
		_, err := c.Pay(Ann, "单-1", Order{})
		is(t, err, dedupe.ErrKeyReused)
		equal(t, "runs", c.Runs, 0)

		must(c.Pay(Ann, "单-2", Tea))
		var receipts int
		is(t, db.QueryRow("SELECT count(*) FROM weft_receipt").Scan(&receipts), nil)
		equal(t, "a new submission has a receipt", receipts > 0, true)
	})
}

func TestRequestsAreRefusedOrReplayed(t *testing.T) {
	t.Parallel()
	c := checkoutOn(t, restoreSQL(t, servers.SQLite))
	for name, r := range Requests {
		got := c.Post(r)
		if r.Key == "" {
			equal(t, name, got.Code, http.StatusConflict)
			continue
		}
		equal(t, name, got.Code, http.StatusCreated)
		equal(t, name, got.Body.String(), "已下单")
		equal(t, name, got.Header().Get("Location"), "/orders/1")
		equal(t, name, got.Header().Get("Idempotent-Replayed"), "true")
		r.ContentType, r.Body = "text/plain", "another"
		equal(t, name+", with another body", c.Post(r).Code, http.StatusUnprocessableEntity)
	}
	equal(t, "runs", c.Runs, 0)
}
