package fleet

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/rueidis"

	"github.com/weft/weft"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/store/redisstore"
)

// works runs every kind of command that the cache sends, and wants a silent log.
func (w *world) works(store weft.Option) {
	w.Helper()
	a, b := w.node(store), w.node(store)
	for i, write := range []method{a.Change, a.Save, a.ChangeAndClear} {
		w.wantHit(b.Get, i)
		w.wantHit(b.GetJSON, i)
		w.want(write, i+1)
		w.wantSoon(b.Get, i+1)
		w.want(b.GetJSON, i+1)
	}
	equal(w, w.log.String(), "")
}

func TestPasswordAndDatabaseNumber(t *testing.T) {
	w, redis := newWorld(t), servertest.Redis(t, "--requirepass", "p@ss/w?rd#%密")
	w.works(use(" " + redis.URL() + "/3\r\n"))
	w.must(redis.Await("db3:", "INFO", "keyspace"))
}

func TestAPasswordNeedsEscapesOnlyWhereItWouldBeAmbiguous(t *testing.T) {
	const password = `a@b ^{密}|"<[\`
	newWorld(t).works(use("redis://:" + password + "@" + servertest.Redis(t, "--requirepass", password).Addr()))
}

func TestAProxyThatLacksACommandIsNamed(t *testing.T) {
	w := newWorld(t)
	for command, want := range map[string]string{"hello": "HELLO", "replication": "hung up at INFO"} {
		proxy := servertest.Proxy(t, shared.Redis(t).Addr())
		proxy.SetTrap(servers.Trap{Text: command, Anywhere: true, Drop: true, Refuse: true})
		_, err := w.unownedApp(use(shared.Redis(t).URLVia(proxy.Addr())))
		wantError(t, err, want)
	}
}

// leastRights returns the keys of locks and the commands from the manual's ACL rule.
func leastRights() string {
	_, rule, _ := strings.Cut(string(must(os.ReadFile("../../docs/redis.md"))), "ACL SETUSER shop on >PASSWORD resetchannels ~shop:* ")
	rule, _, _ = strings.Cut(rule, "\n")
	return rule
}

// userURL creates a user on the servers, and adds the login to the URL.
func (w *world) userURL(rawURL, rights string, nodes ...*servers.Redis) string {
	for _, node := range nodes {
		must(node.Do(strings.Fields("ACL SETUSER " + w.name + " on >secret resetchannels ~" + w.name + ":* " + rights)...))
	}
	return strings.Replace(rawURL, "//", "//"+w.name+":secret@", 1)
}

func TestUserWithoutKeysClientOrPubSub(t *testing.T) {
	each(t, func(w *world, rawURL string) {
		nodes := []*servers.Redis{shared.Redis(w)}
		if rawURL != nodes[0].URL() {
			nodes = shared.Cluster(w).Nodes
		}
		rawURL = w.userURL(rawURL, leastRights(), nodes...)
		w.works(use(rawURL))
		w.guardsWork(use(rawURL))
	})
}

func TestUserWithLeastRightsUnderSentinel(t *testing.T) {
	w, s := newWorld(t), servertest.Sentinel(t)
	w.works(use(w.userURL(s.URL(), leastRights(), s.Master)))
}

// guardsWork runs every kind of command that limits, duplicates, locks and marks send.
func (w *world) guardsWork(store weft.Option) {
	w.Helper()
	app, ctx := w.app(store), weft.WithCaller(w.Context(), weft.Caller{User: "ann"})
	rule := limit.Rule{Name: "once", Count: 1, Per: time.Hour}
	for i, node := range []*weft.App{app, w.app(store)} {
		_, err := must(limit.New(node, rule)).Allow(ctx, "")
		equal(w, errors.Is(err, limit.ErrExceeded), i == 1)
	}

	guard := must(dedupe.New(app, dedupe.Config{Name: "once", Within: time.Hour}))
	for _, want := range []error{nil, dedupe.ErrDuplicate} {
		equal(w, errors.Is(guard.Do(ctx, dedupe.Submission{Key: "k"}, func(context.Context) error { return nil }), want), true)
	}

	locker := must(lock.Of(app))
	w.must(locker.Do(ctx, lock.Config{Name: w.name}, func(ctx context.Context) error { return lock.Extend(ctx, 0, time.Hour) }))
	equal(w, must(locker.Holder(ctx, w.name)), nil)

	ledger := locker.Ledger()
	must(ledger.Now(ctx))
	for mark := range int64(2) {
		equal(w, must(ledger.SwapMark(ctx, "job", mark, mark+1)), mark)
	}
	equal(w, w.log.String(), "")
}

func TestUserWhoCannotNoticeAFailoverIsRefused(t *testing.T) {
	w, redis := newWorld(t), shared.Redis(t)
	for rights, want := range map[string]string{"+@all -@dangerous": "allow the INFO command", "+@all -xinfo": "allow the commands", "+@all -@scripting": "allow the commands"} {
		_, err := w.unownedApp(use(w.userURL(redis.URL(), rights, redis)))
		wantError(t, err, want)
	}
}

func TestTLS(t *testing.T) {
	w := newWorld(t)
	public, private, err := ed25519.GenerateKey(nil)
	w.must(err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, public, private))})
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))})
	redis := servertest.Redis(t)
	file := filepath.Join(strings.Fields(must(redis.Do("CONFIG", "GET", "dir")))[1], "tls.pem")
	w.must(os.WriteFile(file, append(key, certificate...), 0o644))
	address := must(redis.ServeTLS(file))

	_, err = w.unownedApp(use("rediss://" + address))
	wantError(t, err, "certificate")
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	w.works(use("rediss://"+address, redisstore.Configure(func(o *rueidis.ClientOption) { o.TLSConfig.RootCAs = roots })))
}

func TestNoErrorOrLogHoldsThePassword(t *testing.T) {
	const password = "hunter2"
	w, redis := newWorld(t), servertest.Redis(t, "--requirepass", password)
	noLogin := servertest.Redis(t, "--rename-command", "AUTH", "LOGIN", "--rename-command", "HELLO", "HI")
	refusing := servertest.Proxy(t, redis.Addr())
	refusing.Refuse()
	for _, rawURL := range []string{
		"redis://:" + password + "x@" + redis.Addr(),
		"redis://" + password + "@" + redis.Addr(),
		"redis://:" + password + "@" + refusing.Addr(),
		"redis://:" + password + "@" + noLogin.Addr(),
		"redis://:" + password + strings.Repeat("x", 200) + "@" + noLogin.Addr(),
		"redis://:" + password + "@" + redis.Addr() + "/db",
		"redis://:" + password + "/x@" + redis.Addr(),
		"redis://:" + password + "%@" + redis.Addr(),
		"redis://" + redis.Addr() + "#" + password + "@" + redis.Addr(),
		"redis:" + password + "@" + redis.Addr(),
		password + ":x@" + redis.Addr(),
		"redis://" + noLogin.Addr() + "?master_set=m&sentinel_password=" + url.QueryEscape(password),
	} {
		if _, err := w.unownedApp(use(rawURL)); err == nil || strings.Contains(err.Error(), password) {
			t.Errorf("%s gives the error %v", rawURL, err)
		}
	}
	a, proxy := w.proxied(redis)
	must(redis.Do("CONFIG", "SET", "requirepass", "changed"))
	proxy.Cut()
	w.want(a.Change, 1)
	w.awaitLog("store has failed", 1)
	equal(t, strings.Contains(w.log.String(), password), false)
}
