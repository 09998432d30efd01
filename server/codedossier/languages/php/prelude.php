<?php
// What types flow through in PHP's own library, in Laravel and in Doctrine. `held_` is what a collection holds.

namespace {
    /** @template K @template V @property V $held_ */
    interface Traversable {}
    /** @template K @template V @extends Traversable<K, V> */
    class Array_ extends Traversable {}
    /** @template K @template V @extends Traversable<K, V> @method V current() */
    interface Iterator extends Traversable {}
    /** @template K @template V @extends Traversable<K, V> */
    interface IteratorAggregate extends Traversable {}
    /** @template K @template V @extends Traversable<K, V> @method V offsetGet() */
    interface ArrayAccess extends Traversable {}
    /** @template K @template V @extends Iterator<K, V> */
    class Generator extends Iterator {}
    /** @template K @template V @extends Iterator<K, V> */
    class ArrayIterator extends Iterator { /** @param V[] $array */ function __construct($array) {} }
    /** @template K @template V @extends Traversable<K, V> */
    class ArrayObject extends Traversable {}
    /** @method static from() @method static tryFrom() @method static[] cases() */
    interface BackedEnum {}

    /** @template V @param V[] $array @return V */ function array_pop($array) {}
    /** @template V @param V[] $array @return V */ function array_shift($array) {}
    /** @template V @param V[] $array @return V */ function current($array) {}
    /** @template V @param V[] $array @return V */ function end($array) {}
    /** @template V @param V[] $array @return V */ function reset($array) {}
    /** @template V @param V[] $array @return V[] */ function array_values($array) {}
    /** @template V @param V[] $array @return V[] */ function array_reverse($array) {}
    /** @template V @param V[] $array @return V[] */ function array_slice($array) {}
    /** @template V @param V[] $array @return V[] */ function array_unique($array) {}
    /** @template V @param V[] $arrays @return V[] */ function array_merge(...$arrays) {}
    /** @template V @param Traversable<V> $iterator @return V[] */ function iterator_to_array($iterator) {}
    /** @template V @param V[] $array @param callable(V) $callback @return V[] */
    function array_filter($array, $callback) {}
    /** @template V @template R @param callable(V): R $callback @param V[] $array @return R[] */
    function array_map($callback, $array) {}
    /** @template V @param V[] $array @param callable(V, V) $callback */ function usort($array, $callback) {}
    /** @template V @param V[] $array @param callable(V, V) $callback */ function uasort($array, $callback) {}

    /** @template T of \Illuminate\Contracts\Container\Container @param class-string<T> $abstract @return T */
    function app($abstract) {}
    /** @template T @param class-string<T> $name @return T */ function resolve($name) {}
    /** @template T @param T $value @param callable(T) $callback @return T */ function tap($value, $callback) {}
    /** @template V @param Traversable<V> $value @return \Illuminate\Support\Collection<V> */ function collect($value) {}
}

namespace Psr\Container {
    interface ContainerInterface { /** @template T @param class-string<T> $id @return T */ function get($id); }
}

namespace Doctrine\Common\Collections {
    /** @template K @template V @extends \Traversable<K, V> @method V first() @method V last() @method V[] toArray() */
    interface Collection extends \Traversable {}
}

namespace Illuminate\Contracts\Container {
    interface Container extends \Psr\Container\ContainerInterface {
        /** @template T @param class-string<T> $abstract @return T */ function make($abstract);
    }
}

namespace Illuminate\Contracts\Foundation { interface Application extends \Illuminate\Contracts\Container\Container {} }
namespace Illuminate\Foundation { class Application extends \Illuminate\Contracts\Container\Container {} }
namespace Illuminate\Support\Facades { class App extends \Illuminate\Foundation\Application {} }
namespace Illuminate\Foundation\Testing { class TestCase { protected \Illuminate\Foundation\Application $app; } }
namespace Illuminate\Foundation\Auth { class User extends \Illuminate\Database\Eloquent\Model {} }

namespace Illuminate\Support {
    class ServiceProvider { protected \Illuminate\Foundation\Application $app; }

    /**
     * @template K @template V @extends \Traversable<K, V>
     * @method V last() @method V pop() @method V shift() @method V random() @method V get() @method V firstWhere()
     * @method V[] all() @method static values() @method static where() @method static whereIn() @method static take()
     * @method static sortBy() @method static sortByDesc() @method static keyBy() @method static unique()
     * @method static reverse() @method static merge() @method static concat() @method static slice()
     */
    class Collection extends \Traversable {
        /** @param callable(V) $callback @return V */ function first($callback) {}
        /** @param callable(V) $callback @return static */ function each($callback) {}
        /** @param callable(V) $callback @return static */ function filter($callback) {}
        /** @param callable(V) $callback @return static */ function reject($callback) {}
        /** @template R @param callable(V): R $callback @return Collection<R> */ function map($callback) {}
    }
}

namespace Illuminate\Database\Eloquent {
    /** @template K @template V @extends \Illuminate\Support\Collection<K, V> */
    class Collection extends \Illuminate\Support\Collection {}

    /**
     * @method static fill() @method static forceFill() @method static refresh() @method static fresh()
     * @method static load() @method static replicate() @method static newInstance() @method Collection<static> all()
     */
    class Model {}

    /**
     * @template M @property M $model_
     * @method M find() @method M findOrFail() @method M findOrNew() @method M first() @method M firstOrFail()
     * @method M firstOrNew() @method M firstOrCreate() @method M firstWhere() @method M sole() @method M make()
     * @method M create() @method M forceCreate() @method M updateOrCreate()
     * @method Collection<M> get() @method Collection<M> findMany() @method Collection<M> cursor()
     * @method Collection<M> lazy() @method Collection<M> paginate() @method Collection<M> simplePaginate()
     * @method \Illuminate\Support\Collection pluck()
     */
    class Builder {
        /** @param callable(static) $nested @return static */ function chained_($nested) {}
        /** @param callable(Collection<M>) $callback */ function chunk($count, $callback) {}
    }
}

namespace Illuminate\Database\Eloquent\Relations {
    use Illuminate\Database\Eloquent\{Builder, Model};

    class Pivot extends Model {}
    /** @template M @extends Builder<M> */ class BelongsTo extends Builder {}
    /** @template M @extends Builder<M> */ class BelongsToMany extends Builder {}
    /** @template M @extends Builder<M> */ class HasMany extends Builder {}
    /** @template M @extends Builder<M> */ class HasOne extends Builder {}
    /** @template M @extends Builder<M> */ class MorphMany extends Builder {}
}
