package locks

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"

	"github.com/weft/weft"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/lock"
)

// serve is a child process. It answers each line of its input, and ends with it.
func serve(kind, address, name string) {
	store := onRedis(address)
	if kind := servers.Kind(kind); kind.Driver() != "" {
		store = onSQL(&servers.Database{DB: must(sql.Open(kind.Driver(), address)), Kind: kind})
	}
	locker := must(lock.Of(must(weft.New("shop", store))))
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		c := lock.Config{Name: name, AtMost: lease}
		if input.Text() == "await" {
			c.Wait = patience
		}
		err := locker.Do(context.Background(), c, func(ctx context.Context) error {
			fmt.Println("held")
			for input.Scan() && input.Text() == "renew" {
				fmt.Println(lock.Extend(ctx, 0, lease))
			}
			return errors.Join(lock.Assert(ctx), ctx.Err())
		})
		switch {
		case errors.Is(err, lock.ErrBusy):
			fmt.Println("busy")
		case errors.Is(err, lock.ErrLost) && errors.Is(err, context.Canceled):
			fmt.Println("lost")
		default:
			fmt.Println(err)
		}
	}
}
