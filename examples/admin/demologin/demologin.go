// Package demologin is a DEMO ONLY: replace it with your own login. It makes up
// a password and a token for each seeded user at start, and only this process
// knows them. The parts to keep are the limit on attempts, and the middleware
// that puts the caller in the context.
package demologin

//go:generate go tool weft gen

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"net/http"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/scope/ruoyi"
	"github.com/weft/weft/web"
)

// An Account is a seeded user.
type Account struct {
	ID             int64
	Name, Password string
	Sees           string // for the reader of the start-up message
}

// Accounts returns the seeded users, each with a new password.
func Accounts() []Account {
	return []Account{
		{1, "admin", rand.Text(), "everyone"},
		{2, "auditor", rand.Text(), "Finance and Support, read-only"},
		{3, "lead", rand.Text(), "Engineering"},
		{4, "manager", rand.Text(), "Engineering and below"},
		{5, "clerk", rand.Text(), "their own row"},
		{6, "guest", rand.Text(), "nobody: has no role"},
	}
}

// Credentials are what the login form sends.
type Credentials struct {
	Name     string `json:"name"`
	Password string `json:"password"`
}

// A Service trades credentials for tokens, and tokens for callers.
type Service struct {
	weft      serviceWeft
	directory *ruoyi.Directory
	tokens    map[digest]string // by name and password
	userIDs   map[digest]int64  // by token
}

type digest [sha256.Size]byte

// A fast hash is enough for random secrets, but not for passwords that people choose.
func digestOf(secret string) digest { return sha256.Sum256([]byte(secret)) }

// NewService returns a Service for the accounts that is woven into app.
func NewService(app *weft.App, directory *ruoyi.Directory, accounts []Account) (*Service, error) {
	s := &Service{directory: directory, tokens: map[digest]string{}, userIDs: map[digest]int64{}}
	for _, a := range accounts {
		token := rand.Text()
		s.tokens[digestOf(a.Name+":"+a.Password)], s.userIDs[digestOf(token)] = token, a.ID
	}
	return s, s.weave(app)
}

// Login returns a token, to be sent as "Authorization: Bearer TOKEN".
//
//weft:limit count=10 per=1m by=ip
func (s *Service) doLogin(_ context.Context, c Credentials) (string, error) {
	token, ok := s.tokens[digestOf(c.Name+":"+c.Password)]
	if !ok {
		return "", weft.Errorf(weft.Unauthenticated, "wrong name or password; use those that the service printed at start")
	}
	return token, nil
}

// Identify puts the token's user in the request's context. A request without a
// known token has no user, which the methods with //weft:auth refuse.
func (s *Service) Identify(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if id, ok := s.userIDs[digestOf(token)]; ok && strings.EqualFold(scheme, "Bearer") {
			caller, err := s.directory.Caller(r.Context(), id)
			if err != nil {
				web.Fail(w, r, err)
				return
			}
			r = r.WithContext(weft.WithCaller(r.Context(), caller))
		}
		next.ServeHTTP(w, r)
	})
}
