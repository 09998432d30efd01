// The part of the standard library through which a workspace's types flow, or that tells its overloads apart.
// It is read by Dossier, never by a compiler.

class Object { boolean equals(Object other); Class<?> getClass(); int hashCode(); String toString(); }
class $Array<T> { T $element; int length; }
class Enum<E> { static E valueOf(String name); static E[] values(); String name(); int ordinal(); }
interface AnnotatedElement { <A> A getAnnotation(Class<A> type); Annotation[] getAnnotations(); }
interface Annotation { Class<?> annotationType(); }
class Class<T> implements Type, AnnotatedElement {
  <U> Class<U> asSubclass(Class<U> type); T cast(Object value); Constructor<T> getConstructor();
  Constructor<T> getDeclaredConstructor(); String getName(); String getSimpleName(); Class<?> getSuperclass(); T newInstance();
}
interface Member { String getName(); }
class AccessibleObject implements AnnotatedElement {}
class Executable extends AccessibleObject implements Member {}
class Constructor<T> extends Executable { T newInstance(); }
class Method extends Executable { Class<?> getReturnType(); }
class Field extends AccessibleObject implements Member { Type getGenericType(); Class<?> getType(); }
interface Type {}
interface ParameterizedType extends Type { Type getRawType(); Type getOwnerType(); Type[] getActualTypeArguments(); }

interface CharSequence { char charAt(int index); int length(); }
interface Appendable {}
class StringBuilder implements CharSequence, Appendable { StringBuilder append(Object value); }
class StringBuffer implements CharSequence, Appendable {}
class String implements CharSequence {
  static String format(); static String join(); static String valueOf();
  byte[] getBytes(); int indexOf(); boolean isEmpty(); String replace(); String[] split(); String substring();
  char[] toCharArray(); String toLowerCase(); String toUpperCase(); String trim();
}

class Number { byte byteValue(); short shortValue(); double doubleValue(); float floatValue(); int intValue(); long longValue(); }
class Byte extends Number { static byte MAX_VALUE, MIN_VALUE; static Byte valueOf(); }
class Short extends Number { static short MAX_VALUE, MIN_VALUE; static Short valueOf(); }
class Integer extends Number { static int MAX_VALUE, MIN_VALUE; static int parseInt(); static Integer valueOf(); }
class Long extends Number { static long MAX_VALUE, MIN_VALUE; static long parseLong(); static Long valueOf(); }
class Float extends Number { static float MAX_VALUE, MIN_VALUE, NaN; static float parseFloat(); static Float valueOf(); }
class Double extends Number { static double MAX_VALUE, MIN_VALUE, NaN; static double parseDouble(); static Double valueOf(); }
class BigInteger extends Number { static BigInteger ONE, TEN, ZERO; static BigInteger valueOf(); }
class BigDecimal extends Number { static BigDecimal ONE, TEN, ZERO; static BigDecimal valueOf(); }
class AtomicInteger extends Number { int get(); }
class AtomicLong extends Number { long get(); }
class AtomicBoolean { boolean get(); }
class Boolean { static Boolean FALSE, TRUE; boolean booleanValue(); static Boolean valueOf(); }
class Character { char charValue(); static Character valueOf(); }

class Throwable { Throwable getCause(); String getMessage(); }
class Error extends Throwable {}
class Exception extends Throwable {}
class IOException extends Exception {}
class RuntimeException extends Exception {}

interface AutoCloseable {}
interface Closeable extends AutoCloseable {}
interface Flushable {}
interface Readable {}
class InputStream implements Closeable { int available(); int read(); byte[] readAllBytes(); }
class FilterInputStream extends InputStream { InputStream in; }
class BufferedInputStream extends FilterInputStream {}
class ByteArrayInputStream extends InputStream {}
class FileInputStream extends InputStream {}
class OutputStream implements Closeable, Flushable {}
class FilterOutputStream extends OutputStream { OutputStream out; }
class BufferedOutputStream extends FilterOutputStream {}
class ByteArrayOutputStream extends OutputStream { byte[] toByteArray(); }
class FileOutputStream extends OutputStream {}
class PrintStream extends FilterOutputStream implements Appendable {}
class Reader implements Closeable, Readable { int read(); }
class BufferedReader extends Reader { Stream<String> lines(); String readLine(); }
class InputStreamReader extends Reader {}
class FileReader extends InputStreamReader {}
class StringReader extends Reader {}
class Writer implements Appendable, Closeable, Flushable {}
class BufferedWriter extends Writer {}
class OutputStreamWriter extends Writer {}
class FileWriter extends OutputStreamWriter {}
class PrintWriter extends Writer {}
class StringWriter extends Writer {}
class File { File getAbsoluteFile(); String getAbsolutePath(); String getName(); File getParentFile(); String getPath(); long length(); Path toPath(); URI toURI(); }
interface Path extends Iterable<Path> { static Path of(); Path getFileName(); Path getParent(); Path normalize(); Path resolve(); Path toAbsolutePath(); File toFile(); }
class Paths { static Path get(); }
class Files { static InputStream newInputStream(); static OutputStream newOutputStream(); static byte[] readAllBytes(); static long size(); }
class ByteBuffer { static ByteBuffer allocate(); static ByteBuffer wrap(); byte[] array(); }
class Charset { static Charset defaultCharset(); static Charset forName(); String name(); }
class StandardCharsets { static Charset ISO_8859_1, US_ASCII, UTF_8, UTF_16, UTF_16BE, UTF_16LE; }
class URI { static URI create(); URL toURL(); }
class URL { InputStream openStream(); URI toURI(); }
class System { static PrintStream err, out; static long currentTimeMillis(); static String getProperty(); static long nanoTime(); }
class Math { static <T> T abs(T value); }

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
interface Collection<T> extends Iterable<T> {
  boolean isEmpty(); boolean removeIf(Predicate<T> test); int size(); Stream<T> stream(); <A> A toArray(A array);
}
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
  static <E> Stream<E> of(E... items); static <E> Stream<E> of(E[] items);
  boolean allMatch(Predicate<T> test); boolean anyMatch(Predicate<T> test); boolean noneMatch(Predicate<T> test);
  Iterator<T> iterator(); Stream<T> distinct(); Stream<T> filter(Predicate<T> test); Optional<T> findAny(); Optional<T> findFirst();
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

class Arrays {
  static <T> List<T> asList(T... items); static <T> List<T> asList(T[] items);
  static <T> Stream<T> stream(T[] items); static String toString();
}
class Collections { static <T> List<T> emptyList(); static <T> List<T> singletonList(T item); }
class Objects { static <T> T requireNonNull(T value, Object... message); }

// Found only by an import from `org.springframework.data`, since applications have classes of these names too.
class $SpringData {
  interface Slice<T> extends Iterable<T> {
    List<T> getContent(); <R> Page<R> map(Function<T, R> convert); Stream<T> stream(); List<T> toList();
  }
  interface Page<T> extends Slice<T> {}
  interface Repository<T, ID> { T findByIdOrNull(); }
  interface CrudRepository<T, ID> extends Repository<T, ID> {
    Iterable<T> findAll(); Iterable<T> findAllById(); Optional<T> findById(); T save(); Iterable<T> saveAll();
  }
  interface ListCrudRepository<T, ID> extends Repository<T, ID> {
    List<T> findAll(); List<T> findAllById(); Optional<T> findById(); T save(); List<T> saveAll();
  }
  interface PagingAndSortingRepository<T, ID> extends CrudRepository<T, ID> {}
  interface JpaRepository<T, ID> extends ListCrudRepository<T, ID> {
    T getById(); T getOne(); T getReferenceById(); T saveAndFlush();
  }
  interface MongoRepository<T, ID> extends ListCrudRepository<T, ID> {}
  interface ElasticsearchRepository<T, ID> extends CrudRepository<T, ID> {}
  interface CoroutineCrudRepository<T, ID> extends Repository<T, ID> { Iterable<T> findAll(); T findById(); T save(); }
  interface ReactiveCrudRepository<T, ID> extends Repository<T, ID> {}
  interface ReactiveMongoRepository<T, ID> extends Repository<T, ID> {}
  interface R2dbcRepository<T, ID> extends Repository<T, ID> {}
}
