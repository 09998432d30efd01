--- Dossier for Neovim 0.11 and later. See `:help dossier`.
local M = {}

---@class dossier.Options
---@field cmd? string[] The `dossier` command.
---@field signs? boolean Whether risk signs are shown from the start.
---@field settings? table The server's settings.

local HIGHLIGHTS = {
  DossierHeading = "Title",
  DossierPlace = "Directory",
  DossierName = "Function",
  DossierFaint = "Comment",
  DossierGood = "DiagnosticOk",
  DossierWarning = "DiagnosticWarn",
  DossierDanger = "DiagnosticError",
}

--- The environment of the checkout that holds this plugin, else whatever is on the PATH.
local function default_command()
  local checkout = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h:h:h")
  local own = vim.fs.joinpath(checkout, ".venv", vim.fn.has("win32") == 1 and "Scripts" or "bin", "dossier")
  return { vim.fn.executable(own) == 1 and own or "dossier" }
end

local function lens_commands()
  local function list(what)
    return function(command)
      require("dossier.results").list(what, command.arguments[1])
    end
  end
  local function pick_commit(only_fixes)
    return function(command)
      require("dossier.history").pick(command.arguments[1], only_fixes)
    end
  end
  return {
    ["dossier.showCallers"] = list("callers"),
    ["dossier.showClients"] = list("clients"),
    ["dossier.showTests"] = list("tests"),
    ["dossier.showFlow"] = function(command)
      require("dossier.results").show("flow", command.arguments[1])
    end,
    ["dossier.showHistory"] = pick_commit(false),
    ["dossier.showFixes"] = pick_commit(true),
    ["dossier.showSymbol"] = function(command)
      require("dossier.results").card(command.arguments[1])
    end,
  }
end

local function on_attach(client, buffer)
  require("dossier.lenses").show(client, buffer)
  require("dossier.signs").draw(buffer)
  require("dossier.sidebar").follow()
end

local function on_progress(_, progress, context)
  if not progress.hasEnded or progress.stage == "symbols" or progress.stage == "vectors" then
    return
  end
  local client = vim.lsp.get_client_by_id(context.client_id)
  for buffer in pairs(client and client.attached_buffers or {}) do
    require("dossier.lenses").refresh(client, buffer)
    require("dossier.signs").draw(buffer)
  end
  require("dossier.sidebar").reload()
end

local function on_activity(_, activity)
  require("dossier.sidebar").set_updating(activity.root, activity.isUpdating)
end

local function on_exit(status, signal)
  -- Neovim itself ends a server with SIGTERM.
  if status ~= 0 or (signal ~= 0 and signal ~= vim.uv.constants.SIGTERM) then
    vim.schedule(function()
      require("dossier.server").complain(require("dossier.server").STOPPED)
    end)
  end
end

---@param options? dossier.Options
function M.setup(options)
  options = options or {}
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.notify("Dossier needs Neovim 0.11 or later.", vim.log.levels.ERROR)
  end
  vim.validate("cmd", options.cmd, "table", true)
  vim.validate("signs", options.signs, "boolean", true)
  vim.validate("settings", options.settings, "table", true)
  for name, link in pairs(HIGHLIGHTS) do
    vim.api.nvim_set_hl(0, name, { link = link, default = true })
  end
  -- The signs say the same as the hints would.
  local settings = { dossier = vim.tbl_extend("keep", options.settings or {}, { riskDiagnostics = false }) }
  vim.lsp.config("dossier", {
    cmd = vim.list_extend(vim.deepcopy(options.cmd or default_command()), { "lsp" }),
    root_dir = function(buffer, attach)
      local root = require("dossier.server").root_of(vim.api.nvim_buf_get_name(buffer))
      return root and attach(root)
    end,
    init_options = vim.tbl_extend("error", { plugin = "neovim" }, settings),
    settings = settings,
    commands = lens_commands(),
    handlers = { ["dossier/progress"] = on_progress, ["dossier/activity"] = on_activity },
    on_attach = on_attach,
    on_exit = on_exit,
  })
  vim.lsp.enable("dossier")
  require("dossier.signs").setup(options.signs ~= false)
  vim.api.nvim_create_user_command("Dossier", function(given)
    require("dossier.command").run(given)
  end, {
    nargs = "*",
    bang = true,
    range = true,
    desc = "Search, call graph and history",
    complete = function(word, line, column)
      return require("dossier.command").complete(word, line:sub(1, column))
    end,
  })
end

return M
