package servers

import (
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // the driver
)

// sqlite is a folder of database files. Having no process, it has nothing to stop.
type sqlite struct{ dir, settings string }

func startSQLite(o Options) (Server, error) {
	dir, err := os.MkdirTemp("", "weft-sqlite-")
	if err != nil {
		return nil, err
	}
	s := &sqlite{dir, "?_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=foreign_keys(1)"}
	if !o.Durable {
		s.settings += "&_pragma=synchronous(OFF)"
	}
	return s, nil
}

func (s *sqlite) NewDatabase() (*Database, error) {
	name := newName()
	db, err := open(SQLite, "", name, "file:"+filepath.Join(s.dir, name)+s.settings)
	if err != nil {
		return nil, err
	}
	// The change to WAL takes no turns, so one connection makes it before others come.
	if err := db.Ping(); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func (*sqlite) Kind() Kind     { return SQLite }
func (*sqlite) Addr() string   { return "" }
func (*sqlite) Stop() error    { return nil }
func (*sqlite) Start() error   { return nil }
func (s *sqlite) Close() error { return os.RemoveAll(s.dir) }
