package servers

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
)

// A Bouncer is PgBouncer, which pools by transaction. It has a [Server]'s Addr, Stop, Start and Close.
type Bouncer struct{ *process }

// StartBouncer starts one with the given number of connections to a PostgreSQL database.
// Connect through it with [Database.Via].
func StartBouncer(db *Database, connections int) (*Bouncer, error) {
	program, err := find("pgbouncer", "pgbouncer", "/usr/sbin")
	if err != nil {
		return nil, err
	}
	dsn, err := url.Parse(db.DSN)
	if err != nil {
		return nil, err
	}
	p, err := newProcess("pgbouncer")
	if err != nil {
		return nil, err
	}
	password, _ := dsn.User.Password()
	p.argv = []string{program, "settings"}
	p.ready = func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", p.Addr())
		if err != nil {
			return err
		}
		return conn.Close()
	}
	err = errors.Join(p.write("users", fmt.Sprintf("%q %q\n", dsn.User.Username(), password)), p.write("settings", fmt.Sprintf(`[databases]
* = host=%s port=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = md5
auth_file = users
pool_mode = transaction
server_round_robin = 1
default_pool_size = %d
max_client_conn = 300
`, dsn.Hostname(), dsn.Port(), p.port, connections)))
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return &Bouncer{p}, nil
}
