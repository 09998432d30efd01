// The part of the standard library through which a workspace's types flow. It is read by Dossier, never by a compiler.
// Each type is written as a trait, which lets it list its members in one place. Slices and arrays are `Vec`.

trait Any {
    fn clone(&self) -> Self; fn to_owned(&self) -> Self; fn default() -> Self;
    fn into(self); fn try_into(self); fn from(); fn to_string(&self) -> String; fn eq(); fn cmp(); fn partial_cmp();
}

trait Box { fn new<T>(value: T) -> T; fn pin<T>(value: T) -> T; fn clone<T>(value: T) -> T; }
trait Rc: Box {}
trait Arc: Box {}
trait Pin: Box {}
trait RefCell<T> { fn new<U>(value: U) -> RefCell<U>; fn borrow(&self) -> T; fn borrow_mut(&self) -> T; fn get_mut(&self) -> T; fn into_inner(self) -> T; }
trait Cell<T> { fn new<U>(value: U) -> Cell<U>; fn get(&self) -> T; fn take(&self) -> T; }
trait OnceLock<T> { fn get(&self) -> Option<T>; fn get_or_init(&self) -> T; }
trait OnceCell<T>: OnceLock<T> {}
trait Mutex<T> { fn new<U>(value: U) -> Mutex<U>; fn lock(&self) -> Result<T>; fn into_inner(self) -> Result<T>; }
trait RwLock<T> { fn new<U>(value: U) -> RwLock<U>; fn read(&self) -> Result<T>; fn write(&self) -> Result<T>; }
trait Borrow<T> { fn borrow(&self) -> T; }
trait AsRef<T> { fn as_ref(&self) -> T; }
trait Weak<T> { fn upgrade(&self) -> Option<T>; }
trait Receiver<T>: IntoIterator<T> { fn recv(&self) -> Result<T>; fn try_recv(&self) -> Result<T>; }

trait Fallible<T>: IntoIterator<T> {
    const success_: T;
    fn unwrap(self) -> T; fn expect(self) -> T; fn unwrap_or(self) -> T; fn unwrap_or_else(self) -> T;
    fn unwrap_or_default(self) -> T;
    fn as_ref(&self) -> Self; fn as_mut(&self) -> Self; fn as_deref(&self) -> Self; fn as_deref_mut(&self) -> Self;
    fn cloned(self) -> Self; fn copied(self) -> Self; fn or(self) -> Self; fn or_else(self) -> Self;
    fn and_then<U>(self, f: fn(T) -> U) -> U; fn inspect(self, f: fn(T)) -> Self;
    fn map_or<U>(self, default: U, f: fn(T) -> U) -> U; fn map_or_else<U>(self, default: _, f: fn(T) -> U) -> U;
    // These two are anyhow's.
    fn context(self) -> Result<T>; fn with_context(self) -> Result<T>;
}
trait Option<T>: Fallible<T> {
    fn map<U>(self, f: fn(T) -> U) -> Option<U>; fn filter(self, f: fn(T)) -> Self; fn is_some_and(self, f: fn(T));
    fn take(&self) -> Self; fn replace(&self) -> Self; fn get_or_insert_with(&self) -> T; fn insert(&self) -> T;
    fn ok_or(self) -> Result<T>; fn ok_or_else(self) -> Result<T>; fn is_some(&self); fn is_none(&self);
}
trait Result<T, E>: Fallible<T> {
    const failure_: E;
    fn map<U>(self, f: fn(T) -> U) -> Result<U, E>; fn map_err<U>(self, f: fn(E) -> U) -> Result<T, U>;
    fn ok(self) -> Option<T>; fn err(self) -> Option<E>; fn unwrap_err(self) -> E; fn is_ok(&self); fn is_err(&self);
}
// These two are those of `mem`.
fn replace<T>(place: T, value: T) -> T;
fn take<T>(place: T) -> T;
fn Some<T>(value: T) -> Option<T>;
fn Ok<T>(value: T) -> Result<T>;
fn Err<E>(error: E) -> Result<_, E>;

trait IntoIterator<T> {
    const item_: T;
    fn into_iter(self) -> Iterator<T>; fn iter(&self) -> Iterator<T>; fn iter_mut(&self) -> Iterator<T>;
}
trait Iterator<T> {
    const item_: T;
    fn into_iter(self) -> Self; fn by_ref(&self) -> Self;
    fn next(&self) -> Option<T>; fn next_back(&self) -> Option<T>; fn peek(&self) -> Option<T>; fn nth(&self) -> Option<T>;
    fn last(self) -> Option<T>; fn min(self) -> Option<T>; fn max(self) -> Option<T>;
    fn find(&self, f: fn(T)) -> Option<T>; fn min_by_key(self, f: fn(T)) -> Option<T>; fn max_by_key(self, f: fn(T)) -> Option<T>;
    fn any(&self, f: fn(T)); fn all(&self, f: fn(T)); fn position(&self, f: fn(T)); fn for_each(self, f: fn(T));
    fn map<U>(self, f: fn(T) -> U) -> Iterator<U>; fn fold<U>(self, first: U, f: fn(U, T)) -> U;
    fn filter_map<U>(self, f: fn(T) -> Option<U>) -> Iterator<U>; fn find_map<U>(&self, f: fn(T) -> U) -> U;
    fn flat_map(self, f: fn(T)) -> Iterator;
    fn filter(self, f: fn(T)) -> Iterator<T>; fn take_while(self, f: fn(T)) -> Iterator<T>; fn skip_while(self, f: fn(T)) -> Iterator<T>;
    fn rev(self) -> Iterator<T>; fn skip(self) -> Iterator<T>; fn take(self) -> Iterator<T>; fn chain(self) -> Iterator<T>;
    fn cloned(self) -> Iterator<T>; fn copied(self) -> Iterator<T>; fn peekable(self) -> Iterator<T>;
    fn enumerate(self) -> Iterator<(usize, T)>; fn zip(self) -> Iterator<(T, _)>; fn collect<C>(self) -> C;
}
trait DoubleEndedIterator<T>: Iterator<T> {}
trait ExactSizeIterator<T>: Iterator<T> {}

trait Vec<T>: IntoIterator<T> {
    const element_: T;
    fn new() -> Vec; fn with_capacity() -> Vec; fn len(&self) -> usize; fn is_empty(&self) -> bool; fn push(&self);
    fn get(&self) -> Option<T>; fn get_mut(&self) -> Option<T>; fn pop(&self) -> Option<T>; fn remove(&self) -> T;
    fn first(&self) -> Option<T>; fn last(&self) -> Option<T>; fn last_mut(&self) -> Option<T>; fn drain(&self) -> Iterator<T>;
    fn as_slice(&self) -> Self; fn to_vec(&self) -> Self; fn retain(&self, f: fn(T));
    fn retain_mut(&self, f: fn(T)); fn dedup_by(&self, f: fn(T, T)); fn binary_search_by(&self, f: fn(T));
    fn sort_by(&self, f: fn(T, T)); fn sort_by_key(&self, f: fn(T)); fn windows(&self) -> Iterator<Vec<T>>; fn chunks(&self) -> Iterator<Vec<T>>;
}
trait VecDeque<T>: Vec<T> { fn pop_front(&self) -> Option<T>; fn pop_back(&self) -> Option<T>; fn front(&self) -> Option<T>; fn back(&self) -> Option<T>; }
trait BinaryHeap<T>: Vec<T> { fn peek(&self) -> Option<T>; }
trait HashSet<T>: IntoIterator<T> { fn get(&self) -> Option<T>; }
trait BTreeSet<T>: HashSet<T> {}
trait HashMap<K, V>: IntoIterator<(K, V)> {
    const element_: V;
    fn get(&self) -> Option<V>; fn get_mut(&self) -> Option<V>; fn remove(&self) -> Option<V>; fn insert(&self) -> Option<V>;
    fn keys(&self) -> Iterator<K>; fn values(&self) -> Iterator<V>; fn values_mut(&self) -> Iterator<V>; fn into_values(self) -> Iterator<V>;
    fn entry(&self) -> Entry<K, V>;
}
trait BTreeMap<K, V>: HashMap<K, V> {}
trait Entry<K, V> { fn or_insert(self) -> V; fn or_insert_with(self) -> V; fn or_default(self) -> V; }
