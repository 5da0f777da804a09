// Package settling has woven methods for the tests of jobs that meet a lock or a cancellation.
package settling

import (
	"context"
	"time"

	"github.com/weft/weft"
)

// Books has a scheduled job with a lock.
type Books struct {
	weft booksWeft
}

// NewBooks weaves a Books.
func NewBooks(app *weft.App) (*Books, error) {
	b := &Books{}
	return b, b.weave(app)
}

//weft:schedule name=settle cron="0 0 1 * * ?" zone=UTC missed=all
//weft:lock name=books
//weft:job name=settle attempts=2
func (b *Books) doSettle(ctx context.Context) error { return nil }

//weft:lock name=books
func (b *Books) doHold(ctx context.Context, during func()) error {
	during()
	return nil
}

// Orders has a job that can be moved.
type Orders struct {
	weft ordersWeft
}

// NewOrders weaves an Orders.
func NewOrders(app *weft.App) (*Orders, error) {
	o := &Orders{}
	return o, o.weave(app)
}

//weft:job name=expire delay={after} unique="{id}"
func (o *Orders) doExpire(ctx context.Context, id int64, after time.Duration) error { return nil }

//weft:job.cancel name=expire unique="{id}"
func (o *Orders) doExtend(ctx context.Context, id int64, after time.Duration) error {
	return o.Expire(ctx, id, after)
}
