// The part of the standard library through which a workspace's types flow, or that tells its overloads apart.
// It is read by Dossier, never by a compiler.

class Object { boolean equals(Object other); Class<?> getClass(); int hashCode(); String toString(); }
class $Array<T> { T $element; int length; }
class Enum<E> { static E valueOf(String name); static E[] values(); String name(); int ordinal(); }
class Class<T> implements Type { T cast(Object value); String getName(); String getSimpleName(); Class<?> getSuperclass(); }
interface Type {}
interface ParameterizedType extends Type { Type getRawType(); Type getOwnerType(); Type[] getActualTypeArguments(); }

interface CharSequence { char charAt(int index); int length(); }
class StringBuilder implements CharSequence { StringBuilder append(Object value); }
class String implements CharSequence {
  static String format(); static String join(); static String valueOf();
  byte[] getBytes(); int indexOf(); boolean isEmpty(); String replace(); String[] split(); String substring();
  char[] toCharArray(); String toLowerCase(); String toUpperCase(); String trim();
}

class Number { double doubleValue(); float floatValue(); int intValue(); long longValue(); }
class Byte extends Number { static byte MAX_VALUE, MIN_VALUE; static Byte valueOf(); }
class Short extends Number { static short MAX_VALUE, MIN_VALUE; static Short valueOf(); }
class Integer extends Number { static int MAX_VALUE, MIN_VALUE; static int parseInt(); static Integer valueOf(); }
class Long extends Number { static long MAX_VALUE, MIN_VALUE; static long parseLong(); static Long valueOf(); }
class Float extends Number { static float MAX_VALUE, MIN_VALUE, NaN; static float parseFloat(); static Float valueOf(); }
class Double extends Number { static double MAX_VALUE, MIN_VALUE, NaN; static double parseDouble(); static Double valueOf(); }
class BigInteger extends Number {}
class BigDecimal extends Number {}
class Boolean { static Boolean FALSE, TRUE; boolean booleanValue(); static Boolean valueOf(); }
class Character { char charValue(); static Character valueOf(); }

class Throwable { Throwable getCause(); String getMessage(); }
class Error extends Throwable {}
class Exception extends Throwable {}
class IOException extends Exception {}
class RuntimeException extends Exception {}

interface Runnable { void run(); }
interface Callable<T> { T call(); }
interface Supplier<T> { T get(); }
interface Consumer<T> { void accept(T value); }
interface BiConsumer<A, B> { void accept(A first, B second); }
interface Predicate<T> { boolean test(T value); }
interface Function<T, R> { R apply(T value); }
interface UnaryOperator<T> extends Function<T, T> {}
interface BiFunction<A, B, R> { R apply(A first, B second); }
interface Comparator<T> { int compare(T first, T second); }

interface Iterator<T> { T next(); }
interface Iterable<T> { T $element; void forEach(Consumer<T> action); Iterator<T> iterator(); }
interface Collection<T> extends Iterable<T> { boolean isEmpty(); boolean removeIf(Predicate<T> test); int size(); Stream<T> stream(); }
interface List<T> extends Collection<T> {
  static <E> List<E> of(E... items); static <E> List<E> copyOf(Iterable<E> items);
  T get(int index); T getFirst(); T getLast(); T remove(int index); void sort(Comparator<T> order); List<T> subList();
}
interface Set<T> extends Collection<T> { static <E> Set<E> of(E... items); }
interface Queue<T> extends Collection<T> { T peek(); T poll(); T remove(); }
interface Deque<T> extends Queue<T> { T getFirst(); T getLast(); T peekFirst(); T peekLast(); T pop(); T removeFirst(); T removeLast(); }
class ArrayList<T> implements List<T> {}
class LinkedList<T> implements List<T>, Deque<T> {}
class ArrayDeque<T> implements Deque<T> {}
class Stack<T> implements List<T>, Deque<T> {}
class HashSet<T> implements Set<T> {}
class LinkedHashSet<T> extends HashSet<T> {}
class TreeSet<T> implements Set<T> {}

interface Map<K, V> {
  interface Entry<K, V> { K getKey(); V getValue(); }
  V computeIfAbsent(K key, Function<K, V> make); Set<Entry<K, V>> entrySet(); void forEach(BiConsumer<K, V> action);
  V get(K key); V getOrDefault(K key, V other); Set<K> keySet(); V put(K key, V value); V remove(K key); int size();
  Collection<V> values();
}
interface ConcurrentMap<K, V> extends Map<K, V> {}
class HashMap<K, V> implements Map<K, V> {}
class LinkedHashMap<K, V> extends HashMap<K, V> {}
class TreeMap<K, V> implements Map<K, V> {}
class ConcurrentHashMap<K, V> implements ConcurrentMap<K, V> {}

class Optional<T> {
  static <E> Optional<E> of(E value); static <E> Optional<E> ofNullable(E value);
  Optional<T> filter(Predicate<T> test); <R> Optional<R> flatMap(Function<T, Optional<R>> convert); T get();
  void ifPresent(Consumer<T> action); <R> Optional<R> map(Function<T, R> convert);
  T orElse(T other); T orElseGet(); T orElseThrow(); Stream<T> stream();
}
interface Stream<T> {
  static <E> Stream<E> of(E... items);
  boolean allMatch(Predicate<T> test); boolean anyMatch(Predicate<T> test); boolean noneMatch(Predicate<T> test);
  Stream<T> distinct(); Stream<T> filter(Predicate<T> test); Optional<T> findAny(); Optional<T> findFirst();
  <R> Stream<R> flatMap(Function<T, Stream<R>> convert); void forEach(Consumer<T> action); Stream<T> limit();
  <R> Stream<R> map(Function<T, R> convert); Stream<T> peek(Consumer<T> action); Stream<T> skip();
  Stream<T> sorted(Comparator<T> order); List<T> toList();
}

class ThreadLocal<T> { T get(); }
class AtomicReference<T> { T get(); }
class WeakReference<T> { T get(); }
interface Future<T> { T get(); }
class CompletableFuture<T> implements Future<T> {
  T join(); void thenAccept(Consumer<T> action); <R> CompletableFuture<R> thenApply(Function<T, R> convert);
}

class Arrays { static <T> List<T> asList(T... items); static <T> Stream<T> stream(T[] items); static String toString(); }
class Collections { static <T> List<T> emptyList(); static <T> List<T> singletonList(T item); }
class Objects { static <T> T requireNonNull(T value, Object... message); }
