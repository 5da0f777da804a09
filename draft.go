package weft

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/weft/weft/internal/wiring"
)

// A draft is a method's chain while aspects add to it. It reaches their typed
// functions by reflection, which costs nothing after weave and needs no generic code.
type draft struct {
	weaver   *weaver
	info     Info
	wrap     wiring.Wrap
	chain    reflect.Value // the body, until the chain is built
	launcher reflect.Value
	layers   []layer
	running  Directive // whose aspect is running
	first    int       // the first layer that it has added
	state    map[reflect.Type]any
}

type layer struct {
	Step
	advice any // what Method.Around or Site.Around takes, an interceptor or a *wiring.Layer
}

type interceptor struct{ advice, next any }

// stateOf returns the pointer that MethodState gives for a type.
func (d *draft) stateOf(typ reflect.Type) any {
	if d.state[typ] == nil {
		d.state[typ] = reflect.New(typ).Interface()
	}
	return d.state[typ]
}

// add adds one more piece of the running aspect's advice.
//
//go:noinline
func (d *draft) add(stage Stage, advice any) {
	d.layers = append(d.layers, layer{Step{Name: d.running.Name, Args: d.running.Args, Stage: stage}, advice})
}

//go:noinline
func (d *draft) onWoven(use any) {
	d.weaver.woven = append(d.weaver.woven, func() error {
		err, _ := reflect.TypeAssert[error](reflect.ValueOf(use).Call([]reflect.Value{reflect.ValueOf(d.info), d.chain})[0])
		return err
	})
}

// checkStage is needed because "weft explain" and the generated documentation trust
// the stage that the running aspect has declared.
func (d *draft) checkStage() error {
	added, declared := d.layers[d.first:], d.running.Stage
	if len(added) == 0 || declared == StageLaunch || slices.ContainsFunc(added, func(l layer) bool { return l.Stage == declared }) {
		return nil
	}
	return fmt.Errorf("the aspect declares stage %v but advises at %v; use its Stage constant for both", declared, added[0].Stage)
}

// build adds the advisors, composes the chain and returns its description. Within a
// stage, advisors run outside directives, and both keep their own order.
func (d *draft) build() Info {
	app, info := d.weaver.app, d.info
	layers := append(app.advisorLayers(&d.info), d.layers...)
	slices.SortStableFunc(layers, func(a, b layer) int { return cmp.Compare(a.Stage, b.Stage) })
	for _, l := range layers {
		info.Chain = append(info.Chain, l.Step)
	}
	if app.metered {
		layers = slices.Insert(layers, 0, layer{advice: &wiring.Layer{Meter: app.meterOf(info)}})
	}
	var untyped *wiring.Layer // the outermost so far, if more can be added to it
	for _, l := range slices.Backward(layers) {
		switch advice := l.advice.(type) {
		case func(UntypedFunc) UntypedFunc:
			if advice == nil {
				continue
			}
			if untyped == nil {
				untyped = d.surround(&wiring.Layer{})
				untyped.Call = untyped.Next
			}
			untyped.Call = advice(untyped.Call)
			continue
		case interceptor:
			switch next, ok := advice.next.(*UntypedFunc); {
			case !ok:
				reflect.ValueOf(advice.next).Elem().Set(d.chain)
			case untyped != nil:
				*next = untyped.Call
			default:
				*next = d.surround(&wiring.Layer{}).Next
			}
			d.chain = reflect.ValueOf(advice.advice).Convert(d.chain.Type())
		case *wiring.Layer:
			d.surround(advice)
		default:
			d.chain = reflect.ValueOf(advice).Call([]reflect.Value{d.chain})[0]
		}
		untyped = nil
	}
	return info
}

func (d *draft) surround(l *wiring.Layer) *wiring.Layer {
	d.chain = reflect.ValueOf(d.wrap(l, d.chain.Interface()))
	return l
}
