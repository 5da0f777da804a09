package weaving

type Checked[T any] struct{}

type Dropped struct{}

type Forgotten struct{} // want `Forgotten is never woven`

type Loom struct{}

func (*Loom) weave() error { return nil }

func build(c *Checked[int], d *Dropped, l *Loom) error {
	d.weave()         // want `the error of weave is dropped`
	_ = d.weave()     // want `the error of weave is dropped`
	defer d.weave()   // want `the error of weave is dropped`
	var _ = d.weave() // want `the error of weave is dropped`
	_, err := 1, d.weave()
	l.weave()
	if err != nil {
		return err
	}
	return c.weave()
}
