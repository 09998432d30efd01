// The built-ins through which a workspace's types flow. This is read by Dossier, never by a compiler.
package builtin

type collection[K any, E any] struct {
	key_     K
	element_ E
}

func append[S any](slice S, items ...any) S

type Pointer[T any] interface {
	Load() *T
	Swap(value *T) *T
}

type Seq[E any] collection[E, E]
type Seq2[K any, E any] collection[K, E]

func OnceValue[T any](make func() T) func() T
func OnceValues[A any, B any](make func() (A, B)) func() (A, B)
func Or[T any](values ...T) T
func Backward[S any](slice S) S
func Clone[S any](slice S) S
func Collect[S any](items S) S
func Concat[S any](slices ...S) S
func Delete[S any](slice S, from int, to int) S
func DeleteFunc[S any](slice S, test any) S
func Values[K any, E any](items collection[K, E]) Seq[E]
