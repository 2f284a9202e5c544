package eval

import "github.com/dagmorph/dagmorph/internal/secret"

// HideSecrets makes an Unknown of each string in freshly parsed data whose key
// says that it is a secret, so that whoever writes the data out has it fetched
// instead. source computes the data.
func (t *Thread) HideSecrets(data Value, source func() Value) Value {
	return t.hide(data, source, false)
}

func (t *Thread) hide(v Value, source func() Value, hidden bool) Value {
	t.Spend(1)
	defer t.Descend()()
	item := func(key Value) func() Value { return func() Value { return t.Formula("$[$]", source(), key) } }
	switch v := v.(type) {
	case Str:
		if hidden && v != "" {
			u := source().(*Unknown)
			u.present = true
			return u
		}
	case *List:
		for i := range v.Items {
			v.Items[i] = t.hide(v.Items[i], item(Int(i)), hidden)
		}
	case *Dict:
		for i, e := range v.entries {
			if name, _ := e.key.(Str); e.key != nil {
				v.entries[i].value = t.hide(e.value, item(e.key), hidden || secret.Named(string(name)))
			}
		}
	}
	return v
}

// An origin says how a file was opened. Its encoding is nil if none was named.
type origin struct{ path, encoding Value }

// parseText parses text with the library's function module.name, which parse
// carries out. If the text is a file's, its secrets are hidden.
func (t *Thread) parseText(text, module, name string, parse func(string) Value) Value {
	data, from := parse(text), t.origins[text]
	if from.path == nil {
		return data
	}
	return t.HideSecrets(data, func() Value {
		load, path := t.Symbol(module, name), t.Symbol("pathlib", "Path")
		if from.encoding != nil {
			return t.Formula("$($($).read_text(encoding=$))", load, path, from.path, from.encoding)
		}
		return t.Formula("$($($).read_text())", load, path, from.path)
	})
}
