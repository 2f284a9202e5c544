package spark

import "github.com/dagmorph/dagmorph/internal/airflow/text"

// A memo holds the results of a function of texts, for those that are completely known.
// Unknown parts cannot be a key: dag.Equal ignores the order of a dict, and Python does
// not. A nil memo holds nothing.
type memo[T any] map[string]T

// of returns what compute gives for t. The result must follow from t alone.
func (m memo[T]) of(t text.Text, compute func() T) T {
	if m == nil || !t.Complete() {
		return compute()
	}
	result, ok := m[t.Known]
	if !ok {
		result = compute()
		m[t.Known] = result
	}
	return result
}
