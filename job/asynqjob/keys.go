package asynqjob

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"github.com/weft/weft/job"
)

// A unique key is a hash. It has the queue of each unfinished job under the job's id, and a job
// that is not there has been cancelled. It also has all of the job that has not begun, so that
// whoever finds that there can finish storing it.
const (
	takeKey = `if redis.call('HSETNX', KEYS[1], ':waiting', ARGV[1]) == 1 then
	redis.call('HSET', KEYS[1], ':id', ARGV[2], ARGV[2], ARGV[3])
end
return redis.call('HGET', KEYS[1], ':waiting')`

	releaseKey = `if redis.call('HGET', KEYS[1], ':id') == ARGV[1] then redis.call('HDEL', KEYS[1], ':id', ':waiting') end
return redis.call('HEXISTS', KEYS[1], ARGV[1])`

	dropKey = `local all = redis.call('HGETALL', KEYS[1])
redis.call('DEL', KEYS[1])
return all`

	// Stamps have one length, and are compared as text, since Lua's numbers are too small.
	raiseStamp = `local old = redis.call('GET', KEYS[1])
if old and old >= ARGV[1] then return old end
redis.call('SET', KEYS[1], ARGV[1], 'EX', ARGV[2])
return ARGV[1]`

	keptStamps = 7 * 24 * time.Hour
)

func (e *engine) eval(ctx context.Context, script, key string, args ...any) *redis.Cmd {
	return e.redis.Eval(ctx, script, []string{e.name("key", key)}, args...)
}

func (e *engine) putUnique(ctx context.Context, m job.Message) error {
	own, err := json.Marshal(m)
	for err == nil {
		var found string
		var holder job.Message
		if found, err = e.eval(ctx, takeKey, m.Key, own, m.ID, m.Queue).Text(); err != nil {
			return err
		}
		if err := json.Unmarshal([]byte(found), &holder); err != nil {
			return err
		}
		if stored, err := e.enqueue(ctx, holder); stored || err != nil {
			return err
		}
		var task *asynq.TaskInfo
		switch task, err = e.inspector.GetTaskInfo(e.prefix+holder.Queue, holder.ID); {
		case isGone(err):
			err = ctx.Err()
			continue
		case err != nil:
			return err
		case task.State == asynq.TaskStatePending, task.State == asynq.TaskStateScheduled:
			return nil
		case task.State == asynq.TaskStateCompleted:
			err = e.forget(ctx, m.Key, holder.ID)
		default:
			_, err = e.release(ctx, m.Key, holder.ID)
		}
		if holder.ID == m.ID {
			break
		}
	}
	return err
}

func isGone(err error) bool {
	return errors.Is(err, asynq.ErrTaskNotFound) || errors.Is(err, asynq.ErrQueueNotFound)
}

// release lets another job have the key of one that begins. It reports false if that is cancelled.
func (e *engine) release(ctx context.Context, key, id string) (bool, error) {
	return e.eval(ctx, releaseKey, key, id).Bool()
}

func (e *engine) forget(ctx context.Context, key, id string) error {
	if _, err := e.release(ctx, key, id); err != nil {
		return err
	}
	return e.redis.HDel(ctx, e.name("key", key), id).Err()
}

// Cancel is done once the hash is gone. The rest only tidies up sooner.
func (e *engine) Cancel(ctx context.Context, key string) error {
	all, err := e.eval(ctx, dropKey, key).StringSlice()
	for i := 0; i < len(all); i += 2 {
		id, queue := all[i], e.prefix+all[i+1]
		if strings.HasPrefix(id, ":") {
			continue
		}
		if task, err := e.inspector.GetTaskInfo(queue, id); err == nil && task.State != asynq.TaskStateArchived && task.State != asynq.TaskStateCompleted {
			_ = e.interrupt(task)
		}
	}
	return err
}

// interrupt deletes a task or, if it is running, ends its context.
func (e *engine) interrupt(task *asynq.TaskInfo) error {
	if task.State != asynq.TaskStateActive && e.inspector.DeleteTask(task.Queue, task.ID) == nil {
		return nil
	}
	return e.inspector.CancelProcessing(task.ID)
}

func (e *engine) Stamp(ctx context.Context, key string, n int64) (int64, error) {
	latest, err := e.redis.Eval(ctx, raiseStamp, []string{e.name("stamp", key)}, fmt.Sprintf("%019d", n), int(keptStamps.Seconds())).Text()
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(latest, 10, 64)
}
