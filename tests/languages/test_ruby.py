from calls import check_calls


def test_constants_are_looked_up_lexically_then_in_ancestors(shared_project):
    check_calls(
        shared_project,
        """
        #- lib/shop.rb
        LIMIT = 0
        class Item; end
        module Shop
          LIMIT = 1
          class Base
            SIZE = 2
          end
          class Cart < Base
            LIMIT + SIZE  # reads: Shop.LIMIT, Shop.Base.SIZE
            ::LIMIT  # reads: LIMIT
          end
          class Item::Note
            def text; end
          end
        end
        class Shop::Till
          LIMIT  # reads: LIMIT
        end
        #- lib/item/price.rb
        module Shop
          class Item::Price
            def self.zero; end
          end
        end
        Item::Price.zero  # calls: Shop.Item.Price.zero
        #- lib/a_extension.rb
        class Shop::Till
          def open; end
        end
        #- lib/shop/till.rb
        class Shop::Till; end
        Shop::Till.new.open  # calls: shop/till.rb::Shop.Till, Shop.Till.open
        """,
    )


def test_mixins_and_super_follow_rubys_order(shared_project):
    check_calls(
        shared_project,
        """
        #- a.rb
        module First; def save; end; def own; end; end
        module Second; def save; end; end
        module Logged; def own; end; end
        module Finder; def find_one; end; end
        class Base
          include First
          def self.build = new
          def initialize; end
        end
        class Cart < Base
          include Second
          include First
          prepend Logged
          extend Finder
          def own; end
          def save
            super  # calls: Second.save
          end
          class << self
            def build
              super  # calls: Base.build
            end
          end
        end
        module Tools
          module_function
          def tidy; end
        end
        Cart.new.own  # calls: Base.initialize, Logged.own
        Cart.find_one  # calls: Finder.find_one
        Cart.new.find_one  # unresolved: find_one
        Cart.new.class.build  # calls: Base.initialize, Cart.build
        Tools.tidy  # calls: Tools.tidy
        """,
    )


def test_modules_that_change_the_classes_that_take_them(shared_project):
    check_calls(
        shared_project,
        """
        #- a.rb
        module Tree
          def self.included(base)
            base.extend ClassMethods
          end
          module ClassMethods
            def acts_as_tree
              send :include, Node
            end
          end
          module Node
            def root; end
          end
        end
        module Priced
          def total
            rate  # calls: Page.rate
          end
        end
        class Tax; def rate; end; end
        Library::Record.include Tree
        class Page < Library::Record
          include Priced
          acts_as_tree  # calls: Tree.ClassMethods.acts_as_tree
          def rate; end
          def top
            root  # calls: Tree.Node.root
          end
        end
        class Flat < Library::Record
          def top
            root  # ambiguous: root
          end
        end
        """,
    )


def test_attributes_aliases_and_methods_named_by_literals(shared_project):
    check_calls(
        shared_project,
        """
        #- a.rb
        Point = Struct.new(:x) do
          def flip = x  # reads: Point.x
        end
        class Base; def reload; end; end
        class Cart < Base
          attr_accessor :owner
          alias plain_reload reload
          define_method(:clear) { pay }  # calls: Cart.pay
          def pay; end
          alias_method :settle, :pay
          def size=(size); end
          def reload
            plain_reload  # calls: Base.reload
            settle  # calls: Cart.pay
            self.size = 1  # calls: Cart.size=
            size = 2  # calls:
            self.owner = owner  # writes: Cart.owner
            @owner  # reads: Cart.owner
            send(:pay) && public_send("clear")  # calls: Cart.pay, Cart.clear
            method(:pay)  # passes: Cart.pay
            [Point.new(1)].map(&:flip)  # calls: Point, Point.flip
            puts(<<~ONE, <<~TWO)
              #{pay}  # calls: Cart.pay
            ONE
              #{clear}  # calls: Cart.clear
            TWO
          end
        end
        """,
    )


def test_types_flow_through_variables_blocks_and_tests(shared_project):
    check_calls(
        shared_project,
        """
        #- a.rb
        class Pen; def draw; end; end
        class Ink; def draw; end; end
        class Desk
          def initialize
            @tool = Pen.new
          end
          def lend
            yield Ink.new
          end
          def pair = [Pen.new]
          def work(thing)
            @tool.draw  # calls: Pen.draw
            lend { |x| x.draw }  # calls: Desk.lend, Ink.draw
            pair.each { _1.draw }  # calls: Desk.pair, Pen.draw
            pair.map { Ink.new }.first.draw  # calls: Desk.pair, Ink, Ink.draw
            thing.draw if thing.is_a?(Ink)  # calls: Ink.draw
            thing.draw  # ambiguous: draw
            case thing
            when Pen then thing.draw  # calls: Pen.draw
            end
            case thing
            in Ink => found then found.draw  # calls: Ink.draw
            end
            "text".draw  # external: draw
          rescue Pen => error
            error.draw  # calls: Pen.draw
          end
        end
        """,
    )


def test_yard_and_rbs_types(shared_project):
    check_calls(
        shared_project,
        """
        #- lib/desk.rb
        class Pen; def draw; end; end
        class Ink; def draw; end; end
        class Desk
          # @return [Ink, nil]
          attr_reader :spare
          # @param a [Pen]
          # @param [Array<Ink>] b
          # @return [Pen]
          def yard(a, b)
            a.draw  # calls: Pen.draw
            b.each(&:draw)  # calls: Ink.draw
          end
          #: (Ink) -> void
          def inline(a)
            a.draw  # calls: Ink.draw
          end
          def signed(a, b:, &block)
            a.draw  # calls: Pen.draw
            b.draw  # calls: Ink.draw
            @kept.draw  # calls: Pen.draw
          end
          def use
            spare.draw  # calls: Ink.draw
            yard(1, 2).draw  # calls: Desk.yard, Pen.draw
            signed(1, b: 2).first.draw  # calls: Desk.signed, Ink.draw
            signed(1, b: 2) { |x| x.draw }  # calls: Desk.signed, Pen.draw
          end
        end
        #- sig/desk.rbs
        class Desk
          @kept: Pen
          def signed: (Pen a,
                       b: Ink?) ?{ (Pen) -> void } -> Array[Ink]
                    | () -> void
        end
        """,
    )


def test_an_untyped_receiver_is_narrowed_and_the_basis_says_how(shared_project):
    check_calls(
        shared_project,
        """
        #- a.rb
        class Invoice
          def bill(a); end
          def ship(by:); end
          def stamp; end
          def close_out; end
          def strip; end
          def rare; end
        end
        class CreditNote < Invoice; def rare; end; end
        class Letter
          def bill(a, b); end
          def ship(to:); end
          def close_out; end
          private def stamp; end
        end
        def use(x, last_invoice, letters, sent_by_letter)
          x.bill(1)  # calls: Invoice.bill
          x.ship(to: 1)  # calls: Letter.ship
          x.stamp  # calls: Invoice.stamp
          x.rare  # calls: Invoice.rare
          last_invoice.close_out  # calls: Invoice.close_out
          letters.each(&:close_out)  # calls: Letter.close_out
          sent_by_letter.close_out  # ambiguous: close_out
          x.strip  # ambiguous: strip
        end
        """,
    )
    callees = shared_project.ask("callees", symbol="use")["callees"]
    bases = [
        basis for _, basis in sorted({(site["line"], site["basis"]) for each in callees for site in each["sites"]})
    ]
    assert bases == ["arity", "keywords", "visibility", "name", "convention", "convention"]


def test_a_spec_sees_its_lets_and_its_helpers(shared_project):
    check_calls(
        shared_project,
        """
        #- lib/cart.rb
        class Cart; def pay; end; end
        class Bank; def pay; end; end
        #- spec/spec_helper.rb
        module Login; def log_in; end; end
        RSpec.configure { |config| config.include Login }
        #- spec/cart_spec.rb
        RSpec.describe Cart do
          it "pays" do
            log_in  # calls: Login.log_in
            subject.pay  # calls: Cart.pay
            payer.pay  # calls: Cart > payer, Cart.pay
          end
          let(:payer) { described_class.new }
          before { payer }
          context "by bank" do
            let(:payer) { Bank.new }
            let(:unused) { 1 }
            it "pays too" do
              payer.pay  # calls: Cart > by bank > payer, Bank.pay
            end
          end
        end
        """,
    )
    set_up = shared_project.ask("symbol", symbol="spec/cart_spec.rb:13")["setUp"]
    assert {each["qualifiedName"] for each in set_up} == {"Cart > before", "Cart > payer", "Cart > by bank > payer"}


def test_a_script_and_a_task_do_not_redefine_what_the_application_uses(shared_project):
    check_calls(
        shared_project,
        """
        #- app/models/version.rb
        class Version; def self.latest; end; end
        #- extra/sync.rb
        Version = "1.5"
        #- lib/tasks/import.rake
        task :import do
          class ::Time; def self.now; end; end
          launch  # calls: launch
        end
        def launch; end
        #- lib/generators/install.rb
        class Install < Thor
          def start
            launch  # external: launch
          end
        end
        #- app/models/release.rb
        class Release
          def open
            Version.latest  # calls: Version.latest
            Time.now  # external: now
          end
        end
        """,
    )
    assert shared_project.ask("callers", symbol="extra/sync.rb:1")["callers"] == []
