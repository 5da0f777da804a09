// Package queues tests jobs on the real engines and databases, under kills and outages.
package queues

//go:generate go tool weft gen

import (
	"context"
	"fmt"

	"github.com/weft/weft/datasource"
)

// A shop notes each effect as a row. It calls its hook at each step.
type shop struct {
	weft shopWeft
	db   *datasource.DB
	hook func(ctx context.Context, step string) error
}

func (s *shop) note(ctx context.Context, what, ref string) error {
	if _, err := s.db.ExecContext(ctx, fmt.Sprintf("INSERT INTO effects VALUES ('%s', '%s')", what, ref)); err != nil {
		return err
	}
	return s.hook(ctx, what)
}

//weft:tx
func (s *shop) doPlace(ctx context.Context, ref string) error {
	if err := s.Confirm(ctx, ref); err != nil {
		return err
	}
	return s.note(ctx, "placed", ref)
}

//weft:job name=confirm backoff=10ms
//weft:audit title=Confirm
//weft:tx
func (s *shop) doConfirm(ctx context.Context, ref string) error { return s.note(ctx, "confirmed", ref) }

//weft:job name=once
//weft:dedupe within=1h
//weft:tx
func (s *shop) doOnce(ctx context.Context, ref string) error { return s.note(ctx, "once", ref) }

//weft:job name=slow attempts=1
func (s *shop) doSlow(ctx context.Context) error { return s.hook(ctx, "slow") }

//weft:job name=expire delay=1h unique="{ref}"
func (s *shop) doExpire(ctx context.Context, ref string) error { return s.note(ctx, "expired", ref) }

//weft:job.cancel name=expire unique="{ref}"
//weft:tx
func (s *shop) doPay(ctx context.Context, ref string) error { return s.note(ctx, "paid", ref) }

// Two releases of one job.
type (
	oldMailer struct {
		weft oldMailerWeft
		sent func(string)
	}
	newMailer struct {
		weft newMailerWeft
		sent func(string)
	}
)

//weft:job name=mail
func (m *oldMailer) doMail(_ context.Context, user int) error {
	m.sent(fmt.Sprint("old ", user))
	return nil
}

//weft:job name=mail
func (m *newMailer) doMail(_ context.Context, address string) error {
	m.sent("new " + address)
	return nil
}

// An archive has a database of its own.
type archive struct{ weft archiveWeft }

//weft:job name=shred delay=1h unique="{ref}"
//weft:datasource name=archive
func (*archive) doShred(_ context.Context, ref string) error {
	return fmt.Errorf("%s is shredded", ref)
}

//weft:job.cancel name=shred unique="{ref}"
//weft:datasource name=archive
func (*archive) doKeep(_ context.Context, ref string) error { return nil }
