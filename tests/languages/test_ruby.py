from calls import check_calls


def test_constants_self_and_ancestry(shared_project):
    check_calls(
        shared_project,
        """
        #- shop/base.rb
        module Shop
          module Priced
            def price; end
          end
          class Base
            def self.build; new; end
            def save; end
          end
        end
        #- shop/cart.rb
        module Shop
          class Cart < Base
            include Priced
            attr_accessor :owner
            def initialize; end
            def save
              price  # calls: Shop.Priced.price
              self.owner = 1  # writes: Shop.Cart.owner
              super  # calls: Shop.Base.save
            end
          end
        end
        #- main.rb
        Shop::Cart.new.save  # calls: Shop.Cart.initialize, Shop.Cart.save
        Shop::Cart.build  # calls: Shop.Base.build
        def store(thing)
          thing.save  # ambiguous: save
        end
        """,
    )
