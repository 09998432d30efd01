from calls import check_calls
from codedossier.syntax.extract import extract
from project import split_files


def test_associations_scopes_and_columns(shared_project):
    check_calls(
        shared_project,
        """
        #- db/schema.rb
        ActiveRecord::Schema[7.1].define(version: 1) do
          create_table "people" do |t|
            t.string "email"
            t.index ["email"]
          end
          create_table "old_posts" do |t|
            t.string "email"
            t.integer "state"
          end
        end
        #- app/models/person.rb
        class Person < ActiveRecord::Base
          has_many :stories, -> { recent }, class_name: "Post"  # calls: Post.recent
          has_many :api_keys  # uses: APIKey
          def self.recent; end
          def slug; end
        end
        class Admin < Person; end
        #- app/models/api_key.rb
        class APIKey < ActiveRecord::Base
          def slug; end
        end
        #- app/models/post.rb
        class Post < ActiveRecord::Base
          self.table_name = "old_posts"
          belongs_to :writer, class_name: "Person"
          belongs_to :person, polymorphic: true  # uses:
          enum :state, [:draft, :live], prefix: true
          scope :recent, -> { state_live }  # reads: Post.state
          delegate :email, to: :writer, prefix: true  # reads: Post.writer, people.email
          def slug; end
        end
        #- script.rb
        x = Admin.find_by(email: "a")  # reads: people.email
        x.email = "b"  # writes: people.email
        x.api_keys.build.slug  # calls: APIKey.slug
        x.stories.where(state: 1).recent.each(&:slug)  # calls: Post.recent, Post.slug
        y = Post.recent.first
        y.writer.slug  # calls: Person.slug
        y.email_changed?  # reads: old_posts.email
        y.update(email: "c")  # writes: old_posts.email
        y.state_draft!  # writes: Post.state
        y.writer_email  # calls: Post.email
        y.draft?  # external: draft?
        """,
    )


def test_callbacks_validations_and_concerns(shared_project):
    check_calls(
        shared_project,
        """
        #- app/models/concerns/archived.rb
        module Archived
          extend ActiveSupport::Concern
          included do
            scope :kept, -> { all }
            before_destroy :archive  # passes: Archived.archive
          end
          class_methods do
            def purge; end
          end
          module ClassMethods
            def restore; end
          end
          def archive; end
        end
        #- app/models/post.rb
        class EmailValidator < ActiveModel::EachValidator; end
        class Post < ActiveRecord::Base
          include Archived
          validate :check, if: :ready?, on: :create  # passes: Post.check~2, Post.ready?
          validates :address, email: true  # uses: EmailValidator
          after_save { check }  # calls: Post.check~2
          before_save :missing, unless: -> { ready? }  # calls: Post.ready?
          def self.check; end
          def check; end
          def create; end
          def ready?; end
        end
        Post.kept.last.check  # calls: Archived.kept, Post.check~2
        Post.purge && Post.all.restore  # calls: Archived.purge, Archived.ClassMethods.restore
        """,
    )


def test_routes_lead_to_actions(shared_project):
    check_calls(
        shared_project,
        """
        #- app/controllers/posts_controller.rb
        class PostsController < ActionController::Base
          def index; end
          def show; end
          def destroy; end
          def print; end
        end
        class API::PostsController < ActionController::API
          def index; end
          def show; end
        end
        class ProfilesController < ActionController::Base
          def index; end
          def show; end
        end
        #- app/views/posts/about.html.erb
        About
        #- config/routes.rb
        Rails.application.routes.draw do
          root "posts#index"  # passes: PostsController.index
          resources :posts, except: :destroy do  # passes: PostsController.index, PostsController.show
            get :print, on: :member  # passes: PostsController.print
          end
          resource :profile  # passes: ProfilesController.show
          namespace :api do
            resources :articles, controller: "posts", only: %i[show]  # passes: API.PostsController.show
            get "all" => "posts#index"  # passes: API.PostsController.index
            get "top", to: "/posts#index"  # passes: PostsController.index
          end
          delete "x/:id", controller: "posts", action: "destroy"  # passes: PostsController.destroy
          get "posts/about"  # passes: about.html.erb
          get "posts/show", to: redirect("/")  # passes:
        end
        """,
    )


def test_views_helpers_jobs_and_mailers(shared_project):
    check_calls(
        shared_project,
        """
        #- app/models/post.rb
        class Post < ActiveRecord::Base; def slug; end; end
        class Page; def slug; end; end
        #- app/helpers/application_helper.rb
        module ApplicationHelper
          def badge
            money  # calls: MoneyHelper.money
            link_to "a"  # external: link_to
          end
        end
        module MoneyHelper; def money; end; end
        #- app/controllers/posts_controller.rb
        class PostsController < ActionController::Base
          helper_method :viewer
          before_action :viewer, only: :show  # passes: PostsController.viewer
          def show  # passes: show.html.erb, show.json.jbuilder
            @page = Post.find(params[:id])
          end
          def update  # passes:
            TidyJob.set(wait: 1).perform_later  # passes: TidyJob.perform
            NewsMailer.with(a: 1).digest.deliver_later  # calls: NewsMailer.digest
            render :show  # passes: show.html.erb, show.json.jbuilder
          end
          def viewer; end
        end
        #- app/jobs/tidy_job.rb
        class TidyJob < ActiveJob::Base; def perform; end; end
        #- app/mailers/news_mailer.rb
        class NewsMailer < ActionMailer::Base
          def digest; end  # passes: digest.text.erb
        end
        #- app/views/news_mailer/digest.text.erb
        <%= render partial: "posts/form" %>  # passes: _form.html.erb
        #- app/views/posts/show.html.erb
        <% if viewer # who? %><%= badge -%>  # calls: PostsController.viewer, ApplicationHelper.badge
          <p>é <%= @page.slug %></p>  # calls: Post.slug
          <%# money %> <%% money %> money  # calls:
          <%= render "form" %><%= render @posts %>  # passes: _form.html.erb, _post.html.erb
        <% end %>
        #- app/views/posts/show.json.jbuilder
        json.slug @page.slug  # calls: Post.slug
        #- app/views/posts/index.html.haml
        - if viewer  # calls: PostsController.viewer
          %p.note{title: money}= badge  # calls: MoneyHelper.money, ApplicationHelper.badge
          %p money #{badge}  # calls: ApplicationHelper.badge
        #- app/views/posts/edit.html.slim
        p.note = render "form"  # passes: _form.html.erb
        #- app/views/posts/_form.html.erb
        <form></form>
        #- app/views/posts/_post.html.erb
        <%= post.slug %>  # calls: Post.slug
        """,
    )


GEMS = """
#- Gemfile.lock
GEM
  specs:
    aasm (5.5.0)
    active_model_serializers (0.10.12)
    cancancan (3.0.1)
    carrierwave (1.3.2)
    chewy (7.6.0)
    devise (4.8.1)
    draper (4.0.2)
    dry-initializer (3.1.1)
    dry-transaction (0.16.0)
    factory_bot (6.4.0)
    geocoder (1.5.1)
    kaminari (1.2.2)
    paper_trail (12.0.0)
    pundit (2.4.0)
    ransack (4.2.0)
    sidekiq (6.4.1)
    state_machines (0.5.0)
    will_paginate (3.3.1)
#- app/models/post.rb
class Post < ActiveRecord::Base
  mount_uploader :cover, ImageUploader
  geocoded_by :place  # passes: Post.place
  update_index "posts", :place  # passes: Post.place
  aasm do
    event :publish do
      transitions to: :live, guard: :ready?  # passes: Post.ready?
    end
  end
  state_machine do
    event :park
    after_transition on: :park, do: :place  # passes: Post.place
  end
  def place; end
  def ready?; end
end
#- app/others.rb
class Other; def place; end; def thumb; end; def edit?; end; def teaser; end; end
class ImageUploader; def thumb; end; end
class Ability; def initialize(user); end; end
class Tidy; include Sidekiq::Job; def perform; end; end
class Import
  option :source
  step :read  # passes: Import.read
  def read; end
end
class PostPolicy
  def edit?
    record.place  # calls: Post.place
  end
  class Scope; def resolve; end; end
end
class PostDecorator < Draper::Decorator
  delegate_all
  def teaser
    place  # calls: Post.place
  end
end
class PostSerializer
  attributes :teaser  # passes: PostSerializer.teaser
  def teaser
    object.place  # calls: Post.place
  end
end
#- app/controllers/posts_controller.rb
class PostsController < ActionController::Base
  def edit
    x = Post.last
    authorize x  # passes: PostPolicy.edit?
    policy(x).edit?  # calls: PostPolicy.edit?
    policy_scope(Post)  # passes: PostPolicy.Scope.resolve
    can? :edit, x  # passes: Ability.initialize
    Tidy.perform_async  # passes: Tidy.perform
    x.decorate.teaser  # calls: PostDecorator.teaser
    x.cover.thumb  # calls: ImageUploader.thumb
    x.may_publish? && x.park!  # calls: Post.publish, Post.park
    Post.page(1).per(2).first.place  # calls: Post.place
    Post.paginate(page: 1).first.place  # calls: Post.place
    Post.ransack(1).result.near(2).first.place  # calls: Post.place
    create(:post).place  # calls: Post.place
    Import.new.source  # reads: Import.source
    x.gems  # calls:
  end
end
"""


def test_gems(shared_project):
    check_calls(shared_project, GEMS)


def test_a_gem_that_is_not_locked_adds_nothing(shared_project):
    lines = [line for line in GEMS.split("\n") if not line.endswith((".0)", ".1)", ".2)", ".12)"))]
    emptied = [line.rpartition(": ")[0] + ":" if "  # " in line else line for line in lines]
    check_calls(shared_project, "\n".join(emptied))


def test_a_class_body_is_grouped():
    (text,) = split_files("""
        #- post.rb
        class Post < ApplicationRecord
          belongs_to :user
          # Newest first.
          has_many :notes

          validates :title, presence: true
          scope :live, -> { where(live: true) }
          LIMIT = 1
          before_save :tidy
          after_save { notify }
          def tidy; end
        end
    """).values()
    found = [
        (each.local_id, each.kind, each.start_line, each.end_line) for each in extract("post.rb", text).definitions
    ]
    assert found == [
        ("Post", "class", 1, 12),
        ("Post.(associations)", "block", 2, 4),
        ("Post.user", "field", 2, 2),
        ("Post.notes", "field", 4, 4),
        ("Post.(validations)", "block", 6, 6),
        ("Post.(scopes)", "block", 7, 7),
        ("Post.live", "method", 7, 7),
        ("Post.LIMIT", "field", 8, 8),
        ("Post.(callbacks)", "block", 9, 10),
        ("Post.tidy", "method", 11, 11),
    ]


def test_only_what_rails_cannot_reach_is_a_dead_candidate_and_a_view_has_a_history(project):
    project.commit(
        "Start",
        """
        #- config/routes.rb
        Rails.application.routes.draw { resources :posts, only: :show }
        #- db/migrate/1_create_posts.rb
        class CreatePosts < ActiveRecord::Migration[7.1]
          def change; end
        end
        #- app/controllers/posts_controller.rb
        class PostsController < ActionController::Base
          before_action :find_post
          def show; end
          def unrouted; end
          private
          def find_post = Post.last
          def default_url_options; end
        end
        #- app/helpers/posts_helper.rb
        module PostsHelper
          def shown; end
          def never_shown; end
        end
        #- app/views/posts/show.html.erb
        <%= shown %>
        #- app/models/post.rb
        class Post < ActiveRecord::Base
          has_many :notes, dependent: :destroy
          friendly_id :slug_candidates
          def slug_candidates; end
          def title=(title); end
          def to_param = send("sort_by_#{order}")
          def sort_by_date; end
          def abandoned; end
        end
        class Draft < Post; end
        class NightlyJob < ActiveJob::Base; def perform; end; end
        module Filters; def shout; end; end
        Liquid::Template.register_filter(Filters)
        #- engine/engine.gemspec
        Gem::Specification.new
        #- engine/lib/engine.rb
        class Engine
          def offered; end
          private def hidden; end
        end
        """,
    )
    project.commit("Show it twice", {"app/views/posts/show.html.erb": "<%= shown %>\n<%= shown %>\n"})
    dead = project.ask("search", query="is:deadCandidates", limit=50)["results"]
    assert {each["name"] for each in dead} == {"unrouted", "never_shown", "abandoned", "hidden"}
    history = project.ask("history", symbol="app/views/posts/show.html.erb:1")["commits"]
    assert [each["subject"] for each in history] == ["Show it twice", "Start"]
