package redisstore

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"syscall"
	"time"

	"github.com/redis/rueidis"
)

// errURL quotes nothing, as any part of a malformed URL may be the password.
var errURL = errors.New("redisstore: the URL is malformed; write it as redis://user:password@host:6379/0, " +
	"with / ? # and % in a password as %2F %3F %23 and %25")

func connect(rawURL string, c config) (rueidis.Client, error) {
	rawURL = escapeLogin(strings.TrimSpace(rawURL))
	options, err := rueidis.ParseURL(rawURL)
	if err != nil {
		return nil, errURL
	}
	u, err := url.Parse(rawURL)
	if err != nil || u.Opaque != "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return nil, errURL // a bare / ? or # has cut the password short
	}

	options.Sentinel.Username = u.Query().Get("sentinel_username")
	options.Sentinel.Password = u.Query().Get("sentinel_password")
	tune(&options, c.timeout)
	for _, change := range c.configure {
		change(&options)
	}
	sockets := watchSockets(&options)

	client, err := rueidis.NewClient(options)
	if err != nil {
		// A server that does not know a command quotes the start of its arguments.
		text, _, _ := strings.Cut(err.Error(), ", with args beginning with")
		for _, password := range []string{options.Password, options.Sentinel.Password} {
			if password != "" {
				text = strings.ReplaceAll(text, password, "***")
			}
		}
		fix := "check the address, the login and the database's number"
		if hungUp(err) {
			fix = "the server has hung up; use rediss:// if it needs TLS, and bypass any proxy that lacks HELLO, CLIENT or CLUSTER"
		}
		return nil, fmt.Errorf("redisstore: cannot connect to %s: %s; %s", strings.Join(options.InitAddress, ", "), text, fix)
	}
	return ownClient{client, sockets}, nil
}

// escapeLogin percent-encodes the characters of a login that a URL may not hold there, and
// that cannot mean anything else.
func escapeLogin(rawURL string) string {
	start, end := strings.Index(rawURL, "://"), strings.LastIndexByte(rawURL, '@')
	if start < 0 || end < start || strings.ContainsAny(rawURL[start+len("://"):end], "/?#") {
		return rawURL
	}
	escaped := []byte(rawURL[:start])
	for _, c := range []byte(rawURL[start:end]) {
		if c <= ' ' || c > '~' || strings.IndexByte("\"<>[\\]^`{|}", c) >= 0 {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped) + rawURL[end:]
}

// hungUp reports whether the server has closed the connection, as some proxies do at a command that they lack.
func hungUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
}

// tune changes the client's defaults where they would hold calls up or miss a failover.
func tune(options *rueidis.ClientOption, timeout time.Duration) {
	options.DisableCache = true // which would need client tracking
	// The client would retry reads until the deadline, where bypassing Redis is quicker.
	options.DisableRetry = true
	// Otherwise one caller's deadline is set on the connection that all share.
	options.AlwaysPipelining = true
	options.ReadBufferEachConn, options.WriteBufferEachConn = 64<<10, 64<<10 // larger values bypass them
	options.PipelineMultiplex = -1                                           // one connection makes the largest batches
	options.BlockingPoolCleanup = time.Minute                                // each huge batch gets a connection
	options.ConnWriteTimeout = cmp.Or(options.ConnWriteTimeout, max(3*time.Second, 2*timeout))
	// Calls wait for a dial that the client's own upkeep has begun, whatever their deadlines.
	options.Dialer.Timeout = cmp.Or(options.Dialer.Timeout, max(time.Second, 2*timeout))

	// The client pings at this interval. Its defaults do not reach the Sentinels' dialer,
	// so it would wait for ever for one that hangs.
	options.Dialer.KeepAlive = time.Second
	options.Sentinel.Dialer, options.Sentinel.TLSConfig = options.Dialer, options.TLSConfig
	options.Sentinel.Dialer.ControlContext = (&pacer{options: options}).wait
	// Otherwise it learns of a change only by an event, which it may miss, or by a redirection.
	options.Sentinel.TopologyRefreshInterval = time.Second
	options.ClusterOption.ShardsRefreshInterval = 2 * time.Second
}
