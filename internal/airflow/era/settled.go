package era

// Settled reports whether the signs of one file prove its version so well that [Signs.For]
// gives the same, whatever the other files hold.
func (s Signs) Settled() bool {
	only2 := s.has(before3) && s.has(since2)
	return !s.Conflict() && (s.has(only1) || only2 || s.has(only3))
}
