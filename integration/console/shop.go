package console

import (
	"context"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/scope"
)

// A body stands for a method's work, which usually takes so long.
type body func(usual time.Duration) error

// Users is a service.
type Users struct {
	weft usersWeft
	work body
}

//weft:auth perm=system:user:query
//weft:cache name=users key="{id}" ttl=1h
func (u *Users) doGet(_ context.Context, id int64) (int64, error) {
	return id, u.work(2 * time.Millisecond)
}

//weft:audit title="修改用户" action=update
//weft:auth perm=system:user:edit
//weft:cache.evict name=users key="{id}"
//weft:tx
func (u *Users) doRename(_ context.Context, id int64, name string) error { //nolint:unparam // its advice uses them
	return u.work(6 * time.Millisecond)
}

//weft:scope dept=u.dept_id perm=system:user:list
func (u *Users) doSees(ctx context.Context, dept int64) (bool, error) {
	visible, err := scope.From(ctx)
	if err != nil {
		return false, err
	}
	return visible.Contains(dept, ""), nil
}

//weft:limit count=10 per=1h by=ip
func (u *Users) doLogin(context.Context) error { return u.work(60 * time.Millisecond) }

//weft:async
func (u *Users) doWelcome(context.Context) error { return u.work(900 * time.Millisecond) }

// Orders is a service.
type Orders struct {
	weft ordersWeft
	work body
}

//weft:audit title="Place order" action=insert
//weft:auth perm=shop:order:add
//weft:limit count=600 per=1m by=user
//weft:dedupe
//weft:lock name="stock-{item}" wait=2s
//weft:tx
func (o *Orders) doPlace(_ context.Context, item int64, note string) (int64, error) { //nolint:unparam // its advice uses them
	return 1000 + item, o.work(14 * time.Millisecond)
}

//weft:cache name=商品价格 key="{item}" ttl=30s
func (o *Orders) doPrice(_ context.Context, item int64) (int64, error) {
	return item, o.work(4 * time.Millisecond)
}

//weft:schedule cron="0 0 3 1 1 *" zone=Asia/Shanghai
//weft:lock name=settle atleast=1h atmost=2h
func (o *Orders) doSettle(context.Context) error { return o.work(time.Second) }

//weft:schedule rate=1h initial=1h
func (o *Orders) doExpire(context.Context) error { return o.work(300 * time.Millisecond) }

func newShop(app *weft.App, work body) (*Users, *Orders, error) {
	users, orders := &Users{work: work}, &Orders{work: work}
	if err := users.weave(app); err != nil {
		return nil, nil, err
	}
	return users, orders, orders.weave(app)
}
