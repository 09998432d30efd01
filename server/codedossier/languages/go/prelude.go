// The built-ins through which a workspace's types flow. This is read by Dossier, never by a compiler.
package builtin

type collection[K any, E any] struct {
	key_     K
	element_ E
}

func append[S any](slice S, items ...any) S
