package dag

import (
	"maps"
	"slices"
)

// A keyedUse is a Use as JSON holds it, with its key in Header.Uses.
type keyedUse struct {
	key string
	Use
}

func keyedUses(byKey map[string][]Use) (uses []keyedUse) {
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		for _, use := range byKey[key] {
			uses = append(uses, keyedUse{key, use})
		}
	}
	return uses
}

func usesByKey(uses []keyedUse) map[string][]Use {
	if len(uses) == 0 {
		return nil
	}
	byKey := map[string][]Use{}
	for _, use := range uses {
		byKey[use.key] = append(byKey[use.key], use.Use)
	}
	return byKey
}

func (w *jsonWriter) use(u keyedUse) {
	w.object(func() {
		w.text("of", u.key)
		w.text("kind", u.Kind)
		w.text("name", u.Name)
		if u.Sure {
			w.key("sure").raw("true")
		}
		w.pos(u.Pos)
	})
}

func (r *jsonReader) use(t jsonTree) keyedUse {
	r.object(t, "of", "kind", "name", "sure", "pos")
	sure, ok := t.get("sure").token.(bool)
	r.expect(t.get("sure"), ok, "true or false")
	return keyedUse{r.string(t.get("of")), Use{r.string(t.get("kind")), r.string(t.get("name")), sure, r.pos(t.get("pos"))}}
}
