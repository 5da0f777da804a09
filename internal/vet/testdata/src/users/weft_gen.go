package users

import "context"

type state struct{}

func (u *Users) weave() error { return nil }

func (u *Users) Get(ctx context.Context, id int) error { return u.doGet(ctx, id) }

func (u *Users) Send(ctx context.Context) chan error { return nil }

func (r *Repo[T]) Find(ctx context.Context) (T, error) { return r.doFind(ctx) }
