package pipeline

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/dagmorph/dagmorph/dag"
)

// maxIDLength leaves room for an extension in a file name of 255 bytes.
const maxIDLength = 200

// A subject is a definition that is being checked by itself.
type subject struct {
	*linker
	placedPart
}

func (s subject) fault(path string, d dag.Diagnostic) { s.found.add(s.prefix, s.part, path, d) }

// check reports the faults that one definition has, whatever its neighbours.
func (l *linker) check(prefix string, p part) {
	s := subject{l, placedPart{prefix, p}}
	if p.origin.damaged {
		l.damaged = &placedPart{prefix, p}
	}
	for _, fault := range append(l.codec.Check(p.fields), p.origin.doubts...) {
		if p.origin.Stored && fault.Code == "inline-secret" {
			fault.Severity = dag.Warning
		}
		s.fault(fault.Path, fault.Diagnostic)
	}
	if !validID(p.id) {
		s.fault("id", dag.Errorf(nowhere, "bad-id", "%q cannot be an id", p.id).
			WithRemedy("Use up to %d bytes of letters, digits, _ and -, with dots only between them. A name may hold any text.", maxIDLength))
	}
	switch d := p.fields.(type) {
	case *Site:
		s.checkImage("container_image", d.ContainerImage)
		for _, label := range sortedKeys(d.Images) {
			if d.Images[label].Label != "" {
				s.fault("images."+label, dag.Errorf(nowhere, "invalid-value", "the image %q names another label", label).WithRemedy("Give its url."))
			}
		}
	case *DataService:
		s.checkImage("container_image", d.ContainerImage)
	case *ReadConnector:
		s.checkConnector(d.Bytes != nil && d.Records != nil, d.ComputeConfigurations)
		s.checkSchedule(d.UpdatePeriodical)
		if d.PartitionBy != nil && d.PartitionBy.File && d.Container.Location == "" {
			s.fault("partition_by.file", dag.Errorf(nowhere, "invalid-value", "it is partitioned by file, and reads no location").WithRemedy("Partition it by a column."))
		}
	case *WriteConnector:
		s.checkConnector(d.Bytes != nil && d.Records != nil, d.ComputeConfigurations)
		if d.Container.Query != "" {
			s.fault("container.query", dag.Errorf(nowhere, "invalid-value", "a query cannot be written to").WithRemedy("Name a table."))
		}
	case *Transform:
		s.checkImage("container_image", d.ContainerImage)
		s.checkInputs(d)
		s.checkOverride(d.FingerprintOverride)
		if d.RequiresCredentials && len(d.Credentials) == 0 {
			s.fault("requires_credentials", dag.Errorf(nowhere, "missing-key", "it requires credentials, and names none").
				WithRemedy("List their names under credentials."))
		}
		if t := d.Operator.Transformer; t != nil {
			s.checkResolved("operator.transformer.inputs.", t.Inputs)
			s.checkResolved("operator.transformer.outputs.", t.Outputs)
		}
	case *Application:
		s.fault("", dag.Errorf(nowhere, "not-expanded", "it has not been expanded into components").
			WithRemedy("Expand the definitions with package templates/application first."))
	}
}

// validID reports whether id is fit for an address, a file name and a task id.
// A missing id is another fault.
func validID(id string) bool {
	return len(id) <= maxIDLength && strings.Trim(id, ".") == id && !strings.Contains(id, "..") &&
		!strings.ContainsFunc(id, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.", r) && !unicode.IsMark(r)
		})
}

func (s subject) checkConnector(bytesAndRecords bool, configurations []ComputeConfiguration) {
	if bytesAndRecords {
		s.fault("records", dag.Errorf(nowhere, "bytes-and-records", "it has both bytes and records").
			WithRemedy("Keep bytes for files and objects, or records for a database."))
	}
	seen := map[string]bool{}
	for i, c := range configurations {
		path := fmt.Sprintf("compute_configurations.%d", i)
		s.checkImage(path+".container_image", c.ContainerImage)
		if seen[c.Stage] {
			s.fault(path+".stage", dag.Errorf(nowhere, "invalid-value", "the stage %q is configured twice", c.Stage))
		}
		seen[c.Stage] = true
	}
}

func (s subject) checkSchedule(p *Periodical) {
	if p == nil {
		return
	}
	if p.Offset > 0 && p.Offset >= p.Period {
		s.fault("update_periodical.offset", dag.Errorf(nowhere, "invalid-value", "the offset needs a period that is longer than it"))
	}
	presets := []string{"@hourly", "@daily", "@weekly", "@monthly", "@quarterly", "@yearly"}
	if p.Cron != "" && !isCron(p.Cron) && !slices.Contains(presets, p.Cron) {
		s.fault("update_periodical.cron", dag.Errorf(nowhere, "invalid-value", "%q is no cron expression", p.Cron).
			WithRemedy("Give the minute, hour, day, month and weekday, as in \"0 6 * * *\", or one of %s.", strings.Join(presets, ", ")))
	}
}

func (s subject) checkImage(path string, image *Image) {
	if image == nil || image.Label == "" {
		return
	}
	var images map[string]Image
	if s.defs.Site != nil {
		images = s.defs.Site.Images
	}
	switch _, ok := images[image.Label]; {
	case ok:
	case s.defs.Site == nil && !s.defs.Complete:
		s.fault(path, dag.Warningf(nowhere, "unchecked", "the site, which defines the image label %q, is not among these definitions", image.Label).
			WithRemedy(checkedByPlan))
	default:
		s.fault(path, s.found.advise(dag.Errorf(nowhere, "unknown-image", "the site has no image with the label %q", image.Label),
			image.Label, maps.Keys(images), "Add it to the site's images, or give the image's url."))
	}
}

func (s subject) checkInputs(t *Transform) {
	isInput := make(map[string]bool, len(t.InputIDs))
	for _, id := range t.InputIDs {
		isInput[id] = true
	}
	aliases := map[string]string{}
	for _, id := range sortedKeys(t.InputConfiguration) {
		path, c := "input_configuration."+id, t.InputConfiguration[id]
		if !isInput[id] {
			s.fault(path, s.found.advise(dag.Errorf(nowhere, "unknown-input", "input_configuration names %q, which is not in input_ids", id),
				id, slices.Values(t.InputIDs), "Add it to input_ids, or remove its configuration."))
		}
		if other, taken := aliases[c.Alias]; taken && c.Alias != "" {
			s.fault(path+".alias", dag.Errorf(nowhere, "invalid-value", "%q and %q both have the alias %q", other, id, c.Alias))
		}
		if isInput[c.Alias] && c.Alias != id && t.InputConfiguration[c.Alias].Alias == "" {
			s.fault(path+".alias", dag.Errorf(nowhere, "invalid-value", "the alias of %q is the id of another input, %q", id, c.Alias).
				WithRemedy("Choose another alias."))
		}
		aliases[c.Alias] = id
		if len(slices.Compact(slices.Sorted(slices.Values(c.Metadata)))) < len(c.Metadata) {
			s.fault(path+".metadata", dag.Errorf(nowhere, "invalid-value", "a metadata column of %q is listed twice", id))
		}
		for i, filter := range c.PartitionFilters {
			s.checkFilter(fmt.Sprintf("%s.partition_filters.%d", path, i), filter)
		}
	}
	for _, ref := range sqlRef().FindAllStringSubmatch(string(t.Operator.SQL), -1) {
		if id := ref[2]; !isInput[id] && aliases[id] == "" && !s.origin.damaged {
			s.fault("operator.sql", dag.Warningf(nowhere, "undeclared-ref", "the SQL reads %q, which is not in input_ids", id).
				WithRemedy("Add it to input_ids, or a change to it will not reach this transform."))
			isInput[id] = true // once is enough
		}
	}
}

func (s subject) checkFilter(path string, f PartitionFilter) {
	isScalar := func(v dag.Value) bool {
		switch v.(type) {
		case dag.List, dag.Dict, dag.Null:
			return false
		}
		return true
	}
	if f.Operator == "in" || f.Operator == "not in" {
		list, _ := f.Value.(dag.List)
		if len(list) == 0 || slices.ContainsFunc(list, func(v dag.Value) bool { return !isScalar(v) }) {
			s.fault(path+".value", dag.Errorf(nowhere, "invalid-value", "the operator %q needs a list of texts, numbers or booleans", f.Operator))
		}
	} else if !isScalar(f.Value) {
		s.fault(path+".value", dag.Errorf(nowhere, "invalid-value", "the value of this filter must be one text, number or boolean").
			WithRemedy("For a list, use the operator \"in\"."))
	}
}

func (s subject) checkOverride(override string) {
	if override == "" {
		return
	}
	first, taken := s.overrides[override]
	if !taken {
		s.overrides[override] = s.placedPart
		return
	}
	if s.origin.Pos == nowhere {
		first, s.placedPart = s.placedPart, first
	}
	s.fault("fingerprint_override", dag.Errorf(nowhere, "duplicate-override", "the fingerprint override %q is already that of %s%s",
		override, first.prefix+first.id, first.where("fingerprint_override")).WithRemedy("Give each transform its own, such as a new UUID."))
}

func (s subject) checkResolved(path string, ports map[string]Connection) {
	for _, port := range sortedKeys(ports) {
		if strings.EqualFold(strings.TrimSpace(ports[port].ConnType), "DATASET") {
			s.fault(path+port+".conn_type", dag.Errorf(nowhere, "unresolved-dataset", "the port %q still has the type DATASET", port).
				WithRemedy("Resolve the connections against their transformer templates first."))
		}
	}
}
