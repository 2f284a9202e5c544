package eval

import "github.com/dagmorph/dagmorph/internal/message/secret"

// HideSecrets makes an Unknown of each string in freshly parsed data that is or
// holds a secret, so that whoever writes the data out has it fetched instead.
// source computes the data.
func (t *Thread) HideSecrets(data Value, source func() Value) Value {
	return t.hide(data, source, false)
}

// hide hides the secrets within v, and every string if v is a secret as a whole.
func (t *Thread) hide(v Value, source func() Value, whole bool) Value {
	t.Spend(1)
	defer t.Descend()()
	item := func(key Value) func() Value { return func() Value { return t.Formula("$[$]", source(), key) } }
	switch v := v.(type) {
	case Str:
		t.Spend(len(v) / 4) // YAML's aliases may repeat one text many times
		if whole && v != "" || secret.AnyCertain(secret.InText(string(v))) {
			u := source().(*Unknown)
			u.present = true
			return u
		}
	case *List:
		var previous Str
		for i := range v.Items {
			text, _ := v.Items[i].(Str)
			isSecret := secret.AnyCertain(secret.InArgument(string(previous), string(text)))
			v.Items[i] = t.hide(v.Items[i], item(Int(i)), whole || isSecret)
			previous = text
		}
	case *Dict:
		for i, e := range v.entries {
			if key, _ := e.key.(Str); e.key != nil {
				isSecret := secret.Named(secret.NameOfValue(string(key), v.textAt))
				v.entries[i].value = t.hide(e.value, item(e.key), whole || isSecret)
			}
		}
	}
	return v
}

// textAt returns the string at a key, if there is one.
func (d *Dict) textAt(key string) string {
	for _, e := range d.entries {
		if name, _ := e.key.(Str); string(name) == key {
			text, _ := e.value.(Str)
			return string(text)
		}
	}
	return ""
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
