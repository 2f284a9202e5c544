package syntax

// A call between Go and C costs as much as converting a node. So the walk over
// tree-sitter's tree is written in C, against the library that the binding links.

/*
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// From tree_sitter/api.h, which the binding does not let others include.
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;
uint16_t ts_node_symbol(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);

enum { branch, token, string, identifier };
typedef struct { uint16_t kind; int32_t kids, width; } step;

// fill writes the tape, which must be zeroed, and returns its length, or -1 if
// it lacks room. While a branch is open, its width holds its parent's place.
static int32_t fill(step *tape, int32_t room, TSNode root, const char *text, const uint8_t *shapes) {
	TSTreeCursor cursor = ts_tree_cursor_new(root);
	for (int32_t length = 0, parent = -1; length < room;) {
		TSNode node = ts_tree_cursor_current_node(&cursor);
		step *s = &tape[length++];
		s->kind = ts_node_symbol(node);
		if (parent >= 0) tape[parent].kids++;
		uint8_t shape = shapes[s->kind];
		if (shape == string && text[ts_node_start_byte(node)] == '"') {
			s->width = 2;
		} else if (shape != token && shape != identifier && ts_tree_cursor_goto_first_child(&cursor)) {
			s->width = parent;
			parent = length - 1;
			continue;
		} else if (shape != token) {
			for (uint32_t at = ts_node_start_byte(node), end = ts_node_end_byte(node); at < end; at++) s->width += text[at] != ' ';
		}
		while (!ts_tree_cursor_goto_next_sibling(&cursor)) {
			if (!ts_tree_cursor_goto_parent(&cursor)) {
				ts_tree_cursor_delete(&cursor);
				return length;
			}
			s = &tape[parent];
			parent = s->width;
			s->width = 0;
		}
	}
	ts_tree_cursor_delete(&cursor);
	return -1;
}
*/
import "C"

import (
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

// A step is a node of tree-sitter's tree, as a tape of them in preorder holds it.
// It has the layout of its namesake in C.
type step struct {
	kind  uint16
	kids  int32
	width int32 // of a leaf that is not a token: its bytes other than spaces
}

// A sitter.Node is a C node and nothing else. These fail to compile if a size differs.
var (
	_ [unsafe.Sizeof(sitter.Node{})]byte = [C.sizeof_TSNode]byte{}
	_ [unsafe.Sizeof(step{})]byte        = [C.sizeof_step]byte{}
)

// A shape says how far the walk looks into a kind of node.
type shape = C.uint8_t

func shapeOf(k kind) shape {
	switch {
	case k.token:
		return C.token
	case k.name == "string":
		return C.string
	case k.name == "identifier":
		return C.identifier
	}
	return C.branch
}

// tapeOf returns the tape of a tree without errors. Shapes is indexed by kind.
func tapeOf(root *sitter.Node, text []byte, shapes []shape) []step {
	tape := make([]step, root.DescendantCount())
	length := C.fill((*C.step)(unsafe.Pointer(&tape[0])), C.int32_t(len(tape)), *(*C.TSNode)(unsafe.Pointer(root)),
		(*C.char)(unsafe.Pointer(unsafe.SliceData(text))), &shapes[0])
	return tape[:length]
}
