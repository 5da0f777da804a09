package weaving

func (*Checked[T]) weave() error { return nil }

func (*Dropped) weave() error { return nil }

func (*Forgotten) weave() error { return nil }
