"""The routes, requests, filters, jobs and queries of Rails."""

# ruff: noqa: E501

from links import check_links, links_by_line

SHOP = """
    #- config/routes.rb
    Rails.application.routes.draw do
      root "orders#index"  # route: GET / > OrdersController.index
      resources :orders, only: [:show, :destroy] do  # route: GET /orders/{id} > OrdersController.show; DELETE /orders/{id} > OrdersController.destroy
        post :pay, on: :member  # route: POST /orders/{id}/pay > OrdersController.pay
        collection { get "page(/:number)", action: :index }  # route: GET /orders/page > OrdersController.index; GET /orders/page/{number} > OrdersController.index
        resources :lines, only: %i[new edit], shallow: true  # route: GET /orders/{order_id}/lines/new > unresolved; GET /lines/{id}/edit > unresolved
      end
      namespace :admin do
        resource :stock, only: :show  # route: GET /admin/stock > Admin.StocksController.show
        draw :extra
      end
      %w[a b].each { |word| match "#{word}/pay" => "orders#pay", via: :put }  # route: PUT /a/pay > OrdersController.pay; PUT /b/pay > OrdersController.pay
      scope(Shop.root) { get "all", to: "orders#index" }  # route: GET /…/all > unresolved
      get "old", to: redirect("/"), via: :all  # route: GET /old > external
    end
    #- config/routes/extra.rb
    get "orders", to: "/orders#index"  # route: GET /admin/orders > OrdersController.index
    #- app/controllers/application_controller.rb
    class ApplicationController < ActionController::Base
      before_action :sign_in  # hook: sign_in > ApplicationController.sign_in
      def sign_in; end
      def back_url; end
    end
    #- app/controllers/admin/stocks_controller.rb
    module Admin
      class StocksController < ApplicationController
        def show; end
      end
    end
    #- app/controllers/orders_controller.rb
    class OrdersController < ApplicationController
      skip_before_action :sign_in, except: [:pay]
      def index
        Order.where(paid: true)  # query: orders > Order
        [].first  # query:
        ENV["SHOP_SIZE"]  # config: SHOP_SIZE > unresolved
      end
      def show; end
      def destroy
        redirect_to back_url  # request:
      end
      def pay
        Order.new.save!  # query: orders > Order
        ShipJob.set(wait: 1).perform_later  # event: ShipJob > ShipJob.perform
        redirect_to order_url(1)  # request: order > OrdersController.show
      end
    end
    #- app/models/order.rb
    class Order < ActiveRecord::Base
      def link = root_url  # request:
    end
    class Buyer < ActiveRecord::Base
      self.table_name = "#{table_name_prefix}users#{table_name_suffix}"
      def pay = save!  # query: users > Buyer
    end
    #- app/jobs/ship_job.rb
    class ShipJob < ActiveJob::Base
      def perform; end
    end
    #- app/views/orders/show.html.erb
    <%= link_to "Drop", order_path(1), method: :delete %>  <!-- request: order > OrdersController.destroy -->
    <%= link_to "Show", order_path(1) %>  <!-- request: order > OrdersController.show -->
    <%= form_with url: pay_order_path(1) %>  <!-- request: pay_order > OrdersController.pay -->
    <%= admin_orders_path %>  <!-- request: admin_orders > OrdersController.index -->
    <%= gone_path + image_path("a") %>  <!-- request: gone > unresolved -->
    #- spec/orders_spec.rb
    RSpec.describe OrdersController do
      it "pays" do
        post "/orders/#{rand}/pay"  # request: POST /orders/…/pay > OrdersController.pay
        get "/admin/stock.json"  # request: GET /admin/stock > Admin.StocksController.show
        delete order_path(1)  # request: order > OrdersController.destroy
        get :show  # request: GET show > OrdersController.show
        {}.delete "/orders/1"  # request:
      end
    end
    #- test/orders_controller_test.rb
    class OrdersControllerTest < ActionController::TestCase
      def test_index
        get :index  # request: GET index > OrdersController.index
      end
    end
"""


def test_routes_requests_jobs_and_queries(shared_project):
    check_links(shared_project, SHOP)


def test_a_file_of_routes_moves_with_the_scope_that_draws_it(shared_project):
    check_links(shared_project, SHOP)
    shared_project.write({"config/routes.rb": "Rails.application.routes.draw { scope('v2') { draw :extra } }"})
    found = links_by_line(shared_project)
    assert found["config/routes/extra.rb", 1, "route"] == ["GET /v2/orders > OrdersController.index"]


def test_a_filter_covers_the_actions_that_inherit_it_and_do_not_skip_it(shared_project):
    check_links(shared_project, SHOP)
    callers = shared_project.ask("callers", symbol="sign_in")["callers"]
    covered = {each["id"].partition("::")[2] for each in callers if each["kind"] == "method"}
    assert covered == {"OrdersController.pay", "Admin.StocksController.show"}


def test_devise_an_engine_and_a_mail(shared_project):
    check_links(
        shared_project,
        """
        #- config/routes.rb
        Rails.application.routes.draw do
          devise_for :users, path_names: { sign_in: "login" }, controllers: { sessions: "sessions" }
          mount Blog::Engine, at: "/blog"
        end
        #- blog/config/routes.rb
        Blog::Engine.routes.draw do
          resources :posts, only: :index  # route: GET /blog/posts > Blog.PostsController.index
        end
        #- blog/app/controllers/blog/posts_controller.rb
        module Blog
          class PostsController < ApplicationController
            def index
              UserMailer.with(id: 1).hello.deliver_later  # event: hello > UserMailer.hello
            end
          end
        end
        #- app/mailers/user_mailer.rb
        class UserMailer < ActionMailer::Base
          def hello; end
        end
        #- app/controllers/sessions_controller.rb
        class SessionsController < Devise::SessionsController
          def create; end
        end
        """,
    )
    assert sorted(links_by_line(shared_project)["config/routes.rb", 2, "route"]) == [
        "DELETE /users/sign_out > external",
        "GET /users/login > external",
        "POST /users/login > SessionsController.create",
    ]
