package cache

import (
	"maps"
	"slices"
	"sync"

	"github.com/weft/weft"
	"github.com/weft/weft/key"
)

// keyForms are those of one cache's readers. They are a resource under the cache's name.
type keyForms struct {
	mu      sync.Mutex
	byShape map[string]*key.Form
}

// noteKeyForm is for a reader that has been set up. Its site is nil for a [Cache].
func noteKeyForm(app *weft.App, site *weft.Site, name string, form *key.Form) {
	note := func(woven bool) {
		if !woven {
			return
		}
		forms := weft.Ensure(app, name, &keyForms{byShape: map[string]*key.Form{}})
		forms.mu.Lock()
		defer forms.mu.Unlock()
		forms.byShape[form.Shape()] = form
	}
	if site == nil {
		note(true)
	} else {
		site.OnDone(note)
	}
}

// KeyForms returns the forms that a cache's keys have, one for each shape.
func (m *Manager) KeyForms(name string) (all []*key.Form) {
	forms, ok := weft.Lookup[*keyForms](m.app, name)
	if !ok {
		return nil
	}
	forms.mu.Lock()
	defer forms.mu.Unlock()
	for _, shape := range slices.Sorted(maps.Keys(forms.byShape)) {
		all = append(all, forms.byShape[shape])
	}
	return all
}
