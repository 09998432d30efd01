// The part of the standard library through which a workspace's types flow. It is read by Dossier, never by a compiler.
// LINQ's extension methods are written as members.

class Object { bool Equals(object other); int GetHashCode(); Type GetType(); string ToString(); }

delegate void Action();
delegate void Action<A>(A a);
delegate void Action<A, B>(A a, B b);
delegate void Action<A, B, C>(A a, B b, C c);
delegate R Func<R>();
delegate R Func<A, R>(A a);
delegate R Func<A, B, R>(A a, B b);
delegate R Func<A, B, C, R>(A a, B b, C c);
delegate bool Predicate<A>(A a);

class Lazy<T> { T Value; }
class AsyncLocal<T> { T Value; }
class ThreadLocal<T> { T Value; }
class Task<T> { T Result; Task<T> ConfigureAwait(bool resume); }
class ValueTask<T> : Task<T> { Task<T> AsTask(); }
class KeyValuePair<K, V> { K Key; V Value; }

interface IEnumerable<T> {
    T item_ { get; }
    T First(Func<T, bool> test); T FirstOrDefault(Func<T, bool> test); T Last(Func<T, bool> test);
    T LastOrDefault(Func<T, bool> test); T Single(Func<T, bool> test); T SingleOrDefault(Func<T, bool> test);
    T ElementAt(int index); T MinBy(Func<T, object> key); T MaxBy(Func<T, object> key);
    bool Any(Func<T, bool> test); bool All(Func<T, bool> test); int Count(Func<T, bool> test);
    int Sum(Func<T, int> term); R Min<R>(Func<T, R> key); R Max<R>(Func<T, R> key);
    IEnumerable<R> Select<R>(Func<T, R> map); IEnumerable<R> SelectMany<R>(Func<T, IEnumerable<R>> map);
    IEnumerable<R> Cast<R>(); IEnumerable<R> OfType<R>();
    IEnumerable<T> Where(Func<T, bool> test); IEnumerable<T> TakeWhile(Func<T, bool> test);
    IEnumerable<T> OrderBy(Func<T, object> key); IEnumerable<T> OrderByDescending(Func<T, object> key);
    IEnumerable<T> ThenBy(Func<T, object> key); IEnumerable<T> Skip(int count); IEnumerable<T> Take(int count);
    IEnumerable<T> Concat(object more); IEnumerable<T> Distinct(); IEnumerable<T> Reverse();
    IEnumerable<IGrouping<K, T>> GroupBy<K>(Func<T, K> key);
    List<T> ToList(); T[] ToArray(); HashSet<T> ToHashSet();
    Dictionary<K, V> ToDictionary<K, V>(Func<T, K> key, Func<T, V> value);
}
interface IGrouping<K, T> : IEnumerable<T> { K Key { get; } }
interface IQueryable<T> : IEnumerable<T> {}
interface IAsyncEnumerable<T> { T item_ { get; } }
interface IReadOnlyCollection<T> : IEnumerable<T> {}
interface ICollection<T> : IEnumerable<T> { void Add(T item); }
interface ISet<T> : ICollection<T> {}
interface IReadOnlyList<T> : IReadOnlyCollection<T> { T this[int index] { get; } }
interface IList<T> : ICollection<T> { T this[int index] { get; } }
class Array_<T> : IList<T>, IReadOnlyList<T> {}
class List<T> : IList<T>, IReadOnlyList<T> { T Find(Func<T, bool> test); void ForEach(Action<T> action); }
class ImmutableArray<T> : IReadOnlyList<T> {}
class Span<T> : IReadOnlyList<T> {}
class ReadOnlySpan<T> : IReadOnlyList<T> {}
class HashSet<T> : ISet<T>, IReadOnlyCollection<T> {}
class Queue<T> : IReadOnlyCollection<T> { T Dequeue(); T Peek(); }
class Stack<T> : IReadOnlyCollection<T> { T Pop(); T Peek(); }

interface IReadOnlyDictionary<K, V> : IReadOnlyCollection<KeyValuePair<K, V>> {
    V this[K key] { get; }
    IEnumerable<K> Keys { get; }
    IEnumerable<V> Values { get; }
    bool TryGetValue(K key, out V value); V GetValueOrDefault(K key);
}
interface IDictionary<K, V> : IReadOnlyDictionary<K, V> {}
class Dictionary<K, V> : IDictionary<K, V> {}
class SortedDictionary<K, V> : IDictionary<K, V> {}
class ConcurrentDictionary<K, V> : IDictionary<K, V> { V GetOrAdd(K key, Func<K, V> make); }
