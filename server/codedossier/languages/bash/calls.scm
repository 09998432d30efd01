((command name: (_) @_command . argument: (_) @path) @include (#any-of? @_command "source" "."))

; A script that wraps a common program does not do so for every other script.
((function_definition name: (_) @_name) @private
  (#any-of? @_name "cat" "cd" "cp" "curl" "date" "docker" "echo" "find" "git" "grep" "ls" "mkdir" "mv" "printf" "readlink" "rm" "sed" "sudo" "wget" "which"))
((function_definition name: (_) @_name) @entry (#match? @_name "^(oneTime)?([sS]et_?[uU]p|[tT]ear_?[dD]own)"))

((command name: (command_name (word) @callee)) @call
  (#not-any-of? @callee ":" "." "break" "continue" "exit" "return" "shift" "source"))
; These run the command that they are given.
((command name: (_) @_command argument: (word) @reference)
  (#any-of? @_command "trap" "run" "time" "eval" "complete" "xargs"))
((command name: (_) @_command . argument: (string . (string_content) @reference .)) (#eq? @_command "trap"))
((command name: (_) @_command . argument: (raw_string) @reference) (#eq? @_command "trap"))

(variable_assignment name: (_) @write)
((variable_name) @reference (#match? @reference "^_*[A-Z][A-Z0-9_]*$"))
