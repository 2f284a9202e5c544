package catalog

import (
	"strings"
	"unicode"
)

// This file judges a name that the catalogue lacks by its spelling.

// HasOperatorSuffix reports whether a name ends as those of operators and sensors do.
func HasOperatorSuffix(name string) bool {
	return strings.HasSuffix(name, "Operator") || strings.HasSuffix(name, "Sensor")
}

// IsClassName reports whether the last part of a name is spelled as that of a class.
func IsClassName(name string) bool {
	last := strings.TrimLeft(name[strings.LastIndexByte(name, '.')+1:], "_")
	return last != "" && unicode.IsUpper(rune(last[0]))
}

// MayBeOperator reports whether calling a qualified name with a task_id is taken to make a task.
func MayBeOperator(name string) bool {
	if !IsClassName(name) {
		return false
	}
	// Airflow has other classes that take a task's id.
	isAmongOperators := strings.Contains(name, ".operators.") || strings.Contains(name, ".sensors.")
	return !strings.HasPrefix(name, "airflow.") || HasOperatorSuffix(name) || isAmongOperators
}
