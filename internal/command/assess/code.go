package assess

import (
	"strings"

	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// This file finds items in code that is not evaluated: callables, operators of the
// user's, and files that cannot be read.

// addCode adds the items of some code. One that is computed counts only if the
// file has no other of its kind, since it is likely to be one of those.
func (f *findings) addCode(code *usage.Trace) {
	inCode := findings{runsSpark: f.runsSpark}
	for _, literal := range code.Literals {
		inCode.addLiteral(code, literal)
	}
	for _, setting := range code.Settings {
		inCode.addSetting(code, setting)
	}
	hasKind := map[kind]bool{}
	for it := range f.items {
		hasKind[it.kind] = true
	}
	for it := range inCode.items {
		hasKind[it.kind] = hasKind[it.kind] || !it.isComputed()
	}
	for it := range inCode.items {
		if !it.isComputed() || !hasKind[it.kind] {
			f.add(it.kind, it.name)
		}
	}
}

func (f *findings) addLiteral(code *usage.Trace, literal usage.Term) {
	written := code.Written(literal)
	f.addText(written)
	if strings.Contains(written, "://") && strings.Contains(written, "{") {
		for _, text := range code.Texts(literal) {
			f.addText(text)
		}
	}
}

func (f *findings) addSetting(code *usage.Trace, s usage.Setting) {
	key := s.Key
	if key == "" { // as in s3.Bucket("lake")
		key = s.Function()
	}
	_, isOfCluster := kindOfKey(s.Outer, s.Key)
	if !isOfCluster && !namesBucket(key) {
		return
	}
	for _, text := range code.Texts(s.Value) {
		if handsOn(text) {
			continue
		}
		if isOfCluster {
			f.addEntry(s.Outer, key, text)
		} else {
			f.addBucket(code.Callee(s), key, text)
		}
	}
}

// handsOn reports whether a text is just a variable that is no constant, and so tells nothing.
func handsOn(text string) bool {
	isOneName := strings.HasPrefix(text, "{") && strings.IndexByte(text, '}') == len(text)-1
	return isOneName && text != strings.ToUpper(text)
}
