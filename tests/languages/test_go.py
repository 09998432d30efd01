from calls import check_calls


def test_modules_and_packages(shared_project):
    check_calls(
        shared_project,
        """
        #- go.mod
        module example.com/shop/v2
        #- tax/tax.go
        package tax
        func Rate() int { return base() }  // calls: base
        #- tax/base.go
        package tax
        func base() int
        #- main.go
        package main
        import (
            "fmt"
            vat "example.com/shop/v2/tax"
        )
        func Println() {}
        func main() {
            fmt.Println(vat.Rate())  // calls: Rate
            show := func() {}
            show()  // calls: main.show
        }
        """,
    )


def test_fields_embedding_and_results(shared_project):
    check_calls(
        shared_project,
        """
        #- go.mod
        module shop
        #- tools/tools.go
        package tools
        type Pen struct{}
        func (p *Pen) Draw() {}
        type Brush struct{}
        func (b Brush) Draw() {}
        type Pens []*Pen
        type Desk struct {
            *Pen
            Spare map[string]Pens
        }
        func Open() (*Desk, Brush, error)
        func First[T any](items []T) T
        #- main.go
        package main
        import ("shop/tools"; "sync")
        var shared = sync.OnceValue(func() *tools.Pen { return nil })
        func use(value any, brushes []tools.Brush) {
            desk, brush, _ := tools.Open()
            desk.Draw()  // calls: Pen.Draw
            brush.Draw()  // calls: Brush.Draw
            for _, pen := range desk.Spare["k"] { pen.Draw() }  // calls: Pen.Draw
            tools.First(brushes).Draw()  // calls: First, Brush.Draw
            tools.First[tools.Pen](nil).Draw()  // calls: First, Pen.Draw
            shared().Draw()  // calls: shared, Pen.Draw
            _ = tools.Desk{Spare: nil}  // writes: Desk.Spare
            switch tool := value.(type) {
            case tools.Brush:
                tool.Draw()  // calls: Brush.Draw
            }
        }
        """,
    )


def test_the_plain_build_wins(shared_project):
    check_calls(
        shared_project,
        """
        #- a.go
        //go:build !fast
        package a
        func pack() {}
        #- b.go
        //go:build fast && (linux || darwin)
        package a
        func pack() {}
        func quick() { pack() }  // calls: b.go::pack
        #- c.go
        package a
        func use() { pack() }  // calls: a.go::pack
        """,
    )


def test_a_type_implements_an_interface_by_having_its_methods(shared_project):
    check_calls(
        shared_project,
        """
        #- a.go
        package a
        type Closer interface { Close() }
        type Store interface { Closer; Save(key string) }
        func use(store Store) { store.Save("") }  // calls: Store.Save
        #- b.go
        package a
        type Disk struct{}
        func (d Disk) Save(key string) {}
        func (d Disk) Close() {}
        type Half struct{}
        func (h Half) Save(key string) {}
        """,
    )
    assert [caller["name"] for caller in shared_project.ask("callers", symbol="Disk.Save")["callers"]] == ["use"]
    assert shared_project.ask("callers", symbol="Half.Save")["callers"] == []
    implementers = shared_project.ask("graph", symbol="Store", relations=["implements"])["edges"]
    assert [edge["source"] for edge in implementers] == ["b.go::Disk"]
