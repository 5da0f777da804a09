package console

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
)

// A browser is one tab of headless Chromium.
type browser struct {
	ctx    context.Context
	cancel context.CancelFunc

	mu        sync.Mutex
	requested []string
	// complaints are what the browser has logged of security, such as what the policy blocked.
	complaints []string
}

func newBrowser(t *testing.T) *browser { return servertest.Keep(startBrowser())(t) }

func startBrowser() (*browser, error) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		return nil, fmt.Errorf("chromium is %w; install it, on Debian with: apt-get install chromium", servers.ErrNotInstalled)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("accept-lang", "en-US"), chromedp.WSURLReadTimeout(5*time.Minute), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, expire := context.WithTimeout(context.Background(), 10*time.Minute)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	b := &browser{cancel: func() { stop(); expire() }}
	b.ctx, _ = chromedp.NewContext(ctx, chromedp.WithListener(b.note))
	if err := chromedp.Do(b.ctx, chromedp.EmulateViewport(1280, 800)); err != nil {
		b.cancel()
		return nil, err
	}
	return b, nil
}

func (b *browser) Close() error {
	defer b.cancel()
	return chromedp.Cancel(b.ctx)
}

func (b *browser) note(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		b.requested = append(b.requested, e.Request.URL)
	case *log.EventEntryAdded:
		if e.Entry.Source == "security" {
			b.complaints = append(b.complaints, e.Entry.Text)
		}
	}
}

func (b *browser) seen() (requested, complaints []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.requested), slices.Clone(b.complaints)
}

// load does what leads to another page, and returns that page's status.
func (b *browser) load(t *testing.T, steps ...chromedp.Action[chromedp.Void]) int {
	t.Helper()
	response, err := chromedp.RunResponse(b.ctx, steps...)
	check(t, err)
	return int(response.Status)
}

// visit serves a handler and logs in to its console. What it returns opens a page of that.
func (b *browser) visit(t *testing.T, h http.Handler) (open func(page string) int) {
	t.Helper()
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	b.load(t, chromedp.Navigate(strings.Replace(server.URL, "//", "//ops:open-sesame@", 1)+prefix+"queues"))
	return func(page string) int {
		t.Helper()
		return b.load(t, chromedp.Navigate(server.URL+prefix+page))
	}
}

func (b *browser) click(t *testing.T, selector string) {
	t.Helper()
	b.load(t, chromedp.Click(chromedp.CSS(selector)))
}

func (b *browser) speak(t *testing.T, languages string) {
	t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: "Chromium", AcceptLanguage: languages})
	check(t, err)
}

// expect checks the text of the first element that matches. Without any parts, it must have none.
func (b *browser) expect(t *testing.T, selector string, parts ...string) {
	t.Helper()
	text := b.text(t, selector)
	if len(parts) == 0 && text != "" || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) }) {
		t.Errorf("%s has %q, want %q", selector, text, parts)
	}
}

// tabTo presses Tab until the focus is on what matches the selector, and shows.
func (b *browser) tabTo(t *testing.T, selector string) {
	t.Helper()
	for range 40 {
		check(t, chromedp.Do(b.ctx, chromedp.KeyEvent(kb.Tab)))
		if eval[bool](t, b, `document.activeElement.matches(%q)`, selector) {
			if eval[string](t, b, `getComputedStyle(document.activeElement).outlineStyle`) == "none" {
				t.Errorf("the focus on %s does not show", selector)
			}
			return
		}
	}
	t.Fatalf("Tab does not reach %s", selector)
}

func (b *browser) text(t *testing.T, selector string) string {
	t.Helper()
	return eval[string](t, b, `document.querySelector(%q)?.innerText ?? ""`, selector)
}

func eval[T any](t *testing.T, b *browser, format string, args ...any) T {
	t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	check(t, err)
	return value
}
