"""Everyday ways to write a call that do not look like one."""

from calls import check_calls


def test_wrapped_and_lazy_components(shared_project):
    check_calls(
        shared_project,
        """
        #- dial.tsx
        function Dial() {}
        export default connect(null)(withRouter(React.memo(Dial)));
        #- knob.tsx
        export default forwardRef((props, ref) => <b />);
        export const Lamp = memo(() => { const shade = 1; });
        #- page.tsx
        import Dial from "./dial";
        import Knob, { Lamp } from "./knob";
        const Late = lazy(() => import("./dial"));  // calls: Dial
        const page = <Dial><Knob /><Lamp /><Late /></Dial>;  // calls: Dial, default, Lamp, Late
        """,
    )
    symbols = {each["name"]: each["kind"] for each in shared_project.export("symbols") if each["path"] == "knob.tsx"}
    assert symbols == {"default": "function", "Lamp": "function"}


def test_the_actions_of_stores(shared_project):
    check_calls(
        shared_project,
        """
        #- stores.ts
        import { createSlice } from "@reduxjs/toolkit";
        import { defineStore } from "pinia";
        import { create } from "zustand";
        export const useCart = create()(persist((set) => ({ clear: () => set({}) }), {}));
        export const useUser = defineStore("user", { actions: { close() {} } });
        export const useTheme = defineStore("theme", () => { function next() {} return { next }; });
        export const { add } = createSlice({ reducers: { add(state) {} } }).actions;
        #- page.ts
        import { add, useCart, useTheme, useUser } from "./stores";
        function all() {
          useCart.getState().clear();  // calls: useCart.clear
          const clear = useCart((state) => state.clear);
          clear();  // calls: useCart.clear
          useUser().close();  // calls: useUser, useUser.close
          useTheme().next();  // calls: useTheme, useTheme.next
          add();  // calls: add
        }
        """,
    )


def test_an_inherited_setter_and_a_constructors_keywords(shared_project):
    check_calls(
        shared_project,
        """
        #- app.py
        class App:
            nick: str
            @property
            def debug(self): ...
            @debug.setter
            def debug(self, value): ...
        class Web(App):
            def run(self):
                self.debug = True  # calls: App.debug~2
        class Named(App):
            def __init__(self, nick): ...
        Web(nick="a")  # writes: App.nick
        Named(nick="a")  # writes:
        #- app.js
        class App { set level(value) {} }
        class Web extends App {
          run() { this.level = 1; }  // calls: App.level
        }
        """,
    )
