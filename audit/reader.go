package audit

// Reader returns the trail's sink, if that can be searched.
func (t *Trail) Reader() (Reader, bool) {
	r, ok := t.config.Sink.(Reader)
	return r, ok
}
