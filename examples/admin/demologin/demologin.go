// Package demologin is a DEMO ONLY: replace it with your own login. It makes up a
// password for each seeded user at start. The parts to keep are the limit on
// attempts, their audit, and the middleware that puts the caller in the context.
package demologin

//go:generate go tool weft gen

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/scope/ruoyi"
	"github.com/weft/weft/web"
)

const tokenLifetime = 12 * time.Hour

// Credentials are what the login form sends.
type Credentials struct {
	Name     string `json:"name"`
	Password string `json:"password"`
}

func (c Credentials) digest() digest {
	return digestOf(strings.ToLower(strings.TrimSpace(c.Name)), c.Password)
}

// A Service trades credentials for tokens, and tokens for callers. It keeps both in
// the database, so a login on one node holds on all.
type Service struct {
	weft      serviceWeft
	db        *datasource.DB
	directory *ruoyi.Directory
	trail     *audit.Trail
	log       *slog.Logger
	sweep     time.Duration
}

// NewService returns a Service that is woven into app, and sweeps at the given period.
func NewService(app *weft.App, db *datasource.DB, directory *ruoyi.Directory, sweep time.Duration) (*Service, error) {
	trail, err := audit.Of(app)
	if err != nil {
		return nil, err
	}
	s := &Service{db: db, directory: directory, trail: trail, log: app.Logger(), sweep: sweep}
	return s, s.weave(app)
}

// Login returns a token, to be sent as "Authorization: Bearer TOKEN".
//
//weft:limit count=10 per=1m by=ip
func (s *Service) doLogin(ctx context.Context, c Credentials) (string, error) {
	token := rand.Text()
	_, err := s.trail.Login(ctx, c.Name, func(ctx context.Context) (weft.Caller, error) {
		user, err := s.owner(ctx, c.digest())
		if err != nil {
			return weft.Caller{}, err
		}
		id, err := strconv.ParseInt(user.User, 10, 64)
		if err != nil {
			return weft.Caller{}, err
		}
		return user, s.remember(ctx, digestOf(token), id, tokenLifetime)
	})
	if err != nil {
		return "", err
	}
	return token, nil
}

// Verify returns whose credentials these are. It is for the console, to which a
// browser sends them with each request.
//
//weft:limit count=300 per=1m by=ip
func (s *Service) doVerify(ctx context.Context, c Credentials) (weft.Caller, error) {
	return s.owner(ctx, c.digest())
}

// Logout ends the caller's token.
//
//weft:auth
func (s *Service) doLogout(ctx context.Context, token string) error {
	if err := s.forget(ctx, digestOf(token)); err != nil {
		return err
	}
	s.trail.Logout(ctx)
	return nil
}

// Token returns the request's bearer token, or "".
func Token(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	return ""
}

// Identify puts the token's user in the request's context. A request without a
// known token has no user, which the methods with //weft:auth refuse.
func (s *Service) Identify(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token := Token(r); token != "" {
			if user, err := s.owner(r.Context(), digestOf(token)); err == nil {
				r = r.WithContext(weft.WithCaller(r.Context(), user))
			} else if weft.CodeOf(err) != weft.Unauthenticated {
				web.Fail(w, r, err)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}
