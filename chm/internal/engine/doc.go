// Package engine is the map without its types: tables, counting, resizing and
// traversal. It is compiled once, and works on pointers to keys and entries, which
// usually point to the caller's stack and so must never be stored. Package bin
// owns the inside of a bin, and package typed joins the engine to K and V.
//
// docs/design.md has the glossary, and follows one Store from call to return.
package engine
