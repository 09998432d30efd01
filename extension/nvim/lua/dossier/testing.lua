--- Runs the tests of a function or of a change, in a terminal.
local canvas = require("dossier.canvas")
local server = require("dossier.server")

local M = {}

--- The workspaces whose code the user has agreed to run, until Neovim ends.
local trusted = {} ---@type table<string, boolean>

local function start(root, commands)
  for _, command in ipairs(commands) do
    if vim.fn.executable(command.arguments[1]) == 0 and not command.arguments[1]:find("/") then
      return server.complain(("%s is not on the PATH. The command is: %s"):format(command.runner, command.command))
    end
    local folder = vim.fs.joinpath(root, command.folder)
    -- A list is run without a shell. Neovim looks for its program from its own folder, and not from the job's.
    local arguments = vim.deepcopy(command.arguments)
    arguments[1] = arguments[1]:find("/") and vim.fs.joinpath(folder, arguments[1]) or arguments[1]
    vim.cmd("botright 15new")
    vim.fn.jobstart(arguments, { term = true, cwd = folder })
    vim.cmd("normal! G")
    vim.cmd.wincmd("p")
  end
end

---@async
---@param asked { root: string?, symbols: string[]?, base: string? }
function M.run(asked)
  local found = server.ask(server.client(asked.root), "tests", next(asked) and asked or nil)
  if #found.commands == 0 then
    return vim.notify(table.concat({ "No tests to run.", unpack(found.notes) }, " "))
  end
  if trusted[found.root] then
    return start(found.root, found.commands)
  end
  local prompt = canvas.one_line(("Tests run the code of %s. Do you trust it?"):format(found.root))
  local yes = canvas.one_line("Run " .. found.commands[1].command)
  vim.ui.select({ "Cancel", yes }, { prompt = prompt, format_item = tostring }, function(choice)
    if choice == yes then
      trusted[found.root] = true
      start(found.root, found.commands)
    end
  end)
end

return M
