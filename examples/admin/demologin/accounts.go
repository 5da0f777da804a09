package demologin

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/weft/weft"
)

// passwordLifetime ends the passwords of a node that crashed before it could.
const passwordLifetime = 30 * 24 * time.Hour

// An Account is a seeded user.
type Account struct {
	ID int64
	Credentials
	Sees string // for the reader of the start-up message
}

// Accounts returns the seeded users, admin first, each with a new password.
func Accounts() []Account {
	return []Account{
		{1, Credentials{"admin", rand.Text()}, "everyone"},
		{2, Credentials{"auditor", rand.Text()}, "Finance and Support, read-only"},
		{3, Credentials{"lead", rand.Text()}, "Engineering"},
		{4, Credentials{"manager", rand.Text()}, "Engineering and below"},
		{5, Credentials{"clerk", rand.Text()}, "their own row"},
		{6, Credentials{"guest", rand.Text()}, "nobody: has no role"},
	}
}

// Admit returns a hook under which the accounts can log in, on every node.
func (s *Service) Admit(accounts []Account) weft.Hook {
	return weft.Hook{
		Name: "demo passwords",
		Start: func(ctx context.Context) error {
			for _, a := range accounts {
				if err := s.remember(ctx, a.digest(), a.ID, passwordLifetime); err != nil {
					return err
				}
			}
			return nil
		},
		Stop: func(ctx context.Context) error {
			for _, a := range accounts {
				if err := s.forget(ctx, a.digest()); err != nil {
					return err
				}
			}
			return nil
		},
	}
}
