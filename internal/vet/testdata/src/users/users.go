package users

import "context"

type Users struct{ weft state }

func (u *Users) doGet(ctx context.Context, id int) error {
	return u.doGet(ctx, id-1) // want `Users.doGet is used directly`
}

func (u *Users) doSend(ctx context.Context) error { return nil }

//weft:skip
func (u *Users) doHelp(ctx context.Context) error { return nil }

func (u *Users) Plain(ctx context.Context) {
	_ = u.doGet(ctx, 1) // want `Users.doGet is used directly, so it runs without its advice; use Get`
	_ = (*Users).doGet  // want `Users.doGet is used directly`
	_ = u.doSend(ctx)   // want `Users.doSend is used directly`
	_ = u.doHelp(ctx)
}

type Repo[T any] struct{ weft state }

func (r *Repo[T]) doFind(ctx context.Context) (v T, err error) { return }

type outer struct{ *Repo[int] }

var _ = outer{}.doFind // want `Repo.doFind is used directly`
