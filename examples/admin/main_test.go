package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/examples/admin/user"
	"github.com/weft/weft/web"
)

func TestBadStartNamesTheMend(t *testing.T) {
	t.Parallel()
	newer, inUse := t.TempDir(), t.TempDir()
	start(t, inUse)
	execSQL(t, newer, "INSERT INTO migration VALUES ('from a later release')")
	for want, args := range map[string][]string{
		"another address with -addr": {"-addr", "127.0.0.1", "-data", t.TempDir()},
		"this program knows only":    {"-addr", "127.0.0.1:0", "-data", newer},
		"write it as redis://":       {"-addr", "127.0.0.1:0", "-data", t.TempDir(), "-redis", "http://127.0.0.1"},
		"a folder of its own":        {"-addr", "127.0.0.1:0", "-data", inUse},
		"give -db too":               {"-replica", "postgres://127.0.0.1:1/x"},
		// It is warned of before the URL is found to be bad.
		"-redis without -db":  {"-data", t.TempDir(), "-redis", "http://127.0.0.1"},
		"unexpected argument": {"serve"},
	} {
		if out, err := command(t, args...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("admin %v: got %v and %q, want a failure with %q", args, err, out, want)
		}
	}
}

func TestPasswordsAreNewAtEachStartAndNotStored(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	first := start(t, data)
	get[web.Page[user.User]](first.as("admin"), "/users", http.StatusOK)
	first.stop()

	second := start(t, data)
	for name, password := range map[string]string{
		"admin": first.passwords["admin"], "clerk": second.passwords["admin"], "lead": "", "nobody": "",
	} {
		second.as("").login(name, password, http.StatusUnauthorized)
	}
	get[web.Page[user.User]](second.as("").with("Authorization", "Bearer "+first.tokens["admin"]), "/users", http.StatusOK) // a login lasts
	second.stop()
	file, err := os.ReadFile(filepath.Join(data, "admin.db"))
	must(t, err)
	for _, secret := range []string{first.passwords["admin"], second.passwords["admin"], first.tokens["admin"]} {
		if strings.Contains(string(file), secret) {
			t.Errorf("the database holds the secret %s", secret)
		}
	}
}

func TestTheConsoleOpensWhileLoginsFail(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	n := start(t, data)
	execSQL(t, data, "ALTER TABLE secret RENAME TO away")
	n.as("").login("admin", n.passwords["admin"], http.StatusInternalServerError)
	n.browser("admin", n.passwords["admin"]).wantStatus(http.MethodGet, "/weft/", "", http.StatusOK)
	execSQL(t, data, "ALTER TABLE away RENAME TO secret")
}

func TestExpiredLoginsAreRefusedAndSwept(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	n := start(t, data)
	manager, admin := n.as("manager"), n.browser("admin", n.passwords["admin"])
	eventually(t, "the first sweep has ended", func() bool { return len(admin.job("sweep-logins").Runs) > 0 })
	execSQL(t, data, "UPDATE secret SET expires = 0 WHERE user_id = 4")
	get[user.User](manager, clerk, http.StatusUnauthorized)

	admin.wantStatus(http.MethodPost, "/weft/jobs.json", "action=run&name=sweep-logins", http.StatusOK)
	execSQL(t, data, "UPDATE secret SET expires = 1e12") // which would revive it, were it still there
	get[user.User](manager, clerk, http.StatusUnauthorized)
	n.as("clerk").wantNickName("职员")
}
