package gen

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"

	"github.com/weft/weft/internal/directive"
)

// A fault is an error in the user's source. One without a position takes that
// of whatever was being resolved.
type fault struct {
	pos      token.Pos
	msg, fix string
}

func (f *fault) Error() string { return f.msg + "; " + f.fix }

func faultf(format string, args ...any) *fault { return &fault{msg: fmt.Sprintf(format, args...)} }

func (f *fault) fixf(format string, args ...any) *fault {
	f.fix = fmt.Sprintf(format, args...)
	return f
}

func (f *fault) at(pos token.Pos) *fault {
	f.pos = pos
	return f
}

// report records err, at pos unless it has a position of its own.
func (g *generator) report(pos token.Pos, err error) {
	f, ok := errors.AsType[*fault](err)
	if !ok {
		f = faultf("the generated code does not compile: %v", err).fixf("fix that if it is in your code, or else report a bug in weft")
	}
	g.faults = append(g.faults, &directive.Error{Pos: g.position(cmp.Or(f.pos, pos)), Msg: f.msg, Fix: f.fix})
}

// position ignores //line comments, so that it names the file to edit.
func (g *generator) position(pos token.Pos) token.Position { return g.fset.PositionFor(pos, false) }
