from calls import check_calls


def test_namespaces_and_usings(shared_project):
    check_calls(
        shared_project,
        """
        #- Tax.cs
        namespace Shop.Tax { public static class Rates { public static void Vat() {} } public class Band {} }
        namespace Shop.Stock { public class Shelf {} public class Shelf<T> {} }
        namespace Other { public class Band {} public class Hidden {} }
        #- Usings.cs
        global using Shop.Stock;
        #- Cart.cs
        using static Shop.Tax.Rates;
        using Level = Other.Band;
        namespace Shop.Sales;
        class Cart {
            void Fill() {
                Vat();  // calls: Rates.Vat
                Tax.Rates.Vat();  // calls: Rates.Vat
                new Level();  // calls: Band~2
                new Shop.Tax.Band();  // calls: Band
                new Shelf<int>();  // calls: Shelf~2
                new Hidden();  // external: Hidden
            }
        }
        """,
    )


def test_partial_classes_inheritance_and_properties(shared_project):
    check_calls(
        shared_project,
        """
        #- Cart.cs
        interface IPriced { int Price(); }
        class Owner { public void Greet() {} }
        abstract class Basket(int size) : IPriced {
            public virtual int Price() => 0;
            public virtual int Count => 0;
        }
        partial class Cart : Basket {
            public Owner Owner { get; set; } = new();  // calls: Owner
            public override int Count { get { return 1; } }
            public Cart() : base(1) {}  // calls: Basket
            public override int Price() => base.Price() + Tip();  // calls: Basket.Price, More.cs::Cart.Tip
            void Use(IPriced priced, Cart? other) {
                priced.Price();  // calls: IPriced.Price
                other?.Owner.Greet();  // calls: Owner.Greet
                var count = other.Count;  // calls: Cart.Count
                var copy = new Cart { Owner = null };  // writes: Cart.Owner
                copy.Price();  // calls: Cart.Price
                Action act = copy.Tip;  // passes: Cart.Tip
            }
        }
        #- More.cs
        partial class Cart { int Tip() => 1; }
        """,
    )


def test_overloads(shared_project):
    check_calls(
        shared_project,
        """
        #- Log.cs
        interface ISink {}
        class Sink : ISink, IDisposable {}
        class Log {
            void Write(string text) {}
            void Write(int number) {}
            void Write(object any) {}
            void Write(ISink sink) {}
            void Write(Action<Sink> configure) {}
            void Fill<T>(string text, T value) {}
            void Fill(string text, params object[] values) {}
            void Pad(int width = 1, char with = ' ') {}
            void Pad(string text) {}
            void Push(ISink sink) {}
            void Push(params ISink[] sinks) {}
            void Use(dynamic unknown, object[] all) {
                Write("a");  // calls: Log.Write(string)
                Write(1);  // calls: Log.Write(int)
                Write(true);  // calls: Log.Write(object)
                Write(new Sink());  // calls: Log.Write(ISink), Sink
                Write(unknown);  // ambiguous: Write
                Fill("a", 1);  // calls: Log.Fill(string,T)
                Fill("a", 1, 2);  // calls: Log.Fill(string,object[])
                Fill("a", all);  // calls: Log.Fill(string,object[])
                Push(unknown);  // ambiguous: Push
                Pad(with: 'x');  // calls: Log.Pad(int,char)
            }
        }
        """,
    )


def test_extension_methods_and_inferred_types(shared_project):
    check_calls(
        shared_project,
        """
        #- Item.cs
        interface IItem {}
        class Item : IItem { public Item(int size) {} public void Weigh() {} }
        static class More {
            public static Item Copy(this IItem item) => new(1);  // calls: Item.Item
            public static void Weigh(this Item item) {}
            public static void Weigh(this Item item, int times) {}
            public static void Shout(this string text) {}
        }
        class Shelf {
            Task<Item> Load() => null;
            void Put(Item item) {}
            async void Use(List<Item> items, Dictionary<string, Item> named, object any, dynamic unknown) {
                items[0].Copy().Weigh();  // calls: More.Copy, Item.Weigh
                items.First().Weigh(2);  // calls: More.Weigh(Item,int)
                "a".Shout();  // calls: More.Shout
                (await Load()).Weigh();  // calls: Shelf.Load, Item.Weigh
                items.Where(each => each.Weigh());  // calls: Item.Weigh
                foreach (var pair in named) pair.Value.Weigh();  // calls: Item.Weigh
                if (named.TryGetValue("a", out var found)) found.Weigh();  // calls: Item.Weigh
                if (any is Item item) item.Weigh();  // calls: Item.Weigh
                Put(new(1));  // calls: Shelf.Put, Item.Item
                items.Add(null);  // external: Add
                unknown.Weigh();  // ambiguous: Weigh
            }
        }
        """,
    )


def test_every_branch_of_a_conditional_is_read(shared_project):
    check_calls(
        shared_project,
        """
        #- Disk.cs
        class Disk {
        #if WINDOWS
            void Lock() {}
        #else
            void Flock() {}
        #endif
        #if NET48
            void Save(int retries) {
        #else
            void Save() {
        #endif
        #if WINDOWS
                Lock();  // calls: Disk.Lock
        #elif LINUX
                Flock();  // calls: Disk.Flock
        #else
                Close();  // calls: Disk.Close
        #endif
            }
            void Close() {}
        }
        """,
    )
