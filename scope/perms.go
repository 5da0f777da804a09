package scope

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/weft/weft"
)

var argumentPattern = regexp.MustCompile(`(\w+)=("(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|\S*)`)

// permsOf returns the directive's permissions or else those of each of the
// method's auth directives, whose earlier stage has put them in its Info.
func permsOf(method weft.Info, o Options) ([][]string, error) {
	if o.Perm != nil {
		return [][]string{o.Perm}, nil
	}
	var perms [][]string
	for _, d := range method.Directives {
		if d.Name != "auth" {
			continue
		}
		if strings.Contains(d.Args, "{") {
			return nil, errors.New("the method's auth has an expression, so its permission is not known here; repeat it as perm= on scope")
		}
		for _, argument := range argumentPattern.FindAllStringSubmatch(d.Args, -1) {
			name, value := argument[1], argument[2]
			if unquoted, err := strconv.Unquote(value); err == nil {
				value = unquoted
			}
			if strings.EqualFold(name, "perm") {
				perms = append(perms, strings.Split(value, ","))
			}
		}
	}
	return perms, nil
}
