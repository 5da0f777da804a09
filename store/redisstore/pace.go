package redisstore

import (
	"context"
	"errors"
	"net"
	"sync"
	"syscall"
	"time"

	"github.com/redis/rueidis"

	"github.com/weft/weft/internal/tasks"
)

const (
	redialEvery = 500 * time.Millisecond
	// dialMemory is how long after a dial the next counts as a first one.
	dialMemory = 30 * time.Second
)

var errNoMaster = errors.New("the master that the Sentinel names does not answer as one")

// A pacer spaces the dials of each Sentinel, and refuses them while it names no master
// that answers. Each connection that the client then made would leave one more goroutine
// that goes on attempting, and those would flood the Sentinels as they vote.
type pacer struct {
	options  *rueidis.ClientOption
	dialled  sync.Map // of time.Time, by address
	verified sync.Map // the set of addresses whose check has outlasted its dial
}

// wait is a [net.Dialer]'s ControlContext.
func (p *pacer) wait(ctx context.Context, _, address string, _ syscall.RawConn) error {
	defer func() { p.dialled.Store(address, time.Now()) }()
	last, again := p.dialled.Load(address)
	if _, verified := p.verified.LoadAndDelete(address); verified || !again || time.Since(last.(time.Time)) > dialMemory {
		return nil
	}
	tasks.Sleep(ctx, redialEvery-time.Since(last.(time.Time)))
	if err := p.checkMaster(address); err != nil {
		return err
	}
	if ctx.Err() != nil {
		p.verified.Store(address, nil)
	}
	return ctx.Err()
}

func (p *pacer) checkMaster(sentinel string) error {
	o, s := *p.options, p.options.Sentinel
	o.Sentinel, o.SelectDB, o.ForceSingleClient = rueidis.SentinelOption{}, 0, true
	asSentinel := o
	asSentinel.Username, asSentinel.Password, asSentinel.TLSConfig = s.Username, s.Password, s.TLSConfig
	master, err := askOnce(asSentinel, sentinel, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", s.MasterSet)
	if err != nil || len(master) != 2 {
		return errors.Join(errNoMaster, err)
	}
	role, err := askOnce(o, net.JoinHostPort(text(&master[0]), text(&master[1])), "ROLE")
	if err != nil || len(role) == 0 || text(&role[0]) != "master" {
		return errors.Join(errNoMaster, err)
	}
	return nil
}

func askOnce(o rueidis.ClientOption, address string, command ...string) ([]rueidis.RedisMessage, error) {
	o.InitAddress = []string{address}
	client, err := rueidis.NewClient(o)
	if client != nil {
		defer client.Close()
	}
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), o.Dialer.Timeout)
	defer cancel()
	reply := client.Do(ctx, client.B().Arbitrary(command...).Build())
	return reply.ToArray()
}
