from calls import check_calls
from codedossier.ir.links import decode_links
from codedossier.syntax.extract import extract


def test_modules_and_barrels(shared_project):
    check_calls(
        shared_project,
        """
        #- lib/tax.ts
        export const rate = () => 1
        export default function total() {}
        function hidden() {}
        #- lib/index.ts
        export * from './tax.js'
        export type * from './shapes'
        export * as tax from './tax'
        export { default as sum } from './tax'
        #- lib/shapes.ts
        export interface Shape { area(): number }
        #- main.ts
        import { rate as vat, sum, tax, hidden, type Shape } from './lib'
        import { map } from 'lodash'
        vat()  // calls: rate
        sum(tax.rate())  // calls: total, rate
        hidden()  // unresolved: hidden
        map()  // external: map
        const measure = (shape: Shape) => shape.area()  // calls: Shape.area
        """,
    )


def test_tsconfig_paths_and_workspace_packages(shared_project):
    check_calls(
        shared_project,
        """
        #- tsconfig.base.json
        { "compilerOptions": { "paths": { "@app/*": ["app/src/*"], } } // a comment
        }
        #- app/tsconfig.json
        { "extends": "../tsconfig.base.json" }
        #- app/src/tax.ts
        export function rate() {}
        #- packages/money/package.json
        { "name": "@shop/money", "exports": { ".": { "import": "./dist/main.js" } } }
        #- packages/money/src/main.ts
        export function round() {}
        #- app/src/deep/cart.ts
        import { rate } from '@app/tax'
        import { round } from '@shop/money'
        round(rate())  // calls: round, rate
        """,
    )


def test_commonjs_prototypes_and_scripts(shared_project):
    check_calls(
        shared_project,
        """
        #- view.js
        function View() { this.draw() }  // calls: View.draw
        View.prototype = { mode: "wiki", clear() {} }
        View.prototype.draw = function () {}
        module.exports = View
        #- app.js
        var app = exports = module.exports = {}
        app.get = function get() {}
        app.all = function () { this.get() }  // calls: get
        #- tools.js
        exports.trim = function () {}
        #- main.js
        const View = require('./view'), app = require('./app')
        const { trim } = require('./tools')
        new View().draw()  // calls: View, View.draw
        app.get(trim())  // calls: get, trim
        #- page/one.js
        function toggle() {}
        #- page/two.js
        toggle()  // calls: toggle
        """,
    )


def test_classes(shared_project):
    check_calls(
        shared_project,
        """
        #- a.ts
        class Base<T> {
          item: T
          constructor() {}
          self(): this { return this }
        }
        class Pen { draw() {} }
        class Brush { draw() {} }
        class Desk extends Base<Pen> {
          #spare = new Brush()
          static open() { return new Desk(new Pen()) }
          constructor(private pen: Pen) { super() }  // calls: Base.constructor
          get brush() { return this.#spare }
          use = () => {
            this.pen.draw()  // calls: Pen.draw
            this.brush.draw()  // calls: Desk.brush, Brush.draw
            this.item = this.pen  // writes: Base.item
          }
        }
        Desk.open().self().item.draw()  // calls: Desk.open, Base.self, Pen.draw
        Desk.open().use()  // calls: Desk.open, Desk.use
        """,
    )


def test_types_flow_into_callbacks_and_out_of_promises(shared_project):
    check_calls(
        shared_project,
        """
        #- a.ts
        class Pen { draw() {} }
        class Brush { draw() {} }
        type Handler<T> = (tool: T) => void
        interface Routes {
          (handler: Handler<Pen>): void
          <T>(handler: Handler<T>, tool: T): void
        }
        declare const route: Routes
        async function load(): Promise<Map<string, Pen[]>> {}
        const factory = () => ({ make: () => new Brush() })
        async function use(any: Pen | Brush) {
          route((pen) => pen.draw())  // calls: route, Pen.draw
          route((tool) => tool.draw(), new Brush())  // calls: route, Brush, Brush.draw
          const handler: Handler<Brush> = (brush) => brush.draw()  // calls: Brush.draw
          for (const [key, pens] of await load()) pens.forEach((pen) => pen.draw())  // calls: load, Pen.draw
          const { make } = factory()
          make().draw()  // calls: factory.make, Brush.draw
          if (any instanceof Pen) any.draw()  // calls: Pen.draw
        }
        """,
    )


def test_jsx_vue_and_svelte(shared_project):
    check_calls(
        shared_project,
        """
        #- button.tsx
        export const Button = () => <button />
        export function save() {}
        #- page.tsx
        import { Button, save } from './button'
        const page = <Button onClick={save}></Button>  // calls: Button
        const link = <a onClick={save} />  // passes: save
        #- Page.vue
        <template><p @click="save()" /></template>
        <script setup lang="ts">
        import { save } from './button'
        save()  // calls: save
        </script>
        #- Page.svelte
        <script>
          import { save } from './button'
          save()  // calls: save
        </script>
        """,
    )


def test_a_declared_type_may_make_a_functions_parameters_optional():
    text = "class App { fetch: (a: A, b?: B) => R = (a, b) => {}; plain = (a, b) => {} }"
    declarations = decode_links(extract("a.ts", text).links).declarations
    optional = {each.name: [p.optional for p in each.parameters] for each in declarations if each.name}
    assert (optional["fetch"][1], optional["plain"][1]) == (True, False)
