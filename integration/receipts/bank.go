// Package receipts tests that a write takes effect exactly once, with its audit record and
// its eviction, on real databases, under kills and lost replies.
package receipts

//go:generate go tool weft gen

import (
	"context"
	"fmt"

	"github.com/weft/weft/datasource"
	"github.com/weft/weft/pgxsource"
)

// work is what a test has a method do after its own statements.
type work = func(context.Context) error

// A bank has one account, whose balance is the sum of its payments.
type bank struct {
	weft bankWeft
	db   *datasource.DB
	pgx  *pgxsource.DB // is used if it is set
}

// A payment is a result. Its balance tells which run made it.
type payment struct {
	Ref     string
	Balance int
}

func (b *bank) sum(ctx context.Context) (cents int, err error) {
	const query = "SELECT COALESCE(sum(cents), 0) FROM payments"
	if b.pgx != nil {
		err = b.pgx.QueryRow(ctx, query).Scan(&cents)
	} else {
		err = b.db.QueryRowContext(ctx, query).Scan(&cents)
	}
	return cents, err
}

func (b *bank) exec(ctx context.Context, statement string) (err error) {
	if b.pgx != nil {
		_, err = b.pgx.Exec(ctx, statement)
	} else {
		_, err = b.db.ExecContext(ctx, statement)
	}
	return err
}

func (b *bank) insert(ctx context.Context, ref string, cents int, then work) (payment, error) {
	if err := b.exec(ctx, fmt.Sprintf("INSERT INTO payments VALUES ('%s', %d)", ref, cents)); err != nil {
		return payment{}, err
	}
	balance, err := b.sum(ctx)
	if err == nil && then != nil {
		err = then(ctx)
	}
	return payment{ref, balance}, err
}

//weft:cache name=balance key=all ttl=1h
func (b *bank) doBalance(ctx context.Context) (int, error) { return b.sum(ctx) }

//weft:audit title=Pay omit=then
//weft:dedupe key="{ref}" replay=24h
//weft:cache.evict name=balance key=all
//weft:tx
func (b *bank) doPay(ctx context.Context, ref string, cents int, then work) (payment, error) {
	return b.insert(ctx, ref, cents, then)
}

// PayInside commits in a transaction that ends before it does.
//
//weft:audit title=Pay omit=then
//weft:dedupe key="{ref}" replay=24h
//weft:cache.evict name=balance key=all
func (b *bank) doPayInside(ctx context.Context, ref string, cents int, then work) (payment, error) {
	p, err := b.Record(ctx, ref, cents, nil)
	if err == nil && then != nil {
		err = then(ctx)
	}
	return p, err
}

// PayAside commits in a second transaction, while its own is open.
//
//weft:audit title=Pay omit=then
//weft:dedupe key="{ref}" replay=24h
//weft:cache.evict name=balance key=all
//weft:tx
func (b *bank) doPayAside(ctx context.Context, ref string, cents int, then work) (payment, error) {
	p, err := b.RecordAlone(ctx, ref, cents)
	if err == nil && then != nil {
		err = then(ctx)
	}
	return p, err
}

//weft:audit title=Pay omit=then
//weft:dedupe key="{ref}" replay=24h
//weft:cache.evict name=balance key=all
func (b *bank) doPayBare(ctx context.Context, ref string, cents int, then work) (payment, error) {
	return b.insert(ctx, ref, cents, then)
}

//weft:tx
func (b *bank) doRecord(ctx context.Context, ref string, cents int, then work) (payment, error) {
	return b.insert(ctx, ref, cents, then)
}

//weft:tx propagation=new
func (b *bank) doRecordAlone(ctx context.Context, ref string, cents int) (payment, error) {
	return b.insert(ctx, ref, cents, nil)
}

//weft:dedupe key="{ref}" within=1s
//weft:audit omit=then
//weft:tx
func (b *bank) doTip(ctx context.Context, ref string, then work) (payment, error) {
	return b.insert(ctx, ref, 1, then)
}

// Run leaves its statements to the test.
//
//weft:audit title=Pay omit=body
//weft:dedupe key="{ref}" replay=24h
//weft:cache.evict name=balance key=all
//weft:tx
func (b *bank) doRun(ctx context.Context, ref string, body work) (payment, error) {
	return payment{Ref: ref}, body(ctx)
}

// Around leaves its transactions to the test.
//
//weft:audit title=Pay omit=body
//weft:dedupe key="{ref}" within=1s
func (b *bank) doAround(ctx context.Context, ref string, body work) (payment, error) {
	return payment{Ref: ref}, body(ctx)
}

//weft:dedupe key="{ref}" replay=1h by=tenant when="{cents > 0}"
//weft:tx
func (b *bank) doCharge(ctx context.Context, ref string, cents int) (payment, error) {
	return b.insert(ctx, ref, cents, nil)
}
