from calls import check_calls


def test_c(shared_project):
    check_calls(
        shared_project,
        """
        #- list.h
        #ifdef __cplusplus
        extern "C" {
        #endif
        typedef struct list { int size; void (*free)(void *); } list_t;
        LIST_API list_t *list_new(void);
        int list_log(const char *format, ...) PRINTF_LIKE(1, 2);
        static inline int list_size(list_t *list) { return list->size; }  // reads: list.size
        #define LIST_RESET(list, with) with(list_new())  // calls: list_new
        #ifdef __cplusplus
        }
        #endif
        #- list.c
        #include "list.h"
        #define malloc(size) 0
        static void grow(void) {}
        list_t *list_new(void) { grow(); }  // calls: list.c::grow
        int list_log(const char *format, ...) { return 0; }
        #- main.c
        #include "list.h"
        static void grow(void) {}
        int main(int count, void (*list_log_to)(void)) {
            list_t *list = list_new();  // calls: list.c::list_new
            list_size(list);  // calls: list_size
            list_log("%d %d", 1, 2);  // calls: list_log
            grow();  // calls: main.c::grow
            atexit(grow);  // passes: main.c::grow
            list->size = 0;  // writes: list.size
            malloc(1);  // external: malloc
            list_log_to();  // unresolved: list_log_to
        }
        """,
    )


def test_cpp(shared_project):
    check_calls(
        shared_project,
        """
        #- cart.h
        namespace shop {
        struct Priced { virtual int Price() const = 0; };
        class SHOP_EXPORT Cart : public Priced {
         public:
          explicit Cart(Priced* first);
          Cart(const Cart&) = delete;
          int Price() const override;
          Cart& Add(int item, int count = 1) LOCKS_EXCLUDED(mutex_);
          Cart& Add();
          void reset() {}
         private:
          Priced* first_ GUARDED_BY(mutex_);
        };
        namespace tax { int Rate(); }
        enum Kind { kBook };
        enum class Size { kSmall };
        }
        #- cart.cc
        namespace shop {
        namespace { void Log() {} }
        int tax::Rate() { return 1; }
        Cart::Cart(Priced* first) : first_(first) {}  // writes: Cart.first_
        int Cart::Price() const { return first_->Price() + tax::Rate(); }  // calls: Priced.Price, tax.Rate
        Cart& Cart::Add(int item, int count) { shop::Log(); }  // calls: Log
        int Cart::Count() { return kBook + kSmall; }  // reads: Kind.kBook
        int Cart::Size() { return 0; }  // passes:
        Cart& Cart::Add() { return Add(1); }  // calls: Cart.Add(int,int)
        }
        #- main.cc
        using namespace shop;
        template <class T> void Use(T any, std::unique_ptr<Cart> owned, std::vector<Cart> carts) {
          auto* cart = new Cart(nullptr);  // calls: Cart.Cart
          cart->Add().Price();  // calls: Cart.Add(), Cart.Price
          owned->reset();  // calls: Cart.reset
          owned.reset();  // calls:
          any.Price();  // ambiguous: Price
          carts.size();  // external: size
          Log();  // calls:
        }
        #- cart_test.cc
        class CartTest { void Fill() {} };
        TEST_F(CartTest, Fill) { Fill(); }  // calls: CartTest.Fill()
        """,
    )


def test_old_style_c_and_a_macro_for_void(shared_project):
    check_calls(
        shared_project,
        """
        #- old.c
        struct pen { int ink; };
        char *
        skip(text, most, pen)
            char *text;  /* Not null; { */
            struct pen *pen;
        {
            return text + pen->ink;  // reads: pen.ink
        }
        static count(a, b) int a, b; { return 0; }
        main(argc, argv)
            char **argv;
        {
            return boot();  // calls: boot
        }
        reset()
        { }
        twice(n) { return 2 * n; }
        void (*trap(signal, f))() int signal; void (*f)(); { return f; }
        UINT32 boot(NOTHING) {
            trap(twice(1), reset());  // calls: trap, twice, reset
            skip("", 1, 0);  // calls: skip
            count(1, 2);  // calls: count
            main(0, 0);  // calls: main
        }
        """,
    )


def test_cuda_and_other_suffixes_of_cpp(shared_project):
    check_calls(
        shared_project,
        """
        #- gain.cuh
        __host__ __device__ inline float twice(float x) { return 2 * x; }
        #- gain.cu
        #include "gain.cuh"
        template <int N> __global__ void __launch_bounds__(256) scale(float *x) { twice(*x); }  // calls: twice
        void launch(float *x) { scale<4><<<dim3(1, 2), 256>>>(x); }  // calls: scale
        #- lamp.ino
        void setup() { launch(0); }  // calls: launch
        #- Lamp.C
        class Lamp { void on() {} void flash() { on(); } };  // calls: Lamp.on
        """,
    )


def test_swift(shared_project):
    check_calls(
        shared_project,
        """
        #- Cart.swift
        protocol Priced { func price() -> Int }
        class Band { func apply() {} }
        class Cart {
            #if DEBUG
            nonisolated(unsafe) let band = Band()
            #endif
            var next: Cart? { nil }
            init(size: Int = 0) {}
            func add(_ item: Int) {}
            func drop(_ item: Int) {}
            func add(named name: String, then: () -> Void) {}
        }
        #- More.swift
        extension String { func shout() {} }
        extension Cart: Priced {
            func drop(_ band: Band, now: Bool = true) { drop(.first) }  // ambiguous: drop
            func price() -> Int {
                add(1)  // calls: Cart.add(_:)
                add(named: "a") { }  // calls: Cart.add(named:,then:)
                band.apply()  // calls: Band.apply
                let cart = Cart(size: 1)  // calls: Cart.init
                if let other = cart.next { other.add(1) }  // calls: Cart.next, Cart.add(_:)
                "a".shout()  // calls: String.shout
                [cart].forEach { $0.add(1) }  // ambiguous: add
                print(cart)  // external: print
                return 1 + price()  // calls: Cart.price
            }
        }
        """,
    )


def test_bash(shared_project):
    check_calls(
        shared_project,
        """
        #- lib.sh
        LIMIT=3
        log::info() { :; }
        usage() { :; }
        git() { :; }
        #- run.sh
        source "$(dirname "$0")/lib.sh"
        usage() { :; }
        clean() { :; }
        trap clean EXIT  # passes: clean
        usage  # calls: run.sh::usage
        out=$(log::info "$LIMIT")  # calls: lib.sh::log::info
        echo "$LIMIT"  # reads: LIMIT
        git status  # external: git
        """,
    )
