package riverjob

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/weft/weft/internal/sqlrun"
	"github.com/weft/weft/job"
)

// keyField is where a job's metadata has its key.
const keyField = "weft_key"

// args are a job as River sees it. A worker's have only the payload.
type args struct {
	kind, unique string
	payload      []byte
}

func (a args) Kind() string { return a.kind }

// quoted holds a payload that PostgreSQL would refuse as jsonb.
type quoted struct {
	JSON string `json:"json"`
}

func (a args) MarshalJSON() ([]byte, error) {
	for _, escape := range [...]string{`\u0000`, `\ud`, `\uD`} { // NUL, and what may be half of a pair
		if bytes.Contains(a.payload, []byte(escape)) {
			return json.Marshal(quoted{string(a.payload)})
		}
	}
	return a.payload, nil
}

func (a *args) UnmarshalJSON(data []byte) error {
	a.payload = unquote(data)
	return nil
}

func unquote(data []byte) []byte {
	var q quoted
	if bytes.HasPrefix(data, []byte(`{"json":`)) && json.Unmarshal(data, &q) == nil {
		return []byte(q.JSON)
	}
	return bytes.Clone(data)
}

// setUniqueKey spares River the search for it in the arguments.
func setUniqueKey(_ context.Context, params *rivertype.JobInsertParams) error {
	params.UniqueKey = []byte("weft:" + params.Args.(args).unique)
	return nil
}

func (e *engine) Put(ctx context.Context, messages []job.Message) error {
	always := rivertype.JobStates()
	unfinished := []rivertype.JobState{rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable, rivertype.JobStateRunning, rivertype.JobStateScheduled}
	batch := make([]river.InsertManyParams, len(messages))
	for i, m := range messages {
		a := args{kind: m.Name, unique: m.ID, payload: m.Payload}
		o := &river.InsertOpts{Queue: e.prefix + m.Queue, ScheduledAt: m.Due, MaxAttempts: m.Attempts, UniqueOpts: river.UniqueOpts{ByQueue: true, ByState: always}}
		if m.Key != "" {
			a.unique, o.UniqueOpts.ByState, o.Metadata = m.Key, unfinished, metadataOf(m.Key)
		}
		batch[i] = river.InsertManyParams{Args: a, InsertOpts: o}
	}
	_, err := e.client.Load().InsertManyFast(ctx, batch)
	return err
}

func metadataOf(key string) []byte { return []byte(`{"` + keyField + `":"` + key + `"}`) }

// releaseKey lets another job have the key of one that begins.
func (e *engine) releaseKey(ctx context.Context, row *rivertype.JobRow) error {
	if row.UniqueKey == nil || !bytes.Contains(row.Metadata, []byte(keyField)) {
		return nil
	}
	_, err := e.db.Exec(ctx, e.db.Pool, "UPDATE river_job SET unique_key = NULL WHERE id = ?", row.ID)
	return err
}

func (e *engine) Cancel(ctx context.Context, key string) error {
	ids, err := e.ids(ctx, "finalized_at IS NULL AND "+sqlrun.Pick(e.db.Dialect, "metadata @> ?::text::jsonb", "", "metadata ->> '"+keyField+"' = ?"),
		sqlrun.Pick(e.db.Dialect, string(metadataOf(key)), "", key))
	for _, id := range ids {
		err = errors.Join(err, e.cancel(ctx, id))
	}
	return err
}

// cancel also frees the key of a job that has been fetched, and has yet to begin.
func (e *engine) cancel(ctx context.Context, id int64) error {
	row, err := e.client.Load().JobCancel(ctx, id)
	if err == nil && row.State == rivertype.JobStateRunning {
		return e.releaseKey(ctx, row)
	} else if errors.Is(err, river.ErrNotFound) {
		return nil
	}
	return err
}

func (e *engine) ids(ctx context.Context, condition string, params ...any) (ids []int64, _ error) {
	err := e.db.Query(ctx, e.db.Pool, "SELECT id FROM river_job WHERE "+condition, params, func(rows *sql.Rows) error {
		ids = append(ids, 0)
		return rows.Scan(&ids[len(ids)-1])
	})
	return ids, err
}

func (e *engine) Stamp(ctx context.Context, key string, n int64) (latest int64, _ error) {
	err := e.db.Query(ctx, e.db.Pool, "INSERT INTO weft_job_key (id, stamp) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET stamp = "+
		sqlrun.Pick(e.db.Dialect, "greatest", "", "max")+"(weft_job_key.stamp, excluded.stamp) RETURNING stamp", []any{key, n},
		func(rows *sql.Rows) error { return rows.Scan(&latest) })
	return latest, err
}
