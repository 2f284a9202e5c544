package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"strings"
	"time"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/pipeline/codec"
)

type (
	object = map[string]any
	list   = []any
)

type generator struct {
	codec.Codec
	comments    map[string]string
	definitions object
}

// generate returns the schema, given the folder of package pipeline.
func generate(dir string) ([]byte, error) {
	comments, err := readComments(dir)
	if err != nil {
		return nil, err
	}
	g := generator{comments: comments, definitions: object{
		"text": object{"type": list{"string", "number", "boolean"}},
		"code": object{"oneOf": list{
			ref("text"),
			closed(object{"file": ref("text"), "verbatim": object{"type": "boolean"}}, "file"),
			closed(object{"base64": object{"type": "string"}}, "base64"),
		}},
	}}
	g.definitions["component"] = g.component()
	root := closed(object{
		"$schema":         object{"type": "string"},
		"version":         object{"const": 1},
		"data_service_id": ref("text"),
		"dataflow_id":     ref("text"),
		"site":            g.structure(reflect.TypeFor[pipeline.Site]()),
		"data_service":    g.structure(reflect.TypeFor[pipeline.DataService]()),
		"dataflow":        g.structure(reflect.TypeFor[pipeline.Dataflow]()),
		"component":       ref("component"),
	})
	maps.Copy(root, object{
		"$schema":           "http://json-schema.org/draft-07/schema#",
		"title":             "dagmorph pipeline definitions",
		"definitions":       g.definitions,
		"patternProperties": object{"^x-": true},
		"dependencies":      object{"dataflow": list{"data_service_id"}},
		// An application's own file needs neither a version nor a place.
		"if":   object{"required": list{"component"}, "properties": object{"component": requires("application")}},
		"else": object{"required": list{"version"}, "dependencies": object{"component": list{"data_service_id", "dataflow_id"}}},
	})
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err = encoder.Encode(root)
	return out.Bytes(), err
}

func ref(name string) object { return object{"$ref": "#/definitions/" + name} }

func requires(names ...string) object { return object{"required": names} }

// closed returns the schema of a mapping that has no other properties.
func closed(properties object, required ...string) object {
	schema := object{"type": "object", "properties": properties, "additionalProperties": false}
	if len(required) > 0 {
		schema["required"] = required
	}
	return schema
}

// component chooses by kind with if and then, so that an editor reports the
// faults of that kind alone.
func (g *generator) component() object {
	var kinds, cases list
	for _, c := range []pipeline.Component{&pipeline.ReadConnector{}, &pipeline.Transform{}, &pipeline.WriteConnector{}, &pipeline.Application{}} {
		kind, _ := c.Identity()
		schema := g.mapping(reflect.TypeOf(c).Elem())
		properties := schema["properties"].(object)
		properties["kind"] = true
		if properties["bytes"] != nil {
			schema["not"] = requires("bytes", "records")
		}
		if kind == pipeline.KindApplication {
			schema = object{"if": requires("file"), "then": closed(object{"kind": true, "id": ref("text"), "file": ref("text")}), "else": schema}
		}
		kinds = append(kinds, kind)
		cases = append(cases, object{"if": object{"required": list{"kind"}, "properties": object{"kind": object{"const": kind}}}, "then": schema})
	}
	named := g.mapping(reflect.TypeFor[pipeline.Application]())
	maps.Copy(named, requires("application_id")) // its file gives it an id
	return object{
		"type": "object",
		"if":   requires("application"),
		"then": closed(object{"application": named}),
		"else": object{"required": list{"kind"}, "properties": object{"kind": object{"enum": kinds}}, "allOf": cases},
	}
}

// structure defines a struct type, and returns a reference to it.
func (g *generator) structure(t reflect.Type) object {
	schema := g.mapping(t)
	for _, f := range g.Fields(t) {
		if f.Is(codec.Short) {
			schema = object{"if": object{"type": "object"}, "then": schema, "else": g.value(f, f.Type)}
			break
		}
	}
	g.definitions[t.Name()] = schema
	return ref(t.Name())
}

func (g *generator) mapping(t reflect.Type) object {
	var (
		properties = object{}
		required   []string
		choices    list
	)
	for _, f := range g.Fields(t) {
		schema := g.value(f, f.Type)
		if description := g.describe(t, f); description != "" && schema["$ref"] != nil {
			schema = object{"description": description, "allOf": list{schema}} // draft 7 ignores what stands beside $ref
		} else if description != "" {
			schema["description"] = description
		}
		properties[f.Name] = schema
		if f.Is(codec.Required) {
			required = append(required, f.Name)
		}
		if f.Is(codec.Choice) {
			choices = append(choices, requires(f.Name))
		}
		if f.Under != "" {
			properties[f.Under] = closed(object{f.Name: schema}, f.Name)
			choices = append(choices, requires(f.Under))
		}
	}
	schema := closed(properties, required...)
	if choices != nil {
		schema["oneOf"] = choices
	}
	return schema
}

// describe returns a field's comment, which starts with its name as YAML has it.
func (g *generator) describe(t reflect.Type, f codec.Field) string {
	if inline := f.Index[:len(f.Index)-1]; len(inline) > 0 {
		t = t.FieldByIndex(inline).Type
	}
	name := t.Field(f.Index[len(f.Index)-1]).Name
	return strings.Replace(g.comments[t.Name()+"."+name], name, f.Name, 1)
}

// value returns the schema of t, which is the type of f or of a part of it.
func (g *generator) value(f codec.Field, t reflect.Type) object {
	switch t {
	case reflect.TypeFor[pipeline.Code]():
		return ref("code")
	case reflect.TypeFor[pipeline.Component]():
		return ref("component")
	case reflect.TypeFor[dag.Value]():
		return object{}
	case reflect.TypeFor[dag.Dict]():
		return object{"type": "object"}
	case reflect.TypeFor[time.Time](), reflect.TypeFor[time.Duration]():
		return object{"type": "string"}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return g.value(f, t.Elem())
	case reflect.Struct:
		return g.structure(t)
	case reflect.Map:
		return object{"type": "object", "additionalProperties": g.value(f, t.Elem())}
	case reflect.Slice:
		item := g.value(f, t.Elem())
		if t.Elem().Kind() == reflect.String { // a lone one is a list of one
			return object{"if": object{"type": "array"}, "then": object{"items": item}, "else": item}
		}
		return object{"type": "array", "items": item}
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.String:
		if f.Enum != nil {
			return object{"enum": f.Enum}
		}
		return ref("text")
	}
	if f.Is(codec.Natural) {
		return object{"type": "integer", "minimum": 0}
	}
	return object{"type": "integer"}
}
