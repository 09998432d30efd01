"""net/http, gin, echo and chi."""

from links import check_links, links_by_line


def test_net_http(shared_project):
    check_links(
        shared_project,
        """
        #- main.go
        package main
        import ("html/template"; "net/http"; "net/http/httptest"; "os")
        type Files struct{}
        func (f *Files) ServeHTTP(w http.ResponseWriter, r *http.Request) {}
        func show(w http.ResponseWriter, r *http.Request) {}
        func list(size int) http.HandlerFunc { return nil }
        func signedIn(next http.Handler) http.Handler { return next }
        func main() {
            mux, api := http.NewServeMux(), http.NewServeMux()
            api.HandleFunc("GET /orders/{id}", show)  // route: GET /api/orders/{id} > show
            api.Handle("POST /orders", signedIn(http.HandlerFunc(show)))  // hook: signedIn > signedIn
            api.Handle("GET /orders", signedIn(list(1)))  // route: GET /api/orders > list
            mux.Handle("/api/", http.StripPrefix("/api", api))  // route:
            mux.Handle("/files/{path...}", &Files{})  // route: ANY /files/{path} > Files.ServeHTTP
            http.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {  // route: GET / > main.GET /{$}
                r.Header.Get("/api/orders")  // request:
            })
            httptest.NewRequest("POST", "http://example.com/api/orders", nil)  // request: POST /api/orders > show
            http.Get(os.Args[1] + "/api/orders/1")  // request: GET …/api/orders/1 > show
            http.NewRequest(http.MethodPost, "/api/orders", nil)  // request: POST /api/orders > show
            os.Getenv("PORT")  // config: PORT > unresolved
            template.ParseFiles("templates/home.html")  // template: templates/home.html > templates/home.html
        }
        #- templates/home.html
        <p>Home</p>
        """,
    )


def test_gin_and_echo(shared_project):
    check_links(
        shared_project,
        """
        #- main.go
        package main
        import ("github.com/gin-gonic/gin"; "github.com/labstack/echo/v4")
        func signedIn() gin.HandlerFunc { return nil }
        func show(c *gin.Context) {}
        func open(c *gin.Context) {}
        func page(c echo.Context) error { return nil }
        func trim(text string) string { return text }
        func serve(edit func(string) string) gin.HandlerFunc { return nil }
        func admin(group *gin.RouterGroup) {
            group.DELETE("/:id", show)  // route: DELETE /api/admin/{id} > show
        }
        func main() {
            r := gin.Default()
            api := r.Group("/api")
            api.GET("/open", open)
            api.Use(signedIn())  // hook: signedIn > signedIn
            api.Group("/orders").Use(gin.Logger()).GET("/:id", show)  // route: GET /api/orders/{id} > show
            api.POST("/ping", func(c *gin.Context) {})  // route: POST /api/ping > main.POST /ping
            admin(api.Group("/admin"))
            api = r.Group("/v2")
            api.GET("/file", serve(trim))  // route: GET /v2/file > serve
            e := echo.New()
            e.Group("/pages").GET("/:name", page, signedIn)  // route: GET /pages/{name} > page
        }
        """,
    )
    covered = {each["name"] for each in shared_project.ask("callers", symbol="signedIn")["callers"]}
    assert covered == {"main", "show", "POST /ping", "page"}


def test_chi(shared_project):
    check_links(
        shared_project,
        """
        #- main.go
        package main
        import ("net/http"; "github.com/go-chi/chi/v5")
        func show(w http.ResponseWriter, r *http.Request) {}
        func open(w http.ResponseWriter, r *http.Request) {}
        func signedIn(next http.Handler) http.Handler { return next }
        func admin() http.Handler {
            r := chi.NewRouter()
            r.Get("/users", open)  // route: GET /admin/users > open
            return r
        }
        func carts(r chi.Router) {
            r.Put("/{id}", open)  // route: PUT /carts/{id} > open
        }
        func main() {
            r := chi.NewRouter()
            r.Route("/orders", func(r chi.Router) {
                r.Group(func(r chi.Router) {
                    r.Use(signedIn)
                    r.Get("/{id}", show)  // route: GET /orders/{id} > show
                })
                r.Group(func(r chi.Router) {
                    r.Get("/open", open)  // route: GET /orders/open > open
                })
            })
            r.With(signedIn).Post("/pay", show)  // route: POST /pay > show
            r.Route("/carts", carts)
            r.Mount("/admin", admin())
        }
        """,
    )
    assert {each["name"] for each in shared_project.ask("callers", symbol="signedIn")["callers"]} == {"main", "show"}


def test_an_edit_to_the_router_that_a_function_returns_reaches_its_mount(shared_project):
    admin = 'package main\nimport "github.com/go-chi/chi/v5"\nfunc admin() chi.Router {\n%s\n}\nfunc show() {}\n'
    main = 'package main\nimport "github.com/go-chi/chi/v5"\nfunc main() { chi.NewRouter().Mount("/admin", admin()) }\n'
    routers = 'a := chi.NewRouter(); b := chi.NewRouter(); a.Get("/a", show); b.Get("/b", show); return '
    for returned, expected in (("a", ["/admin/a", "/b"]), ("b", ["/a", "/admin/b"])):
        found = links_by_line(shared_project.write({"main.go": main, "admin.go": admin % (routers + returned)}))
        assert sorted(found["admin.go", 4, "route"]) == [f"GET {url} > show" for url in expected]


def test_a_group_that_is_kept_in_a_struct(shared_project):
    check_links(
        shared_project,
        """
        #- main.go
        package main
        import "github.com/gin-gonic/gin"
        type Server struct { api, admin *gin.RouterGroup }
        func show(c *gin.Context) {}
        func (s *Server) routes() {
            s.api.GET("/orders", show)  // route: GET /api/orders > show
            s.admin.GET("/users", show)  // route: GET /api/admin/users > show
        }
        func main() {
            s := &Server{api: gin.New().Group("/api")}
            s.admin = s.api.Group("/admin")
        }
        """,
    )


def test_a_wrapper_that_mounts_under_its_parameter(shared_project):
    check_links(
        shared_project,
        """
        #- main.go
        package main
        import ("net/http"; "github.com/go-chi/chi/v5")
        func show(w http.ResponseWriter, r *http.Request) {}
        func resource(r chi.Router, prefix string) {
            r.Route(prefix, func(r chi.Router) {
                r.Get("/{id}", show)  // route: GET /orders/{id} > show; GET /users/{id} > show
            })
        }
        func main() {
            r := chi.NewRouter()
            resource(r, "/orders")
            resource(r, "/users")
        }
        """,
    )
