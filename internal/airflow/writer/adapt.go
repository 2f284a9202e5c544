package writer

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// adaptTask changes a task's arguments into those that give it its meaning in
// the chosen version of Airflow.
func (w *writer) adaptTask(i dag.Index, t *task) {
	args := slices.Clone(w.adaptArguments(catalog.BaseOperator, t.Attrs))
	args = slices.DeleteFunc(args, func(arg dag.Entry) bool {
		lacking := w.argumentName(t, arg.Key) == ""
		if lacking && !dag.Equal(arg.Value, dag.Bool(false)) {
			w.reportDropped(w.pos, arg)
		}
		return lacking
	})
	takesOutputs := hasRefs(t.Node)
	for j, arg := range args {
		v := arg.Value
		if takesOutputs {
			v = w.adaptOutputs(i, t, arg)
		}
		switch {
		case slices.Contains(t.operator.Fields, arg.Key):
			v = w.adaptTemplate(t, v, t.owns(arg))
		case w.upgrades() && arg.Key == model.ExpandKwargs:
			v = w.renameInKwargs(t, v)
		case w.upgrades() && arg.Key == model.Constructor:
			v = w.renameInConstructor(t, withoutDropped(v.(dag.Dict), t.Attrs, args))
		case w.upgrades() && (arg.Key == "python_callable" || strings.HasSuffix(arg.Key, "_callback")):
			v = w.renameInLambda(t, v)
		case w.upgrades() && t.mayRender(arg.Key):
			v = w.renameInText(v)
		}
		w.checkValue(t, arg)
		if e, ok := v.(dag.Expr); ok && e.Lang == model.SubDAG {
			e.Holes = []dag.Value{dag.String(subDAGID(w.dag.graph, t.ID))}
			v = e
		}
		w.checkOpaque(v)
		w.noteCallable(arg)
		args[j].Value = v
	}
	t.Attrs = args
	w.noteSupplied(t)
}

// withoutDropped returns the arguments of the user's constructor, less those that its base is no longer to get.
func withoutDropped(given, before, after dag.Dict) dag.Dict {
	return slices.DeleteFunc(slices.Clone(given), func(arg dag.Entry) bool {
		return before.Get(arg.Key) != nil && after.Get(arg.Key) == nil
	})
}

// adaptArguments renames or drops the arguments that the chosen version lacks.
func (w *writer) adaptArguments(callee string, args dag.Dict) dag.Dict {
	adapted := args
	for _, arg := range args {
		name := migrate.Argument(callee, arg.Key, w.major)
		if name == arg.Key {
			continue
		}
		adapted = adapted.Without(arg.Key)
		if name != "" {
			adapted = adapted.With(name, arg.Value)
			continue
		}
		pos := w.pos
		if w.dag != nil && callee == catalog.BaseOperator && w.dag.hint().Get(arg.Key) != nil {
			pos = w.dag.graph.Header().Pos // one finding serves all the tasks that inherit it
		}
		w.reportDropped(pos, arg)
	}
	return adapted
}

func (w *writer) reportDropped(pos dag.Pos, arg dag.Entry) {
	cosmetic := []string{"default_view", "orientation", "full_filepath", "group_display_name", "doc_md"}
	if _, none := arg.Value.(dag.Null); !none && !slices.Contains(cosmetic, arg.Key) {
		w.report(dag.Warningf(pos, "argument-dropped", "Airflow %d does not support %s, so it is left out", w.major, arg.Key).
			WithRemedy("Remove it from the source, or choose the other version with --airflow."))
	}
}

// argumentName returns what the chosen version calls an argument of t, or "" if it has none.
func (w *writer) argumentName(t *task, name string) string {
	if w.major != 2 || !t.operator.known {
		return name
	}
	if arg, known := t.operator.base.Arg(name); known {
		return arg.In2
	}
	return name
}

// withPlainDefault passes the default of Variable.get by position, since Airflow 3 has
// two such classes that name it differently, and the file may import either.
func withPlainDefault(callee string, c dag.Call) dag.Call {
	fallback := c.Kwargs.Get("default")
	if fallback == nil {
		fallback = c.Kwargs.Get("default_var")
	}
	if callee != "airflow.sdk.Variable.get" || fallback == nil {
		return c
	}
	key := c.Kwargs.Get("key")
	if len(c.Args) > 0 {
		key = c.Args[0]
	}
	if key != nil {
		c.Args, c.Kwargs = []dag.Value{key, fallback}, c.Kwargs.Without("key", "default", "default_var")
	}
	return c
}

// asDataset gives an Asset the arguments of Airflow 2's Dataset, which has a URI and no name.
func asDataset(c dag.Call) dag.Call {
	name, uri := c.Kwargs.Get("name"), c.Kwargs.Get("uri")
	if len(c.Args) > 0 {
		name = c.Args[0]
	}
	if len(c.Args) > 1 {
		uri = c.Args[1]
	}
	if uri == nil {
		uri = name
	}
	if uri != nil {
		c.Args, c.Kwargs = []dag.Value{uri}, c.Kwargs.Without("name", "uri", "group")
	}
	return c
}

// adaptOutputs notes the XComArgs in an argument. One implies an edge and cannot
// be indexed, so where the graph wants otherwise the output is pulled instead.
func (w *writer) adaptOutputs(i dag.Index, t *task, arg dag.Entry) dag.Value {
	return dag.Replace(arg.Value, func(v dag.Value) dag.Value {
		ref, ok := v.(dag.Ref)
		if !ok {
			if isRunTime(v) {
				return v
			}
			return nil
		}
		producer, found := w.dag.graph.Index(ref.Node)
		if found && len(ref.Path) == 0 && (w.dag.graph.HasEdge(producer, i) || t.owns(arg) && !w.dag.hadEdge(ref.Node, t.ID)) {
			t.producers = append(t.producers, producer)
			return v
		}
		if found && !w.rendersNatively(t) {
			w.report(dag.Warningf(w.pos, "output-as-text", "%s of task %q receives the output %s as text", arg.Key, t.ID, ref).
				WithRemedy("If it needs the object, keep the task directly below the one that makes it, or set render_template_as_native_obj."))
		}
		return dag.Concat{ref}
	})
}

func (w *writer) rendersNatively(t *task) bool {
	const key = "render_template_as_native_obj"
	if own, ok := t.Attrs.Get(key).(dag.Bool); ok {
		return bool(own)
	}
	native, _ := w.dag.graph.Header().Attrs.Get(key).(dag.Bool)
	return bool(native)
}

// adaptTemplate adapts a templated argument. own tells that the user wrote it.
func (w *writer) adaptTemplate(t *task, v dag.Value, own bool) dag.Value {
	if _, isPlain := v.(dag.String); !isPlain { // a String has no tags, and is no file
		w.checkUndefined(v)
		if w.upgrades() {
			renamed := w.renameContext(v)
			v, own = renamed, own && dag.Equal(renamed, v)
		}
		v = w.adaptFiles(t, v, own)
	}
	if w.origin == nil {
		v = replaceText(v, keepFinalNewline)
	}
	if t.original == nil && w.rendersNatively(t) {
		v = replaceText(v, keepAsText)
	}
	return v
}

// adaptFiles replaces the template files in v with their content. Only a file that
// is unchanged, for an operator that loads it, can stay a file.
func (w *writer) adaptFiles(t *task, v dag.Value, own bool) dag.Value {
	return dag.Replace(v, func(v dag.Value) dag.Value {
		file, ok := v.(dag.Expr)
		if !ok || file.Lang != model.TemplateFile {
			return nil
		}
		if len(file.Holes) > 1 && !own && !holdsFile(t, file) {
			return file.Holes[1]
		}
		if name, ok := file.Holes[0].(dag.String); ok && !mayNameFile(name, place{extensions: t.extensions()}) {
			w.report(dag.Errorf(w.pos, "template-file", "%s is a template file that was not found, and %s will not load it", name, t.Class.ShortName()).
				WithRemedy("Put the file in the DAG folder, so that its content can be written in its place."))
		}
		return v
	})
}

// holdsFile reports whether the task had the same template file in the source.
func holdsFile(t *task, file dag.Value) bool {
	if t.original != nil {
		for v := range dag.Walk(t.original.Attrs) {
			if dag.Equal(v, file) {
				return true
			}
		}
	}
	return false
}

// replaceText applies change to each string in v that Airflow renders.
func replaceText(v dag.Value, change func(dag.Value) dag.Value) dag.Value {
	return dag.Replace(v, func(v dag.Value) dag.Value {
		switch v.(type) {
		case dag.List, dag.Dict:
			return nil
		case dag.String, dag.Concat:
			return change(v)
		}
		if isExpanded(v) {
			return nil
		}
		return v
	})
}

// keepFinalNewline doubles the final newline of text, since Jinja drops one. Text
// that was read from a template still has the one that is to be dropped.
func keepFinalNewline(v dag.Value) dag.Value {
	last := v
	if parts, ok := v.(dag.Concat); ok && len(parts) > 0 {
		last = parts[len(parts)-1]
	}
	if known, ok := last.(dag.String); ok && strings.HasSuffix(string(known), "\n") {
		return dag.Join(v, dag.String("\n"))
	}
	return v
}

// keepAsText shields text that native rendering could turn into a number or
// another Python literal.
func keepAsText(v dag.Value) dag.Value {
	known, isKnown := v.(dag.String)
	rendered := strings.TrimSuffix(string(known), "\n") // as Jinja would have it
	start := strings.TrimLeft(string(known), " \t\n+-.")
	literal := start != "" && strings.IndexByte(`0123456789[({#`, start[0]) >= 0 || strings.ContainsAny(start[:min(3, len(start))], `'"`) ||
		slices.ContainsFunc([]string{"True", "False", "None", "set("}, func(word string) bool { return strings.HasPrefix(start, word) }) ||
		strings.HasPrefix(string(known), "...")
	becomesNone := isKnown && rendered == ""
	if !literal && !becomesNone {
		return v
	}
	return dag.Call{Func: symbolOf("airflow.sdk.literal"), Args: []dag.Value{dag.String(rendered)}}
}

// noteSupplied records the keys of a task's op_kwargs, and whether another task calls the same function without one.
func (w *writer) noteSupplied(t *task) {
	callable, ok := t.Attrs.Get("python_callable").(dag.Symbol)
	if !ok {
		return
	}
	passed, _ := t.Attrs.Get("op_kwargs").(dag.Dict)
	first, again := w.firstKeywords[callable]
	if !again {
		w.firstKeywords[callable], first = passed, passed
	}
	for _, e := range slices.Concat(first, passed) {
		always, seen := w.definitions.supplied[e.Key]
		w.definitions.supplied[e.Key] = (always || !seen) && first.Get(e.Key) != nil && passed.Get(e.Key) != nil
	}
}

// noteCallable records which of the user's functions get a task's context.
func (w *writer) noteCallable(arg dag.Entry) {
	switch v := arg.Value.(type) {
	case dag.List:
		if strings.HasSuffix(arg.Key, "_callback") {
			for _, item := range v {
				w.noteCallable(dag.Entry{Key: arg.Key, Value: item})
			}
		}
	case dag.Symbol:
		if v.Module == "" && (arg.Key == "python_callable" || strings.HasSuffix(arg.Key, "_callback")) {
			for _, d := range w.definitions.byName[v.Name] {
				d.callable = true
			}
		}
	}
}

// extensions returns the endings by which t knows the name of a template file.
func (t *task) extensions() []string {
	given, _ := t.Attrs.Get("templates_exts").(dag.List)
	var endings []string
	for _, item := range given {
		if ending, ok := item.(dag.String); ok {
			endings = append(endings, string(ending))
		}
	}
	if endings == nil {
		return t.operator.Extensions
	}
	return endings
}

// addModulesWithOldSettings takes in the modules that make no task, but give tasks
// settings that the upgrade changes. The edited text is then read with their new ones.
func (e *editor) addModulesWithOldSettings() {
	if !e.upgrades() {
		return
	}
	for _, path := range e.reading.Supporting {
		if e.findModule(path) != nil || !strings.HasSuffix(path, ".py") || !e.mayEdit(path) {
			continue
		}
		if file := e.reading.File(path); file != nil && migrate.HasOldSettings(file) {
			e.moduleAt(path, e.reading.Name(path), file)
		}
	}
}
