package data

import "context"

// background runs bodies as tasks.
type background struct{ weft backgroundWeft }

//weft:async
func (*background) doRun(ctx context.Context, w work) error { return w(ctx) }
