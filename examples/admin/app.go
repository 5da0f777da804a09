package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/console"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/examples/admin/database"
	"github.com/weft/weft/examples/admin/demologin"
	"github.com/weft/weft/examples/admin/notice"
	"github.com/weft/weft/examples/admin/province"
	"github.com/weft/weft/examples/admin/rate"
	"github.com/weft/weft/examples/admin/retention"
	"github.com/weft/weft/examples/admin/user"
	"github.com/weft/weft/job/riverjob"
	"github.com/weft/weft/scope"
	"github.com/weft/weft/scope/ruoyi"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/store/redisstore"
	"github.com/weft/weft/store/sqlstore"
)

// appName is the same on all nodes, which is how they find each other's state.
const appName = "admin"

func openDatabase(ctx context.Context, c config) (database.Database, error) {
	if c.db == "" {
		return database.SQLite(ctx, c.data)
	}
	return database.Postgres(ctx, c.db, c.replica)
}

// stores are the database, and weft's views of it.
type stores struct {
	database.Database
	directory *ruoyi.Directory // roles and departments
	records   *sqlstore.Audit
}

func newStores(db database.Database) (stores, error) {
	directory, directoryErr := ruoyi.New(ruoyi.Config{DB: db.Primary, Dialect: db.Dialect})
	records, recordsErr := sqlstore.NewAudit(sqlstore.Config{DB: db.Primary, Dialect: db.Dialect}, appName)
	return stores{db, directory, records}, errors.Join(directoryErr, recordsErr)
}

// newApp says where each concern keeps its state.
func newApp(c config, st stores) (*weft.App, error) {
	store := memstore.Use() // for caches, limits, duplicates and locks
	switch {
	case c.redis != "":
		store = redisstore.Use(c.redis)
	case c.db != "":
		store = sqlstore.Use(sqlstore.Config{DB: st.Primary, Dialect: st.Dialect})
	}
	return weft.New(appName, store,
		audit.Use(audit.Config{Dir: filepath.Join(c.data, "journal"), Sink: st.records}),
		riverjob.Use(riverjob.Config{DB: st.Primary, Dialect: st.Dialect}),
		scope.Use(st.directory),
		cache.WithHandlers(province.ListHandler{}, province.AreasHandler{}),
		weft.WithMetrics(), // for the console
	)
}

// services are what the routes call.
type services struct {
	login     *demologin.Service
	provinces *province.Service
	users     *user.Service
	notices   *notice.Service
	rates     *rate.Service
	operators console.Authorizer
}

// newServices weaves each service into app.
func newServices(ctx context.Context, app *weft.App, c config, st stores, accounts []demologin.Account) (services, error) {
	db, err := datasource.New(app,
		datasource.Source{Name: "primary", DB: st.Primary},
		datasource.Source{Name: "replica", DB: st.Replica, ReplicaOf: "primary"})
	if err != nil {
		return services{}, err
	}
	login, loginErr := demologin.NewService(app, db, st.directory, c.sweep)
	provinces, provincesErr := province.NewService(app, db)
	greeter, greeterErr := notice.NewGreeter(app, db)
	users, usersErr := user.NewService(app, db, st.Dialect, greeter)
	notices, noticesErr := notice.NewService(app, db, users)
	provider, providerErr := rate.StartProvider(ctx, app)
	rates, ratesErr := rate.NewService(app, provider)
	_, retentionErr := retention.New(app, st.records) // only the scheduler calls it
	authorizer, authorizerErr := operators(login, accounts[0])
	if err := errors.Join(loginErr, provincesErr, greeterErr, usersErr, noticesErr, providerErr, ratesErr, retentionErr, authorizerErr); err != nil {
		return services{}, err
	}
	return services{login, provinces, users, notices, rates, authorizer}, app.AddHook(ctx, login.Admit(accounts))
}
