from calls import check_calls


def test_packages_and_imports(shared_project):
    check_calls(
        shared_project,
        """
        #- shop/Tax.java
        package shop;
        public class Tax { public static int rate() {} public static class Zone { public Zone() {} } }
        #- shop/Cart.java
        package shop;
        class Cart { int total() { return Tax.rate(); } }  // calls: Tax.rate
        #- other/Tax.java
        package other;
        public class Tax { public static int rate() {} }
        #- app/Main.java
        package app;
        import static shop.Tax.rate;
        import shop.*;
        import java.net.URL;
        class Main {
          Object URL = new URL("");  // external: URL
          void run() {
            rate();  // calls: shop/Tax.java::Tax.rate
            other.Tax.rate();  // calls: other/Tax.java::Tax.rate
            new Tax.Zone();  // calls: Tax.Zone.Zone
          }
        }
        """,
    )


def test_overloads(shared_project):
    check_calls(
        shared_project,
        """
        #- A.java
        import lib.Thing;
        class Base {}
        class Sub extends Base {}
        class A {
          void put(int a) {}
          void put(long a) {}
          void put(String a) {}
          void put(Base a) {}
          void put(Object a) {}
          void put(String a, Object @Nullable ... more) {}
          void use(short small, Integer boxed, Thing thing) {
            put(small);  // calls: A.put(int)
            put(small + 1L);  // calls: A.put(long)
            put(boxed);  // calls: A.put(Object)
            put("a" + small);  // calls: A.put(String)
            put(new Sub());  // calls: Sub, A.put(Base)
            put("a", 1, 2);  // calls: A.put(String,Object...)
            put(thing);  // calls: A.put(Object)
            put(thing.toString());  // calls: A.put(String)
            put(thing.size());  // ambiguous: put
          }
        }
        class Out extends java.io.Writer {
          void write(char[] letters) {
            write("text");  // external: write
          }
        }
        """,
    )


def test_generics_lambdas_and_method_references(shared_project):
    check_calls(
        shared_project,
        """
        #- A.java
        import java.util.*;
        interface Visitor<T> { void visit(T value); }
        record Pen(Ink ink) { void draw() {} }
        class Ink { void dry() {} }
        class Box<T> { T take() {} void each(Visitor<T> visitor) {} }
        class A extends Box<Pen> {
          <T> T make(Class<T> type) {}
          void use(Map<String, List<Pen>> pens) {
            take().ink().dry();  // calls: Box.take, Pen.ink, Ink.dry
            make(Pen.class).draw();  // calls: A.make, Pen.draw
            each(pen -> pen.draw());  // calls: Box.each, Pen.draw
            each(Pen::draw);  // passes: Pen.draw
            pens.get("k").stream().map(Pen::ink).forEach(ink -> ink.dry());  // calls: Ink.dry
            for (var pen : pens.get("k")) pen.draw();  // calls: Pen.draw
          }
        }
        """,
    )


def test_nested_and_anonymous_classes(shared_project):
    check_calls(
        shared_project,
        """
        #- A.java
        class Base { Base(int size) {} void run() {} }
        class A extends Base {
          int size;
          A() { super(1); }  // calls: Base.Base
          void help() {}
          void run() {
            super.run();  // calls: Base.run
            size = 1;  // writes: A.size
            new Runnable() {
              public void run() {
                help();  // calls: A.help
                run();  // calls: A.run.run
                A.this.run();  // calls: A.run
              }
            };
          }
        }
        """,
    )


def test_record_patterns(shared_project):
    check_calls(
        shared_project,
        """
        #- Shape.java
        interface Shape {
          record Disc(double r) { double area() {} }
          record Box(Disc disc, Box inner) { void open() {} }
        }
        #- Use.java
        class Use {
          void of(Object o) {
            if (o instanceof Shape.Box(final Shape.Disc d, var box)) box.open();  // calls: Shape.Box.open
            switch (o) {
              case Shape.Box(_, Shape.Box(var e, var f)) when e.area() > 0 -> {}  // calls: Shape.Disc.area
              case Shape.Disc g -> g.area();  // calls: Shape.Disc.area
            }
          }
        }
        """,
    )
