package main

import "testing"

func TestAnImportedPackageWinsOverABuiltInDirective(t *testing.T) {
	m := newModule(t, map[string]string{"retry/retry.go": `package retry

import "github.com/weft/weft"

const Stage = weft.StageTx - 10

func Aspect[A, R any](*weft.Method[A, R], struct{ Wait int }) error { return nil }
`, "rates.go": `package shop

import (
	"context"

	_ "shop/retry"
)

type Rates struct{ weft ratesWeft }

//weft:retry wait=10
func (r *Rates) doGet(ctx context.Context) error { return nil }
`})
	m.weft(exitOK, "gen", "./...")
	m.contains(m.weft(exitOK, "explain", "Rates.Get"), "tx-10")
}
