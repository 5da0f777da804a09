package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/redis/rueidis"
	"github.com/redis/rueidis/rueidisaside"
)

// asideUsers has its hits in rueidis's client-side cache, which holds text.
func asideUsers(r *rig) (work, error) {
	server, err := r.redis()
	if err != nil {
		return nil, err
	}
	client, err := rueidisaside.NewClient(rueidisaside.ClientOption{ClientOption: rueidis.ClientOption{InitAddress: []string{server.Addr()}}})
	if err != nil {
		return nil, err
	}
	r.onClose(func() error { client.Close(); return nil })
	users := rueidisaside.NewTypedCacheAsideClient(client,
		encodeUser, decodeUser)
	return userGetter(func(ctx context.Context, id int64) (user, error) {
		u, err := users.Get(ctx, cacheTTL, "user:"+strconv.FormatInt(id, 10), func(context.Context, string) (*user, error) { return new(loadUser(id)), nil })
		if err != nil {
			return user{}, err
		}
		return *u, nil
	}).work, nil
}

// The peer gets a codec that is written by hand, since JSON would cost more than its hit.
func encodeUser(u *user) (string, error) {
	return fmt.Sprintf("%d\x00%d\x00%t\x00%s\x00%s", u.ID, u.Dept, u.Active, u.Name, u.Email), nil
}

func decodeUser(text string) (*user, error) {
	next := func() (field string) {
		field, text, _ = strings.Cut(text, "\x00")
		return field
	}
	id, idErr := strconv.ParseInt(next(), 10, 64)
	dept, err := strconv.ParseInt(next(), 10, 64)
	return &user{ID: id, Dept: dept, Active: next() == "true", Name: next(), Email: next()}, cmp.Or(idErr, err)
}
