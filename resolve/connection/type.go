package connection

import (
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"
)

// Dataset is the type of a connection that is yet to be resolved.
const Dataset = "DATASET"

// The built-in types.
const (
	Kafka = "INTERNAL_KAFKA" // refs end in a UUID
	MinIO = "INTERNAL_MINIO" // refs start with s3://
)

// A Type says how the refs of one type of connection are spelt. In the zero Type,
// a dataset's ref is its name.
type Type struct {
	// Ref returns the ref of a dataset. The scope tells pipelines apart. The same
	// arguments must always give the same ref.
	Ref func(scope, name string) (string, error)
	// Name undoes Ref. It returns any other text as it is.
	Name func(ref string) string
}

func (t Type) name(ref string) string {
	if t.Name == nil {
		return ref
	}
	return t.Name(ref)
}

// complete returns the ref for a name, or for what is a ref already.
func (t Type) complete(scope, ref string) (string, error) {
	if t.Ref == nil || t.name(ref) != ref {
		return ref, nil
	}
	return t.Ref(scope, ref)
}

func (r Resolver) typeOf(connType string) Type {
	if t, ok := r.Types[connType]; ok {
		return t
	}
	switch connType {
	case Kafka:
		return Type{Ref: salt, Name: unsalt}
	case MinIO:
		return Type{Ref: addScheme, Name: cutScheme}
	}
	return Type{}
}

// saltSpace is the namespace of the name-based UUIDs. Stores and brokers hold
// them, so neither it nor what is hashed may ever change.
const saltSpace = "5f0c6f0e-8d0b-4b57-9f43-6d1f0c7a2e19"

func salt(scope, name string) (string, error) {
	pipeline := uuid.NewSHA1(uuid.MustParse(saltSpace), []byte(scope))
	return name + "-" + uuid.NewSHA1(pipeline, []byte(name)).String(), nil
}

func unsalt(ref string) string {
	dash := len(ref) - len(saltSpace) - 1
	if dash > 0 && ref[dash] == '-' && uuid.Validate(ref[dash+1:]) == nil {
		return ref[:dash]
	}
	return ref
}

const scheme = "s3://"

func addScheme(_, name string) (string, error) {
	if other, _, found := strings.Cut(name, "://"); found {
		return "", fmt.Errorf("it starts with %s://, and must be BUCKET/PREFIX", other)
	}
	if strings.HasPrefix(name, "/") {
		return "", errors.New("it starts with /, and must be BUCKET/PREFIX")
	}
	return scheme + name, nil
}

func cutScheme(ref string) string {
	if len(ref) >= len(scheme) && strings.EqualFold(ref[:len(scheme)], scheme) {
		return ref[len(scheme):]
	}
	return ref
}

// sameType reports whether two spellings mean one type.
func sameType(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b)) }
