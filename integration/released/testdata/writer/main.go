// Writer stores data with the first version of weft, and dumps it into the folder that it is
// given. It needs the servers, pg_dump, mariadb-dump and sqlite3. From the repository's root:
//
//	new=$PWD/integration/released old=$(mktemp -d)
//	git worktree add --detach "$old" bcf8f94
//	mkdir "$old/integration/released"
//	cp -r "$new/shop.go" "$new/testdata/writer" "$old/integration/released"
//	go -C "$old/integration" generate ./released
//	go -C "$old/integration" run ./released/writer "$new/testdata"
//	git worktree remove --force "$old"
package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/integration/released"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/schedule"
	"github.com/weft/weft/store/redisstore"
	"github.com/weft/weft/store/sqlstore"
)

var ctx = context.Background()

func main() {
	check(os.Chdir(os.Args[1]))
	redis := must(servers.StartRedis())
	defer redis.Close()
	var databases []*servers.Database
	for _, kind := range servers.Kinds() {
		server := must(servers.Start(kind, servers.Options{}))
		defer server.Close()
		databases = append(databases, must(server.NewDatabase()))
	}

	writeAudit(databases)
	submit(redisstore.Use(redis.URL(), redisstore.Timeout(time.Minute)), databases[0])
	doChores(redisstore.Use(redis.URL(), redisstore.Timeout(time.Minute)))
	for _, db := range databases {
		doChores(sqlstore.Locks(configOf(db)))
	}

	save("written.txt", time.Now().UTC().Format(time.RFC3339Nano)+"\n")
	save("redis.txt", dumpRedis(redis))
	for _, db := range databases {
		save(string(db.Kind)+".sql", dumpSQL(db))
	}
}

func submit(store weft.Option, db *servers.Database) {
	app := must(weft.New("shop", store))
	must(datasource.New(app, datasource.Source{Name: "main", DB: db.DB}))
	c := must(released.NewCheckout(app))
	check(app.Start(ctx))
	check(c.Reserve(released.Ann, released.Tea))
	check(c.Reserve(released.Stranger, released.Tea))
	must(c.Quote(released.Ann, "单-1", released.Tea))
	check(c.Ship(released.Ann, "单-1"))
	must(c.Pay(released.Ann, "单-1", released.Tea))
	for name, r := range released.Requests {
		if response := c.Post(r); response.Code != 201 {
			panic(fmt.Sprint(name, response))
		}
	}
	check(app.Stop(ctx))
}

// doChores leaves its App running, so that the dump has locks that are held.
func doChores(store weft.Option) {
	app := must(weft.New("shop", store))
	c := must(released.NewChores(app))
	check(app.Start(ctx))
	scheduler := must(schedule.Of(app))
	for c.Daily.Load() < 2 || c.Polls.Load() == 0 {
		time.Sleep(10 * time.Millisecond)
	}
	check(scheduler.Pause(ctx, "poll"))

	held := make(chan struct{})
	hold := func() { held <- struct{}{}; select {} }
	go func() { check(c.Settle(ctx, 1, hold)) }()
	go func() { check(c.Rebuild(ctx, hold)) }()
	<-held
	<-held
	check(c.Settle(ctx, 2, func() {}))
	check(c.Mail(ctx))
	time.Sleep(time.Second) // for the jobs to release their locks
}

func configOf(db *servers.Database) sqlstore.Config {
	return sqlstore.Config{DB: db.DB, Dialect: db.Kind.Dialect(), Timeout: time.Minute}
}

func save(name, text string) { check(os.WriteFile(name, []byte(text), 0o644)) }

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
