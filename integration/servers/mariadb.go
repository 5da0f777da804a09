package servers

import (
	"fmt"
	"slices"

	_ "github.com/go-sql-driver/mysql" // the driver
)

func startMariaDB(o Options) (Server, error) {
	mariadbd, err := find("mariadbd", "mariadb-server", "/usr/sbin")
	if err != nil {
		return nil, err
	}
	install, err := find("mariadb-install-db", "mariadb-server")
	if err != nil {
		return nil, err
	}
	d, err := newDaemon(MariaDB, func(d *daemon) error {
		d.dsn = func(database string) string {
			return fmt.Sprintf("weft:%s@tcp(%s)/%s?parseTime=true", d.password, d.Addr(), database)
		}
		settings := []string{"--no-defaults", "--datadir=" + d.path("data"), "--skip-name-resolve"}
		if !o.Durable {
			settings = append(settings, "--innodb-flush-log-at-trx-commit=0", "--innodb-doublewrite=0",
				"--innodb-log-file-size=16M", "--innodb-buffer-pool-size=64M", "--debug-no-sync")
		}
		d.argv = slices.Concat([]string{mariadbd}, settings, []string{"--port=" + d.port, "--bind-address=127.0.0.1",
			"--socket=" + d.path("socket"), "--init-file=" + d.path("init.sql"), "--max-connections=300",
			"--character-set-server=utf8mb4"})
		grant := fmt.Sprintf("GRANT ALL ON *.* TO weft@'127.0.0.1' IDENTIFIED BY '%s';\n", d.password)
		if err := d.write("init.sql", grant); err != nil {
			return err
		}
		return d.run(slices.Concat([]string{install}, settings, []string{"--skip-test-db"})...)
	})
	if err != nil {
		return nil, err
	}
	return d, nil
}
