package cron_test

import (
	"fmt"
	"time"

	"github.com/weft/weft/schedule/cron"
)

func ExampleParse() {
	// At ten on each month's last weekday.
	payday, err := cron.Parse("0 0 10 LW * ?", time.UTC)
	if err != nil {
		panic(err)
	}
	at := time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)
	for range 3 {
		at = payday.Next(at)
		fmt.Println(at.Format("Mon 2 Jan 15:04"))
	}
	// Output:
	// Fri 29 Jan 10:00
	// Fri 26 Feb 10:00
	// Wed 31 Mar 10:00
}
