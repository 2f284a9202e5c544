package syntax

// #include <stddef.h>
//
// extern void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));
import "C"

// tree-sitter's Go binding sends each malloc and free from C to Go and back,
// which takes longer than the parse itself. This gives it the C library's own.
func init() { C.ts_set_allocator(nil, nil, nil, nil) }
