package weaving

var _ = new(Forgotten).weave()
