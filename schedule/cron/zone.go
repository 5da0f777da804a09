package cron

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // for hosts without a zone database
)

var offset = regexp.MustCompile(`(?i)^(?:GMT|UTC?)? *([+-]) *([01]?\d|2[0-3])(?::?([0-5]\d))?$`)

// LoadZone returns the zone with an IANA id such as Asia/Shanghai, or at a fixed offset
// such as GMT+8, UTC+08, +0800 or +08:00, all of which lie east of Greenwich. A blank
// name is [time.Local].
func LoadZone(name string) (*time.Location, error) {
	name = strings.TrimSpace(narrow(name))
	switch strings.ToUpper(name) {
	case "":
		return time.Local, nil
	case "UTC", "UT", "GMT", "Z":
		return time.UTC, nil
	}
	if parts := offset.FindStringSubmatch(name); parts != nil {
		hours, _ := strconv.Atoi(parts[1] + parts[2]) // the pattern admits only numbers
		minutes, _ := strconv.Atoi(parts[1] + "0" + parts[3])
		return time.FixedZone(name, hours*hour+minutes*minute), nil
	}
	for _, spelling := range [...]string{name, wordStart.ReplaceAllStringFunc(strings.ToLower(name), strings.ToUpper)} {
		if zone, err := time.LoadLocation(spelling); err == nil {
			return zone, nil
		}
	}
	return nil, fmt.Errorf("time zone %.64q is unknown; write an IANA id in its own letter case, such as Asia/Shanghai, or an offset such as GMT+08:00", name)
}

var wordStart = regexp.MustCompile(`(?:^|[/_])[a-z]`)
