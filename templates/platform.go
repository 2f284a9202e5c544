package templates

func platforms() []Builtin { return nil }
