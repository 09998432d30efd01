// The part of the standard library through which a workspace's types flow. It is read by Dossier, never by a compiler.

declare class String {
  split(): String[]
}
declare class Number {}

interface Iterable<T> {
  $element: T
}

declare class Array<T> extends Iterable<T> {
  static from<U>(items: Iterable<U>): U[]
  at(index: number): T
  concat(): T[]
  every(test: (item: T) => boolean): boolean
  filter(test: (item: T) => boolean): T[]
  find(test: (item: T) => boolean): T
  findIndex(test: (item: T) => boolean): number
  findLast(test: (item: T) => boolean): T
  flatMap<U>(convert: (item: T) => U[]): U[]
  forEach(visit: (item: T) => void): void
  entries(): Iterable<[number, T]>
  map<U>(convert: (item: T) => U): U[]
  pop(): T
  reduce<U>(combine: (total: U, item: T) => U, first: U): U
  reverse(): T[]
  shift(): T
  slice(): T[]
  some(test: (item: T) => boolean): boolean
  sort(compare: (a: T, b: T) => number): T[]
  splice(): T[]
  values(): T[]
}

declare class Set<T> extends Array<T> {
  constructor(items: Iterable<T>)
}

declare class Map<K, V> extends Iterable<[K, V]> {
  entries(): Iterable<[K, V]>
  forEach(visit: (value: V, key: K) => void): void
  get(key: K): V
  keys(): Iterable<K>
  values(): Iterable<V>
}

declare class Promise<T> {
  constructor(start: (resolve: Function, reject: Function) => void)
  static all<U>(promises: Iterable<Promise<U>>): Promise<U[]>
  static resolve<U>(value: U): Promise<U>
  catch(): Promise<T>
  finally(): Promise<T>
  then<U>(next: (value: T) => Promise<U> | U): Promise<U>
}

interface Record<K, V> extends Iterable<V> {}

declare class Object {
  static assign<A, B>(target: A, source: B): A & B
  static create<T>(prototype: T): T
  static entries<T>(record: Iterable<T>): [string, T][]
  static freeze<T>(value: T): T
  static keys(): String[]
  static values<T>(record: Iterable<T>): T[]
}

declare class WeakMap<K, V> extends Map<K, V> {}
type ReadonlyMap<K, V> = Map<K, V>
type ReadonlyArray<T> = Array<T>
type ReadonlySet<T> = Array<T>
type AsyncIterable<T> = Iterable<T>
type IterableIterator<T> = Iterable<T>
type Generator<T> = Iterable<T>
type AsyncGenerator<T> = Iterable<T>
type PromiseLike<T> = Promise<T>
type Awaited<T> = T
type Exclude<T> = T
type NonNullable<T> = T
type Omit<T> = T
type Partial<T> = T
type Pick<T> = T
type Readonly<T> = T
type Required<T> = T

// A store of Zustand, and a slice of Redux Toolkit.
interface $Store<T> {
  (): T
  <U>(select: (state: T) => U): U
  getState(): T
}
interface $Slice<A, S> {
  actions: A
  caseReducers: A
  selectors: S
}
