// The part of Kotlin's library through which a workspace's types flow. Its classes are mostly those of Java's prelude.
// It is read by Dossier, never by a compiler.

import java.lang.`$Array` as Array
import java.lang.Class
import java.lang.Enum
import java.lang.Iterable
import java.lang.Iterable as MutableIterable
import java.lang.Object
import java.lang.Object as Any
import java.lang.String
import java.util.Collection as MutableCollection
import java.util.Iterator as MutableIterator
import java.util.List as MutableList
import java.util.Map as MutableMap
import java.util.Set as MutableSet

typealias ByteArray = Array<Byte>
typealias CharArray = Array<Char>
typealias IntArray = Array<Int>
typealias LongArray = Array<Long>
typealias IntRange = Iterable<Int>
typealias LongRange = Iterable<Long>

class Pair<A, B>(val first: A, val second: B)
class Triple<A, B, C>(val first: A, val second: B, val third: C)
class IndexedValue<T>(val index: Int, val value: T)
class Lazy<T>(val value: T)
class Result<T>
class KClass<T>
interface Sequence<T> : Iterable<T>

fun <T, R> T.let(block: (T) -> R): R
fun <T, R> T.run(block: T.() -> R): R
fun <T, R> T.use(block: (T) -> R): R
fun <T> T.also(block: (T) -> Unit): T
fun <T> T.apply(block: T.() -> Unit): T
fun <T> T.takeIf(test: (T) -> Boolean): T
fun <T> T.takeUnless(test: (T) -> Boolean): T
fun <T> T.orEmpty(): T
fun <T, R> with(receiver: T, block: T.() -> R): R
fun <R> run(block: () -> R): R
fun <R> synchronized(lock: Any, block: () -> R): R
fun <R> Any.withLock(block: () -> R): R
fun repeat(times: Int, block: (Int) -> Unit)
fun <T> requireNotNull(value: T, message: () -> Any = {}): T
fun <T> checkNotNull(value: T, message: () -> Any = {}): T
fun <T> minOf(vararg values: T): T
fun <T> maxOf(vararg values: T): T
fun <T> lazy(make: () -> T): Lazy<T>
fun <T> lazy(mode: Any, make: () -> T): Lazy<T>
fun <T> Lazy<T>.getValue(owner: Any, property: Any): T
fun <R> runCatching(block: () -> R): Result<R>
fun <T> Result<T>.getOrNull(): T
fun <T> Result<T>.getOrThrow(): T
fun <T> Result<T>.getOrElse(other: (Throwable) -> T): T
fun <T> Result<T>.onSuccess(block: (T) -> Unit): Result<T>
fun <T> Result<T>.onFailure(block: (Throwable) -> Unit): Result<T>
fun <T> Optional<T>.getOrNull(): T

fun <A, B> A.to(second: B): Pair<A, B>
fun <A, B> Pair<A, B>.component1(): A
fun <A, B> Pair<A, B>.component2(): B
fun <A, B, C> Triple<A, B, C>.component1(): A
fun <A, B, C> Triple<A, B, C>.component2(): B
fun <A, B, C> Triple<A, B, C>.component3(): C
fun <T> IndexedValue<T>.component1(): Int
fun <T> IndexedValue<T>.component2(): T
fun <K, V> Map.Entry<K, V>.component1(): K
fun <K, V> Map.Entry<K, V>.component2(): V

val <T> KClass<T>.java: Class<T>
val <T> Class<T>.kotlin: KClass<T>
val <T> T.javaClass: Class<T>
val <E> Enum<E>.entries: List<E>
val Enum<*>.name: String
val Iterable<*>.size: Int
val CharSequence.length: Int
fun String.get(index: Int): Char
fun Int.until(end: Int): Iterable<Int>
fun buildString(block: StringBuilder.() -> Unit): String
fun String.split(vararg delimiters: Any): List<String>
fun String.lines(): List<String>
fun Any.toByteArray(vararg options: Any): ByteArray
fun Any.toByte(): Byte
fun Any.toChar(): Char
fun Any.toDouble(): Double
fun Any.toFloat(): Float
fun Any.toInt(): Int
fun Any.toLong(): Long
fun Any.toShort(): Short
fun String.format(vararg options: Any): String
fun String.lowercase(vararg options: Any): String
fun String.removePrefix(vararg options: Any): String
fun String.removeSuffix(vararg options: Any): String
fun String.repeat(vararg options: Any): String
fun String.substringAfter(vararg options: Any): String
fun String.substringAfterLast(vararg options: Any): String
fun String.substringBefore(vararg options: Any): String
fun String.substringBeforeLast(vararg options: Any): String
fun String.trimIndent(vararg options: Any): String
fun String.trimMargin(vararg options: Any): String
fun String.uppercase(vararg options: Any): String

fun <T> arrayOf(vararg items: T): Array<T>
fun <T> listOf(vararg items: T): List<T>
fun <T> listOfNotNull(vararg items: T): List<T>
fun <T> mutableListOf(vararg items: T): List<T>
fun <T> arrayListOf(vararg items: T): List<T>
fun <T> setOf(vararg items: T): Set<T>
fun <T> mutableSetOf(vararg items: T): Set<T>
fun <T> hashSetOf(vararg items: T): Set<T>
fun <T> linkedSetOf(vararg items: T): Set<T>
fun <T> sequenceOf(vararg items: T): Sequence<T>
fun <K, V> mapOf(vararg entries: Pair<K, V>): Map<K, V>
fun <K, V> mutableMapOf(vararg entries: Pair<K, V>): Map<K, V>
fun <K, V> hashMapOf(vararg entries: Pair<K, V>): Map<K, V>
fun <K, V> linkedMapOf(vararg entries: Pair<K, V>): Map<K, V>
fun <T> arrayOfNulls(size: Int): Array<T>
fun <T> List(size: Int, make: (Int) -> T): List<T>
fun <T> MutableList(size: Int, make: (Int) -> T): List<T>
fun <T> Array(size: Int, make: (Int) -> T): Array<T>
fun <T> emptyList(): List<T>
fun <T> emptySet(): Set<T>
fun <K, V> emptyMap(): Map<K, V>
fun <T> buildList(block: List<T>.() -> Unit): List<T>
fun <T> generateSequence(first: T, next: (T) -> T): Sequence<T>

fun <T> Iterable<T>.first(test: (T) -> Any = {}): T
fun <T> Iterable<T>.firstOrNull(test: (T) -> Any = {}): T
fun <T> Iterable<T>.last(test: (T) -> Any = {}): T
fun <T> Iterable<T>.lastOrNull(test: (T) -> Any = {}): T
fun <T> Iterable<T>.single(test: (T) -> Any = {}): T
fun <T> Iterable<T>.singleOrNull(test: (T) -> Any = {}): T
fun <T> Iterable<T>.find(test: (T) -> Any = {}): T
fun <T> Iterable<T>.findLast(test: (T) -> Any = {}): T
fun <T> Iterable<T>.maxBy(test: (T) -> Any = {}): T
fun <T> Iterable<T>.maxByOrNull(test: (T) -> Any = {}): T
fun <T> Iterable<T>.minBy(test: (T) -> Any = {}): T
fun <T> Iterable<T>.minByOrNull(test: (T) -> Any = {}): T
fun <T> Iterable<T>.get(index: Int): T
fun <T> Iterable<T>.getOrNull(index: Int): T
fun <T> Iterable<T>.elementAt(index: Int): T
fun <T> Iterable<T>.removeAt(index: Int): T
fun <T> Iterable<T>.component1(): T
fun <T> Iterable<T>.component2(): T
fun <T> Iterable<T>.component3(): T
fun <T> Iterable<T>.removeFirst(): T
fun <T> Iterable<T>.removeLast(): T
fun <T> Iterable<T>.random(): T
fun <T> Iterable<T>.all(test: (T) -> Boolean = {}): Boolean
fun <T> Iterable<T>.any(test: (T) -> Boolean = {}): Boolean
fun <T> Iterable<T>.none(test: (T) -> Boolean = {}): Boolean
fun <T> Iterable<T>.count(test: (T) -> Any = {}): Int
fun <T> Iterable<T>.indexOfFirst(test: (T) -> Any = {}): Int
fun <T> Iterable<T>.indexOfLast(test: (T) -> Any = {}): Int
fun <T> Iterable<T>.sumOf(test: (T) -> Any = {}): Int
fun <T> Iterable<T>.filter(block: (T) -> Any): List<T>
fun <T> Iterable<T>.filterNot(block: (T) -> Any): List<T>
fun <T> Iterable<T>.takeWhile(block: (T) -> Any): List<T>
fun <T> Iterable<T>.dropWhile(block: (T) -> Any): List<T>
fun <T> Iterable<T>.distinctBy(block: (T) -> Any): List<T>
fun <T> Iterable<T>.sortedBy(block: (T) -> Any): List<T>
fun <T> Iterable<T>.sortedByDescending(block: (T) -> Any): List<T>
fun <T> Iterable<T>.sortBy(block: (T) -> Any): List<T>
fun <T> Iterable<T>.onEach(block: (T) -> Any): List<T>
fun <T> Iterable<T>.forEach(block: (T) -> Any): List<T>
fun <T> Iterable<T>.removeAll(block: (T) -> Any): List<T>
fun <T> Iterable<T>.asList(): List<T>
fun <T> Iterable<T>.asIterable(): List<T>
fun <T> Iterable<T>.asReversed(): List<T>
fun <T> Iterable<T>.asSequence(): List<T>
fun <T> Iterable<T>.distinct(): List<T>
fun <T> Iterable<T>.filterNotNull(): List<T>
fun <T> Iterable<T>.reversed(): List<T>
fun <T> Iterable<T>.sorted(): List<T>
fun <T> Iterable<T>.toList(): List<T>
fun <T> Iterable<T>.toMutableList(): List<T>
fun <T> Iterable<T>.toSet(): Set<T>
fun <T> Iterable<T>.toMutableSet(): Set<T>
fun <T> Iterable<T>.drop(other: Any): List<T>
fun <T> Iterable<T>.dropLast(other: Any): List<T>
fun <T> Iterable<T>.minus(other: Any): List<T>
fun <T> Iterable<T>.plus(other: Any): List<T>
fun <T> Iterable<T>.sortedWith(other: Any): List<T>
fun <T> Iterable<T>.take(other: Any): List<T>
fun <T> Iterable<T>.takeLast(other: Any): List<T>
fun <T> Iterable<T>.forEachIndexed(block: (Int, T) -> Any): List<T>
fun <T> Iterable<T>.filterIndexed(block: (Int, T) -> Any): List<T>
fun <T, R> Iterable<T>.map(convert: (T) -> R): List<R>
fun <T, R> Iterable<T>.mapNotNull(convert: (T) -> R): List<R>
fun <T> Iterable<T>.toTypedArray(): Array<T>
fun <T> Iterable<T>.withIndex(): List<IndexedValue<T>>
fun <T> Iterable<T>.partition(test: (T) -> Boolean): Pair<List<T>, List<T>>
fun <T> Iterable<T>.reduce(combine: (T, T) -> T): T
fun <R> Iterable<*>.filterIsInstance(): List<R>
fun <T> Iterable<Iterable<T>>.flatten(): List<T>
fun <K, V> Iterable<Pair<K, V>>.toMap(): Map<K, V>
fun <T, R> Iterable<T>.mapIndexed(convert: (Int, T) -> R): List<R>
fun <T, R> Iterable<T>.flatMap(convert: (T) -> Iterable<R>): List<R>
fun <T, R> Iterable<T>.firstNotNullOfOrNull(convert: (T) -> R): R
fun <T, R> Iterable<T>.fold(first: R, combine: (R, T) -> R): R
fun <T, R> Iterable<T>.zip(other: Iterable<R>): List<Pair<T, R>>
fun <T, K> Iterable<T>.associateBy(key: (T) -> K): Map<K, T>
fun <T, V> Iterable<T>.associateWith(value: (T) -> V): Map<T, V>
fun <T, K, V> Iterable<T>.associate(entry: (T) -> Pair<K, V>): Map<K, V>
fun <T, K> Iterable<T>.groupBy(key: (T) -> K): Map<K, List<T>>
fun <T> Iterable<T>.joinToString(separator: String = "", prefix: String = "", postfix: String = "", transform: (T) -> Any = {}): String

val <K, V> Map<K, V>.keys: Set<K>
val <K, V> Map<K, V>.values: Collection<V>
val <K, V> Map<K, V>.entries: Set<Map.Entry<K, V>>
fun <K, V> Map<K, V>.iterator(): Iterator<Map.Entry<K, V>>
fun <K, V> Map<K, V>.getValue(key: K): V
fun <K, V> Map<K, V>.getOrElse(key: K, other: () -> V): V
fun <K, V> Map<K, V>.getOrPut(key: K, make: () -> V): V
fun <K, V> Map<K, V>.toMap(): Map<K, V>
fun <K, V> Map<K, V>.toMutableMap(): Map<K, V>
fun <K, V> Map<K, V>.filter(test: (Map.Entry<K, V>) -> Boolean): Map<K, V>
fun <K, V> Map<K, V>.filterKeys(test: (K) -> Boolean): Map<K, V>
fun <K, V> Map<K, V>.filterValues(test: (V) -> Boolean): Map<K, V>
fun <K, V> Map<K, V>.forEach(block: (Map.Entry<K, V>) -> Unit)
fun <K, V, R> Map<K, V>.map(convert: (Map.Entry<K, V>) -> R): List<R>
fun <K, V, R> Map<K, V>.mapValues(convert: (Map.Entry<K, V>) -> R): Map<K, R>

// Coroutines
interface Deferred<T> { fun await(): T }
interface Flow<T> : Iterable<T>
interface SharedFlow<T> : Flow<T>
interface MutableSharedFlow<T> : SharedFlow<T>
interface StateFlow<T> : SharedFlow<T> { val value: T }
class MutableStateFlow<T>(value: T) : StateFlow<T>
fun <R> coroutineScope(block: () -> R): R
fun <R> runBlocking(context: Any = 0, block: () -> R): R
fun <R> withContext(context: Any, block: () -> R): R
fun <R> withTimeout(time: Any, block: () -> R): R
fun <R> async(context: Any = 0, block: () -> R): Deferred<R>
fun <T> flowOf(vararg items: T): Flow<T>
fun <T> Flow<T>.collect(block: (T) -> Any)
fun <T> Flow<T>.collectLatest(block: (T) -> Any)
fun <T> Flow<T>.filter(block: (T) -> Any): Flow<T>
fun <T> Flow<T>.onEach(block: (T) -> Any): Flow<T>
fun <T, R> Flow<T>.map(convert: (T) -> R): Flow<R>
fun <T> MutableStateFlow<T>.update(change: (T) -> T)

// Mocks and injection, as MockK, Mockito, Koin and Android name them
fun <T> mock(vararg options: Any): T
fun <T> mockk(relaxed: Boolean = true, block: T.() -> Unit = {}): T
fun <T> inject(vararg options: Any): Lazy<T>
fun <T> viewModels(vararg options: Any): Lazy<T>
fun <T> activityViewModels(vararg options: Any): Lazy<T>
fun <T> hiltViewModel(vararg options: Any): T
