package main

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	rediscache "github.com/go-redis/cache/v9"
	"github.com/go-redis/redis_rate/v10"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/redis/go-redis/v9"

	"github.com/weft/weft/audit"
)

// A glue is the endpoint as a team would build it from separate libraries.
type glue struct {
	redis   redis.Cmdable
	limiter *redis_rate.Limiter
	cache   *rediscache.Cache
	record  func(context.Context, []any) error
	flush   func(context.Context) error
}

const glueColumns = "app,id,occurred_at,duration_ns,kind,action,operator,status,address,title,method," +
	"user_id,user_name,department,tenant,http_method,path,location,user_agent,request_id,args,result,error"

func (g *glue) place(r *http.Request, o order) (answer, error) {
	ctx, began, who := r.Context(), time.Now(), r.Header.Get("X-User")
	allowed, err := g.limiter.Allow(ctx, "orders:"+who, redis_rate.PerMinute(endpointLimit))
	if err != nil || allowed.Allowed == 0 {
		return answer{}, errors.Join(errors.New("limited"), err)
	}
	args, _ := json.Marshal(map[string]order{"order": o}) // numbers cannot fail
	if first, err := g.redis.SetNX(ctx, fmt.Sprintf("once:%s:%x", who, sha256.Sum256(args)), 1, 5*time.Second).Result(); !first {
		return answer{}, errors.Join(errors.New("duplicate"), err)
	}
	var u user
	if err := g.cache.Once(&rediscache.Item{
		Ctx: ctx, Key: "user:" + strconv.FormatInt(o.Customer, 10), Value: &u, TTL: cacheTTL,
		Do: func(*rediscache.Item) (any, error) { return loadUser(o.Customer), nil },
	}); err != nil {
		return answer{}, err
	}
	placed := answer{o.Number, u.Name}
	result, _ := json.Marshal(placed)
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return placed, g.record(ctx, []any{
		"bench", [16]byte(audit.NewID(began)), began, int64(time.Since(began)), 0, 1, 1, 0, host, "Place order", "main.orders.Place",
		who, "", "", "", r.Method, r.URL.Path, "", r.UserAgent(), rand.Text(), string(args), string(result), "",
	})
}

func usualGlue(_ *rig, client *redis.Client, db *sql.DB) (*glue, error) {
	insert := "INSERT INTO weft_audit (" + glueColumns + ") VALUES ($1"
	for i := range strings.Count(glueColumns, ",") {
		insert += fmt.Sprint(", $", i+2) //nolint:modernize // once, and short
	}
	insert += ")"
	return &glue{
		redis: client, limiter: redis_rate.NewLimiter(client), cache: rediscache.New(&rediscache.Options{Redis: client}),
		record: func(ctx context.Context, row []any) error {
			_, err := db.ExecContext(ctx, insert, row...)
			return err
		},
		flush: storedAlready,
	}, nil
}

// tunedGlue pipelines, has a local tier, and copies rows in batches from a queue
// in memory. So a crash loses its audit rows, and evictions miss its other nodes.
func tunedGlue(r *rig, plain *redis.Client, db *sql.DB) (*glue, error) {
	client, err := plain.AutoPipeline()
	if err != nil {
		return nil, err
	}
	c := &copier{db: db, rows: make(chan []any, 100_000), flushed: make(chan error)}
	go c.run()
	r.onClose(func() error { close(c.rows); return <-c.flushed })
	return &glue{
		redis: client, limiter: redis_rate.NewLimiter(client),
		cache:  rediscache.New(&rediscache.Options{Redis: client, LocalCache: rediscache.NewTinyLFU(100_000, cacheTTL)}),
		record: func(_ context.Context, row []any) error { c.rows <- row; return nil },
		flush:  func(context.Context) error { c.rows <- nil; return <-c.flushed },
	}, nil
}

// A copier lands rows by COPY, a thousand at a time, or all that it has at a nil row.
type copier struct {
	db      *sql.DB
	rows    chan []any
	flushed chan error
}

func (c *copier) run() {
	defer close(c.flushed)
	var batch [][]any
	var errs error
	for row := range c.rows {
		if row != nil {
			batch = append(batch, row)
		}
		if row == nil || len(batch) == 1000 {
			errs, batch = errors.Join(errs, c.copy(batch)), batch[:0]
		}
		if row == nil {
			c.flushed <- errs
		}
	}
}

func (c *copier) copy(batch [][]any) error {
	ctx := context.Background()
	conn, err := c.db.Conn(ctx)
	if err != nil {
		return err
	}
	err = conn.Raw(func(raw any) error {
		_, err := raw.(*stdlib.Conn).Conn().CopyFrom(ctx, pgx.Identifier{"weft_audit"}, strings.Split(glueColumns, ","), pgx.CopyFromRows(batch))
		return err
	})
	return errors.Join(err, conn.Close())
}
